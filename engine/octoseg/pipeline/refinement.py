"""Top-down refinement: each proposal on a small grid of its own, judged by the tiny U-Net."""

from dataclasses import dataclass

import torch
from torch import Tensor

from octoseg.models.softgroup import PROPOSAL_LEVELS, SoftGroup, Verdicts
from octoseg.ops.cells import Cells, fit_boxes, gather_points
from octoseg.ops.morton import encode
from octoseg.pipeline.grouping import Proposals
from octoseg.progress import Tick, no_tick

GRID_SIDE = 20


@dataclass(frozen=True)
class Refined:
    proposals: Proposals
    cell_of_member: Tensor  # (members,) int32: the row of `verdicts.mask_logits`
    verdicts: Verdicts


def refine(
    network: SoftGroup,
    positions: Tensor,
    features: Tensor,
    proposals: Proposals,
    backend: str = "native",
    tick: Tick = no_tick,
) -> Refined:
    grid = _grid_proposals(positions, proposals, network.spec.voxel_size, network.training)
    cell_features = grid.means(features.index_select(0, proposals.voxels.long()))
    return Refined(
        proposals, grid.cell_of_item, network.refine(grid.keys, cell_features, backend, tick)
    )


def _grid_proposals(
    positions: Tensor, proposals: Proposals, voxel_size: float, jitter: bool
) -> Cells:
    points, owner = gather_points(positions, proposals.voxels), proposals.proposal_of_member
    low, high = fit_boxes(points, proposals.starts).split(3, dim=1)
    longest = (high - low).amax(dim=1, keepdim=True)
    # The paper's margin of 0.01 would swallow the whole scale of a proposal kilometres long.
    scale = torch.maximum(GRID_SIDE / longest - 0.01, (GRID_SIDE - 1) / longest).clamp(
        max=1 / voxel_size
    )
    cells = (points - low.index_select(0, owner)) * scale.index_select(0, owner)
    if jitter:
        room = (GRID_SIDE - scale * (high - low) - 0.001).clamp(min=0)
        cells += (room * torch.rand(3).to(room.device)).index_select(0, owner)
    return Cells.of_keys(encode(cells) | owner << 3 * PROPOSAL_LEVELS)
