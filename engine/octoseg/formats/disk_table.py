"""A large file's records in a temporary file, for a program that seldom needs most of them."""

import mmap
import shutil
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from octoseg.formats.chunks import Rows
from octoseg.temporary import temporary_file


class DiskTable:
    """Stands in for a structured array. It is kept by columns, and each takes memory only while
    somebody holds it.
    """

    def __init__(self, count: int, row_type: np.dtype[Any]) -> None:
        self.dtype = row_type
        self._count = count
        self._starts = {}
        size = 0
        for name in row_type.names or ():
            self._starts[name] = size
            size += count * row_type[name].itemsize
            size += -size % mmap.ALLOCATIONGRANULARITY
        self._file = temporary_file(size)
        weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        return self._count

    def put(self, start: int, rows: Rows) -> None:
        """Not through a mapping, whose pages would count as memory."""
        for name, offset in self._starts.items():
            self._file.seek(offset + start * self.dtype[name].itemsize)
            self._file.write(np.ascontiguousarray(rows[name]).data)
        self._file.flush()

    def __getitem__(self, key: str | slice | NDArray[Any]) -> NDArray[Any]:
        """A column, which can be written to; or a copy of some rows."""
        if isinstance(key, str):
            if key not in self._starts:
                raise ValueError(f"no field of name {key}")  # as NumPy does
            size = self._count * self.dtype[key].itemsize
            mapped = mmap.mmap(self._file.fileno(), size, offset=self._starts[key])
            return np.frombuffer(mapped, self.dtype[key])
        rows = np.empty(len(self[next(iter(self._starts))][key]), self.dtype)
        for name in self._starts:
            rows[name] = self[name][key]
        return rows

    take = __getitem__

    def copy(self) -> "DiskTable":
        twin = DiskTable(self._count, self.dtype)
        self._file.seek(0)
        shutil.copyfileobj(self._file, twin._file)
        twin._file.flush()
        return twin
