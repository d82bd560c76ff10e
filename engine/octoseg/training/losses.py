"""One batch through the pipeline's own stages, to its losses."""

from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity

from octoseg.models.base import Network
from octoseg.models.masks import sum_by
from octoseg.models.outputs import Predictions
from octoseg.models.proposals import Proposals
from octoseg.models.schedule import Schedule
from octoseg.models.spec import ModelSpec
from octoseg.models.targets import Batch
from octoseg.pipeline.grouping import group
from octoseg.pipeline.selection import select
from octoseg.pipeline.voxels import SCENE_SHIFT
from octoseg.settings import Settings

UPRIGHT_HEIGHT_WEIGHT = 0.3  # grouping ignores the height of these votes
SMALL_INSTANCE = 30  # voxels
BALL_SPREADS = 0.3
GAP_RADII = 20  # between the scenes of a batch; some classes and levels widen the radius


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
    if schedule.has_cluster_loss and len(members):
        losses["cluster"] = _cluster_loss(predictions, batch, members, spec.voxel_size)
    return losses


def _cluster_loss(
    predictions: Predictions, batch: Batch, members: Tensor, voxel_size: float
) -> Tensor:
    """The Dice loss of the ball of votes around each instance's mean vote.

    The middle of a long desk is hard to tell, but grouping needs only that its voxels agree on one.
    """
    votes = batch.positions[members] + predictions.offsets.index_select(0, members)
    ids = batch.instance[members]
    sizes = torch.bincount(ids, minlength=len(batch.instance_classes)).float()
    centres = votes.new_zeros(len(sizes), 3).index_add(0, ids, votes) / sizes.clamp(min=1)[:, None]
    spreads = torch.zeros_like(sizes).index_copy(0, ids, batch.spreads[members])
    radii = BALL_SPREADS * spreads + voxel_size
    scenes = batch.keys[members] >> SCENE_SHIFT
    scene_of_instance = scenes.new_full((len(sizes),), -1).index_copy(0, ids, scenes)
    is_near = torch.cdist(centres.detach(), votes.detach()) < 2 * radii[:, None]
    instance, voter = (is_near & (scene_of_instance[:, None] == scenes)).nonzero().T
    steps = votes.index_select(0, voter) - centres.index_select(0, instance)
    chances = torch.exp2(-steps.square().sum(dim=1) / radii[instance].square())
    shared = sum_by(instance, chances * (ids[voter] == instance), len(sizes))
    dice = 2 * shared / (sum_by(instance, chances, len(sizes)) + sizes).clamp(min=1)
    weights = sizes / (sizes + SMALL_INSTANCE)
    return (1 - dice) @ weights / weights.sum()


@torch.no_grad()
def _propose(
    network: Network, predictions: Predictions, batch: Batch, schedule: Schedule
) -> Proposals:
    settings = Settings().changed(network.spec.settings)
    if not schedule.is_paper:  # users tune the radius, so the network should have seen others
        factor = float(torch.empty(1).uniform_(0.7, 1.35))
        settings = replace(settings, radius=settings.radius * factor)
    # All scenes are grouped at once, set so far apart that no votes meet.
    scene_count = len(batch.scene_sizes)
    thresholds = tuple(threshold * scene_count for threshold in settings.pyramid_thresholds)
    settings = replace(settings, pyramid_thresholds=thresholds)
    reach = batch.positions[:, 0].abs().max() + predictions.offsets[:, 0].abs().max()
    positions = batch.positions.clone()
    positions[:, 0] += (batch.keys >> SCENE_SHIFT) * (2 * reach + GAP_RADII * settings.radius)
    proposals = group(select(network, positions, predictions, settings), network.spec, settings)
    # A random few, not the first few, which would starve the last classes and scenes.
    is_kept = torch.randperm(len(proposals)) < schedule.max_proposals
    return proposals.only(is_kept.to(batch.keys.device))
