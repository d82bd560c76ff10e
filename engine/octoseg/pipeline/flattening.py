"""From overlapping masks to one instance a voxel (the paper's panoptic fusion)."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from octoseg.pipeline.masks import Masks, sum_by


class VoxelLabels(NamedTuple):
    instance: Tensor  # (voxels,) int32, from 1 by falling confidence; 0 for none
    semantic: Tensor  # (voxels,) int32, into `ModelSpec.class_names`
    confidence: Tensor  # (voxels,) float32: the instance's, or else the class's probability


@dataclass(frozen=True)
class Flat:
    claimed: VoxelLabels  # as the masks have it; meaningless where there is no instance

    def labels(self, unclaimed: VoxelLabels, min_confidence: float) -> VoxelLabels:
        """Masks claim in order of confidence, so dropping the last changes none of the others."""
        is_kept = self.claimed.confidence >= min_confidence
        return VoxelLabels(
            *(torch.where(is_kept, a, b) for a, b in zip(self.claimed, unclaimed, strict=True))
        )


def classes_alone(logits: Tensor) -> VoxelLabels:
    """Each voxel's likeliest class, and no instances."""
    top, semantic = logits.max(dim=1)
    probability = 1 / (logits.T.contiguous() - top).exp_().sum(dim=0)
    return VoxelLabels(
        torch.zeros_like(semantic, dtype=torch.int32), semantic.int() + 1, probability
    )


def flatten(masks: Masks, voxel_count: int, roughly: bool = False) -> Flat:
    """`roughly` gives each voxel to its first mask, without dropping the masks that lose much."""
    owner = masks.mask_of_pair.new_full((voxel_count,), len(masks))
    if roughly:
        owner.scatter_reduce_(0, masks.voxel_of_pair, masks.mask_of_pair, "amin")
    else:
        _claim_voxels(masks, owner)
    ids = (
        torch.zeros(len(masks) + 1, dtype=torch.int32, device=owner.device)
        .index_fill_(0, owner, 1)
        .cumsum_(0)
    )
    classes, confidences = (
        torch.cat([values, values.new_full((1,), -1)])
        for values in (masks.classes.int() + 1, masks.confidences)
    )
    return Flat(
        VoxelLabels(*(table.index_select(0, owner) for table in (ids, classes, confidences)))
    )


def _claim_voxels(masks: Masks, owner: Tensor) -> None:
    """In order, a mask takes its free voxels unless over half are taken.

    A mask that is first in line at all its free voxels need not wait for the others, so a few
    rounds settle the whole scene.
    """
    mask, voxel, nobody, sizes = masks.mask_of_pair, masks.voxel_of_pair, len(masks), masks.sizes
    first_in_line = torch.empty_like(owner)
    while len(mask):
        first_in_line.index_fill_(0, voxel, nobody).scatter_reduce_(0, voxel, mask, "amin")
        must_wait = sum_by(mask, first_in_line.index_select(0, voxel) != mask, nobody) > 0
        owner.scatter_reduce_(
            0, voxel, mask.masked_fill(must_wait.index_select(0, mask), nobody), "amin"
        )
        is_free = owner.index_select(0, voxel) == nobody
        is_alive = 2 * sum_by(mask, is_free, nobody) >= sizes
        remaining = (is_free & is_alive.index_select(0, mask)).nonzero()[:, 0]
        mask, voxel = mask.index_select(0, remaining), voxel.index_select(0, remaining)
