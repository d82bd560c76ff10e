"""SoftGroup's top-down refinement: each proposal on a small grid of its own, judged by a U-Net."""

from dataclasses import dataclass

import torch
from torch import Tensor

from octoseg.models.softgroup import SoftGroup, Verdicts
from octoseg.models.spec import ModelSpec
from octoseg.ops.launch import count_up
from octoseg.pipeline.masks import Masks
from octoseg.pipeline.proposals import Proposals, rows_of
from octoseg.progress import Tick, no_tick
from octoseg.settings import Settings

GRID_SIDE = 20
MIN_CLASS_SCORE = 0.001


@dataclass(frozen=True)
class Refined:
    proposals: Proposals
    cell_of_member: Tensor  # (members,) int32: the row of `verdicts.mask_logits`
    verdicts: Verdicts

    def masks(self, spec: ModelSpec, settings: Settings, floor: float) -> Masks:
        """Try every proposal as every class."""
        verdicts, starts = self.verdicts, self.proposals.starts.long()
        classes = starts.new_tensor(spec.object_classes)
        class_scores = verdicts.class_logits.softmax(dim=1)[:, :-1]
        confidences = class_scores * verdicts.iou_scores[:, :-1].clamp(0, 1)
        is_likely = (class_scores > MIN_CLASS_SCORE) & (confidences >= floor)
        proposal, column = (
            (is_likely & torch.isin(classes, classes.new_tensor(spec.grouped_classes))).nonzero().T
        )

        member, mask = rows_of(starts.diff(), proposal)
        cell = self.cell_of_member.index_select(0, member).long()
        logits = verdicts.mask_logits.take(
            cell * verdicts.mask_logits.shape[1] + column.index_select(0, mask)
        )
        inside = (logits > settings.mask_threshold).nonzero()[:, 0]
        voxels = self.proposals.voxels.index_select(0, member.index_select(0, inside)).long()
        masks = Masks.ranked(
            classes[column], confidences[proposal, column], mask.index_select(0, inside), voxels
        )
        return masks.only(masks.sizes >= settings.min_size)

    def combined(self, fresh: "Refined", rows: Tensor, proposals: Proposals) -> "Refined":
        """For `proposals`, which are these `rows` of ours followed by `fresh`'s."""
        ours, theirs = self.verdicts, fresh.verdicts
        sizes = torch.cat([part.proposals.starts.diff() for part in (self, fresh)])
        cells = torch.cat([self.cell_of_member, fresh.cell_of_member + len(ours.mask_logits)])
        cells = cells.index_select(0, rows_of(sizes, rows)[0])
        verdicts = Verdicts(
            torch.cat([ours.class_logits, theirs.class_logits])[rows],
            torch.cat([ours.iou_scores, theirs.iou_scores])[rows],
            torch.cat([ours.mask_logits, theirs.mask_logits]).index_select(0, cells),
        )
        return Refined(proposals, count_up(cells, len(cells)), verdicts)


def refine(
    network: SoftGroup,
    positions: Tensor,
    features: Tensor,
    proposals: Proposals,
    backend: str = "native",
    tick: Tick = no_tick,
) -> Refined:
    cells, parts, count = [], [], 0
    for batch, own_tick in proposals.batches(tick):
        grid, cell_features = batch.cell_features(
            positions, features, GRID_SIDE, network.spec.voxel_size, jitter=network.training
        )
        cells.append(grid.cell_of_item + count)
        parts.append(vars(network.refine(grid.keys, cell_features, backend, own_tick)).values())
        count += len(grid)
    verdicts = Verdicts(*map(torch.cat, zip(*parts, strict=True)))
    return Refined(proposals, torch.cat(cells), verdicts)
