"""The first and last stage: points to voxels, and labels back to points."""

from dataclasses import dataclass

import torch
from torch import Tensor

from octoseg.models.features import Voxelized, input_features
from octoseg.models.spec import ModelSpec
from octoseg.ops import cells
from octoseg.ops.morton import LAST_CELL

REACH = LAST_CELL // 2 - cells.ALIGNMENT  # voxels from the origin that a key can hold


@dataclass(frozen=True)
class Voxels:
    keys: Tensor  # (voxels,) int64 Morton keys, sorted
    positions: Tensor  # (voxels, 3) float32 metres: the mean of each voxel's points
    features: Tensor  # (voxels, width) float32
    voxel_of_point: Tensor  # (points,) int32; `len(self)` for a point that takes no part

    def __len__(self) -> int:
        return len(self.keys)

    def to_points(self, values: Tensor) -> Tensor:
        """(voxels,) to (points,), with 0 for the points that take no part."""
        return torch.cat([values, values.new_zeros(1)]).index_select(0, self.voxel_of_point)


def voxelize(points: Tensor, spec: ModelSpec) -> Voxels:
    """Points in the local frame to voxels, leaving out those that are not finite or out of reach."""
    reach = REACH * spec.voxel_size
    usable = None
    if len(points) and not (cells.bounds(points).abs() < reach).all():
        usable = (points.abs() < reach).all(dim=1)
        points = points[usable]
    grid = cells.voxelize(points, spec.voxel_size)
    positions = grid.means(points)
    features = input_features(Voxelized(points, grid, positions, spec.voxel_size), spec.features)
    voxel_of_point = grid.cell_of_item
    if usable is not None:
        left_out = voxel_of_point.new_full(usable.shape, len(grid))
        voxel_of_point = left_out.masked_scatter_(usable, voxel_of_point)
    return Voxels(grid.keys, positions, features, voxel_of_point)
