"""Where a scan ends, and may have cut an object short."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.inventory.grid import Grid, closed, spread, without_holes
from octoseg.inventory.ground import usable_points
from octoseg.labels.instances import Floats
from octoseg.scan.scan import Scan

MIN_CELL = 0.25  # metres
CELL_IN_SPACINGS = 2
GAP_CELLS = 6  # twice this is a shadow or a puddle, and not the end of the scan
EDGE_CELLS = 2
LABELLED_APART = "labelled_apart"  # the remark of a scene whose objects end at its tiles' borders


class Edge(NamedTuple):
    grid: Grid
    is_edge: NDArray[np.bool_]  # the outermost two cells of the scan, and all beyond

    @classmethod
    def of(cls, scan: Scan) -> "Edge":
        is_used = usable_points(scan)
        points = scan.local_points if is_used.all() else scan.local_points.compress(is_used, axis=0)
        points = points if len(points) else np.zeros((1, 3), dtype=np.float32)
        grid = Grid.over(points, max(MIN_CELL, CELL_IN_SPACINGS * scan.spacing))
        is_covered = without_holes(closed(grid.occupied(points), GAP_CELLS))
        is_edge = spread(~is_covered, EDGE_CELLS)
        if scan.remarks.get(LABELLED_APART):
            is_edge |= _seams(scan, grid, is_used)
        return cls(grid, is_edge)

    def holds(self, points: Floats) -> NDArray[np.bool_]:
        return self.is_edge.ravel()[self.grid.cells_of(points)]


def _seams(scan: Scan, grid: Grid, is_used: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The cells near points of two tiles."""
    from scipy import ndimage

    first = np.full(grid.shape, len(scan.tiles), dtype=np.int32)
    last = np.full(grid.shape, -1, dtype=np.int32)
    start = 0
    for index, tile in enumerate(scan.tiles):
        part = slice(start, start + len(tile))
        cells = grid.cells_of(scan.local_points[part][is_used[part]])
        first.put(cells, first.take(cells).clip(max=index))
        last.put(cells, index)
        start = part.stop
    size = 2 * EDGE_CELLS + 1
    return ndimage.minimum_filter(first, size) < ndimage.maximum_filter(last, size)
