"""Search and grouping: each class's votes into proposals."""

from collections.abc import Sequence

import torch
from torch import Tensor

from octoseg.models.proposals import Proposals
from octoseg.models.spec import ModelSpec
from octoseg.ops.cells import Cells
from octoseg.ops.components import brute_components, fused_components, knn_components
from octoseg.ops.constants import constant
from octoseg.ops.peaks import nearest_peaks
from octoseg.pipeline.selection import ClassVotes
from octoseg.progress import Tick, no_tick, part_of
from octoseg.settings import Settings

PEAK_CELL = 1.5  # in radii
PEAK_REACH = 1.1  # in spreads; the middles of two neighbours are about three apart


def group(
    classes: Sequence[ClassVotes], spec: ModelSpec, settings: Settings, tick: Tick = no_tick
) -> Proposals:
    nothing = classes[0].voxels[:0]
    members = [nothing]
    labels = [nothing.long()]
    owners = [nothing.long()]
    offset = 0
    total = max(sum(len(entry.voxels) for entry in classes), 1)
    for entry in classes:
        count = len(entry.voxels)
        class_spec = spec.classes[entry.class_index]
        min_size = max(settings.min_size, settings.min_share * class_spec.mean_voxels)
        class_tick = part_of(tick, offset / total, (offset + count) / total)
        class_tick(0)
        if count < min_size:
            continue
        radius = entry.radius(spec, settings)
        votes = entry.votes
        if class_spec.is_upright:  # the height of a crown's middle is hard to tell, and no help
            votes = votes * constant([1, 1, 0], like=votes)
        if class_spec.is_crowded:
            # The votes of a hall scatter over more peaks than those of a house.
            reaches = None if entry.spreads is None else PEAK_REACH * entry.spreads
            cell = max(PEAK_CELL * radius, spec.voxel_size / 2)
            votes = nearest_peaks(votes, cell, reaches)
        component = _components(votes, radius, settings, class_tick).long()
        if entry.vote_of_voxel is not None:
            component = component[entry.vote_of_voxel]
        # A component is known by its first voxel, which every search mode agrees on.
        place = torch.arange(offset, offset + count, device=component.device)
        first = torch.empty_like(place).scatter_reduce_(
            0, component, place, "amin", include_self=False
        )
        sizes = torch.zeros_like(place).scatter_add_(0, component, torch.ones_like(place))
        members.append(entry.voxels)
        labels.append(first.masked_fill_(sizes < min_size, -1)[component])
        owners.append(torch.full_like(place, entry.class_index))
        offset += count
    label = torch.cat(labels)
    kept = (label >= 0).nonzero()[:, 0]  # for all classes at once, as it waits for a GPU
    groups = Cells.of_keys(label[kept])
    return Proposals(
        voxels=torch.cat(members)[kept[groups.order]],
        starts=groups.starts,
        classes=torch.cat(owners)[kept[groups.first_items]],
    )


def _components(votes: Tensor, radius: float, settings: Settings, tick: Tick) -> Tensor:
    if settings.search == "knn":
        return knn_components(votes, radius, k=settings.k, depth=settings.octree_depth, tick=tick)
    if settings.search == "brute":
        return brute_components(votes, radius, tick)
    return fused_components(votes, radius)
