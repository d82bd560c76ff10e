"""One row or feature an instance: CSV and GeoJSON."""

import csv
import io
import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from octoseg.labels.state import grouped
from octoseg.progress import Tick
from octoseg.scan.instances import Floats
from octoseg.scan.labels import Labels
from octoseg.scan.scan import AXES, Scan

COLUMNS = [
    "id", "class", "points",
    *(f"{measure}_{axis}" for measure in ("centre", "min", "max") for axis in AXES),
    "height", "confidence", "reviewed",
]  # fmt: skip
FOOTPRINT_CELLS = 60  # across an instance, at most
CONCAVITY = 0.25


def as_csv(scan: Scan, labels: Labels, tick: Tick) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS)
    writer.writeheader()
    for row, _ in _measured(scan, labels, tick):
        # A spreadsheet would run a name that begins like a formula.
        is_formula = row["class"].lstrip().startswith(("=", "+", "-", "@"))
        writer.writerow(row | {"class": "'" * is_formula + row["class"]})
    return text.getvalue().encode("utf-8-sig")


def as_geojson(scan: Scan, labels: Labels, tick: Tick) -> bytes:
    """A footprint and a position for each instance; in WGS 84 if the scan has a CRS."""
    import shapely

    to_map, features = _map_projection(scan), []
    for row, points in _measured(scan, labels, tick):
        plan = _upright(points, scan)[:, :2]
        cell = np.ptp(plan, axis=0).max() / FOOTPRINT_CELLS or 1
        # The outermost points of each cell are enough for the outline.
        codes = np.floor((plan - plan.min(axis=0)) / cell) @ [1, 2 * FOOTPRINT_CELLS]
        order = np.argsort(-np.abs(plan - plan.mean(axis=0)).sum(axis=1))
        outline = shapely.concave_hull(
            shapely.multipoints(plan[order[np.unique(codes[order], return_index=True)[1]]]),
            CONCAVITY,
        )
        for kind, shape in (
            ("footprint", outline.simplify(cell / 2)),
            ("position", shapely.Point(plan.mean(axis=0))),
        ):
            shape = shapely.orient_polygons(shapely.transform(shape, to_map))
            features.append(
                {
                    "type": "Feature",
                    "geometry": shape.__geo_interface__,
                    "properties": {"kind": kind, **row},
                }
            )
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()


def _measured(scan: Scan, labels: Labels, tick: Tick) -> Iterator[tuple[dict[str, Any], Floats]]:
    """Positions are in the file's own coordinates, and the height in metres."""
    axes = [scan.fields[axis] for axis in AXES]
    members = grouped(labels.instance, np.arange(len(scan), dtype=np.int32))
    for index, (number, semantic, confidence, count) in enumerate(labels.instances):
        tick(index / len(members))
        points = np.column_stack([axis[members[number]] for axis in axes]).astype(float)
        points = points[np.isfinite(points).all(axis=1)]
        if len(points):
            measures = [*points.mean(axis=0), *points.min(axis=0), *points.max(axis=0)]
            height = np.ptp(_upright(points, scan)[:, 2]) * scan.units.vertical
            is_reviewed = labels.reviewed is not None and labels.reviewed[members[number][0]]
            values = [
                *(float(f"{v:.13g}") for v in measures),
                round(float(height), 4),
                round(confidence, 4),
                int(is_reviewed),
            ]
            yield (
                dict(zip(COLUMNS, [number, labels.classes[semantic], count, *values], strict=True)),
                points,
            )


def _upright(points: Floats, scan: Scan) -> Floats:
    return np.column_stack([points[:, AXES.index(name)] * sign for name, sign in scan.frame.axes])


def _map_projection(scan: Scan) -> Any:
    if not scan.crs:
        return lambda plan: plan
    from pyproj import CRS, Transformer

    crs = CRS(scan.crs).to_2d()
    # The file's unit may not be its CRS's.
    scale = (
        scan.units.horizontal / crs.axis_info[0].unit_conversion_factor
        if scan.units.horizontal
        else 1
    )
    transformer: Any = Transformer.from_crs(crs, "EPSG:4326", always_xy=True)
    return lambda plan: np.column_stack(
        transformer.transform(*(plan * scale).T, errcheck=True)
    ).round(9)
