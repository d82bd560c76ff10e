"""The spconv back end, with spconv's own maps. Only the finest level keeps our row order."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import spconv.pytorch as spconv
import torch
from torch import Tensor
from torch.nn.functional import pad

from octoseg.ops.convolution.interface import Level, activate, finish
from octoseg.ops.morton import decode, encode


@dataclass(frozen=True)
class SpconvLink:
    kind: str  # "same", "down" or "up"
    depth: int
    tensors: dict[int, Any]  # shared: each depth's latest sparse tensor, which carries its maps

    def convolve(
        self,
        features: Tensor,
        weight: Tensor,
        *,
        before: Tensor | None = None,
        residual: Tensor | None = None,
        after: Tensor | None = None,
    ) -> Tensor:
        if len(features) == 0:  # spconv refuses empty input
            return features.new_zeros(0, weight.shape[2])
        is_training = torch.is_grad_enabled()
        features = activate(
            features.half() if features.is_cuda and not is_training else features, before
        )
        taps, in_width, out_width = weight.shape
        side = round(taps ** (1 / 3))
        weight = (
            weight.to(features.dtype)
            .permute(2, 0, 1)
            .reshape(out_width, side, side, side, in_width)
        )
        layer = _layer(self.kind, self.depth, in_width, out_width, is_training)
        source = self.tensors[self.depth + (self.kind == "up")].replace_feature(features)
        with _one_thread():
            out = torch.func.functional_call(layer, {"weight": weight.contiguous()}, source)
        self.tensors[self.depth + (self.kind == "down")] = out
        return finish(out.features, residual, after)


def spconv_levels(keys: Tensor, count: int) -> list[Level]:
    cells = decode(keys)
    coarsest = 2**count
    # spconv drops the voxels at an odd edge, so every level's extent is made even.
    shape = [
        (side // coarsest + 1) * coarsest
        for side in (cells.amax(0).tolist() if len(cells) else [0] * 3)
    ]
    tensors = {
        0: spconv.SparseConvTensor(cells.new_empty(len(cells), 0), pad(cells, (1, 0)), shape, 1)
    }

    def level(depth: int) -> Level:
        kinds = ("same", "down", "up") if depth < count - 1 else ("same",)
        links = (SpconvLink(kind, depth, tensors) for kind in kinds)
        return Level(lambda: encode(tensors[depth].indices[:, 1:]) if len(keys) else keys, *links)

    return [level(depth) for depth in range(count)]


@cache
def _layer(kind: str, depth: int, in_width: int, out_width: int, is_training: bool) -> Any:
    common = {
        "bias": False,
        "indice_key": f"{'same' if kind == 'same' else 'down'}{depth}",
        "fp32_accum": True,
    }
    with torch.random.fork_rng(devices=[]):  # its own random weights are never used
        if kind == "same":
            layer = spconv.SubMConv3d(in_width, out_width, 3, padding=1, **common)
        elif kind == "down":
            layer = spconv.SparseConv3d(in_width, out_width, 2, stride=2, **common)
        else:
            layer = spconv.SparseInverseConv3d(in_width, out_width, 2, **common)
    return layer.train(is_training)


@contextmanager
def _one_thread() -> Iterator[None]:
    """spconv 2.3's CPU kernels give wrong sums on more than one thread."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
