"""Sparse convolution: one interface, several back ends."""

from torch import Tensor

from octoseg.ops.convolution import native, plain
from octoseg.ops.convolution.interface import Level, Link
from octoseg.ops.convolution.tables import table_levels

__all__ = ["Level", "Link", "build_levels"]


def build_levels(keys: Tensor, count: int, backend: str = "auto") -> list[Level]:
    """The links of a U-Net with `count` levels over distinct, sorted Morton keys, finest first."""
    return table_levels(plain if backend == "torch" else native, keys, count)
