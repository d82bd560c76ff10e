"""A valid polygon for each object: straight-sided for a building, and smooth for the rest."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from octoseg.inventory import walls
from octoseg.inventory.boxes import Boxes, Objects, Shapes
from octoseg.inventory.outlines import Ring, assembled, traced

MIN_POINTS = 30  # to trace an outline from; fewer get their convex hull
MIN_WIDTH = 0.02  # metres
MIN_BUILDING_CELL = 0.3  # metres, so that a gutter is no corner however dense the scan
SMOOTH_CELLS = 24  # across any other object, unless that makes them larger than the next
MAX_SMOOTH_CELL = 0.75  # metres
MIN_COURTYARD = 6.0  # m²
SMOOTH_TOLERANCE = 0.07  # cells
MIN_COVER = 0.15  # of the convex hull; less is left of a thin or scattered object
PARTY_GAP = 0.6  # metres, below which two buildings share a wall
MIN_PIECE = 0.6  # metres across, of what is left of a building beside its neighbour


def footprints_of(objects: Objects, boxes: Boxes, is_building: NDArray[np.bool_]) -> Shapes:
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
    return shapes


def valid(polygons: Shapes) -> Shapes:
    import shapely

    shapes = polygons.copy()
    is_broken = ~shapely.is_valid(shapes)
    shapes[is_broken] = shapely.make_valid(
        shapes[is_broken], method="structure", keep_collapsed=False
    )
    return shapes


def blocks_of(buildings: Shapes) -> list[list[int]]:
    """The groups of two or more buildings that share walls."""
    import shapely

    pairs = shapely.STRtree(buildings).query(buildings, "dwithin", distance=PARTY_GAP)
    block_of = {index: [index] for index in range(len(buildings))}
    for first, second in pairs.T.tolist():
        smaller, larger = sorted((block_of[first], block_of[second]), key=len)
        if smaller is not larger:
            larger += smaller
            block_of |= dict.fromkeys(smaller, larger)
    return [
        sorted(block) for index, block in block_of.items() if len(block) > 1 and block[0] == index
    ]


def with_shared_walls(block: Shapes) -> Shapes:
    """Each building takes its neighbour's wall as its own. The smaller keeps its shape."""
    import shapely

    shapes = block.copy()
    ranks = shapely.area(block).argsort(kind="stable").argsort()
    tree = shapely.STRtree(block)
    for index in ranks.argsort():
        near = tree.query(block[index], "dwithin", distance=2 * PARTY_GAP)
        settled = near[ranks[near] < ranks[index]]
        if len(settled):
            shapes[index] = _against(block[index], shapely.union_all(shapes[settled]))
    return shapes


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


def _against(building: Any, neighbours: Any) -> Any:
    import shapely

    def grown(shape: Any, metres: float) -> Any:
        return shapely.buffer(shape, metres, join_style="mitre")

    joined = grown(grown(building.union(neighbours), PARTY_GAP / 2), -PARTY_GAP / 2)
    # A hair's breadth keeps rounding from leaving threads along the neighbours' other walls.
    rest = joined.difference(grown(neighbours, 1e-6))
    parts = shapely.get_parts(grown(grown(rest, -MIN_PIECE / 2), MIN_PIECE / 2))
    parts = parts[shapely.area(shapely.intersection(parts, building)) > shapely.area(parts) / 2]
    if not len(parts):
        rest = building.difference(neighbours)
        return building if rest.is_empty else rest  # it stands wholly on or under another
    tidy = shapely.simplify(shapely.union_all(parts), 0.02)
    return tidy.difference(neighbours)
