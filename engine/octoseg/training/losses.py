"""One batch through the pipeline's own stages, to its losses."""

from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity

from octoseg.models.base import Network
from octoseg.models.outputs import Predictions
from octoseg.models.proposals import Proposals, concatenated
from octoseg.models.schedule import Schedule
from octoseg.models.spec import ModelSpec
from octoseg.models.targets import Batch
from octoseg.pipeline.grouping import group
from octoseg.pipeline.selection import select
from octoseg.pipeline.voxels import SCENE_SHIFT
from octoseg.settings import Settings

UPRIGHT_HEIGHT_WEIGHT = 0.3  # grouping ignores the height of these votes
SMALL_INSTANCE = 30  # voxels


def batch_losses(
    network: Network,
    batch: Batch,
    *,
    class_weights: Tensor,
    schedule: Schedule,
    trains_instance_head: bool,
    backend: str = "native",
) -> dict[str, Tensor]:
    predictions = network.predict(batch.keys, batch.features, backend)
    losses = backbone_losses(predictions, batch, class_weights, network.spec, schedule)
    if trains_instance_head and len(proposals := _propose(network, predictions, batch, schedule)):
        outputs = network.instance_head(
            batch.positions,
            predictions,
            proposals,
            backend=backend,
            scene_of_voxel=batch.keys >> SCENE_SHIFT,
        )
        losses |= outputs.losses(predictions, batch, network.spec, schedule)
    return losses


def backbone_losses(
    predictions: Predictions,
    batch: Batch,
    class_weights: Tensor,
    spec: ModelSpec,
    schedule: Schedule,
) -> dict[str, Tensor]:
    # Cross-entropy, extended to labels that allow several classes. Classes run down the columns
    # because torch reduces short rows slowly.
    allowed = batch.allowed.T.contiguous().float()
    right = (predictions.logits.T.contiguous().softmax(dim=0) * allowed).sum(dim=0)
    weights = class_weights @ allowed / allowed.sum(dim=0).clamp(min=1)
    losses = {"semantic": -(weights * (right + 1e-12).log()).sum() / weights.sum().clamp(min=1e-6)}

    members = (batch.instance > 0).nonzero()[:, 0]
    ids = batch.instance[members]
    axes = [(1, 1, UPRIGHT_HEIGHT_WEIGHT if entry.is_upright else 1) for entry in spec.classes]
    axis_weights = batch.offsets.new_tensor(axes)[batch.instance_classes[ids]]
    offsets = predictions.offsets.index_select(0, members) * axis_weights
    wanted = batch.offsets[members] * axis_weights
    shares = torch.ones_like(wanted[:, 0])
    if schedule.balances_instances:
        shares = (torch.bincount(ids)[ids] + SMALL_INSTANCE).rsqrt()
    shares = shares / shares.sum()
    errors = (offsets - wanted).abs().sum(dim=1)
    if not schedule.is_paper:  # a chair needs centimetres where a hall needs metres
        errors = errors / (batch.spreads[members] + 4 * spec.voxel_size)
    losses["offset"] = errors @ shares
    if schedule.has_direction_loss:
        cosines = cosine_similarity(offsets, wanted, eps=spec.voxel_size / 10)
        losses["direction"] = (1 - cosines) @ shares
    return losses


@torch.no_grad()
def _propose(
    network: Network, predictions: Predictions, batch: Batch, schedule: Schedule
) -> Proposals:
    settings = Settings().changed(network.spec.settings)
    if not schedule.is_paper:  # users tune the radius, so the network should have seen others
        factor = float(torch.empty(1).uniform_(0.7, 1.35))
        settings = replace(settings, radius=settings.radius * factor)
    scenes = batch.scenes
    by_scene = []
    for rows in scenes:
        votes = select(network, batch.positions[rows], predictions[rows], settings)
        by_scene.append(group(votes, network.spec, settings))
    proposals = concatenated(by_scene, first_voxels=[rows.start for rows in scenes])
    # A random few, not the first few, which would starve the last classes and scenes.
    is_kept = torch.randperm(len(proposals)) < schedule.max_proposals
    return proposals.only(is_kept.to(batch.keys.device))
