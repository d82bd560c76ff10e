"""An inventory as CSV, GeoJSON or GeoPackage."""

import csv
import io
import json
import shutil
import tempfile
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from octoseg.errors import ScanError
from octoseg.formats import provenance
from octoseg.formats.files import check_destination
from octoseg.formats.identity import scan_identity
from octoseg.formats.provenance import Origin
from octoseg.frames import earth
from octoseg.inventory.boxes import Shapes
from octoseg.inventory.footprints import valid
from octoseg.inventory.mapping import WGS_84, transformer
from octoseg.inventory.options import DEFAULT_OPTIONS, INVENTORY_SUFFIXES, InventoryOptions
from octoseg.inventory.table import Table, table_of
from octoseg.labels.labels import Labels
from octoseg.progress import Tick, no_tick, part_of
from octoseg.safe_write import replacing
from octoseg.scan.scan import Scan

TEXT_COLUMNS = ("class", "polygon_id")
GEOPACKAGE_VERSION = "1.2"  # older releases of QGIS warn of a later one


def write_inventory(
    scan: Scan,
    labels: Labels,
    path: Path,
    options: InventoryOptions = DEFAULT_OPTIONS,
    *,
    overwrite: bool = True,
    tick: Tick = no_tick,
) -> int:
    """In the format that the suffix names. Gives the number of objects listed."""
    identity = partial(scan_identity, scan)
    check_writable(
        path, scan.paths, identity, options, overwrite=overwrite, project_id=labels.project_id
    )
    table = table_of(scan, labels, options, tick=part_of(tick, 0, 0.8))
    write_table(table, path, partial(Origin.of, scan, labels), scan.name, overwrite=overwrite)
    return len(table.positions)


def write_table(
    table: Table, path: Path, origin: Callable[[], Origin], scan_name: str, *, overwrite: bool
) -> None:
    suffix = path.suffix.lower()
    if suffix == ".csv":
        with replacing(path, ScanError, overwrite=overwrite) as stream:
            stream.write(_as_csv(table))
        return
    with replacing(path, ScanError) as stream:
        if suffix == ".gpkg":
            _write_geopackage(table, origin(), stream)
        else:
            stream.write(_as_geojson(table, origin(), scan_name))
        provenance.add_checksum(stream)


def check_writable(
    path: Path,
    sources: Sequence[Path],
    identity: Callable[[], str],
    options: InventoryOptions,
    *,
    overwrite: bool,
    project_id: str | None = None,
) -> None:
    polygons = [Path(options.polygons)] if options.polygons else []
    check_destination(path, sources=[*sources, *polygons], suffixes=INVENTORY_SUFFIXES)
    # SQLite would replay that log of the old file into the new one.
    if (log := path.with_name(f"{path.name}-wal")).exists():
        raise ScanError(
            f"{path}: is open in another program, as {log.name} shows; "
            "close it there, or choose another name"
        )
    # A CSV file has no place for its origin, so it is compared when it has been made.
    if not overwrite and path.suffix.lower() != ".csv":
        provenance.check_replaceable(path, identity, project_id)


def _as_csv(table: Table) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(table.columns)
    columns = (
        map(_as_text, column.tolist()) if name in TEXT_COLUMNS else column.tolist()
        for name, column in table.columns.items()
    )
    writer.writerows(zip(*columns, strict=True))
    return text.getvalue().encode("utf-8-sig")


def _as_text(name: str | None) -> str | None:
    """A spreadsheet would run a name that begins like a formula."""
    return f"'{name}" if name and name.lstrip().startswith(("=", "+", "-", "@")) else name


def _as_geojson(table: Table, origin: Origin, scan_name: str) -> bytes:
    """A footprint and a position for each object; in WGS 84 if the scan has a place on Earth."""
    import shapely

    shapes = np.column_stack([table.footprints, table.positions])
    if table.crs.is_on_earth:
        shapes = _in_wgs_84(shapes, table, scan_name)
    is_single = shapely.get_num_geometries(shapes) == 1
    shapes[is_single] = shapely.get_geometry(shapes[is_single], 0)
    geometries = shapely.to_geojson(shapely.orient_polygons(shapes)).tolist()
    # Each has an id of its own, or GDAL takes the object's and finds it twice.
    features = (
        f'{{"type": "Feature", "id": {2 * row["id"] + index}, "geometry": {geometry}, '
        f'"properties": {json.dumps({"kind": kind, **row})}}}'
        for row, pair in zip(table.rows(), geometries, strict=True)
        for index, (kind, geometry) in enumerate(zip(("footprint", "position"), pair, strict=True))
    )
    head = f'{{"type": "FeatureCollection", "octoseg": "{origin.line}", "features": [\n'
    return (head + ",\n".join(features) + "\n]}\n").encode()


def _in_wgs_84(shapes: Shapes, table: Table, scan_name: str) -> Shapes:
    import shapely

    crs, scale = table.crs
    refusal = ScanError(
        f"{scan_name}: its points cannot go from {crs.name} to WGS 84, which GeoJSON needs; "
        "correct the file's CRS, or export CSV"
    )
    try:
        project = transformer(crs.to_2d(), earth.parsed(WGS_84))
    except ScanError as error:
        raise refusal from error
    places = np.column_stack(project(*(shapely.get_coordinates(shapes) * scale).T))
    if not (np.abs(places) <= (360, 90)).all():
        raise refusal
    return valid(shapely.set_coordinates(shapes.copy(), places.round(9)))


def _write_geopackage(table: Table, origin: Origin, stream: BinaryIO) -> None:
    import shapely
    from pyogrio import raw
    from pyogrio.errors import DataLayerError, DataSourceError

    crs, scale = table.crs
    columns = list(table.columns.values())

    def write(layer: str, kind: str, shapes: Shapes, **options: Any) -> None:
        raw.write(
            path,
            geometry=shapely.to_wkb(shapely.transform(shapes, lambda points: points * scale)),
            field_data=[column.data[: len(shapes)] for column in columns],
            field_mask=[np.ma.getmaskarray(column)[: len(shapes)] for column in columns],
            fields=list(table.columns),
            layer=layer,
            geometry_type=kind,
            promote_to_multi=kind == "MultiPolygon",
            crs=crs and crs.to_wkt(),
            **options,
        )

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'crs' was not provided")
        path = Path(folder) / "inventory.gpkg"
        try:
            # The origin goes in before any feature, so that it lies near the start of the file.
            write(
                "footprints",
                "MultiPolygon",
                table.footprints[:0],
                dataset_options={"VERSION": GEOPACKAGE_VERSION},
                dataset_metadata={"OCTOSEG": origin.line},
            )
            write("footprints", "MultiPolygon", table.footprints, append=True)
            write("positions", "Point", table.positions)
        except (DataLayerError, DataSourceError) as error:
            raise OSError(str(error)) from error
        with path.open("rb") as written:
            shutil.copyfileobj(written, stream)
