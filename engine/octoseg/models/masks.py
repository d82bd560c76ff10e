"""Candidate instances, which may overlap: what every method hands to the flattening."""

from dataclasses import dataclass

import torch
from torch import Tensor

from octoseg.ops.constants import constant


@dataclass(frozen=True)
class Masks:
    """By falling confidence, as (mask, voxel) pairs. A mask without pairs has been dropped."""

    classes: Tensor  # (masks,) int64, the network's classes
    confidences: Tensor  # (masks,) float32
    mask_of_pair: Tensor  # (pairs,) int64
    voxel_of_pair: Tensor  # (pairs,) int64

    @classmethod
    def ranked(
        cls, classes: Tensor, confidences: Tensor, mask_of_pair: Tensor, voxel_of_pair: Tensor
    ) -> "Masks":
        confidences, order = confidences.sort(descending=True, stable=True)
        return cls(
            classes[order],
            confidences,
            order.argsort().index_select(0, mask_of_pair),
            voxel_of_pair,
        )

    def __len__(self) -> int:
        return len(self.classes)

    @property
    def sizes(self) -> Tensor:
        return sum_by(self.mask_of_pair, torch.ones_like(self.mask_of_pair), len(self))

    def only(self, is_kept: Tensor) -> "Masks":
        pairs = is_kept.index_select(0, self.mask_of_pair).nonzero()[:, 0]
        return Masks(
            self.classes,
            self.confidences,
            self.mask_of_pair.index_select(0, pairs),
            self.voxel_of_pair.index_select(0, pairs),
        )

    def doubted(self, usual_sizes: list[float], share: float) -> "Masks":
        """Generated scenes have few small false objects, so a network is too sure of small ones."""
        usual = constant(usual_sizes, like=self.confidences)[self.classes]
        confidences = self.confidences * (1 - share * usual / (usual + self.sizes).clamp(min=1))
        return Masks.ranked(self.classes, confidences, self.mask_of_pair, self.voxel_of_pair)

    def with_whole_class(self, class_index: int, logits: Tensor) -> "Masks":
        """Put all the voxels of a class first, as one certain instance."""
        voxels = (logits.argmax(dim=1) == class_index).nonzero()[:, 0]
        return Masks(
            torch.cat([self.classes.new_full((1,), class_index), self.classes]),
            torch.cat([self.confidences.new_ones(1), self.confidences]),
            torch.cat([torch.zeros_like(voxels), self.mask_of_pair + 1]),
            torch.cat([voxels, self.voxel_of_pair]),
        )


def sum_by(owners: Tensor, values: Tensor, count: int) -> Tensor:
    """Each of `count` owners' sum of (pairs,) values; truth values are counted."""
    values = values.long() if values.dtype == torch.bool else values
    return values.new_zeros(count).scatter_add(0, owners, values)
