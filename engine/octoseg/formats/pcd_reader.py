"""PCD, the Point Cloud Library's format, into a `Scan`."""

import struct
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from pypcd4 import Encoding, MetaData, PointCloud

from octoseg.errors import ScanError
from octoseg.formats.limits import check_no_more, check_size, check_whole, library_errors, rows_left
from octoseg.scan.scan import AXES, Scan

MAX_HEADER_LINES = 100
MAX_FIELDS = 10_000
PADDING = "#$%&~~"  # how pypcd4 names the fields that are called "_"
BEST_LZF_RATIO = 90


def read_pcd(path: Path) -> Scan:
    with library_errors(), path.open("rb") as stream:
        header = _read_header(stream)
        kinds = header.build_dtype()
        table = _read_points(stream, header, kinds, path.stat().st_size - stream.tell())
        check_whole(len(table), header.points)
        if header.data in (Encoding.ASCII, Encoding.BINARY):
            left = rows_left(stream, header.data == Encoding.ASCII, kinds.itemsize)
            check_no_more(len(table) + left, header.points)
    fields = {name: table[name] for name in kinds.names or () if not name.startswith(PADDING)}
    if not set(AXES) <= set(fields):
        raise ScanError("the file has no fields x, y and z")
    return Scan(fields, len(table), path.absolute())


def _read_header(stream: BinaryIO) -> MetaData:
    lines = []
    for line in islice(stream, MAX_HEADER_LINES):
        lines.append(line.decode(errors="replace").strip())
        if line.startswith(b"DATA"):
            fields = next((entry.split()[1:] for entry in lines if entry.startswith("FIELDS")), [])
            # Versions before 0.7 may leave out COUNT, and differ in nothing else that we read.
            usual = "COUNT" + " 1" * len(fields)
            header = MetaData.parse_header([usual, *lines, "VERSION 0.7"])
            if sum(header.count) > MAX_FIELDS:
                raise ScanError(f"it has over {MAX_FIELDS:,} values a point")
            return header
    raise ScanError("the file is cut off or damaged: its header has no end")


def _read_points(
    stream: BinaryIO, header: MetaData, kinds: np.dtype[Any], room: int
) -> NDArray[Any]:
    count = header.points
    size = max(kinds.itemsize, 1)
    if count == 0:
        return np.empty(0, kinds)
    if header.data == Encoding.ASCII:
        check_whole((room + 1) // (2 * sum(header.count)), count)
        check_size(count, size)
        return np.loadtxt(islice(filter(bytes.strip, stream), count), kinds, ndmin=1)
    if header.data == Encoding.BINARY:
        check_whole(room // size, count)
        check_size(count, size)
        return np.fromfile(stream, kinds, count)
    packed, unpacked = struct.unpack("<II", stream.read(8))
    if packed > room - 8 or unpacked > packed * BEST_LZF_RATIO:
        raise ScanError("the file is cut off: it lacks some of its compressed points")
    check_whole(unpacked // size, count)
    check_size(count, 2 * size)
    stream.seek(0)
    return PointCloud.from_fileobj(stream).pc_data
