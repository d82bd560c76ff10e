"""From overlapping masks to one instance a voxel (the paper's panoptic fusion)."""

from typing import NamedTuple

import torch
from torch import Tensor

from octoseg.pipeline.masks import Masks, sum_by


class VoxelLabels(NamedTuple):
    instance: Tensor  # (voxels,) int32, from 1 by falling confidence; 0 for none
    semantic: Tensor  # (voxels,) int32, into `ModelSpec.class_names`
    confidence: Tensor  # (voxels,) float32: the instance's, or else the class's probability


def flatten(masks: Masks, logits: Tensor) -> VoxelLabels:
    owner = _claim_voxels(masks, len(logits))
    mask_count, is_owned = len(masks), owner < len(masks)
    is_used = torch.zeros(mask_count + 1, dtype=torch.bool, device=owner.device).index_fill_(
        0, owner, True
    )
    instance = is_used.cumsum(0, dtype=torch.int32)[owner] * is_owned
    top_logit, semantic = logits.max(dim=1)
    confidence = 1 / (logits - top_logit[:, None]).exp_().sum(dim=1)
    if mask_count:
        owner = owner.clamp(max=mask_count - 1)
        semantic = torch.where(is_owned, masks.classes[owner], semantic)
        confidence = torch.where(is_owned, masks.confidences[owner], confidence)
    return VoxelLabels(instance, semantic.int() + 1, confidence)


def _claim_voxels(masks: Masks, voxel_count: int) -> Tensor:
    """Each voxel's mask, or the number of masks for none.

    In order, a mask takes its free voxels unless over half are taken. A mask that is first in line
    at all its free voxels need not wait for the others, so a few rounds settle the whole scene.
    """
    mask, voxel, nobody = masks.mask_of_pair, masks.voxel_of_pair, len(masks)
    sizes = masks.sizes
    owner = mask.new_full((voxel_count,), nobody)
    while len(mask):
        first_in_line = torch.empty_like(owner).scatter_reduce_(
            0, voxel, mask, "amin", include_self=False
        )
        must_wait = (sum_by(mask, first_in_line[voxel] != mask, nobody) > 0)[mask]
        owner.scatter_reduce_(0, voxel, mask.masked_fill(must_wait, nobody), "amin")
        is_free = owner[voxel] == nobody
        is_alive = 2 * sum_by(mask, is_free, nobody) >= sizes
        remaining = (is_free & is_alive[mask]).nonzero()[:, 0]
        mask, voxel = mask[remaining], voxel[remaining]
    return owner
