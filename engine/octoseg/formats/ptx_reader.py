"""Leica's PTX into a `Scan`: all its scans, each moved by its pose."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import ScanError
from octoseg.formats.limits import check_size, check_whole, library_errors
from octoseg.formats.text_cells import Head, open_text
from octoseg.progress import Tick
from octoseg.scan.colors import CHANNELS
from octoseg.scan.scan import AXES, Scan

# The values on each header line: columns, rows, the scanner's place and axes, and a 4x4 matrix.
HEADER_WIDTHS = [1, 1, 3, 3, 3, 3, 4, 4, 4, 4]
POINTS_AT_ONCE = 250_000
POINT_BYTES = 2 * 7 * 8
SHORTEST_LINE = 8  # bytes


def is_ptx(head: Head) -> bool:
    widths = [len(line.split()) for line in head.lines if line.strip()]
    return widths[: len(HEADER_WIDTHS)] == HEADER_WIDTHS


def read_ptx(path: Path, encoding: str, tick: Tick) -> Scan:
    """Rays that returned nothing are left out. `scan_index` tells several scans apart."""
    size = path.stat().st_size
    tables = []
    scan_indices = []
    with library_errors(), open_text(path, encoding) as stream:
        lines = filter(str.strip, stream)
        for index, first_line in enumerate(lines):
            for table in _read_scan(chain([first_line], lines), size):
                tick(stream.buffer.tell() / size)
                tables.append(table)
                scan_indices.append(index)
    widths = {table.shape[1] for table in tables}
    if len(widths) > 1:
        raise ScanError("some of its points have colour, and some have none")
    columns = np.concatenate(tables or [np.empty((0, 3))]).T
    fields = dict(zip((*AXES, "intensity", *CHANNELS), columns, strict=False))
    fields |= {name: fields[name].astype(np.uint16) for name in CHANNELS if name in fields}
    if any(scan_indices):
        fields["scan_index"] = np.repeat(np.array(scan_indices, np.int32), list(map(len, tables)))
    return Scan(fields, columns.shape[1], path.absolute())


def _read_scan(lines: Iterator[str], size: int) -> Iterator[NDArray[np.float64]]:
    header = list(islice(lines, len(HEADER_WIDTHS)))
    if [len(line.split()) for line in header] != HEADER_WIDTHS:
        raise ScanError("the file is cut off or damaged: a scan's header is not whole")
    count = int(header[0]) * int(header[1])
    check_whole(min(size // SHORTEST_LINE, count), count)
    check_size(count, POINT_BYTES)
    pose = np.loadtxt(header[-4:])  # for row vectors, so the last row is the translation
    for begin in range(0, count, POINTS_AT_ONCE):
        wanted = min(POINTS_AT_ONCE, count - begin)
        rows = list(islice(lines, wanted))
        if len(rows) < wanted:
            check_whole(begin + len(rows), count)
        # Some writers give an empty ray fewer values than a point.
        rows = [row for row in rows if not row.startswith("0 0 0 ")]
        if rows:
            table = np.loadtxt(rows, ndmin=2)
            table = table[table[:, :3].any(axis=1)]
            table[:, :3] = table[:, :3] @ pose[:3, :3] + pose[3, :3]
            yield table
