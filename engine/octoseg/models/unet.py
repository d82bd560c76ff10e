"""The sparse U-Net that every method shares."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from octoseg.models.attention import Transformer
from octoseg.ops.batch_norm import NormReLU
from octoseg.ops.constants import derived
from octoseg.ops.convolution.interface import Level, Link
from octoseg.ops.convolution.native import empty_rows, fits_kernels, norm_relu
from octoseg.progress import Tick, no_tick

SUBMANIFOLD_TAPS = 3**3
STRIDED_TAPS = 2**3


def convolution_weight(taps: int, in_width: int, out_width: int) -> nn.Parameter:
    bound = (taps * in_width) ** -0.5
    return nn.Parameter(torch.empty(taps, in_width, out_width).uniform_(-bound, bound))


class NormConv(nn.Module):
    """Batch norm, ReLU, convolution."""

    def __init__(self, taps: int, in_width: int, out_width: int) -> None:
        super().__init__()
        self.norm = NormReLU(in_width)
        self.weight = convolution_weight(taps, in_width, out_width)

    def forward(self, features: Tensor, link: Link, residual: Tensor | None = None) -> Tensor:
        if self.training:
            return link.convolve(self.norm(features), self.weight, residual=residual)
        return link.convolve(features, self.weight, before=self.norm.folded(), residual=residual)


class Block(nn.Module):
    """A pre-activation residual block."""

    def __init__(self, in_width: int, width: int) -> None:
        super().__init__()
        self.first = NormConv(SUBMANIFOLD_TAPS, in_width, width)
        self.second = NormConv(SUBMANIFOLD_TAPS, width, width)
        self.shortcut = convolution_weight(1, in_width, width) if in_width != width else None

    def forward(self, inputs: list[Tensor], link: Link) -> Tensor:
        """The inputs are set side by side. The list is emptied, so that they are freed early."""
        if self._may_keep_apart(inputs):
            features, residual = self._first_of_each(inputs, link)
            return link.convolve(features, self.second.weight, residual=residual)
        features = torch.cat(inputs, dim=1) if len(inputs) > 1 else inputs[0]
        inputs.clear()
        residual = features
        if self.shortcut is not None:
            shortcut = self.shortcut
            is_half = features.dtype == torch.half
            residual = features @ (derived(shortcut.half, shortcut) if is_half else shortcut)[0]
        first = self.first
        second = self.second
        if self.training:
            return second(first(features, link), link, residual)
        # The middle norm costs nothing at the end of the first convolution.
        features = link.convolve(
            features, first.weight, before=first.norm.folded(), after=second.norm.folded()
        )
        return link.convolve(features, second.weight, residual=residual)

    def _may_keep_apart(self, inputs: list[Tensor]) -> bool:
        is_inference = not self.training and not torch.is_grad_enabled()
        return is_inference and len(inputs) == 2 and fits_kernels(inputs[0])

    def _first_of_each(self, inputs: list[Tensor], link: Link) -> tuple[Tensor, Tensor]:
        """The first convolution and the shortcut, without the joint copy that costs most memory."""
        assert self.shortcut is not None
        shortcuts = self.shortcut[0].chunk(2)
        weights = self.first.weight.chunk(2, dim=1)
        norms = self.first.norm.folded().chunk(2, dim=1)
        afters = (None, self.second.norm.folded())
        residual = torch.mm(inputs[0], shortcuts[0], out=empty_rows(*inputs[0].shape))
        residual.addmm_(inputs[1], shortcuts[1])
        sums = None
        for weight, norm, after in zip(weights, norms, afters, strict=True):
            features = norm_relu(inputs.pop(0), norm.contiguous(), may_overwrite=True)
            sums = link.convolve(features, weight, residual=sums, after=after)
        assert sums is not None
        return sums, residual


class UNet(nn.Module):
    """Ever wider levels, by default C, 2C, 3C..., ending in a norm and ReLU."""

    def __init__(
        self,
        channels: int,
        levels: int,
        blocks: int,
        attention_width: int = 0,
        coarse_blocks: int = 0,
        channel_step: int = 0,
    ) -> None:
        super().__init__()
        step = channel_step or channels
        widths = [channels + step * level for level in range(levels)]
        upper = widths[:-1]
        counts = {width: blocks + coarse_blocks * (width > channels + step) for width in widths}
        self.heads = nn.ModuleList(_blocks(width, width, counts[width]) for width in widths)
        self.downs = nn.ModuleList(NormConv(STRIDED_TAPS, width, width + step) for width in upper)
        self.ups = nn.ModuleList(NormConv(STRIDED_TAPS, width + step, width) for width in upper)
        self.tails = nn.ModuleList(_blocks(2 * width, width, counts[width]) for width in upper)
        self.norm = NormReLU(channels)
        attended = range(max(levels - 2, 0), levels) if attention_width else ()
        self.transformers = nn.ModuleDict(
            {str(depth): Transformer(widths[depth], attention_width) for depth in attended}
        )

    def forward(self, features: Tensor, levels: Sequence[Level], tick: Tick = no_tick) -> Tensor:
        skips = []
        for depth, level in enumerate(levels):
            tick(0.5 - 0.5 / 1.6**depth)  # each level is about this much quicker than the last
            features = _through(self.heads[depth], [features], level.same)
            if level.down is not None:
                skips.append(features)
                features = self.downs[depth](features, level.down)
        features = self._attend(features, levels, len(levels) - 1)
        for depth, level in reversed(list(enumerate(levels[:-1]))):
            tick(0.5 + 0.5 / 1.6 ** (depth + 1))
            inputs = [skips.pop(), self.ups[depth](features, level.up)]
            del features
            features = _through(self.tails[depth], inputs, level.same)
            features = self._attend(features, levels, depth)
        return self.norm(features.float())

    def _attend(self, features: Tensor, levels: Sequence[Level], depth: int) -> Tensor:
        if str(depth) not in self.transformers:
            return features
        return self.transformers[str(depth)](features, levels[depth].keys())


def _through(blocks: nn.Module, inputs: list[Tensor], link: Link) -> Tensor:
    for block in blocks.children():
        inputs = [block(inputs, link)]
    return inputs[0]


def _blocks(in_width: int, width: int, count: int) -> nn.ModuleList:
    return nn.ModuleList(Block(width if index else in_width, width) for index in range(count))
