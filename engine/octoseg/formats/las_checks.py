"""Whether a LAS or LAZ file holds what its header promises.

laspy and lazrs trust these numbers: a wrong one makes them loop for hours or abort the process.
"""

import struct
from typing import BinaryIO

import laspy
import lazrs

from octoseg.errors import ScanError
from octoseg.formats.limits import check_whole

VLR_BYTES, EVLR_BYTES = 54, 60
POINTWISE_COMPRESSOR = 1  # LASzip 1's, which has no chunks, and on which lazrs panics
MOST_POINTS_A_BYTE = 100  # the arithmetic coder does no better, even on equal points
LARGEST_PARALLEL_CHUNK = 5_000_000  # lazrs takes a whole chunk's memory first


def check_records(stream: BinaryIO, size: int) -> None:
    """The variable-length records, before and after the points."""
    header = stream.read(375).ljust(375, b"\0")
    points_start, count = struct.unpack_from("<II", header, 96)
    is_whole = count * VLR_BYTES <= points_start <= size
    at, count = struct.unpack_from("<QI", header, 235) if header[25] >= 4 else (0, 0)
    is_whole &= count == 0 or at + count * EVLR_BYTES <= size
    for _ in range(count):
        if not is_whole:
            break
        at += EVLR_BYTES + _number(stream, at + 20, "<Q")
        is_whole = at <= size
    if not is_whole:
        raise ScanError("the file is cut off or damaged: its header points past its end")
    stream.seek(0)


def checked_backend(
    stream: BinaryIO, header: laspy.LasHeader, size: int
) -> laspy.LazBackend | None:
    """What can safely decompress the points, if they are compressed."""
    start, count = header.offset_to_point_data, header.point_count
    if not header.are_points_compressed or count == 0:
        check_whole((size - start) // header.point_format.size, count)
        return None
    records = header.vlrs.get("LasZipVlr")
    if not records or count > MOST_POINTS_A_BYTE * (size - start):
        raise ScanError(f"the file is cut off or damaged: it cannot hold {count:,} points")
    description = records[0].record_data
    if description[0] == POINTWISE_COMPRESSOR:
        return laspy.LazBackend.Laszip
    layout = lazrs.LazVlr(description)
    if layout.item_size() != header.point_format.size:
        raise ScanError("the file is damaged: it gives two sizes for a point")

    table_start = _number(stream, start, "<q")
    if table_start == -1:  # written by a program that could not seek
        table_start = _number(stream, size - 8, "<q")
    is_inside = start < table_start <= size - 8
    if not is_inside or _number(stream, table_start + 4, "<I") > (table_start - start) // 20:
        raise ScanError("the file is cut off or damaged: its table of chunks is missing")
    stream.seek(start)
    points, lengths = zip((0, 0), *lazrs.read_chunk_table(stream, layout), strict=True)
    check_whole(sum(points), count)
    if sum(lengths) > table_start - start:
        raise ScanError("the file is damaged: its chunks are longer than it is")
    stream.seek(start)
    is_small = max(points) <= LARGEST_PARALLEL_CHUNK
    return laspy.LazBackend.LazrsParallel if is_small else laspy.LazBackend.Lazrs


def _number(stream: BinaryIO, at: int, kind: str) -> int:
    stream.seek(at)
    return int(struct.unpack_from(kind, stream.read(8).ljust(8, b"\0"))[0])
