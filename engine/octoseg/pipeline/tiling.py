"""The backbone in one pass, or in overlapping tiles when one would not fit the memory budget.

Only the backbone is tiled. Grouping sees all the votes at once, so no object is cut at a seam.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import torch
from torch import Tensor

from octoseg.models.base import Model
from octoseg.models.outputs import Predictions
from octoseg.models.proposals import rows_of
from octoseg.models.spec import ModelSpec
from octoseg.ops.morton import decode, find_runs
from octoseg.ops.paging import paged_empty, release_pages
from octoseg.pipeline.elements import Elements
from octoseg.pipeline.voxels import Voxels
from octoseg.progress import Tick, part_of

BLOCK_LEVELS = 4  # tiles are made of cubes of 16 voxels a side, each one run of the sorted keys
MARGIN = 4  # blocks of context around a tile


def bytes_a_voxel(spec: ModelSpec) -> int:
    """At the backbone's peak: the maps of all levels, and eight rows of features."""
    return 260 + 8 * 4 * spec.channels


def run_backbone(
    model: Model, voxels: Voxels, budget_bytes: float, backend: str, tick: Tick
) -> Elements:
    """The voxels with their predictions, and without their input features."""
    predictions = _predict(model, voxels, budget_bytes, backend, tick)
    return Elements(model.spec, replace(voxels, features=voxels.features[:0].clone()), predictions)


def _predict(
    model: Model, voxels: Voxels, budget_bytes: float, backend: str, tick: Tick
) -> Predictions:
    spec = model.spec
    count = len(voxels)
    limit = budget_bytes / bytes_a_voxel(spec)
    if count <= limit:
        return model.predict(voxels.keys, voxels.features.float(), backend, tick)

    # The outputs of a large scan take more than a tile does, so they are kept in half precision.
    whole = Predictions(
        features=paged_empty(voxels.keys, count, spec.channels, dtype=torch.half),
        logits=paged_empty(voxels.keys, count, len(spec.classes), dtype=torch.half),
        offsets=paged_empty(voxels.keys, count, 3, dtype=torch.float32),
    )
    blocks = find_runs(voxels.keys, BLOCK_LEVELS)
    sizes = blocks.starts.diff().long()
    done = 0
    everything = torch.arange(len(blocks), device=sizes.device)
    tiles = _tiles(
        decode(blocks.keys), sizes, seen=everything, is_core=everything >= 0, limit=limit / 2
    )
    for seen, is_core in tiles:
        rows, block = rows_of(sizes, seen)
        inside = is_core[block].nonzero()[:, 0]
        core = rows[inside]
        tile_tick = part_of(tick, done / count, (done + len(inside)) / count)
        keys = voxels.keys.index_select(0, rows)
        features = voxels.features.index_select(0, rows)
        predictions = model.predict(keys, features.float(), backend, tile_tick)
        for target, values in zip(vars(whole).values(), vars(predictions).values(), strict=True):
            target.index_copy_(0, core, values.to(target.dtype).index_select(0, inside))
        done += len(core)
        del predictions, values
        release_pages()
    return whole


def _tiles(
    places: Tensor, sizes: Tensor, seen: Tensor, is_core: Tensor, limit: float
) -> Iterator[tuple[Tensor, Tensor]]:
    """Cut the longest side, in step with the voxels, until a tile fits or is mostly margin.

    Yields the blocks that each tile sees, and which of them are its core and not its margin.
    """
    core = seen[is_core]
    low, high = torch.aminmax(places[core], dim=0)
    axis = int((high - low).argmax())
    parts = math.ceil(int(sizes[seen].sum()) / limit * 1.15)
    if sizes[seen].sum() <= limit or high[axis] - low[axis] < MARGIN:
        yield seen, is_core
        return
    along, order = places[core, axis].sort()
    before = sizes[core][order].cumsum(0)
    middle = along[torch.searchsorted(before, before[-1] * (parts // 2) // parts)]
    past_middle = places[seen, axis] - middle.clamp(max=high[axis] - 1)
    for is_near, is_side in (
        (past_middle <= MARGIN, past_middle <= 0),
        (past_middle > -MARGIN, past_middle > 0),
    ):
        yield from _tiles(places, sizes, seen[is_near], (is_core & is_side)[is_near], limit)
