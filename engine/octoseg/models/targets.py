"""A training batch with its targets, and what the losses of all methods ask of it."""

from dataclasses import dataclass

import torch
from torch import Tensor

from octoseg.models.masks import sum_by
from octoseg.models.proposals import Proposals

UNKNOWN_INSTANCE = -1


@dataclass(frozen=True, kw_only=True)
class Batch:
    """A row a voxel, unless said otherwise."""

    keys: Tensor
    positions: Tensor
    features: Tensor
    allowed: Tensor  # (voxels, classes) bool
    instance: Tensor  # int64 from 1; 0 for none; or UNKNOWN_INSTANCE
    offsets: Tensor  # (voxels, 3), to the middle of the instance
    spreads: Tensor  # the mean length of the offsets of the voxel's instance
    instance_classes: Tensor  # (instances + 1,) int64; entry 0 means nothing
    scene_sizes: Tensor  # (scenes,), in voxels

    def to(self, device: torch.device) -> "Batch":
        parts = vars(self).items()
        return Batch(**{name: values.to(device, non_blocking=True) for name, values in parts})

    def pin_memory(self) -> "Batch":
        """torch's `DataLoader` calls this."""
        return Batch(**{name: values.pin_memory() for name, values in vars(self).items()})

    def intersections(self, proposals: Proposals, is_member: Tensor) -> Tensor:
        """(proposals, true instances + 1) voxel counts; column 0 is for no instance."""
        columns = len(self.instance_classes)
        truth = self.instance[proposals.voxels].clamp(min=0)
        pairs = proposals.proposal_of_member * columns + truth
        classes = proposals.classes[proposals.proposal_of_member]
        is_counted = is_member * ~self.may_belong(proposals.voxels, classes)
        counts = sum_by(pairs, is_counted.float(), len(proposals) * columns)
        return counts.view(len(proposals), columns)

    @property
    def unknown_classes(self) -> Tensor:
        """(voxels, classes) bool: whether it may be of an instance that the data do not name."""
        is_possible = self.allowed | ~self.allowed.any(dim=1, keepdim=True)
        return is_possible & (self.instance == UNKNOWN_INSTANCE)[:, None]

    def may_belong(self, voxels: Tensor, classes: Tensor) -> Tensor:
        """An unlabelled leaf is neither right nor wrong in a tree, but it is wrong in a house."""
        return self.unknown_classes[voxels.long(), classes]

    def is_mostly_unknown(self, proposals: Proposals) -> Tensor:
        """(proposals, classes): where it holds, the proposal is neither right nor wrong as one."""
        is_unknown = self.unknown_classes.index_select(0, proposals.voxels).int()
        counts = is_unknown.new_zeros(len(proposals), is_unknown.shape[1])
        counts.index_add_(0, proposals.proposal_of_member, is_unknown)
        return 2 * counts >= proposals.starts.diff()[:, None]


def mean_where(values: Tensor, is_counted: Tensor) -> Tensor:
    return (values * is_counted).sum() / is_counted.sum().clamp(min=1)
