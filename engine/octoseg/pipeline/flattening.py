"""From overlapping masks to one instance a voxel (the paper's panoptic fusion)."""

from dataclasses import dataclass

import torch
from torch import Tensor

from octoseg.models.spec import ModelSpec
from octoseg.pipeline.refinement import Refined
from octoseg.pipeline.settings import Settings

MIN_CLASS_SCORE = 0.001


@dataclass(frozen=True)
class Masks:
    """Candidate instances by falling confidence, as (mask, voxel) pairs."""

    classes: Tensor  # (masks,) int64, the network's classes
    confidences: Tensor  # (masks,) float32
    mask_of_pair: Tensor  # (pairs,) int64
    voxel_of_pair: Tensor  # (pairs,) int64


@dataclass(frozen=True)
class VoxelLabels:
    instance: Tensor  # (voxels,) int32, from 1 by falling confidence; 0 for none
    semantic: Tensor  # (voxels,) int32, into `ModelSpec.class_names`
    confidence: Tensor  # (voxels,) float32: the instance's, or else the class's probability


def candidate_masks(refined: Refined, spec: ModelSpec, settings: Settings) -> Masks:
    """Try every proposal as every class."""
    verdicts, starts = refined.verdicts, refined.proposals.starts.long()
    class_scores = verdicts.class_logits.softmax(dim=1)[:, :-1]
    confidences = class_scores * verdicts.iou_scores[:, :-1].clamp(0, 1)
    is_likely = (class_scores > MIN_CLASS_SCORE) & (confidences >= settings.min_confidence)
    proposal, column = is_likely.nonzero().T
    confidences, by_confidence = confidences[proposal, column].sort(descending=True, stable=True)
    proposal, column = proposal[by_confidence], column[by_confidence]

    sizes = starts.diff()[proposal]
    mask = torch.repeat_interleave(sizes)
    first_member_less_first_pair = starts[proposal] - (sizes.cumsum(0) - sizes)
    member = torch.arange(len(mask), device=mask.device) + first_member_less_first_pair[mask]
    inside = (
        verdicts.mask_logits[refined.cell_of_member[member], column[mask]] > settings.mask_threshold
    )
    is_large = _count(mask, inside, len(proposal)) >= settings.min_size
    kept = (inside & is_large[mask]).nonzero()[:, 0]
    classes = column.new_tensor(spec.object_classes)[column]
    return Masks(classes, confidences, mask[kept], refined.proposals.voxels[member[kept]].long())


def flatten(masks: Masks, logits: Tensor) -> VoxelLabels:
    owner = _claim_voxels(masks, len(logits))
    mask_count, is_owned = len(masks.classes), owner < len(masks.classes)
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
    mask, voxel, nobody = masks.mask_of_pair, masks.voxel_of_pair, len(masks.classes)
    sizes = _count(mask, torch.ones_like(mask), nobody)
    owner = mask.new_full((voxel_count,), nobody)
    while len(mask):
        first_in_line = torch.empty_like(owner).scatter_reduce_(
            0, voxel, mask, "amin", include_self=False
        )
        must_wait = (_count(mask, first_in_line[voxel] != mask, nobody) > 0)[mask]
        owner.scatter_reduce_(0, voxel, mask.masked_fill(must_wait, nobody), "amin")
        is_free = owner[voxel] == nobody
        is_alive = 2 * _count(mask, is_free, nobody) >= sizes
        remaining = (is_free & is_alive[mask]).nonzero()[:, 0]
        mask, voxel = mask[remaining], voxel[remaining]
    return owner


def _count(mask: Tensor, is_counted: Tensor, mask_count: int) -> Tensor:
    return mask.new_zeros(mask_count).scatter_add_(0, mask, is_counted.long())
