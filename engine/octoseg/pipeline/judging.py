"""The one stage in which the methods differ: from proposals to candidate masks."""

import torch
from torch import Tensor

from octoseg.models.base import Model, Predictions
from octoseg.models.dyco3d import DyCo3D
from octoseg.models.softgroup import SoftGroup
from octoseg.models.spec import ModelSpec
from octoseg.pipeline.decoding import Decoded, decode
from octoseg.pipeline.masks import Masks
from octoseg.pipeline.proposals import Proposals
from octoseg.pipeline.refinement import Refined, refine
from octoseg.progress import Tick, no_tick
from octoseg.settings import Settings

Judged = Refined | Decoded | Proposals


def judge(
    model: Model,
    positions: Tensor,
    out: Predictions,
    proposals: Proposals,
    backend: str,
    tick: Tick = no_tick,
    scene_of_voxel: Tensor | None = None,
) -> Judged:
    """`scene_of_voxel` keeps the scenes of a training batch apart."""
    if isinstance(model, SoftGroup):
        return refine(model, positions, out.features, proposals, backend, tick)
    if isinstance(model, DyCo3D):
        return decode(model, positions, out, proposals, backend, tick, scene_of_voxel)
    return proposals


def judge_again(
    earlier: Judged | None,
    model: Model,
    positions: Tensor,
    out: Predictions,
    proposals: Proposals,
    backend: str,
    tick: Tick,
) -> Judged:
    """Like `judge`, but what `earlier` says of a proposal with the same voxels still stands."""
    if not isinstance(earlier, Refined | Decoded) or len(earlier.proposals) == 0:
        return judge(model, positions, out, proposals, backend, tick)
    known, order = earlier.proposals.fingerprints.sort()
    place = torch.searchsorted(known, proposals.fingerprints).clamp_(max=len(known) - 1)
    is_new = known[place] != proposals.fingerprints
    fresh = judge(model, positions, out, proposals.only(is_new), backend, tick)
    rows = torch.where(is_new, len(known) + is_new.cumsum(0) - 1, order[place])
    return earlier.combined(fresh, rows, proposals)  # type: ignore[arg-type]


def candidate_masks(
    judged: Judged, logits: Tensor, spec: ModelSpec, settings: Settings, floor: float
) -> Masks:
    """Those with a confidence of at least `floor`."""
    masks = judged.masks(spec, settings, floor)
    if settings.size_doubt:
        masks = masks.doubted([entry.mean_voxels for entry in spec.classes], settings.size_doubt)
    for index in spec.object_classes:
        if spec.classes[index].is_whole:
            masks = masks.with_whole_class(index, logits)
    return masks
