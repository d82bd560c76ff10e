"""SoftGroup's five losses."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from octoseg.models.softgroup import Predictions
from octoseg.models.spec import ModelSpec
from octoseg.pipeline.refinement import Refined
from octoseg.training.batches import Batch
from octoseg.training.examples import UNKNOWN_INSTANCE

POSITIVE_IOU = 0.5


def voxel_losses(
    out: Predictions, batch: Batch, class_weights: Tensor, voxel_size: float
) -> dict[str, Tensor]:
    # Cross-entropy, widened to labels that allow several classes. Classes run down the columns
    # because torch reduces short rows slowly.
    allowed = batch.allowed.T.contiguous().float()
    right = (out.logits.T.contiguous().softmax(dim=0) * allowed).sum(dim=0)
    weights = class_weights @ allowed / allowed.sum(dim=0).clamp(min=1)
    semantic = -(weights * (right + 1e-12).log()).sum() / weights.sum().clamp(min=1e-6)

    # The paper's L1 distance, in units of the object's size: a chair needs centimetres where a
    # hall needs metres.
    members = (batch.instance > 0).nonzero()[:, 0]
    errors = (out.offsets.index_select(0, members) - batch.offsets[members]).abs().sum(dim=1)
    offset = (errors / (batch.spreads[members] + 4 * voxel_size)).sum() / max(len(members), 1)
    return {"semantic": semantic, "offset": offset}


def proposal_losses(refined: Refined, batch: Batch, spec: ModelSpec) -> dict[str, Tensor]:
    verdicts, proposals = refined.verdicts, refined.proposals
    owner, member_truth = proposals.proposal_of_member, batch.instance[proposals.voxels]
    true_sizes = torch.bincount(batch.instance.clamp(min=0), minlength=len(batch.instance_classes))

    def best_match(is_member: Tensor) -> tuple[Tensor, Tensor]:
        shared = verdicts.iou_scores.new_zeros(len(proposals) * len(true_sizes))
        shared.index_add_(0, owner * len(true_sizes) + member_truth.clamp(min=0), is_member.float())
        shared = shared.view(len(proposals), len(true_sizes))
        ious = shared / (shared.sum(dim=1, keepdim=True) + true_sizes - shared).clamp(min=1)
        ious[:, 0] = 0
        return ious.max(dim=1)

    ious, truth = best_match(torch.ones_like(owner))
    is_positive, background = ious >= POSITIVE_IOU, len(spec.object_classes)
    column_of_class = truth.new_full((len(spec.classes),), background)
    column_of_class[spec.object_classes] = torch.arange(background, device=truth.device)
    column = column_of_class[batch.instance_classes[truth]].masked_fill(~is_positive, background)

    # Where the data names no instances, a proposal is neither right nor wrong.
    unknown = torch.zeros_like(truth).index_add_(
        0, owner, (member_truth == UNKNOWN_INSTANCE).long()
    )
    is_known = is_positive | (2 * unknown < proposals.starts.diff())
    class_errors = cross_entropy(verdicts.class_logits, column, reduction="none")

    cell_and_column = refined.cell_of_member.long() * (background + 1) + column[owner]
    mask_logits = verdicts.mask_logits.flatten().index_select(0, cell_and_column)
    is_inside, is_taught = (member_truth == truth[owner]).float(), is_positive[owner].float()
    mask_error = binary_cross_entropy_with_logits(
        mask_logits, is_inside, is_taught, reduction="sum"
    )

    mask_ious = best_match(mask_logits.detach() > 0)[0]
    iou_errors = (verdicts.iou_scores.gather(1, column[:, None])[:, 0] - mask_ious).square()
    return {
        "class": (class_errors * is_known).sum() / is_known.sum().clamp(min=1),
        "mask": mask_error / (is_taught.sum() + 1),
        "iou": (iou_errors * is_positive).sum() / (is_positive.sum() + 1),
    }
