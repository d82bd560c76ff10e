"""Muon for the convolutions and AdamW for the rest."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

from octoseg.models.base import Network

AVERAGE_OVER = 200  # steps


class Muon(torch.optim.Optimizer):
    """Momentum, made orthogonal before each step (Jordan and others, 2024).

    torch's own takes only two-dimensional weights, one at a time.
    """

    def __init__(self, weights: list[nn.Parameter], lr: float, weight_decay: float) -> None:
        super().__init__(weights, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            # Those of one width together, since a GPU spends its time on launches.
            by_width = defaultdict(list)
            for weight in group["params"]:
                if weight.grad is not None:
                    by_width[weight.shape[-1]].append(weight)
            for weights in by_width.values():
                self._step(weights, rate=group["lr"], decay=group["weight_decay"])

    def _step(self, weights: list[Any], *, rate: float, decay: float) -> None:
        for weight in weights:
            if not self.state[weight]:
                self.state[weight]["momentum"] = torch.zeros_like(weight)
        gradients = [weight.grad for weight in weights]
        momenta = [self.state[weight]["momentum"] for weight in weights]
        torch._foreach_lerp_(momenta, gradients, 0.1)
        updates = [update.flatten(0, 1) for update in torch._foreach_lerp(gradients, momenta, 0.9)]
        transforms = _orthogonalizers(torch.stack([update.T @ update for update in updates]))
        for weight, update, transform in zip(weights, updates, transforms, strict=True):
            weight.view_as(update).addmm_(update, transform, beta=1 - rate * decay, alpha=-rate)


def _orthogonalizers(grams: Tensor) -> Tensor:
    """For each tall matrix, the factor that brings its singular values near 1.

    The Newton-Schulz steps are taken on its small Gram matrix.
    """
    scales = torch.linalg.matrix_norm(grams, keepdim=True).clamp(min=1e-24)
    grams = grams / scales
    identity = torch.eye(grams.shape[1], device=grams.device)
    transforms = identity * scales.rsqrt()
    for _ in range(4):
        factors = torch.baddbmm(3.4445 * identity - 4.775 * grams, grams, grams, alpha=2.0315)
        transforms = transforms @ factors
        grams = factors @ grams @ factors
    return transforms


def make_optimizers(
    network: Network, *, rate: float, plain_adam: bool, head_boost: float = 1
) -> list[torch.optim.Optimizer]:
    if plain_adam:
        return [torch.optim.Adam(network.parameters(), rate, fused=True)]
    convolutions = [weight for weight in network.parameters() if weight.ndim == 3]
    others = {name: weight for name, weight in network.named_parameters() if weight.ndim != 3}
    class_layers = ("semantic_head", *network.class_layers)
    boosted = [name for name in others if head_boost != 1 and name.startswith(class_layers)]
    heads = [others.pop(name) for name in boosted]
    optimizers: list[torch.optim.Optimizer] = [Muon(convolutions, lr=rate, weight_decay=0.03)]
    for weights, lr in ((list(others.values()), rate / 2), (heads, rate / 2 * head_boost)):
        if weights:
            optimizers.append(torch.optim.AdamW(weights, lr=lr, weight_decay=0, fused=True))
    return optimizers


def set_rate(optimizers: list[torch.optim.Optimizer], share: float) -> None:
    for optimizer in optimizers:
        for group in optimizer.param_groups:
            group["lr"] = optimizer.defaults["lr"] * share


@torch.no_grad()
def update_average(average: nn.Module, network: nn.Module, steps: int) -> None:
    share = 1 / min(1 + steps / 20, AVERAGE_OVER)
    torch._foreach_lerp_(_floats(average), _floats(network), share)


def _floats(network: nn.Module) -> list[Tensor]:
    tensors = [*network.parameters(), *network.buffers()]
    return [tensor for tensor in tensors if tensor.is_floating_point()]
