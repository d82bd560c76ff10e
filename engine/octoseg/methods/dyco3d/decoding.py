"""The outputs of the decoders, as masks and as losses."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from octoseg.models.masks import Masks, sum_by
from octoseg.models.outputs import HeadOutputs, Predictions
from octoseg.models.proposals import Proposals, rows_of
from octoseg.models.schedule import Schedule
from octoseg.models.spec import ModelSpec
from octoseg.models.targets import Batch, mean_where
from octoseg.ops.constants import constant
from octoseg.settings import Settings

MIN_FOREGROUND_SHARE = 0.3


@dataclass(frozen=True)
class Decoded(HeadOutputs):
    """Pairs of a cluster, which is a proposal, and a voxel of its class that votes near it."""

    is_reusable = True

    cluster_of_pair: Tensor  # (pairs,) int64
    voxel_of_pair: Tensor  # (pairs,) int64
    logits: Tensor  # (pairs,)
    class_scores: Tensor  # (pairs,): the voxel's probability of the class

    def masks(self, spec: ModelSpec, settings: Settings, floor: float) -> Masks:
        inside = (self.logits > settings.mask_threshold).nonzero()[:, 0]
        cluster = self.cluster_of_pair[inside]
        count = len(self.proposals)
        sizes = sum_by(cluster, torch.ones_like(cluster), count)
        scores = (self.logits[inside].sigmoid() * self.class_scores[inside]).double()
        # A mask no larger than the smallest allowed is more often a fragment than an object.
        confidences = (sum_by(cluster, scores, count) / (sizes + settings.min_size)).float()
        masks = Masks.ranked(
            classes=self.proposals.classes,
            confidences=confidences,
            mask_of_pair=cluster,
            voxel_of_pair=self.voxel_of_pair[inside],
        )
        masks = masks.only((masks.sizes >= settings.min_size) & (masks.confidences >= floor))
        return masks.only(non_maximum_suppression(masks, max_iou=settings.nms_iou))

    def combined(self, fresh: Self, rows: Tensor, proposals: Proposals) -> "Decoded":
        sizes = [
            torch.bincount(part.cluster_of_pair, minlength=len(part.proposals))
            for part in (self, fresh)
        ]
        pairs, cluster = rows_of(torch.cat(sizes), chosen=rows)

        def chosen(ours: Tensor, theirs: Tensor) -> Tensor:
            return torch.cat([ours, theirs]).index_select(0, pairs)

        return Decoded(
            proposals,
            cluster_of_pair=cluster,
            voxel_of_pair=chosen(self.voxel_of_pair, fresh.voxel_of_pair),
            logits=chosen(self.logits, fresh.logits),
            class_scores=chosen(self.class_scores, fresh.class_scores),
        )

    def losses(
        self, predictions: Predictions, batch: Batch, spec: ModelSpec, schedule: Schedule
    ) -> dict[str, Tensor]:
        """Each cluster should decode to its commonest true instance, or else to nothing."""
        clusters = self.proposals
        cluster = self.cluster_of_pair
        count = len(clusters)
        truth = batch.intersections(clusters, torch.ones_like(clusters.voxels)).argmax(dim=1)
        ids = batch.instance.clamp(min=0)
        predicted = predictions.logits.detach().argmax(dim=1)
        is_foreground = torch.isin(predicted, constant(spec.grouped_classes, like=ids))
        surplus = is_foreground.float() - MIN_FOREGROUND_SHARE
        truth = truth * (sum_by(ids, surplus, len(batch.instance_classes))[truth] > 0)

        wanted = ((ids[self.voxel_of_pair] == truth[cluster]) & (truth[cluster] > 0)).float()
        is_known = (~batch.may_belong(self.voxel_of_pair, clusters.classes[cluster])).float()
        errors = binary_cross_entropy_with_logits(self.logits, wanted, is_known, reduction="none")
        sizes = sum_by(cluster, is_known, count).clamp(min=1)
        cross_entropies = sum_by(cluster, errors, count) / sizes
        chances = self.logits.sigmoid() * is_known
        overlaps = 2 * sum_by(cluster, chances * wanted, count)
        dice = 1 - overlaps / (sum_by(cluster, chances**2 + wanted, count) + 1e-5)
        is_unknown = batch.is_mostly_unknown(clusters).gather(1, clusters.classes[:, None])[:, 0]
        return {
            "mask": mean_where(cross_entropies, ~is_unknown),
            "dice": mean_where(dice, truth > 0),
        }


def non_maximum_suppression(masks: Masks, max_iou: float) -> Tensor:
    """Which masks survive. Greedy, visiting only the masks that overlap."""
    from scipy.sparse import csr_array, triu  # slow to import, and a preview does without it

    owners = masks.mask_of_pair.cpu().numpy()
    voxels = masks.voxel_of_pair.cpu().numpy()
    sizes = masks.sizes.cpu().numpy()
    members = csr_array(
        (np.ones(len(owners), np.int32), (owners, voxels)),
        shape=(len(masks), voxels.max(initial=0) + 1),
    )
    shared = triu(members @ members.T, k=1).tocsr().tocoo()
    is_close = shared.data > max_iou * (sizes[shared.row] + sizes[shared.col] - shared.data)
    survives = [True] * len(masks)
    for better, worse in zip(
        shared.row[is_close].tolist(), shared.col[is_close].tolist(), strict=True
    ):
        survives[worse] &= not survives[better]
    return masks.classes.new_tensor(survives, dtype=torch.bool)
