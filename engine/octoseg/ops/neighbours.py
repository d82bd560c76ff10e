"""Neighbour maps of distinct, sorted Morton keys: (taps, cells) int32, -1 where a cell is empty."""

from dataclasses import dataclass

import torch
from torch import Tensor

from octoseg.ops.launch import empty_indices, launch
from octoseg.ops.morton import find_runs

# Up to this many cells, searching beats building another level. On a GPU it always does.
SEARCH_LIMIT = 1000


@dataclass(frozen=True)
class Coarsening:
    """A level's link to the one with cells twice as wide."""

    keys: Tensor  # of the coarser level
    children: Tensor  # (8, coarse cells)
    parents: Tensor  # (8, fine cells), one entry a cell


def coarsen(keys: Tensor, coarse_count: int | None = None) -> Coarsening:
    runs = find_runs(keys, levels_up=1, run_count=coarse_count)
    children = empty_indices(keys, 8, len(runs)).fill_(-1)
    parents = empty_indices(keys, 8, len(keys)).fill_(-1)
    launch("link_children", len(runs), keys, len(keys), runs.starts, len(runs), children, parents)
    return Coarsening(runs.keys, children, parents)


def inherit_map(coarsening: Coarsening, coarse_map: Tensor) -> Tensor:
    coarse_count = len(coarsening.keys)
    count = coarsening.parents.shape[1]
    table = empty_indices(coarse_map, 27, count)
    launch(
        "inherit_neighbours",
        coarse_count,
        coarse_map,
        coarsening.children,
        coarse_count,
        count,
        table,
    )
    return table


def neighbour_map(keys: Tensor) -> Tensor:
    """The 3x3x3 map, with taps in x, y, z order."""
    if len(keys) > SEARCH_LIMIT and not keys.is_cuda:
        coarsening = coarsen(keys)
        return inherit_map(coarsening, neighbour_map(coarsening.keys))
    table = torch.empty(27, len(keys), dtype=torch.int32, device=keys.device)
    launch("search_neighbours", len(keys), keys, len(keys), table)
    return table
