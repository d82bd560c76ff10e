"""Muon for the convolutions and AdamW for the rest."""

from typing import Any

import torch
from torch import Tensor, nn

from octoseg.models.base import Network

AVERAGE_OVER = 200  # steps


class Muon(torch.optim.Optimizer):
    """Momentum, made orthogonal before each step (Jordan and others, 2024).

    torch has one only from 2.9, and only for two-dimensional weights.
    """

    def __init__(self, weights: list[nn.Parameter], lr: float, weight_decay: float) -> None:
        super().__init__(weights, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is None:
                    continue
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                momentum.lerp_(weight.grad, 0.1)
                update = _orthogonal(weight.grad.lerp(momentum, 0.9).flatten(0, 1))
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.add_(update.view_as(weight), alpha=-group["lr"])


def _orthogonal(matrix: Tensor) -> Tensor:
    """Newton-Schulz steps that bring every singular value of a tall matrix near 1.

    They are taken on its small Gram matrix, so the tall one is multiplied only twice.
    """
    gram = matrix.T @ matrix
    scale = gram.norm().clamp(min=1e-24)
    gram = gram / scale
    identity = torch.eye(len(gram), device=gram.device)
    transform = identity * scale.rsqrt()
    for _ in range(4):
        factor = torch.addmm(3.4445 * identity - 4.775 * gram, gram, gram, alpha=2.0315)
        transform = transform @ factor
        gram = factor @ gram @ factor
    return matrix @ transform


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
    means = [*average.parameters(), *average.buffers()]
    values = [*network.parameters(), *network.buffers()]
    for mean, value in zip(means, values, strict=True):
        if mean.is_floating_point():
            mean.lerp_(value, share)
