"""Examples voxelized as the pipeline does it, with a target for each voxel."""

from collections.abc import Sequence
from dataclasses import fields, replace

import torch

from octoseg.models.spec import ModelSpec
from octoseg.models.targets import UNKNOWN_INSTANCE, Batch
from octoseg.ops.cells import Cells
from octoseg.pipeline.voxels import SCENE_SHIFT, Framed, voxelize
from octoseg.scenes.shapes import Points
from octoseg.training.examples import Example


def batch_of(example: Example, spec: ModelSpec, grid_points: Points | None = None) -> Batch:
    scene = example.scene
    framed = Framed(
        points=torch.from_numpy(scene.points),
        colors=None if scene.colors is None else torch.from_numpy(scene.colors),
        grid_points=None if grid_points is None else torch.from_numpy(grid_points),
    )
    voxels = voxelize(framed, replace(spec, parts=1))
    # A voxel takes the labels of its last point.
    point = torch.zeros(len(voxels) + 1, dtype=torch.int64).scatter_reduce_(
        0, voxels.voxel_of_point.long(), torch.arange(len(scene)), "amax"
    )[:-1]
    allowed = torch.from_numpy(example.allowed)[torch.from_numpy(scene.semantic)[point]]
    ids = torch.from_numpy(scene.instance)[point].long()
    ids[(ids > 0) & ~allowed[:, spec.object_classes].any(dim=1)] = 0

    # The extra first row makes "none" always owner 0.
    owners = Cells.of_keys(torch.cat([ids.new_zeros(1), ids.clamp(min=0)]))
    positions = torch.cat([voxels.positions.new_zeros(1, 3), voxels.positions])
    owner = owners.cell_of_item.long()
    offsets = owners.means(positions)[owner] - positions
    spreads = owners.means(offsets.norm(dim=1, keepdim=True))[owner, 0]
    return Batch(
        keys=voxels.keys,
        positions=voxels.positions,
        features=voxels.features,
        allowed=allowed,
        instance=owner[1:].masked_fill(ids == UNKNOWN_INSTANCE, UNKNOWN_INSTANCE),
        offsets=offsets[1:],
        spreads=spreads[1:],
        instance_classes=allowed[owners.first_items - 1].byte().argmax(dim=1),
        scene_sizes=torch.tensor([len(voxels)]),
    )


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
