"""One row or feature an instance: CSV and GeoJSON."""

import csv
import io
import json
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from octoseg.errors import ScanError
from octoseg.frames import earth
from octoseg.frames.frame import GEOCENTRIC
from octoseg.labels.indices import grouped
from octoseg.labels.instances import Floats
from octoseg.labels.labels import Labels
from octoseg.progress import Tick
from octoseg.scan.scan import AXES, Scan

COLUMNS = [
    "id", "class", "points",
    *(f"{measure}_{axis}" for measure in ("centre", "min", "max") for axis in AXES),
    "height", "confidence", "reviewed",
]  # fmt: skip
FOOTPRINT_CELLS = 60  # across an instance, at most
CONCAVITY = 0.25
SHAPES_AT_ONCE = 500
WGS_84 = "EPSG:4326"
WGS_84_GEOCENTRIC = "EPSG:4978"

Projection = Callable[[Floats], Floats]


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
    """A footprint and a position for each instance; in WGS 84 if the scan has a place on Earth."""
    import shapely

    to_plan, to_map = _projections(scan)
    measured = _measured(scan, labels, tick)
    features = []
    while batch := list(islice(measured, SHAPES_AT_ONCE)):
        plans = [to_plan(points) for _, points in batch]
        rims, cells = zip(*map(_rim, plans), strict=True)
        # As lines, which need no object for each point, but at least two points.
        lines = [shapely.linestrings(np.vstack([rim, rim[:1]])) for rim in rims]
        outlines = shapely.concave_hull(lines, CONCAVITY)
        shapes = np.column_stack(
            [
                shapely.simplify(outlines, np.array(cells) / 2),
                shapely.points([plan.mean(axis=0) for plan in plans]),
            ]
        )
        texts = shapely.to_geojson(shapely.orient_polygons(shapely.transform(shapes, to_map)))
        features += [
            {"type": "Feature", "geometry": json.loads(text), "properties": {"kind": kind, **row}}
            for (row, _), pair in zip(batch, texts, strict=True)
            for kind, text in zip(("footprint", "position"), pair, strict=True)
        ]
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()


def _rim(plan: Floats) -> tuple[Floats, float]:
    """The outermost point of each cell, which is enough for an outline; and the cells' side."""
    cell = np.ptp(plan, axis=0).max() / FOOTPRINT_CELLS or 1
    codes = np.floor((plan - plan.min(axis=0)) / cell) @ [1, 2 * FOOTPRINT_CELLS]
    order = np.argsort(-np.abs(plan - plan.mean(axis=0)).sum(axis=1))
    return plan[order[np.unique(codes[order], return_index=True)[1]]], cell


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
    return points @ scan.frame.rotation_at(points[0]).T


def _projections(scan: Scan) -> tuple[Projection, Projection]:
    """From the file's points to the plan that outlines are drawn in, and from that to the map."""
    if scan.frame.up == GEOCENTRIC:
        wkt = scan.crs if scan.crs and earth.is_geocentric(scan.crs) else WGS_84_GEOCENTRIC
        return _to_wgs_84(scan, earth.parsed(wkt)), lambda plan: plan.round(9)

    def to_plan(points: Floats) -> Floats:
        return _upright(points, scan)[:, :2]

    crs = earth.parsed(scan.crs) if scan.crs else None
    if crs is None or crs.geodetic_crs is None:  # a site's own grid has no place on Earth
        return to_plan, lambda plan: plan
    if scan.units.horizontal is None and not crs.is_geographic:
        crs = crs.geodetic_crs
    project = _to_wgs_84(scan, crs.to_2d())
    return to_plan, lambda plan: project(plan).round(9)


def _to_wgs_84(scan: Scan, crs: Any) -> Projection:
    from pyproj import Transformer
    from pyproj.exceptions import ProjError

    refusal = ScanError(
        f"{scan.name}: its points cannot go from {crs.name} to WGS 84, which GeoJSON needs; "
        "correct the file's CRS, or export CSV"
    )
    # The file's unit may not be its CRS's.
    metres = scan.units.horizontal
    scale = metres / crs.axis_info[0].unit_conversion_factor if metres else 1
    try:
        transformer: Any = Transformer.from_crs(crs, WGS_84, always_xy=True)
    except ProjError as error:
        raise refusal from error

    def project(points: Floats) -> Floats:
        places = np.column_stack(transformer.transform(*(points * scale).T)[:2])
        if not (np.abs(places) <= (360, 90)).all():
            raise refusal
        return places

    return project
