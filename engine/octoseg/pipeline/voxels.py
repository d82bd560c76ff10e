"""The first and last stages: a scan to the model's frame, to voxels, and labels back to points."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from octoseg.errors import ModelError
from octoseg.models.features import Voxelized, appearance, input_features, needed_field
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
    is_used: Tensor | None = None  # (n,) bool, unless all are

    def to(self, device: torch.device) -> "Framed":
        parts = vars(self)
        return Framed(**{name: part.to(device) for name, part in parts.items() if part is not None})


@dataclass(frozen=True)
class Voxels:
    keys: Tensor  # (voxels,) int64 Morton keys, sorted
    positions: Tensor  # (voxels, 3) float32 metres: the mean of each voxel's points
    features: Tensor  # (voxels, width): the backbone's input, dropped once it has run
    voxel_of_point: Tensor  # (points,) int32; `len(self)` for a point that takes no part

    def __len__(self) -> int:
        return len(self.keys)

    def to_points(self, values: Tensor) -> Tensor:
        """(voxels,) to (points,), with 0 for the points that take no part."""
        return torch.cat([values, values.new_zeros(1)]).index_select(0, self.voxel_of_point)


def rotation(spec: ModelSpec) -> Tensor:
    """Turns row vectors from the scan's axes to the model's."""
    cos = math.cos(spec.rotation)
    sin = math.sin(spec.rotation)
    return torch.tensor([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]], dtype=torch.float64)


def frame(
    scan: Scan,
    spec: ModelSpec,
    box: Sequence[float] | None = None,
    shift: Sequence[float] | None = None,
) -> Framed:
    """The points as this model was trained to see them, and after them a mesh's filling.

    Noise, strays and the points outside `box` take no part. Raises `ScanError` where the scan's
    frame is unclear or its coordinates are too coarse for the model.
    """
    scan.require_clear_frame()
    scan.require_precision(spec.voxel_size)
    local = scan.local_points
    filling, corners = scan.filling
    points = torch.from_numpy(np.concatenate([local, filling]) if len(filling) else local)
    colors = is_used = None
    if field := needed_field(spec.features):
        if (values := appearance(scan, spec.features)) is None:
            raise ModelError(f"{scan.name}: has no {field}, which the {spec.name} model needs")
        colors = torch.from_numpy(np.concatenate([values, values[corners]]))
    if box is not None:
        low, high = torch.tensor(box).view(2, 3)
        is_used = ((points >= low) & (points <= high)).all(dim=1)
    if len(scan.ignored):
        is_used = torch.ones(len(points), dtype=torch.bool) if is_used is None else is_used
        is_used[torch.from_numpy(scan.ignored)] = False
    if spec.origin == "file":
        points = _as_in_the_file(scan, spec, points)
    elif spec.origin == "mean":
        is_counted = points.isfinite().all(dim=1)
        is_counted[torch.from_numpy(scan.strays)] = False
        points = points.double() - points[is_counted].double().mean(dim=0)
    elif shift is not None:
        points = points + torch.tensor(shift)
    if spec.rotation:
        points = points @ rotation(spec).to(points)
    return Framed(points.float(), colors=colors, is_used=is_used)


def _as_in_the_file(scan: Scan, spec: ModelSpec, points: Tensor) -> Tensor:
    """In metres and z up, but from the file's own origin."""
    stored = np.column_stack([scan.fields[axis] for axis in AXES]).astype(float)
    metres = torch.from_numpy(stored @ scan.frame.matrix_at(np.zeros(3)).T)
    if scan.units.horizontal is None or not (metres.abs() < 1000).all(dim=1).any():
        raise ModelError(
            f"{scan.name}: lies far from its origin, "
            f"and the {spec.name} model reads coordinates as they are"
        )
    origin = (metres - points[: len(metres)]).nanmedian(dim=0).values
    return torch.cat([metres, points[len(metres) :] + origin])


def used_within(framed: Framed, reach: float) -> Tensor | None:
    """`is_used`, without the points that are not finite or lie `reach` metres out on an axis."""
    points = framed.points
    if len(points) == 0 or (cells.bounds(points).abs() < reach).all():
        return framed.is_used
    is_near = (points.abs() < reach).all(dim=1)
    return is_near if framed.is_used is None else is_near & framed.is_used


def voxelize(framed: Framed, spec: ModelSpec) -> Voxels:
    """Points that are not finite, or out of a key's reach, take no part."""
    points = framed.points
    colors = framed.colors
    size = spec.voxel_size
    reach = size * (REACH if spec.parts == 1 else REACH // 16)
    usable = used_within(framed, reach)
    if usable is not None:
        kept = usable.nonzero()[:, 0].int()
        points = cells.gather_points(points, kept)
        colors = None if colors is None else colors[kept]
        del kept
    # The published networks' grid starts at the lowest point.
    is_fixed = spec.origin == "median" or len(points) == 0
    seen = points if framed.grid_points is None else framed.grid_points
    keys = cell_keys(
        seen, cells.grid_corner(seen, size) if is_fixed else cells.bounds(seen)[0], size
    )
    if spec.parts > 1:
        keys |= torch.arange(len(keys), device=keys.device) % spec.parts << SCENE_SHIFT
    grid = cells.Cells.of_keys(keys)
    del keys
    positions = grid.means(points)
    features = input_features(Voxelized(points, colors, grid, positions, size), spec.features)
    voxel_of_point = grid.cell_of_item
    if usable is not None:
        left_out = voxel_of_point.new_full(usable.shape, len(grid))
        voxel_of_point = left_out.masked_scatter_(usable, voxel_of_point)
    return Voxels(grid.keys, positions, features, voxel_of_point)
