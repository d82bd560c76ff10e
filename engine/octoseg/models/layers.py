"""The dense layers that heads are made of."""

from torch import nn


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
    return nn.Sequential(*layers, output_layer(width, outputs))


def output_layer(width: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(width, outputs)
    # The paper's deviation of 0.01. A normal draw would import torch's compiler to load a model.
    nn.init.uniform_(layer.weight, -0.017, 0.017)
    nn.init.zeros_(layer.bias)
    return layer
