"""SoftGroup's top-down refinement: each proposal on a small grid of its own, judged by a U-Net."""

from dataclasses import dataclass

import torch
from torch import Tensor

from octoseg.models.softgroup import SoftGroup, Verdicts
from octoseg.models.spec import ModelSpec
from octoseg.pipeline.masks import Masks
from octoseg.pipeline.proposals import Proposals
from octoseg.pipeline.settings import Settings
from octoseg.progress import Tick, no_tick

GRID_SIDE = 20
MIN_CLASS_SCORE = 0.001


@dataclass(frozen=True)
class Refined:
    proposals: Proposals
    cell_of_member: Tensor  # (members,) int32: the row of `verdicts.mask_logits`
    verdicts: Verdicts

    def masks(self, spec: ModelSpec, settings: Settings) -> Masks:
        """Try every proposal as every class."""
        verdicts, starts = self.verdicts, self.proposals.starts.long()
        classes = starts.new_tensor(spec.object_classes)
        class_scores = verdicts.class_logits.softmax(dim=1)[:, :-1]
        confidences = class_scores * verdicts.iou_scores[:, :-1].clamp(0, 1)
        is_likely = (class_scores > MIN_CLASS_SCORE) & (confidences >= settings.min_confidence)
        proposal, column = (
            (is_likely & torch.isin(classes, classes.new_tensor(spec.grouped_classes))).nonzero().T
        )

        sizes = starts.diff()[proposal]
        mask = torch.repeat_interleave(sizes)
        first_member_less_first_pair = starts[proposal] - (sizes.cumsum(0) - sizes)
        member = torch.arange(len(mask), device=mask.device) + first_member_less_first_pair[mask]
        logits = verdicts.mask_logits[self.cell_of_member[member], column[mask]]
        inside = (logits > settings.mask_threshold).nonzero()[:, 0]
        voxels = self.proposals.voxels[member[inside]].long()
        masks = Masks.ranked(classes[column], confidences[proposal, column], mask[inside], voxels)
        return masks.only(masks.sizes >= settings.min_size)


def refine(
    network: SoftGroup,
    positions: Tensor,
    features: Tensor,
    proposals: Proposals,
    backend: str = "native",
    tick: Tick = no_tick,
) -> Refined:
    grid = proposals.grid(positions, GRID_SIDE, network.spec.voxel_size, jitter=network.training)
    cell_features = grid.means(features.index_select(0, proposals.voxels.long()))
    return Refined(
        proposals, grid.cell_of_item, network.refine(grid.keys, cell_features, backend, tick)
    )
