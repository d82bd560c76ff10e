"""The one stage in which the methods differ: from proposals to candidate masks."""

from torch import Tensor

from octoseg.models.base import Model, Predictions
from octoseg.models.dyco3d import DyCo3D
from octoseg.models.softgroup import SoftGroup
from octoseg.models.spec import ModelSpec
from octoseg.pipeline.decoding import Decoded, decode
from octoseg.pipeline.masks import Masks
from octoseg.pipeline.proposals import Proposals
from octoseg.pipeline.refinement import Refined, refine
from octoseg.pipeline.settings import Settings
from octoseg.progress import Tick, no_tick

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


def candidate_masks(judged: Judged, logits: Tensor, spec: ModelSpec, settings: Settings) -> Masks:
    masks = judged.masks(spec, settings)
    for index in spec.object_classes:
        if spec.classes[index].is_whole:
            masks = masks.with_whole_class(index, logits)
    return masks
