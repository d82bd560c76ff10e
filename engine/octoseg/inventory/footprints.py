"""A valid polygon for each object: straight-sided for a building, and smooth for the rest."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from octoseg.inventory import walls
from octoseg.inventory.boxes import Boxes, Objects, Shapes
from octoseg.inventory.outlines import Ring, assembled, traced
from octoseg.labels.instances import Floats

MIN_POINTS = 30  # to trace an outline from; fewer get their convex hull
MIN_WIDTH = 0.02  # metres
MIN_BUILDING_CELL = 0.3  # metres, so that a gutter is no corner however dense the scan
SMOOTH_CELLS = 24  # across any other object, unless that makes them larger than the next
MAX_SMOOTH_CELL = 0.75  # metres
MIN_COURTYARD = 6.0  # m²
SMOOTH_TOLERANCE = 0.07  # cells
MIN_COVER = 0.15  # of the convex hull; less is left of a thin or scattered object
MAX_ROOF_SPACING = 0.75  # metres
MAX_CELLS_A_PLACE = 4  # in the box of a building with no outline to trace; more are mostly empty


def footprints_of(
    objects: Objects, boxes: Boxes, is_building: NDArray[np.bool_], spacing: float
) -> Shapes:
    """In plan. Those of neighbours may overlap: see `with_shared_walls`."""
    import shapely

    hull_areas = shapely.area(objects.hulls)
    spacings = np.sqrt(hull_areas / objects.counts)
    is_traced = (objects.counts >= MIN_POINTS) & (boxes.sizes[:, 1] > MIN_WIDTH)
    shapes = np.full(len(objects), None, dtype=object)
    if (is_chosen := is_traced & is_building).any():
        cells = np.maximum(spacings[is_chosen], MIN_BUILDING_CELL)
        shapes[is_chosen] = _straight(objects.subset(is_chosen), boxes.subset(is_chosen), cells)
    if (is_chosen := is_traced & ~is_building).any():
        chosen = boxes.subset(is_chosen)
        finest = np.minimum(chosen.sizes[:, 0] / SMOOTH_CELLS, MAX_SMOOTH_CELL)
        cells = np.maximum(spacings[is_chosen], finest)
        rings = traced(objects.subset(is_chosen), chosen, cells, blur=2)
        smooth = assembled([ring for ring in rings if not ring.is_hole], chosen)
        shapes[is_chosen] = shapely.simplify(
            smooth, SMOOTH_TOLERANCE * cells, preserve_topology=False
        )

    shapes = valid(shapes)
    is_lost = ~(shapely.area(shapes) > MIN_COVER * hull_areas)
    is_boxed = is_lost & (is_building | (boxes.sizes[:, 1] <= MIN_WIDTH))
    shapes[is_lost] = objects.hulls[is_lost]
    shapes[is_boxed] = boxes.subset(is_boxed).polygons()
    for index in np.flatnonzero(is_lost & is_building).tolist():
        places = thinned(objects.points_of(index), spacing)
        cell = max(spacing, MIN_BUILDING_CELL, _spacing_of(places))
        if shapes[index].area > MAX_CELLS_A_PLACE * len(places) * cell**2:
            shapes[index] = _around_scraps(places, cell)
    return shapes


def valid(polygons: Shapes) -> Shapes:
    import shapely

    shapes = polygons.copy()
    is_broken = ~shapely.is_valid(shapes)
    shapes[is_broken] = shapely.make_valid(
        shapes[is_broken], method="structure", keep_collapsed=False
    )
    return shapes


def thinned(points: Floats, spacing: float) -> Floats:
    """One place in plan for each cell, so that a wall's many points count as little as its area."""
    plan = points[:, :2].astype(float)
    codes = np.floor(plan / max(spacing, MIN_BUILDING_CELL)) @ [2**24, 1]
    return plan[np.unique(codes, return_index=True)[1]]


def _spacing_of(places: Floats) -> float:
    """A dark roof returns fewer points than the rest of the scan."""
    if len(places) < 2:
        return 0.0
    spots = places @ [1, 1j]
    distances = np.abs(spots[:: len(spots) // MIN_POINTS + 1, None] - spots)
    gaps = np.partition(distances, 1, axis=1)[:, 1]
    return min(1.5 * float(np.median(gaps)), MAX_ROOF_SPACING)


def _around_scraps(places: Floats, cell: float) -> Any:
    """Rectangles, halved until none is mostly empty."""
    import shapely

    box = shapely.oriented_envelope(shapely.multipoints(places))
    box = box.buffer(cell / 2, cap_style="square", join_style="mitre")
    if box.area <= MAX_CELLS_A_PLACE * len(places) * cell**2:
        return box
    along = places[:, np.ptp(places, axis=0).argmax()]
    is_first = along < (along.min() + along.max()) / 2
    return _around_scraps(places[is_first], cell) | _around_scraps(places[~is_first], cell)


def _straight(objects: Objects, boxes: Boxes, cells: Any) -> Shapes:
    rings: list[Ring] = []
    direction = 0.0
    has_shell = False
    for ring in traced(objects, boxes, cells, blur=1):
        if not ring.is_hole:
            direction = walls.main_direction(ring.points)
        elif not has_shell or np.ptp(ring.points, axis=0).prod() < MIN_COURTYARD:
            continue
        corners = walls.straightened(ring.points, direction, cell=float(cells[ring.owner]))
        has_shell = ring.is_hole or corners is not None
        if corners is not None:
            rings.append(ring._replace(points=corners))
    return assembled(rings, boxes)
