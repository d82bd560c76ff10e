"""The backbone in one pass, or in overlapping tiles when one would not fit the memory budget.

Only the backbone is tiled. Grouping sees all the votes at once, so no object is cut at a seam.
"""

import math
from collections.abc import Iterator

import torch
from torch import Tensor

from octoseg.models.base import Model, Predictions
from octoseg.models.spec import ModelSpec
from octoseg.ops.morton import decode, find_runs
from octoseg.pipeline.proposals import rows_of
from octoseg.pipeline.voxels import Voxels
from octoseg.progress import Tick, part_of

BLOCK_LEVELS = 4  # tiles are made of cubes of 16 voxels a side, each one run of the sorted keys
MARGIN = 4  # blocks of context around a tile


def bytes_a_voxel(spec: ModelSpec) -> int:
    """At the backbone's peak: the maps of all levels, and eight rows of features."""
    return 260 + 8 * 4 * spec.channels


def run_backbone(
    model: Model, voxels: Voxels, budget_bytes: float, backend: str, tick: Tick
) -> Predictions:
    spec, count = model.spec, len(voxels)
    limit = budget_bytes / bytes_a_voxel(spec)
    if count <= limit:
        return model.predict(voxels.keys, voxels.features.float(), backend, tick)

    # The outputs of a large scan take more than a tile does, so they are kept in half precision.
    whole = Predictions(
        voxels.positions.new_empty(count, spec.channels, dtype=torch.half),
        voxels.positions.new_empty(count, len(spec.classes), dtype=torch.half),
        voxels.positions.new_empty(count, 3),
    )
    blocks = find_runs(voxels.keys, BLOCK_LEVELS)
    sizes, done = blocks.starts.diff().long(), 0
    everything = torch.arange(len(blocks), device=sizes.device)
    for seen, is_own in _tiles(decode(blocks.keys), sizes, everything, everything >= 0, limit / 2):
        rows, block = rows_of(sizes, seen)
        inside = is_own[block].nonzero()[:, 0]
        own, own_tick = rows[inside], part_of(tick, done / count, (done + len(inside)) / count)
        keys, features = (v.index_select(0, rows) for v in (voxels.keys, voxels.features))
        out = model.predict(keys, features.float(), backend, own_tick)
        for target, values in zip(vars(whole).values(), vars(out).values(), strict=True):
            target.index_copy_(0, own, values.to(target.dtype).index_select(0, inside))
        done += len(own)
        del out, values
    return whole


def _tiles(
    places: Tensor, sizes: Tensor, seen: Tensor, is_own: Tensor, limit: float
) -> Iterator[tuple[Tensor, Tensor]]:
    """Cut the longest side, in step with the voxels, until a tile fits or is mostly margin."""
    own = seen[is_own]
    low, high = torch.aminmax(places[own], dim=0)
    axis, parts = int((high - low).argmax()), math.ceil(int(sizes[seen].sum()) / limit * 1.15)
    if sizes[seen].sum() <= limit or high[axis] - low[axis] < MARGIN:
        yield seen, is_own
        return
    along, order = places[own, axis].sort()
    before = sizes[own][order].cumsum(0)
    middle = along[torch.searchsorted(before, before[-1] * (parts // 2) // parts)]
    past_middle = places[seen, axis] - middle.clamp(max=high[axis] - 1)
    for is_near, is_side in (
        (past_middle <= MARGIN, past_middle <= 0),
        (past_middle > -MARGIN, past_middle > 0),
    ):
        yield from _tiles(places, sizes, seen[is_near], (is_own & is_side)[is_near], limit)
