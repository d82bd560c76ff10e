"""Reading outlines and their ids from GeoJSON, a GeoPackage or a shapefile."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import NoOutlinesError, ScanError
from octoseg.frames import earth
from octoseg.inventory.boxes import Shapes
from octoseg.inventory.footprints import valid
from octoseg.inventory.mapping import WGS_84, MapCrs, transformer
from octoseg.labels.instances import Floats, Ints
from octoseg.scan.scan import Scan

SUFFIXES = (".geojson", ".json", ".gpkg", ".shp", ".zip")
SPAN_MARGIN = 0.05  # of the sample's span, for the points that lie beyond it
# In order of preference, for the field that names the outlines.
ID_NAMES = (r"id", r"(.*[_ .:])?id([_ .:].*)?|ident.*", r".*id|id.*|.*ref.*|.*num.*|.*code|name")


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
    with _reading(path):
        meta, fids, geometries, fields = pyogrio.raw.read(
            path, layer=layer, bbox=bounds, force_2d=True, return_fids=True
        )
        shapes = shapely.from_wkb(geometries, on_invalid="fix")
    shapes = valid(shapely.transform(shapes, to_map))
    is_polygon = shapely.area(shapes) > 0
    if not is_polygon.any():
        advice = "" if MapCrs.of(scan).is_on_earth else "; the scan names no CRS to bring them to"
        raise NoOutlinesError(
            f"{path}: none of its outlines lies on {scan.name}: they span "
            f"{_span(info['total_bounds'])}, and the scan {_span(bounds)}{advice}"
        )
    values = _id_values(path, dict(zip(meta["fields"], fields, strict=True)), fids, id_field)
    return shapes[is_polygon], list(map(_as_name, values[is_polygon].tolist()))


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    from pyogrio.errors import DataLayerError, DataSourceError
    from shapely import GEOSException

    if path.suffix.lower() not in SUFFIXES:
        raise ScanError(f"{path}: outlines must be GeoJSON, a GeoPackage or a shapefile")
    if not path.is_file():
        raise ScanError(f"{path}: there is no such file")
    try:
        yield
    except (DataLayerError, DataSourceError, GEOSException) as error:
        raise ScanError(f"{path}: cannot be read as outlines: {error}") from error


def _layer(path: Path) -> str:
    """The one layer of polygons; or, of several, the one whose name speaks of buildings."""
    import pyogrio

    layers = [
        name
        for name, kind in pyogrio.list_layers(path)
        if kind and re.search("Polygon|Surface|Unknown", kind)
    ]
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


def _id_values(
    path: Path, fields: dict[str, NDArray[Any]], fids: Ints, chosen: str | None
) -> NDArray[Any]:
    if chosen is not None:
        if chosen not in fields:
            raise ScanError(f"{path}: has no field {chosen!r}; it has {', '.join(fields)}")
        return fields[chosen]
    filled = {
        name: values
        for name, values in fields.items()
        if values.dtype.kind in "Oif" and any(map(_as_name, values.tolist()))
    }
    distinct = [name for name in filled if len(set(map(str, filled[name]))) == len(fids)]
    named = (
        name
        for pattern, names in zip(ID_NAMES, (filled, filled, distinct), strict=True)
        for name in sorted(names, key=lambda name: name not in distinct)
        if re.fullmatch(pattern, name, re.IGNORECASE)
    )
    texts = (name for name in distinct if filled[name].dtype == object)
    best = next(named, None) or next(texts, None)
    return fields[best] if best else fids


def _as_name(value: Any) -> str | None:
    """A column of whole numbers with gaps is read as floats."""
    if value is None or value != value:
        return None
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _span(bounds: Any) -> str:
    left, bottom, right, top = (0,) * 4 if bounds is None else bounds
    return f"x {left:.8g} to {right:.8g} and y {bottom:.8g} to {top:.8g}"
