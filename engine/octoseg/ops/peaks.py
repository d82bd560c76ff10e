"""Moving points uphill to where they lie thickest."""

from itertools import product

import torch
from torch import Tensor
from torch.nn.functional import pad

from octoseg.ops.cells import voxelize
from octoseg.ops.neighbours import neighbour_map

# Whole numbers, so that every device finds the same peaks.
TAP_WEIGHTS = [x * y * z for x, y, z in product((1, 2, 1), repeat=3)]


def nearest_peaks(points: Tensor, cell: float) -> Tensor:
    """For each of (n, 3) points, the peak of their density that it reaches by steps of a cell."""
    grid = voxelize(points, cell)
    neighbours = neighbour_map(grid.keys).long()
    sizes = pad(grid.sizes.long(), (0, 1))  # the spare last entry answers for an empty neighbour
    density = (sizes[neighbours] * sizes.new_tensor(TAP_WEIGHTS)[:, None]).sum(dim=0)
    # The cell's number rides in the low bits, which also settles ties by position.
    ranks = pad(density << 32 | torch.arange(len(grid), device=points.device), (0, 1))
    uphill = ranks[neighbours].amax(dim=0) & 0xFFFFFFFF
    while not torch.equal(further := uphill[uphill], uphill):
        uphill = further
    return grid.means(points)[uphill][grid.cell_of_item]
