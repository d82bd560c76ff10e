"""The losses of SoftGroup and DyCo3D."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cosine_similarity, cross_entropy

from octoseg.models.base import Predictions
from octoseg.models.spec import ModelSpec
from octoseg.pipeline.decoding import Decoded
from octoseg.pipeline.masks import sum_by
from octoseg.pipeline.proposals import Proposals
from octoseg.pipeline.refinement import Refined
from octoseg.training.batches import Batch
from octoseg.training.examples import UNKNOWN_INSTANCE
from octoseg.training.schedules import Schedule

POSITIVE_IOU, LOOSE_IOU = 0.5, 0.1
MIN_FOREGROUND_SHARE = 0.3


def voxel_losses(
    out: Predictions, batch: Batch, class_weights: Tensor, spec: ModelSpec, schedule: Schedule
) -> dict[str, Tensor]:
    # Cross-entropy, widened to labels that allow several classes. Classes run down the columns
    # because torch reduces short rows slowly.
    allowed = batch.allowed.T.contiguous().float()
    right = (out.logits.T.contiguous().softmax(dim=0) * allowed).sum(dim=0)
    weights = class_weights @ allowed / allowed.sum(dim=0).clamp(min=1)
    losses = {"semantic": -(weights * (right + 1e-12).log()).sum() / weights.sum().clamp(min=1e-6)}

    members = (batch.instance > 0).nonzero()[:, 0]
    offsets, wanted, count = (
        out.offsets.index_select(0, members),
        batch.offsets[members],
        max(len(members), 1),
    )
    errors = (offsets - wanted).abs().sum(dim=1)
    if not schedule.is_paper:  # a chair needs centimetres where a hall needs metres
        errors = errors / (batch.spreads[members] + 4 * spec.voxel_size)
    losses["offset"] = errors.sum() / count
    if spec.method == "dyco3d" or not schedule.is_paper:  # it parts the votes of neighbours
        losses["direction"] = (
            1 - cosine_similarity(offsets, wanted, eps=spec.voxel_size / 10)
        ).sum() / count
    return losses


def proposal_losses(
    refined: Refined, batch: Batch, spec: ModelSpec, schedule: Schedule
) -> dict[str, Tensor]:
    verdicts, proposals = refined.verdicts, refined.proposals
    owner, member_truth = proposals.proposal_of_member, batch.instance[proposals.voxels]
    true_sizes = torch.bincount(batch.instance.clamp(min=0), minlength=len(batch.instance_classes))

    def ious_of(is_member: Tensor) -> Tensor:
        shared = _shared_voxels(proposals, batch, is_member)
        ious = shared / (shared.sum(dim=1, keepdim=True) + true_sizes - shared).clamp(min=1)
        ious[:, 0] = 0
        return ious

    ious = ious_of(torch.ones_like(owner))
    best_iou, truth = ious.max(dim=1)
    is_positive = best_iou >= POSITIVE_IOU
    matched = truth * is_positive
    if schedule.matches_loosely:
        claim, claimed = ious.max(dim=0)
        claimants = (claim >= LOOSE_IOU).nonzero()[:, 0]
        matched = matched.scatter_reduce(
            0, claimed[claimants], claimants, "amax", include_self=False
        )
    background, is_object = len(spec.object_classes), matched > 0
    column_of_class = truth.new_full((len(spec.classes),), background)
    column_of_class[spec.object_classes] = torch.arange(background, device=truth.device)
    column = column_of_class[batch.instance_classes[matched]].masked_fill(~is_object, background)
    is_known = is_object | ~_is_mostly_unknown(proposals, batch)
    class_errors = cross_entropy(verdicts.class_logits, column, reduction="none")

    cell_and_column = refined.cell_of_member.long() * (background + 1) + column[owner]
    mask_logits = verdicts.mask_logits.flatten().index_select(0, cell_and_column)
    is_inside, is_taught = (member_truth == truth[owner]).float(), is_positive[owner].float()
    mask_error = binary_cross_entropy_with_logits(
        mask_logits, is_inside, is_taught, reduction="sum"
    )

    mask_ious = ious_of(mask_logits.detach() > 0).amax(dim=1)
    iou_errors = (verdicts.iou_scores.gather(1, column[:, None])[:, 0] - mask_ious).square()
    return {
        "class": _mean_where(class_errors, is_known),
        "mask": mask_error / (is_taught.sum() + 1),
        "iou": (iou_errors * is_object).sum() / (is_object.sum() + 1),
    }


def decoder_losses(
    decoded: Decoded, out: Predictions, batch: Batch, spec: ModelSpec
) -> dict[str, Tensor]:
    """Each cluster should decode to its commonest true instance, or to nothing if it has none."""
    clusters, cluster, count = decoded.proposals, decoded.cluster_of_pair, len(decoded.proposals)
    truth = _shared_voxels(clusters, batch, torch.ones_like(clusters.voxels)).argmax(dim=1)
    ids = batch.instance.clamp(min=0)
    is_foreground = torch.isin(
        out.logits.detach().argmax(dim=1), ids.new_tensor(spec.grouped_classes)
    )
    found = sum_by(ids, is_foreground.float() - MIN_FOREGROUND_SHARE, len(batch.instance_classes))
    truth = truth * (found[truth] > 0)

    wanted = ((ids[decoded.voxel_of_pair] == truth[cluster]) & (truth[cluster] > 0)).float()
    errors = binary_cross_entropy_with_logits(decoded.logits, wanted, reduction="none")
    cross_entropies = sum_by(cluster, errors, count) / sum_by(
        cluster, torch.ones_like(errors), count
    ).clamp(min=1)
    chances = decoded.logits.sigmoid()
    rng = 1 - 2 * sum_by(cluster, chances * wanted, count) / (
        sum_by(cluster, chances**2 + wanted, count) + 1e-5
    )
    return {
        "mask": _mean_where(cross_entropies, ~_is_mostly_unknown(clusters, batch)),
        "rng": _mean_where(rng, truth > 0),
    }


def _shared_voxels(proposals: Proposals, batch: Batch, is_member: Tensor) -> Tensor:
    """(proposals, true instances + 1); column 0 counts the voxels of no instance."""
    columns = len(batch.instance_classes)
    pairs = proposals.proposal_of_member * columns + batch.instance[proposals.voxels].clamp(min=0)
    return sum_by(pairs, is_member.float(), len(proposals) * columns).view(len(proposals), columns)


def _is_mostly_unknown(proposals: Proposals, batch: Batch) -> Tensor:
    """Where the data name no instances, a proposal is neither right nor wrong."""
    is_unknown = batch.instance[proposals.voxels] == UNKNOWN_INSTANCE
    return (
        2 * sum_by(proposals.proposal_of_member, is_unknown, len(proposals))
        >= proposals.starts.diff()
    )


def _mean_where(values: Tensor, is_counted: Tensor) -> Tensor:
    return (values * is_counted).sum() / is_counted.sum().clamp(min=1)
