"""The outputs of the top-down refinement, as masks and as losses."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, one_hot

from octoseg.models.masks import Masks
from octoseg.models.outputs import HeadOutputs, Predictions
from octoseg.models.proposals import Proposals, rows_of
from octoseg.models.schedule import Schedule
from octoseg.models.spec import ModelSpec
from octoseg.models.targets import Batch
from octoseg.ops.constants import constant
from octoseg.ops.launch import count_up
from octoseg.settings import Settings

MIN_CLASS_SCORE = 0.001
POSITIVE_IOU = 0.5
LOOSE_IOU = 0.1


class RefinementScores(NamedTuple):
    """A column an object class, and a last one for background."""

    class_logits: Tensor  # a row a proposal
    iou_scores: Tensor  # a row a proposal
    mask_logits: Tensor  # a row a cell


@dataclass(frozen=True)
class Refined(HeadOutputs):
    is_reusable = True

    cell_of_member: Tensor  # (members,) int32: the row of `scores.mask_logits`
    scores: RefinementScores

    def masks(self, spec: ModelSpec, settings: Settings, floor: float) -> Masks:
        """Try every proposal as every class."""
        class_logits, iou_scores, mask_logits = self.scores
        starts = self.proposals.starts.long()
        classes = constant(spec.object_classes, like=starts)
        class_scores = class_logits.softmax(dim=1)[:, :-1]
        confidences = class_scores * iou_scores[:, :-1].clamp(0, 1)
        is_likely = (class_scores > MIN_CLASS_SCORE) & (confidences >= floor)
        is_grouped = torch.isin(classes, constant(spec.grouped_classes, like=classes))
        proposal, column = (is_likely & is_grouped).nonzero().T

        member, mask = rows_of(starts.diff(), chosen=proposal)
        cell = self.cell_of_member.index_select(0, member).long()
        logits = mask_logits.take(cell * mask_logits.shape[1] + column.index_select(0, mask))
        inside = (logits > settings.mask_threshold).nonzero()[:, 0]
        voxels = self.proposals.voxels.index_select(0, member.index_select(0, inside)).long()
        masks = Masks.ranked(
            classes=classes[column],
            confidences=confidences[proposal, column],
            mask_of_pair=mask.index_select(0, inside),
            voxel_of_pair=voxels,
        )
        return masks.only(masks.sizes >= settings.min_size)

    def combined(self, fresh: Self, rows: Tensor, proposals: Proposals) -> "Refined":
        sizes = torch.cat([part.proposals.starts.diff() for part in (self, fresh)])
        fresh_cells = fresh.cell_of_member + len(self.scores.mask_logits)
        members, _ = rows_of(sizes, chosen=rows)
        cells = torch.cat([self.cell_of_member, fresh_cells]).index_select(0, members)
        both = RefinementScores(*map(torch.cat, zip(self.scores, fresh.scores, strict=True)))
        scores = RefinementScores(
            class_logits=both.class_logits[rows],
            iou_scores=both.iou_scores[rows],
            mask_logits=both.mask_logits.index_select(0, cells),
        )
        return Refined(proposals, cell_of_member=count_up(cells, len(cells)), scores=scores)

    def losses(
        self, predictions: Predictions, batch: Batch, spec: ModelSpec, schedule: Schedule
    ) -> dict[str, Tensor]:
        proposals = self.proposals
        owner = proposals.proposal_of_member
        ious = _ious(batch, proposals, is_member=torch.ones_like(owner))
        best_iou, truth = ious.max(dim=1)
        is_positive = best_iou >= POSITIVE_IOU
        matched = truth * is_positive
        if schedule.matches_loosely:
            claim, claimed = ious.max(dim=0)
            claimants = (claim >= LOOSE_IOU).nonzero()[:, 0]
            matched = matched.scatter_reduce(
                0, claimed[claimants], claimants, "amax", include_self=False
            )

        background = len(spec.object_classes)
        is_object = matched > 0
        column_of_class = truth.new_full((len(spec.classes),), background)
        column_of_class[spec.object_classes] = torch.arange(background, device=truth.device)
        column = column_of_class[batch.instance_classes[matched]]
        column = column.masked_fill(~is_object, background)
        # Background, or any class of which it may be an instance that the data do not name.
        is_right = one_hot(column, background + 1).bool()
        is_unknown = batch.is_mostly_unknown(proposals)[:, spec.object_classes]
        is_unknown &= ~is_object[:, None]
        is_right[:, :background] |= is_unknown
        log_scores = self.scores.class_logits.log_softmax(dim=1)
        class_errors = -log_scores.masked_fill(~is_right, -torch.inf).logsumexp(dim=1)

        cell_and_column = self.cell_of_member.long() * (background + 1) + column[owner]
        mask_logits = self.scores.mask_logits.flatten().index_select(0, cell_and_column)
        is_inside = (batch.instance[proposals.voxels] == truth[owner]).float()
        may_belong = batch.may_belong(proposals.voxels, batch.instance_classes[truth][owner])
        is_supervised = (is_positive[owner] & ~may_belong).float()
        mask_error = binary_cross_entropy_with_logits(
            mask_logits, is_inside, weight=is_supervised, reduction="sum"
        )

        mask_ious = _ious(batch, proposals, is_member=mask_logits.detach() > 0).amax(dim=1)
        iou_errors = (self.scores.iou_scores.gather(1, column[:, None])[:, 0] - mask_ious).square()
        return {
            "class": class_errors.sum() / (~is_unknown.any(dim=1)).sum().clamp(min=1),
            "mask": mask_error / (is_supervised.sum() + 1),
            "iou": (iou_errors * is_object).sum() / (is_object.sum() + 1),
        }


def _ious(batch: Batch, proposals: Proposals, is_member: Tensor) -> Tensor:
    """(proposals, true instances + 1); column 0, which is for no instance, is 0."""
    true_sizes = torch.bincount(batch.instance.clamp(min=0), minlength=len(batch.instance_classes))
    shared = batch.intersections(proposals, is_member)
    ious = shared / (shared.sum(dim=1, keepdim=True) + true_sizes - shared).clamp(min=1)
    ious[:, 0] = 0
    return ious
