"""The two small networks behind a click. They read only differences, so they suit every model."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from octoseg.data import RESOURCES

Table = NDArray[np.float32]
SHIPPED = RESOURCES / "models" / "clicks.safetensors"


class Perceptron(NamedTuple):
    """In NumPy, where a few thousand rows cost less than torch's calls alone."""

    layers: list[Table]  # (outputs, inputs + 1), the bias last

    def __call__(self, values: Table) -> Table:
        """(inputs, rows) to (rows,) logits."""
        for index, layer in enumerate(self.layers):
            values = layer[:, :-1] @ (np.maximum(values, 0, out=values) if index else values)
            values += layer[:, -1:]
        return values[0]


class Judges(NamedTuple):
    border: Perceptron  # whether two neighbouring patches are of different objects
    member: Perceptron  # whether a patch is of the object that was clicked

    def as_bytes(self) -> bytes:
        named = zip(self._fields, self, strict=True)
        return save(
            {f"{name}.{at}": own for name, net in named for at, own in enumerate(net.layers)}
        )


@cache
def load_judges(path: Path = SHIPPED) -> Judges:
    tensors = sorted(load_file(path).items())
    return Judges(
        *(Perceptron([own for key, own in tensors if key.startswith(n)]) for n in Judges._fields)
    )
