"""What gets grouped: the voxels, or with late devoxelization off, the points themselves."""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor
from torch.nn.functional import pad

from octoseg.models.base import Predictions
from octoseg.models.spec import ModelSpec
from octoseg.pipeline.flattening import VoxelLabels, classes_alone
from octoseg.pipeline.result import Insight
from octoseg.pipeline.settings import Settings
from octoseg.pipeline.voxels import Voxels, rotation


@dataclass(frozen=True, eq=False)
class Elements:
    spec: ModelSpec
    voxels: Voxels
    out: Predictions
    per_voxel: float = 1.0

    @cached_property
    def unclaimed(self) -> VoxelLabels:
        return classes_alone(self.out.logits)

    @cached_property
    @torch.inference_mode()
    def insight(self) -> Insight:
        offsets, (_, semantic, scores) = self.out.offsets, self.unclaimed
        is_voter = torch.isin(semantic - 1, semantic.new_tensor(self.spec.grouped_classes))
        offsets = offsets * is_voter[:, None] @ rotation(self.spec).T.to(offsets)
        # With a last row for the points that take no part.
        table = pad(torch.cat([offsets, scores[:, None]], dim=1), (0, 0, 0, 1)).cpu().numpy()
        return Insight(
            self.voxels.voxel_of_point.cpu().numpy(), table[:, :3].copy(), table[:, 3].copy()
        )

    def as_points(self, points: Tensor) -> "Elements":
        """Each point becomes a voxel of its own, with its voxel's predictions."""
        voxels, out = self.voxels, self.out
        is_used = voxels.voxel_of_point < len(voxels)
        owner = voxels.voxel_of_point[is_used]
        own_index = (is_used.cumsum(0, dtype=torch.int32) - 1).masked_fill_(~is_used, len(owner))
        return Elements(
            self.spec,
            Voxels(voxels.keys[owner], points[is_used], voxels.features[owner], own_index),
            Predictions(out.features[owner], out.logits[owner], out.offsets[owner]),
            len(owner) / max(len(voxels), 1),
        )

    def sized(self, settings: Settings) -> Settings:
        """With the smallest sizes counted in these elements."""
        min_size, min_share = (
            round(settings.min_size * self.per_voxel),
            settings.min_share * self.per_voxel,
        )
        return settings.changed({"min_size": max(min_size, 1), "min_share": min(min_share, 1)})
