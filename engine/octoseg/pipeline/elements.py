"""What gets grouped: the voxels, or with late devoxelization off, the points themselves."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from octoseg.models.base import Predictions
from octoseg.models.spec import ModelSpec
from octoseg.pipeline.flattening import Likeliest, likeliest_classes
from octoseg.pipeline.result import BackboneOutputs
from octoseg.pipeline.voxels import Voxels, rotation
from octoseg.settings import Settings


@dataclass(frozen=True, eq=False)
class Elements:
    spec: ModelSpec
    voxels: Voxels
    out: Predictions
    per_voxel: float = 1.0

    @cached_property
    def unclaimed(self) -> Likeliest:
        return likeliest_classes(self.out.logits)

    @cached_property
    def backbone_outputs(self) -> BackboneOutputs:
        tables = self.voxels.voxel_of_point, self.out.offsets, *self.unclaimed
        is_voter = np.isin(np.arange(len(self.spec.class_names)) - 1, self.spec.grouped_classes)
        to_scan = rotation(self.spec).T.float().numpy()
        return BackboneOutputs(*(table.cpu().numpy() for table in tables), is_voter, to_scan)  # type: ignore[call-arg]

    def as_points(self, points: Tensor) -> "Elements":
        """Each point becomes a voxel of its own, with its voxel's predictions."""
        voxels, out = self.voxels, self.out
        is_used = voxels.voxel_of_point < len(voxels)
        owner = voxels.voxel_of_point[is_used]
        own_index = (is_used.cumsum(0, dtype=torch.int32) - 1).masked_fill_(~is_used, len(owner))
        return Elements(
            self.spec,
            Voxels(voxels.keys[owner], points[is_used], voxels.features, own_index),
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
