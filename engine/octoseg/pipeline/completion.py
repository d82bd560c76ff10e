"""Giving every voxel of a roof or a crown an instance, whatever became of its proposal."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from octoseg.models.masks import sum_by
from octoseg.ops.cells import gather_points
from octoseg.ops.components import fused_components
from octoseg.ops.octree import build_octree
from octoseg.ops.search import points_in_boxes
from octoseg.pipeline.elements import Elements
from octoseg.pipeline.flattening import PanopticLabels, numbered
from octoseg.settings import Settings

# How far from an instance's centre a voxel may vote and still join it, in the instance's spreads.
NEAR = 0.7
FAR = 2.0
DISTANCE_STEPS = 2**22  # up to `FAR`
MIN_SPREAD = 4  # voxels
LINK = 2  # voxels between the leftover votes of one object
MIN_REVIVED_SHARE = 0.25  # of the usual size of its class


def completed(panoptic: PanopticLabels, elements: Elements, settings: Settings) -> PanopticLabels:
    """In the upright classes, doubtful instances and scraps are dissolved.

    A voxel that is then left over joins an instance near its vote. Failing that, many that vote
    together become an instance of the least confidence, and a few join one further off.
    """
    spec = elements.spec
    if not any(entry.is_upright for entry in spec.classes):
        return panoptic
    # Not the user's threshold, which has to stay a cheap cut afterwards.
    least = Settings().changed(spec.settings).min_confidence
    owner = panoptic.owner.long()
    classes = panoptic.classes
    confidences = panoptic.confidences
    nobody = len(classes) - 1
    for index, entry in enumerate(spec.classes):
        if not entry.is_upright:
            continue
        sizes = _sizes(owner, len(classes))
        min_size = max(settings.min_size, settings.min_share * entry.mean_voxels)
        is_weak = (confidences < least) | (classes == index + 1) & (sizes < min_size)
        is_loose = is_weak.index_select(0, owner)
        loose = (is_loose & (elements.unclaimed.semantic == index + 1)).nonzero()[:, 0]
        is_member = (classes == index + 1).index_select(0, owner)
        owner.masked_fill_(is_member & is_loose, nobody)
        members = (is_member & ~is_loose).nonzero()[:, 0]
        hosts = _Hosts(elements, members, owner.index_select(0, members), count=len(classes))
        votes, _ = _votes_in_plan(elements, loose)
        host, distances = hosts.nearest(votes)
        owner[loose] = torch.where(distances < FAR, host, owner.index_select(0, loose))

        apart = (distances >= NEAR).nonzero()[:, 0]
        groups, count = _large_groups(
            votes.index_select(0, apart),
            radius=LINK * spec.voxel_size,
            min_size=max(min_size, MIN_REVIVED_SHARE * entry.mean_voxels * elements.per_voxel),
        )
        apart = loose.index_select(0, apart)
        owner[apart] = torch.where(groups >= 0, len(classes) + groups, owner.index_select(0, apart))
        classes = pad(classes, (0, count), value=index + 1)
        confidences = pad(confidences, (0, count), value=least)
    confidences, order = confidences.sort(descending=True, stable=True)
    return numbered(order.argsort().index_select(0, owner), classes[order], confidences)


class _Hosts:
    """Instances, by where their voxels vote in plan."""

    def __init__(self, elements: Elements, voxels: Tensor, owner: Tensor, count: int) -> None:
        sizes = _sizes(owner, count)
        votes, lengths = _votes_in_plan(elements, voxels)
        x, y, spreads = (
            (sum_by(owner, values.double(), count) / sizes).float()
            for values in (votes[:, 0], votes[:, 1], lengths)
        )
        # A row without voxels reaches nowhere.
        self.centres = torch.stack([x, y, torch.zeros_like(x)], dim=1).nan_to_num_(torch.inf)
        self.spreads = spreads.nan_to_num_().clamp_(min=MIN_SPREAD * elements.spec.voxel_size)

    def nearest(self, votes: Tensor) -> tuple[Tensor, Tensor]:
        """Each vote's host, and its distance in that one's spreads: `FAR` if it has none nearer."""
        # The host's number rides in the low bits, which also settles ties.
        best = torch.full((len(votes),), DISTANCE_STEPS << 32, device=votes.device)
        if len(votes):
            margins = FAR * self.spreads[:, None]
            boxes = torch.cat([self.centres - margins, self.centres + margins], dim=1)
            host, found = points_in_boxes(build_octree(votes, settles_ties=False), boxes)
            distances = (votes[found] - self.centres[host]).norm(dim=1) / self.spreads[host]
            ranks = (distances * (DISTANCE_STEPS / FAR)).long() << 32 | host
            best.scatter_reduce_(0, found.long(), ranks, "amin")
        return best & 0xFFFFFFFF, (best >> 32) * (FAR / DISTANCE_STEPS)


def _sizes(owner: Tensor, count: int) -> Tensor:
    """`torch.bincount`, which would wait for a GPU."""
    return sum_by(owner, owner.new_ones(1).expand(len(owner)), count)


def _large_groups(votes: Tensor, radius: float, min_size: float) -> tuple[Tensor, int]:
    """For each vote its group, or -1 if that is small; and the number of the large ones."""
    group = fused_components(votes, radius).long()
    is_large = _sizes(group, len(group)) >= max(min_size, 1)
    return (is_large.cumsum(0) * is_large - 1)[group], int(is_large.sum())


def _votes_in_plan(elements: Elements, voxels: Tensor) -> tuple[Tensor, Tensor]:
    """And the lengths of their offsets."""
    positions = gather_points(elements.voxels.positions, voxels.int())
    offsets = gather_points(elements.predictions.offsets, voxels.int())
    votes = positions.add_(offsets)
    votes[:, 2] = 0
    return votes, torch.hypot(*offsets.T[:2])
