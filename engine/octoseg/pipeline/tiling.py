"""The backbone in one pass, or in overlapping tiles when one would not fit the memory budget.

Only the backbone is tiled. Grouping sees all the votes at once, so no object is cut at a seam.
"""

from collections.abc import Iterator

import torch
from torch import Tensor

from octoseg.models.base import Model, Predictions
from octoseg.models.spec import ModelSpec
from octoseg.ops.morton import decode
from octoseg.pipeline.voxels import Voxels
from octoseg.progress import Tick, part_of

MARGIN = 96  # voxels of context around a tile


def bytes_a_voxel(spec: ModelSpec) -> int:
    """At the backbone's peak: the maps of all levels, and eight rows of features."""
    return 260 + 8 * 4 * spec.channels


def run_backbone(
    model: Model, voxels: Voxels, budget_bytes: float, backend: str, tick: Tick
) -> Predictions:
    spec, count = model.spec, len(voxels)
    limit = budget_bytes / bytes_a_voxel(spec)
    if count <= limit:
        return model.predict(voxels.keys, voxels.features, backend, tick)

    whole = [
        voxels.positions.new_empty(count, width) for width in (spec.channels, len(spec.classes), 3)
    ]
    everything, done = torch.arange(count, device=voxels.keys.device), 0
    for seen, is_own in _tiles(
        decode(voxels.keys), everything, torch.ones_like(everything).bool(), limit
    ):
        own = seen[is_own]
        own_tick = part_of(tick, done / count, (done + len(own)) / count)
        out = model.predict(voxels.keys[seen], voxels.features[seen], backend, own_tick)
        for target, values in zip(whole, (out.features, out.logits, out.offsets), strict=True):
            target[own] = values[is_own]
        done += len(own)
    return Predictions(*whole)


def _tiles(
    cells: Tensor, seen: Tensor, is_own: Tensor, limit: float
) -> Iterator[tuple[Tensor, Tensor]]:
    """Halve the longest side until a tile fits, or is no longer than its margins."""
    low, high = torch.aminmax(cells[seen[is_own]], dim=0)
    axis = int((high - low).argmax())
    if len(seen) <= limit or high[axis] - low[axis] < MARGIN:
        yield seen, is_own
        return
    past_middle = cells[seen, axis] - (low[axis] + high[axis]) // 2
    for is_near, is_side in (
        (past_middle <= MARGIN, past_middle <= 0),
        (past_middle > -MARGIN, past_middle > 0),
    ):
        yield from _tiles(cells, seen[is_near], (is_own & is_side)[is_near], limit)
