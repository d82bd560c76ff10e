"""LAS, LAZ and PLY files of any size, read a chunk at a time."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import ScanError
from octoseg.formats import chunks, datasets
from octoseg.formats.chunks import Rows, RowSource, ScanOfRows
from octoseg.formats.folders import SUFFIXES
from octoseg.formats.limits import check_count, named_errors
from octoseg.scan.scan import Scan


class Chunk(NamedTuple):
    start: int  # the number of its first point
    total: int  # of the file's points
    rows: Rows  # as the file has them; the next chunk takes their place
    scan_of: ScanOfRows


def streamable_count(path: Path) -> int:
    """0 for a file that can only be read whole, as a mesh, or whose fault `read` will name."""
    with suppress(ScanError, OSError):
        if path.suffix.lower() in SUFFIXES and not datasets.dataset_of(path):
            with _opened(path, only_geometry=False) as source:
                return source.count
    return 0


def read_in_chunks(path: Path, only_geometry: bool = False) -> Iterator[Chunk]:
    """`only_geometry` is as for `read`."""
    with named_errors(path), _opened(path, only_geometry) as source:
        check_count(source.count)
        if source.count == 0:
            raise ScanError("the file holds no points")
        buffer = np.empty(min(source.count, chunks.CHUNK_POINTS), source.row_type)
        for start in range(0, source.count, chunks.CHUNK_POINTS):
            rows = buffer[: source.count - start]
            source.fill(rows)
            yield Chunk(start, source.count, rows, source.scan_of)


def extreme_points(scan: Scan) -> NDArray[np.intp]:
    """For each field those with the least and the greatest value, and one with a fraction.

    These decide what becomes of a field in another format. A chunk that is given those of the
    whole file is converted as the whole would be.
    """
    found = set()
    for values in scan.fields.values():
        for column in values.reshape(len(scan), -1).T:
            if column.dtype.kind == "f":
                is_finite = np.isfinite(column)
                found |= {is_finite.argmin(), (is_finite & (column != column.round())).argmax()}
                column = np.where(is_finite, column, column[is_finite.argmax()])
            found |= {column.argmin(), column.argmax()}
    return np.array(sorted(found), np.intp)


def _opened(path: Path, only_geometry: bool) -> AbstractContextManager[RowSource]:
    if path.suffix.lower() == ".ply":
        from octoseg.formats.ply_reader import open_ply

        return open_ply(path)
    from octoseg.formats.las_reader import open_las

    return open_las(path, only_geometry)
