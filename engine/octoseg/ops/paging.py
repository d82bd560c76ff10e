"""Huge tensors that are seldom read, kept in temporary files and in memory only while in use."""

import math
import mmap
import os
from weakref import WeakSet

import torch
from torch import Tensor

from octoseg.temporary import has_room, temporary_file

PAGED_FROM = 2**28  # bytes
_mappings: "WeakSet[mmap.mmap]" = WeakSet()


def paged_empty(like: Tensor, *shape: int, dtype: torch.dtype) -> Tensor:
    size = math.prod(shape) * dtype.itemsize
    is_possible = not like.is_cuda and hasattr(os, "posix_fallocate")
    if size < PAGED_FROM or not is_possible or not has_room(size):
        return like.new_empty(shape, dtype=dtype)
    with temporary_file(size) as file:
        mapping = mmap.mmap(file.fileno(), size)
    _mappings.add(mapping)
    return torch.frombuffer(mapping, dtype=dtype).view(shape)


def release_pages() -> None:
    """The values stay. The system reads them back, mostly from its cache, when they are wanted."""
    for mapping in list(_mappings):
        mapping.madvise(mmap.MADV_DONTNEED)
