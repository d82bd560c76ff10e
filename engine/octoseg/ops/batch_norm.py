"""Batch norm and ReLU as one step. In torch they take longer than the convolution between them."""

from typing import Any

import torch
from torch import Tensor, nn

from octoseg.ops.constants import derived, forget
from octoseg.ops.convolution.interface import activate
from octoseg.ops.convolution.native import fits_kernels, norm_relu
from octoseg.ops.launch import cpu_kernels, launch


class NormReLU(nn.BatchNorm1d):
    """Batch norm over (rows, width) features, then ReLU."""

    is_pinned = False  # training then uses the running statistics, and leaves them as they are

    def __init__(self, width: int) -> None:
        super().__init__(width, eps=1e-4, momentum=0.1)

    def folded(self) -> Tensor:
        """The scales and shifts, (2, width), that the norm amounts to in evaluation."""
        mean = self.running_mean
        variance = self.running_var
        assert mean is not None and variance is not None
        return derived(
            lambda: _fold(self.weight, self.bias, mean, (variance + self.eps).rsqrt()),
            self.weight,
            self.bias,
            mean,
            variance,
        )

    def forward(self, features: Tensor) -> Tensor:
        if self.training:
            forget(self.weight)
        is_pinned = self.is_pinned and not fits_kernels(features)
        if not self.training or is_pinned or len(features) < 2:  # one row has no statistics
            apply = activate if torch.is_grad_enabled() else norm_relu
            return apply(features, self.folded())
        if not fits_kernels(features):
            return super().forward(features).relu_()
        out: Tensor = _TrainingStep.apply(features.contiguous(), self.weight, self.bias, self)
        return out


def _fold(weight: Tensor, bias: Tensor, mean: Tensor, inverse_deviation: Tensor) -> Tensor:
    scale = weight * inverse_deviation
    return torch.stack([scale, bias - mean * scale])


def _column_sums(kernel: str, features: Tensor, *arguments: Tensor) -> Tensor:
    count, width = features.shape
    partials = features.new_empty(-(-count // cpu_kernels.NORM_ROWS), 2, width)
    launch(kernel, count, features, width, *arguments, partials)
    return partials.sum(0)


class _TrainingStep(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, features: Tensor, weight: Tensor, bias: Tensor, module: Any) -> Tensor:
        count = len(features)
        mean = module.running_mean
        variance = module.running_var
        ctx.is_pinned = module.is_pinned
        if not module.is_pinned:
            shifted_mean, shifted_square = _column_sums("moments", features) / count
            mean = shifted_mean + features[0]
            variance = (shifted_square - shifted_mean.square()).clamp_(min=0)
            module.running_mean.lerp_(mean, module.momentum)
            module.running_var.lerp_(variance * (count / (count - 1)), module.momentum)
        inverse_deviation = (variance + module.eps).rsqrt_()
        norm = _fold(weight, bias, mean, inverse_deviation)
        ctx.save_for_backward(features, norm, mean, inverse_deviation)
        return norm_relu(features, norm)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        features, norm, mean, inverse_deviation = ctx.saved_tensors
        count, width = features.shape
        gradient = gradient.contiguous()
        to_bias, centred_sum = _column_sums("gradient_moments", features, norm, mean, gradient)
        to_weight = centred_sum * inverse_deviation
        slope = to_weight * inverse_deviation
        line = torch.stack([slope, to_bias - slope * mean]) * (norm[0] / -count)
        if ctx.is_pinned:  # the statistics did not depend on the features
            line.zero_()
        to_features = torch.empty_like(features)
        launch("norm_gradient", count, features, width, norm, line, gradient, to_features)
        return to_features, to_weight, to_bias, None
