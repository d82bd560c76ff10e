"""Which points the terrain is made from."""

import numpy as np
from numpy.typing import NDArray

from octoseg.formats import asprs
from octoseg.inventory.grid import Grid, spread
from octoseg.inventory.kinds import Kind, kinds_of, points_of
from octoseg.inventory.terrain import Surface, Terrain
from octoseg.labels.instances import Floats, Ints
from octoseg.labels.labels import Labels
from octoseg.scan.scan import Scan

CELL_RANGE = (0.5, 5.0)  # metres
CELL_IN_SPACINGS = 3
REACH = 20.0  # metres beyond the last ground. It is under half the gap between sites.
FLOOR_CELL = 0.25
FLOOR_REACH = 4.0
STOREY_STEP = 0.25  # metres, in which floors are counted by level
MIN_STOREY_HEIGHT = 1.8
CLASSED_CELL = 10.0  # metres; so far from all that the producer classed, our own ground counts


def terrain_of(scan: Scan, labels: Labels | None) -> Terrain:
    """From the floors; else the file's own ground; else the labels'; else the lowest points."""
    points = scan.local_points
    is_used = usable_points(scan)
    if labels is not None and Kind.FLOOR in kinds_of(labels):
        floor = points[is_used & points_of(labels, [Kind.FLOOR])]
        surfaces = (
            Surface.through(storey, cell=FLOOR_CELL, reach=FLOOR_REACH, is_sure=True)
            for storey in _storeys(floor)
        )
        return Terrain(tuple(surfaces), is_indoors=True)

    cell = float(np.clip(CELL_IN_SPACINGS * scan.spacing, *CELL_RANGE))
    is_ground = is_used & points_of(labels, [Kind.GROUND]) if labels else np.zeros_like(is_used)
    is_sure = False
    codes = asprs_codes(scan)
    if codes is not None and (is_theirs := is_used & (codes == asprs.GROUND)).any():
        is_ours = _unclassed(is_ground, points, codes, is_used)
        is_sure = not is_ours.any()
        is_ours |= is_theirs
        is_reviewed = labels is not None and labels.reviewed is not None and labels.reviewed > 0
        # Deleting an object says nothing about the ground that the file has there.
        is_ground = is_ours | (is_reviewed & is_ground)
    ground = points.compress(is_ground, axis=0)
    if not len(ground):
        ground = points.compress(is_used & (labels.instance == 0) if labels else is_used, axis=0)
    if not len(ground):
        return Terrain(())
    return Terrain((Surface.through(ground, cell=cell, reach=REACH, is_sure=is_sure),))


def usable_points(scan: Scan) -> NDArray[np.bool_]:
    points = scan.local_points
    is_used = np.isfinite(points[:, 0] + points[:, 1] + points[:, 2])
    is_used[scan.ignored] = False
    return is_used


def asprs_codes(scan: Scan) -> Ints | None:
    """The producer's classes, in a LAS file or a copy of one. Elsewhere, 2 may be a wall."""
    field = scan.find("classification")
    is_las = any(map(scan.find, ("withheld", "returnnumber", "return_number")))
    return scan.fields[field] if field and is_las else None


def _unclassed(
    is_chosen: NDArray[np.bool_], points: Floats, codes: Ints, is_used: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Those far from all that the producer classed, as where only some tiles were."""
    is_open = is_chosen & (codes <= asprs.UNCLASSIFIED)
    if is_open.any():
        classed = points.take(np.flatnonzero(is_used & (codes > asprs.UNCLASSIFIED))[::8], axis=0)
        grid = Grid.over(classed, CLASSED_CELL)
        is_classed = spread(grid.occupied(classed), 1)
        is_open[is_open] = ~is_classed.ravel()[grid.cells_of(points.compress(is_open, axis=0))]
    return is_open


def _storeys(floor: Floats) -> list[Floats]:
    """Each point goes with the nearest of the levels at which floors lie, from the lowest."""
    if not len(floor):
        return []
    steps, counts = np.unique(np.round(floor[:, 2] / STOREY_STEP), return_counts=True)
    levels: list[float] = []
    for index in np.argsort(-counts, kind="stable"):
        level = steps[index] * STOREY_STEP
        if all(abs(level - other) > MIN_STOREY_HEIGHT for other in levels):
            levels.append(level)
    ordered = np.sort(levels)
    storey = np.searchsorted((ordered[1:] + ordered[:-1]) / 2, floor[:, 2])
    # A few points of a ceiling or a shelf may be mistaken for floor.
    sizes = np.bincount(storey)
    return [floor[storey == index] for index in np.flatnonzero(sizes > 0.05 * sizes.max())]
