"""The Triton back end: launching `triton_kernels`, and compiling them ahead for a named card."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import torch
import triton
from torch import Tensor

from octoseg.ops.constants import derived
from octoseg.ops.convolution import triton_kernels
from octoseg.ops.convolution.interface import pad_channels

MAX_SHARES = 64  # programs that split the rows of one tile of a weight's gradient
OPTIONS = {"num_warps": 4, "num_stages": 3, "enable_fp_fusion": True}
CONVOLUTION_VARIANTS = (
    ("fp16",),
    ("fp16", "before"),
    ("fp16", "before", "after"),
    ("fp16", "residual"),
    ("fp32",),
    ("fp32", "residual"),
)


def tiles(in_width: int, out_width: int) -> dict[str, int]:
    """Fixed by the widths alone, with no tuning at run time."""
    tile_out = min(triton.next_power_of_2(out_width), 128)
    return {
        "tile_rows": 128 if tile_out < 128 else 64,
        "tile_in": 16 if in_width % 32 else 32,
        "tile_out": tile_out,
    }


def convolve(
    features: Tensor,
    weight: Tensor,
    table: Tensor,
    before: Tensor | None,
    residual: Tensor | None,
    after: Tensor | None,
) -> Tensor:
    taps, count = table.shape
    asked_width = weight.shape[2]
    features = pad_channels(features)
    matrices = derived(lambda: pad_channels(weight.to(features.dtype), axes=2), weight)
    _, in_width, out_width = matrices.shape
    out = features.new_empty(count, out_width)
    shape = tiles(in_width, out_width)
    residual = None if residual is None else residual.to(features.dtype)
    extras = (None if extra is None else pad_channels(extra) for extra in (before, residual, after))
    if count:
        grid = triton.cdiv(count, shape["tile_rows"]), triton.cdiv(out_width, shape["tile_out"])
        with torch.cuda.device_of(features):
            triton_kernels.convolve[grid](
                features,
                matrices,
                table,
                *extras,
                out,
                count,
                taps,
                in_width,
                out_width,
                **shape,
                **OPTIONS,
            )
    return out[:, :asked_width]


def weight_gradient(features: Tensor, gradient: Tensor, table: Tensor) -> Tensor:
    taps, count = table.shape
    asked = (features.shape[1], gradient.shape[1])
    features = pad_channels(features)
    gradient = pad_channels(gradient)
    in_width = features.shape[1]
    out_width = gradient.shape[1]
    shape = tiles(in_width, out_width)
    shares = min(triton.cdiv(count, 1024), MAX_SHARES)
    partials = features.new_empty(shares, taps, in_width, out_width)
    if count:
        grid = (
            in_width // shape["tile_in"] * triton.cdiv(out_width, shape["tile_out"]),
            taps,
            shares,
        )
        with torch.cuda.device_of(features):
            triton_kernels.weight_gradient[grid](
                features, gradient, table, partials, count, in_width, out_width, **shape, **OPTIONS
            )
    return partials.sum(0)[:, : asked[0], : asked[1]]


def compile_variants(capability: int) -> Iterator[tuple[str, bytes]]:
    """The name and cubin of each kernel that a U-Net launches, for a capability such as 90."""
    for in_width, out_width in product((16, 32), (16, 32, 64, 128)):
        shape = tiles(in_width, out_width)
        suffix = f"{in_width}x{out_width}"
        for kind, *extras in CONVOLUTION_VARIANTS:
            absent = dict.fromkeys(
                name for name in ("before", "residual", "after") if name not in extras
            )
            name = "-".join(["convolve", kind, *extras, suffix])
            yield name, _compile(triton_kernels.convolve, shape | absent, kind, capability)
        yield (
            f"weight_gradient-{suffix}",
            _compile(triton_kernels.weight_gradient, shape, "fp32", capability),
        )


def _compile(kernel: Any, constants: dict[str, Any], kind: str, capability: int) -> bytes:
    from triton.backends.compiler import GPUTarget
    from triton.compiler import ASTSource

    types = {"table": "*i32", "before": "*fp32", "after": "*fp32", "partials": "*fp32"}
    types |= dict.fromkeys(("count", "taps", "in_width", "out_width"), "i32") | dict.fromkeys(
        constants, "constexpr"
    )
    signature = {name: types.get(name, f"*{kind}") for name in kernel.arg_names}
    # What Triton finds out for itself at a launch.
    aligned = {
        (index,): [["tt.divisibility", 16]]
        for index, name in enumerate(kernel.arg_names)
        if name not in (*constants, "count", "taps")
    }
    source = ASTSource(kernel, signature, constants, aligned)
    compiled = triton.compile(source, target=GPUTarget("cuda", capability, 32), options=OPTIONS)
    return bytes(compiled.asm["cubin"])
