"""One batch through the pipeline's own stages, to its losses."""

import torch
from torch import Tensor

from octoseg.models.base import Network, Predictions
from octoseg.pipeline.decoding import Decoded
from octoseg.pipeline.grouping import group
from octoseg.pipeline.judging import judge
from octoseg.pipeline.proposals import Proposals, concatenated
from octoseg.pipeline.refinement import Refined
from octoseg.pipeline.selection import select
from octoseg.pipeline.voxels import SCENE_SHIFT
from octoseg.settings import Settings
from octoseg.training.batches import Batch
from octoseg.training.losses import decoder_losses, proposal_losses, voxel_losses
from octoseg.training.schedules import Schedule


def batch_losses(
    network: Network,
    batch: Batch,
    class_weights: Tensor,
    schedule: Schedule,
    judges: bool,
    backend: str = "native",
) -> dict[str, Tensor]:
    out = network.predict(batch.keys, batch.features, backend)
    losses = voxel_losses(out, batch, class_weights, network.spec, schedule)
    if judges and len(proposals := _propose(network, out, batch, schedule)):
        judged = judge(
            network,
            batch.positions,
            out,
            proposals,
            backend,
            scene_of_voxel=batch.keys >> SCENE_SHIFT,
        )
        if isinstance(judged, Refined):
            losses |= proposal_losses(judged, batch, network.spec, schedule)
        elif isinstance(judged, Decoded):
            losses |= decoder_losses(judged, out, batch, network.spec)
    return losses


@torch.no_grad()
def _propose(network: Network, out: Predictions, batch: Batch, schedule: Schedule) -> Proposals:
    spec, scenes = network.spec, batch.scenes
    settings = Settings().changed(spec.settings)
    if not schedule.is_paper:  # users tune the radius, so the network should have seen others
        settings = settings.changed(
            {"radius": settings.radius * float(torch.empty(1).uniform_(0.7, 1.35))}
        )
    votes = (
        select(batch.positions[rows], out.logits[rows], out.offsets[rows], spec, settings)
        for rows in scenes
    )
    proposals = concatenated(
        [group(classes, spec, settings) for classes in votes], [rows.start for rows in scenes]
    )
    # A random few, not the first few, which would starve the last classes and scenes.
    return proposals.only(
        (torch.randperm(len(proposals)) < schedule.max_proposals).to(batch.keys.device)
    )
