"""The two small networks behind a click. They read only differences, so they suit every model."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from octoseg.data import RESOURCES

Table = NDArray[np.float32]
SHIPPED = RESOURCES / "models" / "clicks.safetensors"


class Perceptron(NamedTuple):
    layers: list[Table]  # (outputs, inputs + 1), the bias last

    def __call__(self, values: Table) -> Table:
        """(inputs, rows) to (rows,) logits."""
        # Not in NumPy, whose BLAS threads can take longer to wake than a whole click.
        rows = torch.from_numpy(values).float()
        for index, layer in enumerate(map(torch.from_numpy, self.layers)):
            rows = torch.addmm(layer[:, -1:], layer[:, :-1], rows.relu_() if index else rows)
        return rows[0].numpy()


class ClickNetworks(NamedTuple):
    border: Perceptron  # whether two neighbouring patches are of different objects
    member: Perceptron  # whether a patch is of the object that was clicked

    def as_bytes(self) -> bytes:
        tensors = {
            f"{name}.{depth}": layer
            for name, network in self._asdict().items()
            for depth, layer in enumerate(network.layers)
        }
        return save(tensors)


@cache
def load_networks(path: Path = SHIPPED) -> ClickNetworks:
    tensors = sorted(load_file(path).items())

    def network(name: str) -> Perceptron:
        return Perceptron([layer for key, layer in tensors if key.startswith(name)])

    return ClickNetworks(border=network("border"), member=network("member"))
