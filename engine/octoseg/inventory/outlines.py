"""Smooth outlines in plan.

Each object is drawn into a small raster that spans its box. The rasters are stacked, and are
closed, blurred and traced all at once.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.inventory.boxes import Boxes, Objects, Shapes
from octoseg.inventory.grid import closed
from octoseg.labels.instances import Floats, Ints

MIN_CELLS = 5  # across a box
MAX_CELLS = 500
GAP_CELLS = 2  # twice this is a gap between points, and not in the object
MARGIN = GAP_CELLS + 1
RASTER_SIDES = np.array([16, 24, 32, 48, 64, 96, 128, 192, 256, 384, MAX_CELLS + 2 * MARGIN])
CELLS_AT_ONCE = 2**20
MIN_PART = 0.05  # of the area of an object's largest part
MIN_HOLE = 40  # cells


class Ring(NamedTuple):
    owner: int
    is_hole: bool  # in the last ring that is not
    points: Floats  # (n, 2), closed, in metres along and across the box from its centre


def traced(objects: Objects, boxes: Boxes, cells: Floats, blur: int) -> list[Ring]:
    """The rings of objects whose boxes have a width, with about so many metres a cell each."""
    across = np.round(boxes.sizes[:, 1] / cells).clip(MIN_CELLS, MAX_CELLS)
    along = np.round(boxes.sizes.prod(axis=1) / cells**2 / across).clip(MIN_CELLS, MAX_CELLS)
    counts = np.column_stack([along, across]).astype(int)
    rows, columns = _cells_of(objects, boxes, counts)
    sides = RASTER_SIDES[np.searchsorted(RASTER_SIDES, counts.max(axis=1) + 2 * MARGIN)]
    rings = []
    for side in np.unique(sides).tolist():
        alike = np.flatnonzero(sides == side)
        for group in np.array_split(alike, -(-len(alike) * side**2 // CELLS_AT_ONCE)):
            place = np.full(len(objects), -1)
            place[group] = np.arange(len(group))
            places = objects.for_points(place)
            is_drawn = places >= 0
            stack = np.zeros((len(group), side, side), dtype=bool)
            stack[places[is_drawn], rows[is_drawn], columns[is_drawn]] = True
            image = _blurred(closed(stack, GAP_CELLS).reshape(-1, side), passes=blur)
            rings += _contours(image, group, counts, boxes.sizes)
    return rings


def assembled(rings: list[Ring], boxes: Boxes) -> Shapes:
    """A multipolygon in plan for each box, or None where it has no ring."""
    import shapely

    shapes = np.full(len(boxes.sizes), None, dtype=object)
    if not rings:
        return shapes
    rings = sorted(rings, key=lambda ring: ring.owner)
    owners = np.array([ring.owner for ring in rings])
    counts = [len(ring.points) for ring in rings]
    plan = boxes.to_plan(np.concatenate([ring.points for ring in rings]), owners.repeat(counts))
    shells = np.flatnonzero([not ring.is_hole for ring in rings])
    present, firsts = np.unique(owners[shells], return_index=True)
    offsets = np.cumsum([0, *counts]), np.append(shells, len(rings)), np.append(firsts, len(shells))
    shapes[present] = shapely.from_ragged_array(shapely.GeometryType.MULTIPOLYGON, plan, offsets)
    return shapes


def _cells_of(objects: Objects, boxes: Boxes, counts: Ints) -> list[Ints]:
    """Each point's row and column in its object's raster."""
    cos, sin = boxes.directions.T
    cells = []
    for axis, (from_x, from_y) in enumerate([(cos, sin), (-sin, cos)]):
        # The outermost points lie just inside the outermost cells.
        scale = (counts[:, axis] - 0.05) / boxes.sizes[:, axis]
        place = objects.for_points((MARGIN + counts[:, axis] / 2).astype(np.float32))
        for source, factor in enumerate((from_x, from_y)):
            centres = objects.for_points(boxes.centres[:, source].astype(np.float32))
            factors = objects.for_points((factor * scale).astype(np.float32))
            place += (objects.points[:, source] - centres) * factors
        last = objects.for_points((MARGIN + counts[:, axis] - 1).astype(np.int16))
        cells.append(place.astype(np.int16).clip(MARGIN, last))
    return cells


def _blurred(image: NDArray[np.bool_], passes: int) -> Floats:
    """The margins are empty, so the image may be taken as one long row."""
    values = image.astype(np.float32).ravel()
    for step in (1, image.shape[1]) * passes:
        values[step:-step] = (values[: -2 * step] + values[2 * step :]) / 4 + values[step:-step] / 2
    return values.reshape(image.shape)


def _contours(image: Floats, group: Ints, counts: Ints, sizes: Floats) -> list[Ring]:
    from contourpy import contour_generator

    generator: Any = contour_generator(z=image, fill_type="ChunkCombinedOffsetOffset")
    (points,), (offsets,), (shells,) = generator.filled(0.499, 2)
    if points is None:
        return []
    side = image.shape[1]
    starts = offsets[:-1].astype(np.intp)
    places, rows = np.divmod(points[:, 1], side)
    owners = group[places.astype(np.intp)]
    cells = np.column_stack([rows, points[:, 0]]) + 0.5 - MARGIN
    metres = (cells / counts[owners] - 0.5) * sizes[owners]

    crosses = np.append(cells[:-1, 0] * cells[1:, 1] - cells[1:, 0] * cells[:-1, 1], 0)
    crosses[offsets[1:] - 1] = 0
    areas = np.abs(np.add.reduceat(crosses, starts)) / 2
    shell_of = shells[:-1].repeat(np.diff(shells).astype(np.intp))
    is_hole = shell_of != np.arange(len(starts))
    largest = np.zeros(len(counts))
    np.maximum.at(largest, owners[starts], areas)
    is_kept = areas[shell_of] >= MIN_PART * largest[owners[starts]]
    is_kept &= ~is_hole | (areas >= MIN_HOLE)
    columns = owners[starts], is_hole, starts, offsets[1:]
    return [
        Ring(owner, hole, metres[start:end])
        for owner, hole, start, end in zip(*(c[is_kept].tolist() for c in columns), strict=True)
    ]
