"""Morton keys (int64, 21 bits an axis): making, sorting and splitting them into runs."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from octoseg.ops.launch import empty_indices, launch

KEY_LEVELS = 21
LAST_CELL = 2**KEY_LEVELS - 2


def encode(cells: Tensor) -> Tensor:
    """(n, 3) whole numbers from 0 to `LAST_CELL` to (n,) keys."""
    keys = cells.new_empty(len(cells), dtype=torch.int64)
    launch("encode_cells", len(keys), cells.int().contiguous(), keys)
    return keys


def decode(keys: Tensor) -> Tensor:
    """(n,) keys to (n, 3) int32 cells."""
    cells = empty_indices(keys, len(keys), 3)
    launch("decode_keys", len(keys), keys, cells)
    return cells


def cell_keys(points: Tensor, corner: Tensor, size: float | Tensor) -> Tensor:
    """The keys of (n, 3) float32 points on a grid of `size` whose cell 0 begins at `corner`."""
    if corner.is_cuda:  # the kernel's own arithmetic, without a wait to fetch the corner
        return encode(((points.double() - corner) * (1 / size)).clamp_(0, LAST_CELL))
    keys = points.new_empty(len(points), dtype=torch.int64)
    launch("cell_keys", len(keys), points, *corner.tolist(), 1 / float(size), keys)
    return keys


def sort_keys(keys: Tensor) -> tuple[Tensor, Tensor]:
    """Non-negative keys in ascending order, and the int32 order that sorts them, stably."""
    if keys.is_cuda or len(keys) == 0:
        ordered, indices = torch.sort(keys, stable=True)
        return ordered, indices.int()
    # NumPy sorts plain words with SIMD, several times faster than any argsort, so the index
    # rides in the key's low bits.
    values = keys.numpy()
    index_bits = len(values).bit_length()
    dropped_bits = max(int(values.max()).bit_length() + index_bits - 63, 0)
    packed = (values >> dropped_bits if dropped_bits else values) << index_bits
    packed |= np.arange(len(values), dtype=np.int32)
    packed.sort()
    order = packed.astype(np.int32)
    order &= (1 << index_bits) - 1
    if dropped_bits:
        order = order[values[order].argsort(kind="stable")]  # nearly sorted, so nearly linear
        return torch.from_numpy(values[order]), torch.from_numpy(order)
    packed >>= index_bits
    return torch.from_numpy(packed), torch.from_numpy(order)


@dataclass(frozen=True)
class Runs:
    """The stretches of equal values in sorted keys."""

    keys: Tensor  # (runs,) int64
    starts: Tensor  # (runs + 1,) int32

    def __len__(self) -> int:
        return len(self.keys)


def count_runs(keys: Tensor, levels: int) -> list[int | None]:
    """For `find_runs`, at so many levels from 0 up, with one wait for a GPU. The CPU needs none."""
    if not keys.is_cuda or len(keys) == 0:
        return [None] * levels
    differences = keys[1:] ^ keys[:-1]
    counts = [(differences >= 8**level).sum() + 1 for level in range(levels)]
    return list(torch.stack(counts).tolist())


def find_runs(keys: Tensor, levels_up: int = 0, run_count: int | None = None) -> Runs:
    """Split sorted keys by their ancestor `levels_up` levels above."""
    count = len(keys)
    shift = 3 * levels_up
    runs_so_far = empty_indices(keys, count)
    launch("mark_runs", count, keys, shift, runs_so_far)
    runs_so_far.cumsum_(0)
    if run_count is None:
        run_count = int(runs_so_far[-1]) if count else 0
    runs = Runs(keys.new_empty(run_count), runs_so_far.new_zeros(run_count + 1))
    launch("list_runs", count, keys, count, shift, runs_so_far, runs.keys, runs.starts)
    return runs
