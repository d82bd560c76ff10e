"""Sparse convolution: one interface, several back ends."""

from torch import Tensor

from octoseg.ops.convolution import native, plain
from octoseg.ops.convolution.interface import Level, Link
from octoseg.ops.convolution.tables import table_levels

__all__ = ["Level", "Link", "build_levels"]


def build_levels(keys: Tensor, count: int, backend: str = "native") -> list[Level]:
    """The links of a U-Net with `count` levels over distinct, sorted Morton keys, finest first."""
    if backend == "spconv":
        from octoseg.ops.convolution.spconv_links import spconv_levels

        return spconv_levels(keys, count)
    if backend == "triton":
        from octoseg.ops.convolution import tensor_cores

        return table_levels(tensor_cores, keys, count, half=True)
    return table_levels({"native": native, "torch": plain}[backend], keys, count)
