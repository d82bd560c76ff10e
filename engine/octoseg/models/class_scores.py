"""From the backbone's logits to probabilities, in parts that stay in the processor's cache."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor

ROWS_AT_ONCE = 2**17


class Likeliest(NamedTuple):
    """Each voxel's likeliest class, which it keeps if no instance claims it."""

    semantic: Tensor  # (voxels,) int16, into `ModelSpec.class_names`
    probability: Tensor  # (voxels,)


def class_scores(logits: Tensor) -> Iterator[tuple[slice, Tensor]]:
    """In parts, the probabilities with the classes down the columns, which is quick."""
    step = max(len(logits), 1) if logits.is_cuda else ROWS_AT_ONCE
    for begin in range(0, max(len(logits), 1), step):
        rows = slice(begin, begin + step)
        yield rows, logits[rows].T.contiguous().float().softmax(dim=0)


def likeliest_classes(logits: Tensor) -> Likeliest:
    likeliest = Likeliest(
        semantic=logits.new_empty(len(logits), dtype=torch.int16),
        probability=logits.new_empty(len(logits)),
    )
    for rows, scores in class_scores(logits):
        probability, semantic = scores.max(dim=0)
        likeliest.semantic[rows] = semantic + 1
        likeliest.probability[rows] = probability
    return likeliest
