"""From proposals to candidate masks, through whatever instance head the model has."""

import torch

from octoseg.models.base import Model
from octoseg.models.masks import Masks
from octoseg.models.outputs import HeadOutputs
from octoseg.models.proposals import Proposals
from octoseg.pipeline.elements import Elements
from octoseg.progress import Tick
from octoseg.settings import Settings


def run_instance_head(
    model: Model,
    elements: Elements,
    proposals: Proposals,
    *,
    earlier: HeadOutputs | None,
    backend: str,
    tick: Tick,
) -> HeadOutputs:
    """What `earlier` says of a proposal with the same voxels still stands."""

    def run_on(chosen: Proposals) -> HeadOutputs:
        positions = elements.voxels.positions
        return model.instance_head(
            positions, elements.predictions, chosen, backend=backend, tick=tick
        )

    if earlier is None or not earlier.is_reusable or len(earlier.proposals) == 0:
        return run_on(proposals)
    known, order = earlier.proposals.fingerprints.sort()
    place = torch.searchsorted(known, proposals.fingerprints).clamp_(max=len(known) - 1)
    is_new = known[place] != proposals.fingerprints
    fresh = run_on(proposals.only(is_new))
    rows = torch.where(is_new, len(known) + is_new.cumsum(0) - 1, order[place])
    return earlier.combined(fresh, rows, proposals)


def candidate_masks(
    outputs: HeadOutputs, elements: Elements, settings: Settings, floor: float
) -> Masks:
    """Those with a confidence of at least `floor`."""
    spec = elements.spec
    masks = outputs.masks(spec, settings, floor)
    if settings.size_doubt:
        usual_sizes = [entry.mean_voxels for entry in spec.classes]
        masks = masks.doubted(usual_sizes, share=settings.size_doubt)
    for index in spec.object_classes:
        if spec.classes[index].is_whole:
            masks = masks.with_whole_class(index, elements.predictions.logits)
    return masks
