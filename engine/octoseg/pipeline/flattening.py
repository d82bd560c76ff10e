"""From overlapping masks to one instance a voxel (the paper's panoptic fusion)."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import pad

from octoseg.models.class_scores import Likeliest
from octoseg.models.masks import Masks, sum_by


@dataclass(frozen=True)
class PanopticLabels:
    owner: Tensor  # (voxels,) int32: a row of the tables below, the last of which is for "none"
    ids: Tensor  # int32, from 1 by falling confidence
    classes: Tensor  # int32, into `ModelSpec.class_names`
    confidences: Tensor

    def labels(self, unclaimed: Likeliest, min_confidence: float) -> Iterator[Tensor]:
        """A voxel's instance, class and confidence, one at a time to save memory.

        Masks claim in order of confidence, so dropping the last changes none of the others.
        """
        is_kept = self.confidences >= min_confidence
        yield (self.ids * is_kept).index_select(0, self.owner)
        is_claimed = is_kept.index_select(0, self.owner)
        for table, otherwise in zip((self.classes, self.confidences), unclaimed, strict=True):
            yield torch.where(is_claimed, table.index_select(0, self.owner), otherwise)


def flatten(masks: Masks, voxel_count: int, roughly: bool = False) -> PanopticLabels:
    """`roughly` gives each voxel to its first mask, without dropping the masks that lose much."""
    owner = masks.mask_of_pair.new_full((voxel_count,), len(masks))
    if roughly:
        owner.scatter_reduce_(0, masks.voxel_of_pair, masks.mask_of_pair, "amin")
    else:
        _claim_voxels(masks, owner)
    return numbered(
        owner,
        classes=pad(masks.classes.int() + 1, (0, 1), value=-1),
        confidences=pad(masks.confidences, (0, 1), value=-1),
    )


def numbered(owner: Tensor, classes: Tensor, confidences: Tensor) -> PanopticLabels:
    """The rows that own a voxel get ids, in their order."""
    ids = torch.zeros_like(classes).index_fill_(0, owner, 1).cumsum_(0)
    return PanopticLabels(owner.int(), ids, classes, confidences)


def _claim_voxels(masks: Masks, owner: Tensor) -> None:
    """In order, a mask takes its free voxels unless over half are taken.

    A mask that is first in line at all its free voxels need not wait for the others, so a few
    rounds settle the whole scene.
    """
    mask = masks.mask_of_pair
    voxel = masks.voxel_of_pair
    nobody = len(masks)
    sizes = masks.sizes
    first_in_line = torch.empty_like(owner)
    while len(mask):
        first_in_line.index_fill_(0, voxel, nobody).scatter_reduce_(0, voxel, mask, "amin")
        must_wait = sum_by(mask, first_in_line.index_select(0, voxel) != mask, nobody) > 0
        owner.scatter_reduce_(
            0, voxel, mask.masked_fill(must_wait.index_select(0, mask), nobody), "amin"
        )
        is_free = owner.index_select(0, voxel) == nobody
        is_alive = 2 * sum_by(mask, is_free, nobody) >= sizes
        remaining = (is_free & is_alive.index_select(0, mask)).nonzero()[:, 0]
        mask = mask.index_select(0, remaining)
        voxel = voxel.index_select(0, remaining)
