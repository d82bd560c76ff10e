"""The first and last stages: a scan to the model's frame, to voxels, and labels back to points."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from octoseg.errors import ModelError
from octoseg.models.features import Voxelized, input_features
from octoseg.models.spec import ModelSpec
from octoseg.ops import cells
from octoseg.ops.morton import LAST_CELL, cell_keys
from octoseg.scan.scan import AXES, Scan

REACH = LAST_CELL // 2 - cells.ALIGNMENT  # voxels from the origin that a key can hold
SCENE_SHIFT = 54  # scenes that share a pass take a key's top three levels, which keeps them apart


@dataclass(frozen=True)
class Framed:
    points: Tensor  # (n, 3) float32 metres
    colors: Tensor | None = None  # (n, 3) from 0 to 255, if the model reads colour
    grid_points: Tensor | None = None  # where the grid sees the points, if training distorts them

    def to(self, device: torch.device) -> "Framed":
        colors = None if self.colors is None else self.colors.to(device)
        return Framed(self.points.to(device), colors)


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


def rotation(spec: ModelSpec) -> Tensor:
    """Turns row vectors from the scan's axes to the model's."""
    cos, sin = math.cos(spec.rotation), math.sin(spec.rotation)
    return torch.tensor([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]], dtype=torch.float64)


def frame(scan: Scan, spec: ModelSpec, box: Sequence[float] | None = None) -> Framed:
    """The points as this model was trained to see them. Those outside `box` take no part."""
    points, colors = torch.from_numpy(scan.local_points), None
    if "color" in spec.features:
        if scan.colors is None:
            raise ModelError(f"{scan.name}: has no colour, which the {spec.name} model needs")
        colors = torch.from_numpy(scan.colors)
    if spec.origin == "file":
        points = torch.stack(
            [torch.tensor(scan.fields[axis].astype(float)) for axis in AXES], dim=1
        )
        points *= torch.tensor([scan.units.horizontal or math.nan] * 2 + [scan.units.vertical])
    elif spec.origin == "mean":
        points = points.double() - points[points.isfinite().all(dim=1)].double().mean(dim=0)
    if spec.rotation:
        points = points @ rotation(spec).to(points)
    if spec.origin == "file" and not (points.abs() < 1000).all(dim=1).any():
        raise ModelError(
            f"{scan.name}: lies far from its origin, "
            f"and the {spec.name} model reads coordinates as they are"
        )
    if box is not None:
        local, (low, high) = torch.from_numpy(scan.local_points), torch.tensor(box).view(2, 3)
        points = points.masked_fill(
            ((local < low) | (local > high)).any(dim=1, keepdim=True), math.nan
        )
    return Framed(points.float(), colors)


def voxelize(framed: Framed, spec: ModelSpec) -> Voxels:
    """Points that are not finite, or out of a key's reach, take no part."""
    points, colors, size = framed.points, framed.colors, spec.voxel_size
    reach, usable = size * (REACH if spec.parts == 1 else REACH // 16), None
    if len(points) and not (cells.bounds(points).abs() < reach).all():
        usable = (points.abs() < reach).all(dim=1)
        points, colors = points[usable], None if colors is None else colors[usable]
    # The published networks' grid starts at the lowest point.
    is_fixed = spec.origin == "median" or len(points) == 0
    seen = points if framed.grid_points is None else framed.grid_points
    keys = cell_keys(
        seen, cells.grid_corner(seen, size) if is_fixed else cells.bounds(seen)[0], size
    )
    if spec.parts > 1:
        keys |= torch.arange(len(keys), device=keys.device) % spec.parts << SCENE_SHIFT
    grid = cells.Cells.of_keys(keys)
    positions = grid.means(points)
    features = input_features(Voxelized(points, colors, grid, positions, size), spec.features)
    voxel_of_point = grid.cell_of_item
    if usable is not None:
        left_out = voxel_of_point.new_full(usable.shape, len(grid))
        voxel_of_point = left_out.masked_scatter_(usable, voxel_of_point)
    return Voxels(grid.keys, positions, features, voxel_of_point)
