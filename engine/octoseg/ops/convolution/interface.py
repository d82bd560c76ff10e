"""What a network sees of sparse convolution, whichever back end runs it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor
from torch.nn.functional import pad

CHANNEL_STEP = 16  # our kernels take widths that are multiples of this


class Link(Protocol):
    """Which input rows feed each output row, through which tap."""

    def convolve(
        self,
        features: Tensor,
        weight: Tensor,
        *,
        before: Tensor | None = None,
        residual: Tensor | None = None,
        after: Tensor | None = None,
    ) -> Tensor:
        """Convolve (rows, in) features with a (taps, in, out) weight.

        `before` and `after` are norms, (2, width) scales and shifts, each followed by a ReLU.
        `residual` is added ahead of `after`.
        """
        ...


@dataclass(frozen=True)
class Level:
    """One resolution of a U-Net. The deepest has no way down or up."""

    keys: Callable[[], Tensor]  # in the order of its rows; known once features have come down
    same: Link  # 3x3x3, at occupied cells only
    down: Link | None = None  # 2x2x2, to the next level
    up: Link | None = None  # its inverse


def activate(features: Tensor, norm: Tensor | None) -> Tensor:
    """Apply a norm and its ReLU in plain torch, if there is one."""
    if norm is None:
        return features
    return torch.addcmul(norm[1], features, norm[0]).relu_().to(features.dtype)


def finish(sums: Tensor, residual: Tensor | None, after: Tensor | None) -> Tensor:
    """The end of `Link.convolve`, for back ends that cannot fuse it."""
    return activate(sums if residual is None else sums + residual, after)


def pad_channels(tensor: Tensor, axes: int = 1) -> Tensor:
    """Contiguous, with the last `axes` padded with zeros to a multiple of `CHANNEL_STEP`."""
    padding = [
        side for size in tensor.shape[: -axes - 1 : -1] for side in (0, -size % CHANNEL_STEP)
    ]
    return (pad(tensor, padding) if any(padding) else tensor).contiguous()
