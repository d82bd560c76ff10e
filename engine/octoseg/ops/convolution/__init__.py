"""Sparse convolution: one interface, several back ends."""

from typing import TYPE_CHECKING

from torch import Tensor

if TYPE_CHECKING:  # two threads could deadlock over a package that loads its own modules
    from octoseg.ops.convolution.interface import Level


def build_levels(keys: Tensor, count: int, backend: str = "native") -> "list[Level]":
    """The links of a U-Net with `count` levels over distinct, sorted Morton keys, finest first."""
    from octoseg.ops.convolution import native, plain
    from octoseg.ops.convolution.tables import table_levels

    if backend == "spconv":
        from octoseg.ops.convolution.spconv_links import spconv_levels

        return spconv_levels(keys, count)
    if backend == "triton":
        from octoseg.ops.convolution import tensor_cores

        return table_levels(tensor_cores, keys, count, half=True)
    return table_levels({"native": native, "torch": plain}[backend], keys, count)
