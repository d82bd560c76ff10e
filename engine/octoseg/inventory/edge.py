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
        return cls(grid, spread(~is_covered, 2))

    def holds(self, points: Floats) -> NDArray[np.bool_]:
        return self.is_edge.ravel()[self.grid.cells_of(points)]
