"""The shared backbone, and a tiny U-Net that sees each proposal on a small grid of its own."""

import torch
from torch import Tensor, nn

from octoseg.methods.softgroup import schedules
from octoseg.methods.softgroup.refinement import Refined, RefinementScores
from octoseg.models.base import Network
from octoseg.models.layers import head, output_layer
from octoseg.models.outputs import Predictions
from octoseg.models.proposals import PROPOSAL_LEVELS, Proposals
from octoseg.models.schedule import Schedule
from octoseg.models.spec import ModelSpec
from octoseg.models.unet import UNet
from octoseg.ops.cells import Cells, gather_points
from octoseg.ops.constants import constant
from octoseg.ops.convolution import build_levels
from octoseg.ops.launch import count_up
from octoseg.progress import Tick, no_tick

GRID_SIDE = 20
TINY_LEVELS = 2
VOTE_FEATURES = 8


class SoftGroup(Network):
    head_step_interval = 2  # enough for the refinement, and it saves a tenth of the time
    class_layers = ("class_head",)
    per_class_layers = ("iou_head", "mask_head.2")

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        width = spec.channels
        outputs = len(spec.object_classes) + 1
        self.tiny_unet = UNet(width, TINY_LEVELS, spec.blocks, channel_step=spec.channel_step)
        self.class_head = output_layer(width, outputs)
        self.mask_head = head(width, [nn.ReLU()], outputs)
        self.iou_head = output_layer(width, outputs)
        self.vote_layer = output_layer(VOTE_FEATURES, width) if spec.refines_by_votes else None

    @classmethod
    def paper_schedule(cls, dataset: str, *, is_from_scratch: bool) -> Schedule:
        if dataset == "scannet" and is_from_scratch:
            return schedules.SCANNET_FROM_SCRATCH
        return schedules.PAPER[dataset]

    def instance_head(
        self,
        positions: Tensor,
        predictions: Predictions,
        proposals: Proposals,
        *,
        backend: str = "native",
        tick: Tick = no_tick,
        scene_of_voxel: Tensor | None = None,
    ) -> Refined:
        cells = []
        parts = []
        cell_count = 0
        for batch, batch_tick in proposals.batches(tick):
            grid, cell_features = batch.cell_features(
                positions,
                predictions.features,
                side=GRID_SIDE,
                voxel_size=self.spec.voxel_size,
                jitter=self.training,
            )
            if self.vote_layer is not None:
                votes = _vote_features(batch, positions, predictions.offsets.detach())
                cell_features = cell_features + self.vote_layer(grid.means(votes))
            cells.append(grid.cell_of_item + cell_count)
            parts.append(self.refine(grid.keys, cell_features, backend, batch_tick))
            cell_count += len(grid)
        scores = RefinementScores(*map(torch.cat, zip(*parts, strict=True)))
        if self.spec.refines_by_votes and not self.training:
            scores = scores._replace(class_logits=self._blended(scores, predictions, proposals))
        return Refined(proposals, cell_of_member=torch.cat(cells), scores=scores)

    def _blended(
        self, scores: RefinementScores, predictions: Predictions, proposals: Proposals
    ) -> Tensor:
        """Class logits, half from the backbone. The refinement alone rejects many real objects."""
        logits = predictions.logits.index_select(0, proposals.voxels).float()
        columns = constant(self.spec.object_classes, like=proposals.classes)
        objects = _groups(proposals).means(logits.softmax(dim=1)).index_select(1, columns)
        background = (1 - objects.sum(dim=1, keepdim=True)).clamp(min=0)
        return (scores.class_logits.softmax(dim=1) + torch.cat([objects, background], dim=1)).log()

    def refine(
        self, keys: Tensor, features: Tensor, backend: str = "native", tick: Tick = no_tick
    ) -> RefinementScores:
        """Score proposals from their cells, whose sorted `keys` follow `PROPOSAL_LEVELS`."""
        features = self.tiny_unet(features, build_levels(keys, TINY_LEVELS, backend), tick)
        pooled = Cells.of_sorted_keys(keys, PROPOSAL_LEVELS).means(features)
        return RefinementScores(
            class_logits=self.class_head(pooled),
            iou_scores=self.iou_head(pooled),
            mask_logits=self.mask_head(features),
        )


def _groups(proposals: Proposals) -> Cells:
    """For means over each proposal's members."""
    members = count_up(proposals.voxels, len(proposals.voxels))
    return Cells(proposals.classes, proposals.starts, members)


def _vote_features(proposals: Proposals, positions: Tensor, offsets: Tensor) -> Tensor:
    """(members, VOTE_FEATURES): where a voxel lies and votes in its proposal, and that one's size.

    The votes of two merged objects miss the middle to either side, and those of a part to one.
    """
    groups = _groups(proposals)
    owner = proposals.proposal_of_member
    places = gather_points(positions, proposals.voxels)
    places = places - groups.means(places).index_select(0, owner)
    spreads = groups.means(places.norm(dim=1, keepdim=True)).clamp(min=1e-3).index_select(0, owner)
    misses = ((places + gather_points(offsets, proposals.voxels)) / spreads).clamp(-2, 2) * 2
    return torch.cat([misses, misses.norm(dim=1, keepdim=True), places / spreads, spreads.log()], 1)
