"""Voxelizing: which items share a cell, and moving values between items and cells."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from octoseg.ops.launch import count_up, empty_indices, launch
from octoseg.ops.morton import cell_keys, find_runs, sort_keys

# Grids start at a multiple of this many cells from the origin, so that the coarser levels of a
# U-Net lie the same way whatever the extent of the points.
ALIGNMENT = 128
# Files store coordinates on a decimal lattice. Cell walls keep off it, so that rounding cannot
# move a whole plane of points into the next cell.
WALL_SHIFT = 0.0137137


@dataclass(frozen=True)
class Cells:
    """The occupied cells of some items, in key order."""

    keys: Tensor  # (cells,) int64
    starts: Tensor  # (cells + 1,) int32, into `order`
    order: Tensor  # (items,) int32: the items, cell by cell

    @classmethod
    def of_keys(cls, keys: Tensor) -> "Cells":
        ordered, order = sort_keys(keys)
        runs = find_runs(ordered)
        return cls(runs.keys, runs.starts, order)

    @classmethod
    def of_sorted_keys(cls, keys: Tensor, levels_up: int) -> "Cells":
        runs = find_runs(keys, levels_up)
        return cls(runs.keys, runs.starts, count_up(keys, len(keys)))

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def sizes(self) -> Tensor:
        return self.starts.diff()

    @cached_property
    def cell_of_item(self) -> Tensor:
        return self.spread(count_up(self.keys, len(self)))

    @property
    def first_items(self) -> Tensor:
        return self.order.index_select(0, self.starts[:-1])

    def spread(self, values: Tensor) -> Tensor:
        """(cells,) int32 to (items,)."""
        per_item = empty_indices(values, len(self.order))
        launch("spread_runs", len(self), values, self.order, self.starts, per_item)
        return per_item

    def means(self, values: Tensor) -> Tensor:
        """(items, width) float32 to (cells, width). Gradients flow through."""
        width = values.shape[1]
        if values.requires_grad:
            sums = values.new_zeros(len(self), width).index_add_(
                0, self.cell_of_item.long(), values
            )
            return sums / self.sizes[:, None]
        means = values.new_empty(len(self), width)
        launch(
            "cell_means", means.numel(), values.contiguous(), width, self.order, self.starts, means
        )
        return means


def bounds(points: Tensor) -> Tensor:
    """The lowest and highest corner of one or more points, as (2, 3) float64."""
    # Reducing rows of three is slow, so most of the points go as wide rows.
    wide = len(points) // 64 * 64
    if wide and not points.is_cuda:
        rows = points[:wide].reshape(-1, 192)
        points = torch.cat([rows.amin(0).view(-1, 3), rows.amax(0).view(-1, 3), points[wide:]])
    return torch.stack(torch.aminmax(points, dim=0)).double()


def grid_corner(points: Tensor, size: float) -> Tensor:
    """Where cell 0 begins, for a grid of `size` that is fixed to the origin and holds `points`."""
    lowest = bounds(points)[0] if len(points) else points.new_zeros(3, dtype=torch.float64)
    return ((lowest / (size * ALIGNMENT)).floor() * ALIGNMENT - WALL_SHIFT) * size


def voxelize(points: Tensor, size: float) -> Cells:
    """Put (n, 3) float32 points into cubes of side `size`."""
    return Cells.of_keys(cell_keys(points, grid_corner(points, size), size))


def gather_points(points: Tensor, order: Tensor) -> Tensor:
    """`points[order]` for (n, 3) float32 points and an int32 order."""
    gathered = points.new_empty(len(order), 3)
    launch("gather_points", len(order), points, order, gathered)
    return gathered


def fit_boxes(points: Tensor, starts: Tensor) -> Tensor:
    """The lowest and highest corner, (runs, 6), of each run of consecutive points."""
    boxes = points.new_empty(len(starts) - 1, 6)
    launch("fit_runs", len(boxes), points, starts, boxes)
    return boxes
