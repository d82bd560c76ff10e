"""The linear octree of `csrc/octree.h`."""

from dataclasses import dataclass

import torch
from torch import Tensor

from octoseg.ops.cells import bounds, gather_points
from octoseg.ops.launch import empty_indices, launch
from octoseg.ops.morton import KEY_LEVELS, LAST_CELL, cell_keys, encode, sort_keys

LEAF_SIZE = 24


@dataclass(frozen=True)
class Octree:
    points: Tensor  # (n, 3) float32, sorted; a point's index here is its place
    order: Tensor  # (n,) int32: the original index of each place
    nodes: Tensor  # (nodes, 5) int32: begin, end, after, parent, level
    boxes: Tensor  # (nodes, 6) float32
    first_nodes: Tensor  # (n + 1,) int32: how many nodes begin before each place


def build_octree(points: Tensor, depth: int = 0, settles_ties: bool = True) -> Octree:
    """The tree of one or more points. Depth 0 splits each node until it holds few points.

    Without `settles_ties`, the places of points that share a finest cell depend on their order.
    """
    keys, order = sort_by_position(points) if settles_ties else _sorted_by_cell(points)
    points = gather_points(points, order)
    count = len(points)
    leaf_size, depth = (0, depth) if depth else (LEAF_SIZE, KEY_LEVELS)

    first_nodes = order.new_zeros(count + 1)
    launch("count_nodes", count, keys, count, leaf_size, depth, first_nodes[1:])
    first_nodes.cumsum_(0)
    nodes = empty_indices(keys, int(first_nodes[-1]), 5)
    launch("write_nodes", count, keys, count, first_nodes, nodes)
    boxes = points.new_empty(len(nodes), 6)
    deepest = depth if points.is_cuda else int(nodes[:, 4].max())  # launches cost less than a wait
    for level in range(deepest, -1, -1):
        launch("fit_nodes", len(nodes), nodes, points, level, boxes)
    return Octree(points, order, nodes, boxes, first_nodes)


def sort_by_position(points: Tensor) -> tuple[Tensor, Tensor]:
    """Sorted keys and their order, in which only identical points keep their original order."""
    keys, order = _sorted_by_cell(points)
    tied = _places_in_mixed_cells(points, keys, order)
    if len(tied) > len(points) // 4:
        # Far outliers have squeezed the rest into few cells. Ranks spread them out again.
        ranks = torch.stack([axis.unique(return_inverse=True)[1] for axis in points.T], 1)
        keys, order = sort_keys(encode(ranks * LAST_CELL // len(points)))
        tied = _places_in_mixed_cells(points, keys, order)
    if len(tied):
        members = order[tied]
        by_position = torch.arange(len(tied), device=points.device)
        for column in (*points[members].T.flip(0), keys[tied]):
            by_position = by_position[column[by_position].argsort(stable=True)]
        order[tied] = members[by_position]
    return keys, order


def _sorted_by_cell(points: Tensor) -> tuple[Tensor, Tensor]:
    low, high = bounds(points)
    side = (high - low).max()
    return sort_keys(cell_keys(points, low, (side + (side == 0)) / LAST_CELL))


def _places_in_mixed_cells(points: Tensor, keys: Tensor, order: Tensor) -> Tensor:
    repeats = (keys[1:] == keys[:-1]).nonzero()[:, 0]
    mixed = repeats[(points[order[repeats]] != points[order[repeats + 1]]).any(1)]
    if len(mixed) == 0:
        return mixed
    repeats = repeats[torch.isin(keys[repeats], keys[mixed])]
    return torch.cat([repeats, repeats + 1]).unique()
