"""Gather, multiply and scatter in plain torch: runs anywhere, and is the others' reference."""

from collections.abc import Iterator

import torch
from torch import Tensor

from octoseg.ops.convolution.interface import activate, finish


def convolve(
    features: Tensor,
    weight: Tensor,
    table: Tensor,
    before: Tensor | None,
    residual: Tensor | None,
    after: Tensor | None,
) -> Tensor:
    features = activate(features, before)
    sums = features.new_zeros(table.shape[1], weight.shape[2])
    for (inputs, outputs), matrix in zip(_pairs(table), weight, strict=True):
        sums.index_add_(0, outputs, features[inputs] @ matrix)
    return finish(sums, residual, after)


def weight_gradient(features: Tensor, gradient: Tensor, table: Tensor) -> Tensor:
    return torch.stack(
        [features[inputs].T @ gradient[outputs] for inputs, outputs in _pairs(table)]
    )


def _pairs(table: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    """Of each tap. They are found together, since every search waits for a GPU."""
    is_present = table >= 0
    taps, outputs = is_present.nonzero().T
    counts = is_present.sum(dim=1).tolist()
    return zip(table[taps, outputs].split(counts), outputs.split(counts), strict=True)
