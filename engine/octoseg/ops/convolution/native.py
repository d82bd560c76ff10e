"""The fused CPU kernels of `csrc/cpu/`."""

import numpy as np
import torch
from torch import Tensor

from octoseg.ops.convolution.interface import CHANNEL_STEP, activate, pad_channels
from octoseg.ops.launch import launch

LINE_FLOATS = 16  # in a cache line


def convolve(
    features: Tensor,
    weight: Tensor,
    table: Tensor,
    before: Tensor | None,
    residual: Tensor | None,
    after: Tensor | None,
) -> Tensor:
    taps, count = table.shape
    _, in_width, out_width = weight.shape
    if before is not None:
        features = norm_relu(features, before)
    weight = pad_channels(weight)
    out = empty_rows(count, weight.shape[2])
    launch(
        "convolve",
        count,
        features.contiguous(),
        in_width,
        table,
        taps,
        weight,
        weight.shape[2],
        *(None if extra is None else pad_channels(extra) for extra in (residual, after)),
        out,
    )
    return out[:, :out_width]


def weight_gradient(features: Tensor, gradient: Tensor, table: Tensor) -> Tensor:
    taps, count = table.shape
    in_width = features.shape[1]
    slopes = pad_channels(gradient)
    sums = features.new_zeros(taps, in_width, slopes.shape[1])
    launch(
        "weight_gradient",
        count,
        features.contiguous(),
        in_width,
        table,
        taps,
        slopes,
        slopes.shape[1],
        sums,
    )
    return sums[:, :, : gradient.shape[1]]


def fits_kernels(features: Tensor) -> bool:
    return not features.is_cuda and len(features) > 0 and features.shape[1] % CHANNEL_STEP == 0


def norm_relu(features: Tensor, norm: Tensor, may_overwrite: bool = False) -> Tensor:
    """`activate` in one pass, without gradients."""
    if not fits_kernels(features):
        return activate(features, norm)
    features = features.contiguous()
    out = features if may_overwrite else empty_rows(*features.shape)
    launch("activate", len(features), features, features.shape[1], norm, out)
    return out


def empty_rows(count: int, width: int) -> Tensor:
    """`torch.empty`, in memory that the next of its size can take over.

    torch asks for aligned memory, which glibc never finds in a gap of just the right size.
    """
    values = np.empty(count * width + LINE_FLOATS, np.float32)
    first = -values.ctypes.data // values.itemsize % LINE_FLOATS
    return torch.from_numpy(values[first : first + count * width].reshape(count, width))
