"""What gets grouped: the voxels, or with late devoxelization off, the points themselves."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from octoseg.models.class_scores import Likeliest, likeliest_classes
from octoseg.models.outputs import Predictions
from octoseg.models.spec import ModelSpec
from octoseg.pipeline.result import BackboneOutputs
from octoseg.pipeline.voxels import Voxels, rotation
from octoseg.settings import Settings


@dataclass(frozen=True, eq=False)
class Elements:
    spec: ModelSpec
    voxels: Voxels
    predictions: Predictions
    per_voxel: float = 1.0

    def __len__(self) -> int:
        return len(self.voxels)

    @cached_property
    def unclaimed(self) -> Likeliest:
        return likeliest_classes(self.predictions.logits)

    @cached_property
    def backbone_outputs(self) -> BackboneOutputs:
        spec = self.spec
        return BackboneOutputs(
            voxel_of_point=self.voxels.voxel_of_point.cpu().numpy(),
            offsets=self.predictions.offsets.cpu().numpy(),
            semantic=self.unclaimed.semantic.cpu().numpy(),
            class_scores=self.unclaimed.probability.cpu().numpy(),
            is_voter=np.isin(np.arange(len(spec.class_names)) - 1, spec.grouped_classes),
            to_scan=rotation(spec).T.float().numpy(),
        )

    def as_points(self, points: Tensor) -> "Elements":
        """Each point becomes a voxel of its own, with its voxel's predictions."""
        voxels = self.voxels
        is_used = voxels.voxel_of_point < len(voxels)
        owner = voxels.voxel_of_point[is_used]
        rows = (is_used.cumsum(0, dtype=torch.int32) - 1).masked_fill_(~is_used, len(owner))
        return Elements(
            spec=self.spec,
            voxels=replace(
                voxels, keys=voxels.keys[owner], positions=points[is_used], voxel_of_point=rows
            ),
            predictions=self.predictions[owner],
            per_voxel=len(owner) / max(len(voxels), 1),
        )

    def sized(self, settings: Settings) -> Settings:
        """With the smallest sizes counted in these elements."""
        return replace(
            settings,
            min_size=max(round(settings.min_size * self.per_voxel), 1),
            min_share=min(settings.min_share * self.per_voxel, 1),
        )
