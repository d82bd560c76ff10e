"""Grouping: the connected components of points within a radius of each other.

Each function takes (n, 3) float32 points and gives (n,) int32 component numbers from 0. The
numbers depend on the positions alone, not on the order of the points, the threads or the device.
"""

import torch
from torch import Tensor

from octoseg.errors import SettingsError
from octoseg.ops.cells import Cells, bounds, fit_boxes, gather_points
from octoseg.ops.launch import count_up, empty_indices, launch
from octoseg.ops.morton import LAST_CELL, cell_keys, count_runs, encode, find_runs, sort_keys
from octoseg.ops.neighbours import neighbour_map
from octoseg.ops.octree import build_octree, sort_by_position
from octoseg.ops.search import nearest_places, squared
from octoseg.progress import Tick, no_tick

LEAF_SIDE = 0.999 / 3**0.5  # in radii: the diagonal stays under one, with room for rounding
NEIGHBOURS_AT_ONCE = 2**22
PAIRS_AT_ONCE = 2**28


def fused_components(points: Tensor, radius: float) -> Tensor:
    """Join every pair within the radius, without listing them."""
    if len(points) == 0:
        return empty_indices(points, 0)
    keys, order = sort_keys(_leaf_keys(points, radius))
    leaf_count, block_count = count_runs(keys, levels=2)
    runs = find_runs(keys, run_count=leaf_count)
    leaves = Cells(runs.keys, runs.starts, order)
    points = gather_points(points, order)
    blocks = find_runs(leaves.keys, levels_up=1, run_count=block_count)
    parents = count_up(points, len(leaves))
    launch(
        "join_leaves",
        len(blocks),
        points,
        leaves.starts,
        fit_boxes(points, leaves.starts),
        blocks.starts,
        neighbour_map(blocks.keys),
        len(blocks),
        squared(radius),
        parents,
    )
    return leaves.spread(_number_sets(parents))


def knn_components(
    points: Tensor, radius: float, k: int, depth: int = 0, tick: Tick = no_tick
) -> Tensor:
    """Join each point to its k nearest within the radius, itself counted."""
    count = len(points)
    if count == 0:
        return empty_indices(points, 0)
    k = min(k, count)
    tree = build_octree(points, depth)
    places = count_up(points, count)
    parents = count_up(points, count)
    step = max(NEIGHBOURS_AT_ONCE * (16 if points.is_cuda else 1) // k, 1)
    for begin in range(0, count, step):
        tick(begin / count)
        end = min(begin + step, count)
        neighbours = nearest_places(tree, places, begin=begin, end=end, k=k, radius=radius)
        launch("join_neighbours", len(neighbours), neighbours, k, begin, parents)
    return _unsort(_number_sets(parents), tree.order)


def brute_components(points: Tensor, radius: float, tick: Tick = no_tick) -> Tensor:
    """Join every pair within the radius, by trying them all."""
    count = len(points)
    if count == 0:
        return empty_indices(points, 0)
    order = sort_by_position(points)[1]
    points = gather_points(points, order)
    parents = count_up(points, count)
    step = max(PAIRS_AT_ONCE * (1024 if points.is_cuda else 1) // count, 256)
    for begin in range(0, count, step):
        tick((begin / count) ** 2)
        launch("join_all_pairs", min(step, count - begin), points, begin, squared(radius), parents)
    return _unsort(_number_sets(parents), order)


def _leaf_keys(points: Tensor, radius: float) -> Tensor:
    side = radius * LEAF_SIDE
    low, high = bounds(points).cpu()
    if float((high - low).max()) < side * LAST_CELL:
        return cell_keys(points, low, side)
    # Too wide for a key. Narrowing empty stretches to two radii joins and parts nothing.
    along, order = points.double().sort(dim=0)
    narrowed = along.diff(dim=0, prepend=along[:1]).clamp(max=2 * radius).cumsum(0) / side
    if float(narrowed.max()) >= LAST_CELL:
        raise SettingsError(f"radius {radius:g} is too small: the points fill over a million radii")
    return encode(torch.empty_like(narrowed).scatter_(0, order, narrowed))


def _number_sets(parents: Tensor) -> Tensor:
    roots = torch.empty_like(parents)
    launch("find_roots", len(parents), parents, roots)
    roots_so_far = (roots == count_up(roots, len(roots))).cumsum(0, dtype=torch.int32)
    return roots_so_far.index_select(0, roots) - 1


def _unsort(values: Tensor, order: Tensor) -> Tensor:
    return torch.empty_like(values).scatter_(0, order.long(), values)
