"""The dense layers that heads are made of."""

import torch
from torch import Tensor, nn

ROWS_AT_ONCE = 2**14  # so that the hidden layers stay in the processor's cache


class Head(nn.Sequential):
    def forward(self, features: Tensor) -> Tensor:
        whole = super().forward
        if self.training or features.is_cuda or len(features) <= ROWS_AT_ONCE:
            return whole(features)
        return torch.cat([whole(part) for part in features.split(ROWS_AT_ONCE)])


def head(
    width: int, activations: list[nn.Module], outputs: int, bias: bool = True
) -> nn.Sequential:
    """A hidden layer for each activation, then an output layer."""
    layers: list[nn.Module] = []
    for activation in activations:
        hidden = nn.Linear(width, width, bias=bias)
        nn.init.xavier_uniform_(hidden.weight)
        if bias:
            nn.init.zeros_(hidden.bias)
        layers += [hidden, activation]
    return Head(*layers, output_layer(width, outputs))


def output_layer(width: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(width, outputs)
    nn.init.uniform_(layer.weight, -0.017, 0.017)  # the paper's deviation of 0.01
    nn.init.zeros_(layer.bias)
    return layer
