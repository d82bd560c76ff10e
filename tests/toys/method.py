"""A toy method: one linear layer gives each proposal its confidence."""

from dataclasses import dataclass

import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from octoseg.models.base import Network
from octoseg.models.masks import Masks
from octoseg.models.outputs import HeadOutputs


@dataclass(frozen=True)
class Scored(HeadOutputs):
    logits: torch.Tensor  # a row a proposal

    def masks(self, spec, settings, floor):
        return Masks.ranked(
            classes=self.proposals.classes,
            confidences=self.logits.sigmoid(),
            mask_of_pair=self.proposals.proposal_of_member,
            voxel_of_pair=self.proposals.voxels.long(),
        )

    def losses(self, predictions, batch, spec, schedule):
        shared = batch.intersections(self.proposals, torch.ones_like(self.proposals.voxels))
        purity = shared[:, 1:].amax(dim=1) / shared.sum(dim=1)
        return {"purity": binary_cross_entropy_with_logits(self.logits, purity)}


class ScoreNet(Network):
    def __init__(self, spec):
        super().__init__(spec)
        self.score_head = torch.nn.Linear(spec.channels, 1)

    def instance_head(self, positions, predictions, proposals, **_):
        logits = self.score_head(predictions.features[proposals.voxels].float())[:, 0]
        sums = logits.new_zeros(len(proposals)).index_add(0, proposals.proposal_of_member, logits)
        return Scored(proposals, logits=sums / proposals.starts.diff())
