"""One batch through the pipeline's own stages, to its losses."""

import torch
from torch import Tensor

from octoseg.models.softgroup import Predictions, SoftGroup
from octoseg.pipeline.grouping import Proposals, group
from octoseg.pipeline.refinement import refine
from octoseg.pipeline.selection import select
from octoseg.pipeline.settings import Settings
from octoseg.training.batches import Batch
from octoseg.training.losses import proposal_losses, voxel_losses

MAX_PROPOSALS = 300


def batch_losses(
    network: SoftGroup,
    batch: Batch,
    class_weights: Tensor,
    with_refinement: bool,
    backend: str = "native",
) -> dict[str, Tensor]:
    out = network.predict(batch.keys, batch.features, backend)
    losses = voxel_losses(out, batch, class_weights, network.spec.voxel_size)
    if with_refinement and len(proposals := _propose(network, out, batch)):
        refined = refine(network, batch.positions, out.features, proposals, backend)
        losses |= proposal_losses(refined, batch, network.spec)
    return losses


@torch.no_grad()
def _propose(network: SoftGroup, out: Predictions, batch: Batch) -> Proposals:
    spec = network.spec
    settings = Settings().changed(spec.settings)
    # Users tune the radius, so the refinement should have seen the results of others.
    settings = settings.changed(
        {"radius": settings.radius * float(torch.empty(1).uniform_(0.7, 1.35))}
    )
    members, sizes = [], []
    for rows in batch.scenes:
        found = group(
            select(batch.positions[rows], out.logits[rows], out.offsets[rows], spec, settings),
            spec,
            settings,
        )
        members.append(found.voxels + rows.start)
        sizes.append(found.starts.diff())
    all_sizes = torch.cat(sizes)
    # A random few, not the first few, which would starve the last classes.
    is_kept = (torch.randperm(len(all_sizes)) < MAX_PROPOSALS).to(all_sizes.device)
    starts = torch.cat([all_sizes.new_zeros(1), all_sizes[is_kept]]).cumsum(0, dtype=torch.int32)
    return Proposals(torch.cat(members)[is_kept.repeat_interleave(all_sizes)], starts)
