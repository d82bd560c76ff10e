"""Searches through the octree: the k nearest within a radius, and the points in boxes."""

import numpy as np
import torch
from torch import Tensor

from octoseg.ops.launch import count_up, empty_indices, lanes, launch
from octoseg.ops.octree import Octree, build_octree


def squared(radius: float) -> float:
    """Two points are neighbours when their squared distance, in float32, is below this."""
    with np.errstate(over="ignore"):
        return float(np.float32(radius) ** 2)


def nearest(points: Tensor, k: int, radius: float, depth: int = 0) -> tuple[Tensor, Tensor]:
    """(n, k) int32 indices and float32 distances, nearest first; -1 and inf where there is none."""
    if len(points) == 0:
        return empty_indices(points, 0, k), points.new_empty(0, k)
    tree = build_octree(points, depth)
    return _query(tree, first=0, rows=tree.order, names=tree.order, k=k, radius=radius)


def nearest_places(
    tree: Octree, places: Tensor, begin: int, end: int, k: int, radius: float
) -> Tensor:
    """The neighbours of places `begin` to `end`, as places. `places` counts up through the tree."""
    rows = count_up(places, end - begin)
    return _query(tree, first=begin, rows=rows, names=places, k=k, radius=radius)[0]


def _query(
    tree: Octree, first: int, rows: Tensor, names: Tensor, k: int, radius: float
) -> tuple[Tensor, Tensor]:
    count = len(rows)
    neighbours = empty_indices(rows, count, k)
    distances = tree.points.new_empty(count, k)
    launch(
        "nearest_neighbours",
        -(-count // lanes(rows.device)),
        tree.points,
        tree.nodes,
        tree.boxes,
        tree.first_nodes,
        first,
        count,
        k,
        squared(radius),
        rows,
        names,
        neighbours,
        distances,
    )
    return neighbours, distances


def points_in_boxes(tree: Octree, boxes: Tensor) -> tuple[Tensor, Tensor]:
    """Pairs of a box and a point inside it, by box, for (m, 6) boxes."""
    ends = boxes.new_zeros(len(boxes), dtype=torch.int64)
    arguments = boxes.contiguous(), tree.points, tree.nodes, tree.boxes, ends
    launch("search_boxes", len(boxes), *arguments, None)
    owners = torch.repeat_interleave(ends)
    ends.cumsum_(0)
    places = empty_indices(boxes, len(owners))
    if len(places):
        launch("search_boxes", len(boxes), *arguments, places)
    return owners, tree.order[places]
