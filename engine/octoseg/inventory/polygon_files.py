"""Reading outlines and their ids from GeoJSON, a GeoPackage or a shapefile."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from octoseg.errors import NoOutlinesError, ScanError
from octoseg.frames import earth
from octoseg.inventory.boxes import Shapes
from octoseg.inventory.footprints import valid
from octoseg.inventory.mapping import WGS_84, MapCrs, transformer
from octoseg.inventory.polygon_names import as_name, exact_values, id_values
from octoseg.labels.instances import Floats
from octoseg.scan.scan import Scan

SUFFIXES = (".geojson", ".json", ".gpkg", ".shp", ".zip")
SPAN_MARGIN = 0.05  # of the sample's span, for the points that lie beyond it


def field_names(path: Path) -> list[str]:
    import pyogrio

    with _reading(path):
        return list(pyogrio.read_info(path, layer=_layer(path))["fields"])


def read_outlines(
    path: Path, scan: Scan, places: Floats, id_field: str | None
) -> tuple[Shapes, list[str | None]]:
    """The polygons in the box of `places`, on the map."""
    import pyogrio
    import shapely

    with _reading(path):
        layer = _layer(path)
        info = pyogrio.read_info(path, layer=layer, force_total_bounds=True)
    to_file, to_map = _conversions(info, scan)
    low = places.min(axis=0) - SPAN_MARGIN * np.ptp(places, axis=0)
    high = places.max(axis=0) + SPAN_MARGIN * np.ptp(places, axis=0)
    box = to_file(np.linspace(low, high, 9)[np.indices((9, 9)).reshape(2, -1).T, [0, 1]])
    if not np.isfinite(box).all():
        raise ScanError(f"{path}: {scan.name} lies outside the area of its CRS")
    bounds = (*box.min(axis=0), *box.max(axis=0))
    read = partial(
        pyogrio.raw.read, path, layer=layer, bbox=bounds, force_2d=True, return_fids=True
    )
    with _reading(path):
        meta, fids, geometries, fields = read()
        shapes = shapely.from_wkb(geometries, on_invalid="fix")
        columns = {
            name: exact_values(read, name, values, fids)
            for name, values in zip(meta["fields"], fields, strict=True)
        }
    is_line = shapely.get_dimensions(shapes) == 1  # as CAD programs draw outlines
    shapes[is_line] = shapely.build_area(shapely.node(shapes[is_line]))
    shapes = valid(shapely.transform(shapes, to_map))
    is_polygon = shapely.area(shapes) > 0
    if is_line.any() and not is_polygon.any():
        raise NoOutlinesError(f"{path}: its lines on {scan.name} are not closed, so not outlines")
    if not is_polygon.any():
        advice = "" if MapCrs.of(scan).is_on_earth else "; the scan names no CRS to bring them to"
        raise NoOutlinesError(
            f"{path}: none of its outlines lies on {scan.name}: they span "
            f"{_span(info['total_bounds'])}, and the scan {_span(bounds)}{advice}"
        )
    is_fid = id_field not in columns and str(id_field).lower() in (
        "fid",
        info["fid_column"].lower(),
    )
    values = fids if is_fid else id_values(path, columns, fids, id_field)
    return shapes[is_polygon], list(map(as_name, values[is_polygon].tolist()))


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    from pyogrio import set_gdal_config_options
    from pyogrio.errors import DataLayerError, DataSourceError
    from shapely import GEOSException

    if path.suffix.lower() not in SUFFIXES:
        raise ScanError(f"{path}: outlines must be GeoJSON, a GeoPackage or a shapefile")
    if not path.is_file():
        raise ScanError(f"{path}: there is no such file")
    set_gdal_config_options({"GDAL_PAM_ENABLED": False})  # or reading leaves a .aux.xml beside it
    try:
        yield
    except (DataLayerError, DataSourceError, GEOSException) as error:
        raise ScanError(f"{path}: cannot be read as outlines: {error}") from error


def _layer(path: Path) -> str:
    """The one layer of polygons, or else of lines; of several, the one named for buildings."""
    import pyogrio

    kinds = {name: kind or "" for name, kind in pyogrio.list_layers(path)}
    layers = [name for name in kinds if re.search("Polygon|Surface|Unknown", kinds[name])]
    layers = layers or [name for name in kinds if re.search("Line|Curve", kinds[name])]
    likely = [name for name in layers if re.search("building|footprint", name, re.IGNORECASE)]
    if not layers:
        raise ScanError(f"{path}: holds no polygons")
    if len(layers) > 1 and len(likely) != 1:
        raise ScanError(
            f"{path}: has several layers of polygons ({', '.join(layers)}); "
            "save the one with the buildings by itself"
        )
    return (likely or layers)[0]


def _conversions(info: dict[str, Any], scan: Scan) -> tuple[Any, Any]:
    """Of (n, 2) points from the map to the file's CRS, and back."""
    ours = MapCrs.of(scan)
    theirs = earth.parsed(info["crs"]) if info["crs"] else None
    bounds = np.abs(np.asarray(info["total_bounds"] or [0], dtype=float))
    # GeoJSON that names no CRS counts as WGS 84, though it is often in the scan's coordinates.
    is_unnamed = info["driver"] == "GeoJSON" and info["crs"] in (WGS_84, "EPSG:4979")
    if is_unnamed and (bounds.max() > 360 or not ours.is_on_earth):
        theirs = None
    if theirs is None or theirs.geodetic_crs is None or not ours.is_on_earth:
        return np.asarray, np.asarray
    forward = transformer(ours.crs.to_2d(), theirs.to_2d())
    backward = transformer(theirs.to_2d(), ours.crs.to_2d())
    return (
        lambda points: np.column_stack(forward(*(points * ours.scale).T)),
        lambda points: np.column_stack(backward(*points.T)) / ours.scale,
    )


def _span(bounds: Any) -> str:
    left, bottom, right, top = (0,) * 4 if bounds is None else bounds
    return f"x {left:.8g} to {right:.8g} and y {bottom:.8g} to {top:.8g}"
