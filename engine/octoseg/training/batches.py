"""Examples voxelized as the pipeline does it, with a target for each voxel."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from itertools import accumulate

import torch
from torch import Tensor

from octoseg.models.spec import ModelSpec
from octoseg.ops.cells import Cells
from octoseg.pipeline.voxels import SCENE_SHIFT, Framed, voxelize
from octoseg.scenes.shapes import Points
from octoseg.training.examples import UNKNOWN_INSTANCE, Example


@dataclass(frozen=True)
class Batch:
    """A row a voxel, unless said otherwise."""

    keys: Tensor
    positions: Tensor
    features: Tensor
    allowed: Tensor  # (voxels, classes) bool
    instance: Tensor  # int64 from 1; 0 for none; or UNKNOWN_INSTANCE
    offsets: Tensor  # (voxels, 3), to the middle of the instance
    spreads: Tensor  # the mean length of the offsets of the voxel's instance
    instance_classes: Tensor  # (instances + 1,) int64; entry 0 means nothing
    scene_sizes: Tensor  # (scenes,), in voxels

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(getattr(self, entry.name).to(device) for entry in fields(self)))

    @property
    def scenes(self) -> list[slice]:
        ends = list(accumulate(self.scene_sizes.tolist()))
        return [slice(begin, end) for begin, end in zip([0, *ends], ends, strict=False)]


def batch_of(example: Example, spec: ModelSpec, grid_points: Points | None = None) -> Batch:
    scene = example.scene
    colors, seen = (
        None if array is None else torch.from_numpy(array) for array in (scene.colors, grid_points)
    )
    voxels = voxelize(Framed(torch.from_numpy(scene.points), colors, seen), replace(spec, parts=1))
    # A voxel takes the labels of its last point.
    point = torch.zeros(len(voxels) + 1, dtype=torch.int64).scatter_reduce_(
        0, voxels.voxel_of_point.long(), torch.arange(len(scene)), "amax"
    )[:-1]
    allowed = torch.from_numpy(example.allowed)[torch.from_numpy(scene.semantic)[point]]
    ids = torch.from_numpy(scene.instance)[point].long()
    ids[(ids > 0) & ~allowed[:, spec.object_classes].any(dim=1)] = 0

    owners = Cells.of_keys(
        torch.cat([ids.new_zeros(1), ids.clamp(min=0)])
    )  # "none" is always owner 0
    positions = torch.cat([voxels.positions.new_zeros(1, 3), voxels.positions])
    owner = owners.cell_of_item.long()
    offsets = owners.means(positions)[owner] - positions
    spreads = owners.means(offsets.norm(dim=1, keepdim=True))[owner, 0]
    classes = allowed[owners.first_items - 1].byte().argmax(dim=1)
    instance = owner[1:].masked_fill(ids == UNKNOWN_INSTANCE, UNKNOWN_INSTANCE)
    return Batch(
        voxels.keys, voxels.positions, voxels.features, allowed, instance,
        offsets[1:], spreads[1:], classes, torch.tensor([len(voxels)]),
    )  # fmt: skip


def concatenated(batches: Sequence[Batch]) -> Batch:
    """Single scenes into one batch."""
    parts = {
        entry.name: [getattr(batch, entry.name) for batch in batches] for entry in fields(Batch)
    }
    last_id = 0
    for index, batch in enumerate(batches):
        parts["keys"][index] = batch.keys | index << SCENE_SHIFT
        parts["instance"][index] = batch.instance + last_id * (batch.instance > 0)
        parts["instance_classes"][index] = batch.instance_classes[1 if index else 0 :]
        last_id += len(batch.instance_classes) - 1
    return Batch(**{name: torch.cat(values) for name, values in parts.items()})
