"""Sparse convolution as an implicit matrix product on tensor cores.

Sizes are arguments, never constants, so a new scan compiles nothing. Widths are multiples of 16.
Features and weights are float16 in inference. In training they are float32, multiplied as TF32,
since small gradients would underflow. Norms and sums are float32.
"""

from typing import TypeAlias

import triton
import triton.language as tl

# Triton reads the annotations, so they must be the class itself.
Pointer: TypeAlias = tl.tensor  # noqa: UP040
Size: TypeAlias = tl.tensor  # noqa: UP040


@triton.jit
def _norm_relu(tile: tl.tensor, norm: Pointer, width: Size, columns: tl.tensor) -> tl.tensor:
    scale = tl.load(norm + columns, mask=columns < width, other=0.0)
    shift = tl.load(norm + width + columns, mask=columns < width, other=0.0)
    return tl.maximum(tile.to(tl.float32) * scale[None, :] + shift[None, :], 0.0)


@triton.jit(do_not_specialize=["count", "taps"])
def convolve(
    features: Pointer,
    weight: Pointer,
    table: Pointer,
    before: Pointer,
    residual: Pointer,
    after: Pointer,
    out: Pointer,
    count: Size,
    taps: Size,
    in_width: Size,
    out_width: Size,
    tile_rows: tl.constexpr,
    tile_in: tl.constexpr,
    tile_out: tl.constexpr,
) -> None:
    """Each program owns a tile of the output, so nothing is written twice."""
    rows = tl.program_id(0).to(tl.int64) * tile_rows + tl.arange(0, tile_rows)
    columns = tl.program_id(1) * tile_out + tl.arange(0, tile_out)
    chunks = in_width // tile_in
    sums = tl.zeros((tile_rows, tile_out), tl.float32)
    # Taps and channels make one loop, so that its loads pipeline across taps.
    for step in range(taps * chunks):
        tap = step // chunks
        channels = step % chunks * tile_in + tl.arange(0, tile_in)
        sources = tl.load(table + tap * count.to(tl.int64) + rows, mask=rows < count, other=-1)
        is_present = (sources >= 0)[:, None]
        at = sources.to(tl.int64)[:, None] * in_width + channels[None, :]
        gathered = tl.load(features + at, mask=is_present, other=0.0)
        if before is not None:
            activated = _norm_relu(gathered, before, in_width, channels)
            gathered = tl.where(is_present, activated, 0.0).to(features.dtype.element_ty)
        matrix_at = (tap * in_width + channels)[:, None] * out_width + columns[None, :]
        matrix = tl.load(weight + matrix_at, mask=(columns < out_width)[None, :], other=0.0)
        sums = tl.dot(gathered, matrix, sums)

    out_at = rows[:, None] * out_width + columns[None, :]
    is_inside = (rows < count)[:, None] & (columns < out_width)[None, :]
    if residual is not None:
        sums += tl.load(residual + out_at, mask=is_inside, other=0.0).to(tl.float32)
    if after is not None:
        sums = _norm_relu(sums, after, out_width, columns)
    tl.store(out + out_at, sums.to(out.dtype.element_ty), mask=is_inside)


@triton.jit(do_not_specialize=["count"])
def weight_gradient(
    features: Pointer,
    gradient: Pointer,
    table: Pointer,
    partials: Pointer,
    count: Size,
    in_width: Size,
    out_width: Size,
    tile_rows: tl.constexpr,
    tile_in: tl.constexpr,
    tile_out: tl.constexpr,
) -> None:
    """Writes (shares, taps, in, out). Partial sums, not atomics, so that training repeats."""
    tap = tl.program_id(1)
    share = tl.program_id(2)
    chunks = in_width // tile_in
    channels = tl.program_id(0) % chunks * tile_in + tl.arange(0, tile_in)
    columns = tl.program_id(0) // chunks * tile_out + tl.arange(0, tile_out)
    is_column = (columns < out_width)[None, :]
    sums = tl.zeros((tile_in, tile_out), tl.float32)
    for tile in range(share, tl.cdiv(count, tile_rows), tl.num_programs(2)):
        rows = (tile * tile_rows + tl.arange(0, tile_rows)).to(tl.int64)
        sources = tl.load(table + tap * count.to(tl.int64) + rows, mask=rows < count, other=-1)
        is_present = (sources >= 0)[:, None]
        at = sources.to(tl.int64)[:, None] * in_width + channels[None, :]
        gathered = tl.load(features + at, mask=is_present, other=0.0)
        slopes = tl.load(
            gradient + rows[:, None] * out_width + columns[None, :],
            mask=is_present & is_column,
            other=0.0,
        )
        sums = tl.dot(tl.trans(gathered), slopes, sums)
    matrix = (share * tl.num_programs(1) + tap).to(tl.int64)
    at_sums = (matrix * in_width + channels)[:, None] * out_width + columns[None, :]
    tl.store(partials + at_sums, sums, mask=is_column)
