"""Moving points uphill to where they lie thickest."""

from itertools import product

import torch
from torch import Tensor
from torch.nn.functional import pad

from octoseg.ops.cells import voxelize
from octoseg.ops.constants import constant
from octoseg.ops.launch import empty_indices, launch
from octoseg.ops.neighbours import neighbour_map

# Whole numbers, so that every device finds the same peaks.
TAP_WEIGHTS = [x * y * z for x, y, z in product((1, 2, 1), repeat=3)]
MIN_SADDLE_PERCENT = 88  # of a peak's density: with a shallower valley it is only a bump
MERGING_ROUNDS = 3
LOW_BITS = 0xFFFFFFFF


def nearest_peaks(points: Tensor, cell: float, reaches: Tensor | None = None) -> Tensor:
    """For each of (n, 3) points, the peak of their density that it reaches by steps of a cell.

    With (n,) `reaches`, a peak gives way to a higher one beside it if hardly a valley parts them,
    or if they are closer than the mean reach of either's points.
    """
    grid = voxelize(points, cell)
    neighbours = neighbour_map(grid.keys).long()
    sizes = pad(grid.sizes.long(), (0, 1))  # the spare last entry answers for an empty neighbour
    density = (sizes[neighbours] * constant(TAP_WEIGHTS, like=sizes)[:, None]).sum(dim=0)
    # The cell's number rides in the low bits, which also settles ties by position.
    cells = torch.arange(len(grid), device=points.device)
    ranks = pad(density << 32 | cells, (0, 1))
    peak = _roots(ranks[neighbours].amax(dim=0) & LOW_BITS)
    centres = grid.means(points)
    if reaches is None:
        return centres[peak][grid.cell_of_item]

    tap, here = ((neighbours >= 0) & (peak[neighbours] != peak)).nonzero().T
    there = neighbours[tap, here]
    saddles = torch.minimum(density[here], density[there])
    totals = torch.stack([grid.means(reaches[:, None])[:, 0] * grid.sizes, grid.sizes], 1).double()
    for _ in range(MERGING_ROUNDS):
        sums, counts = torch.zeros_like(totals).index_add_(0, peak, totals).T
        reach = sums / counts
        low = peak[here]
        high = peak[there]
        is_bump = 100 * saddles >= MIN_SADDLE_PERCENT * density[low]
        is_near = (centres[low] - centres[high]).norm(dim=1) < reach[low].maximum(reach[high])
        merges = (is_bump | is_near) & (ranks[high] > ranks[low])
        # Any saddle outranks a cell's link to itself.
        links = cells.scatter_reduce(0, low, (saddles << 32 | high) * merges, "amax")
        peak = _roots(links & LOW_BITS)[peak]
    return centres[peak][grid.cell_of_item]


def _roots(parents: Tensor) -> Tensor:
    roots = empty_indices(parents, len(parents))
    launch("find_roots", len(parents), parents.int(), roots)
    return roots.long()
