"""Back ends that convolve through our own neighbour maps, and their shared gradient."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import torch
from torch import Tensor

from octoseg.ops.convolution.interface import Level, activate, finish
from octoseg.ops.morton import count_runs
from octoseg.ops.neighbours import coarsen, inherit_map, neighbour_map


class Kernels(Protocol):
    """A back end's module. `table` is a (taps, output rows) neighbour map."""

    def convolve(
        self,
        features: Tensor,
        weight: Tensor,
        table: Tensor,
        before: Tensor | None,
        residual: Tensor | None,
        after: Tensor | None,
    ) -> Tensor: ...

    def weight_gradient(self, features: Tensor, gradient: Tensor, table: Tensor) -> Tensor: ...


@dataclass(frozen=True)
class TableLink:
    kernels: Kernels
    half: bool  # whether inference keeps its features in float16
    table: Tensor
    reverse: Tensor | None = None  # from outputs back to inputs; a 3x3x3 table is its own, mirrored

    def convolve(
        self,
        features: Tensor,
        weight: Tensor,
        *,
        before: Tensor | None = None,
        residual: Tensor | None = None,
        after: Tensor | None = None,
    ) -> Tensor:
        if not torch.is_grad_enabled():
            features = features.half() if self.half else features
            return self.kernels.convolve(features, weight, self.table, before, residual, after)
        sums = _Convolution.apply(activate(features, before), weight, residual, self)
        return finish(sums, None, after)


class _Convolution(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, features: Tensor, weight: Tensor, residual: Tensor | None, link: TableLink
    ) -> Tensor:
        ctx.save_for_backward(features, weight)
        ctx.link = link
        return link.kernels.convolve(features, weight, link.table, None, residual, None)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        features, weight = ctx.saved_tensors
        link = ctx.link
        to_features = to_weight = None
        if ctx.needs_input_grad[0]:
            mirrored = link.reverse is None
            transposed = (weight.flip(0) if mirrored else weight).transpose(1, 2)
            table = link.table if mirrored else link.reverse
            to_features = link.kernels.convolve(gradient, transposed, table, None, None, None)
        if ctx.needs_input_grad[1]:
            to_weight = link.kernels.weight_gradient(features, gradient, link.table)
        return to_features, to_weight, gradient if ctx.needs_input_grad[2] else None, None


def table_levels(kernels: Kernels, keys: Tensor, count: int, half: bool = False) -> list[Level]:
    steps = []
    for coarse_count in count_runs(keys, levels=count)[1:]:
        steps.append((keys, coarsen(keys, coarse_count)))
        keys = steps[-1][1].keys
    table = neighbour_map(keys)
    link = partial(TableLink, kernels, half)
    levels = [Level(keys.detach, link(table))]
    for keys, step in reversed(steps):
        table = inherit_map(step, table)
        down = link(step.children, step.parents)
        up = link(step.parents, step.children)
        levels.insert(0, Level(keys.detach, link(table), down, up))
    return levels
