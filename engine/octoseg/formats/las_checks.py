"""Whether a LAS or LAZ file holds what its header promises, and no more.

laspy and lazrs trust these numbers: a wrong one makes them loop for hours, abort the process or
leave points out.
"""

import struct
from bisect import bisect_left
from typing import BinaryIO, NamedTuple

import laspy
import lazrs
import numpy as np

from octoseg.errors import ScanError
from octoseg.formats.limits import check_no_more, check_whole

VLR_BYTES = 54
EVLR_BYTES = 60
POINTWISE_COMPRESSOR = 1  # LASzip 1's, which has no chunks, and on which lazrs panics
LAYERED_COMPRESSOR = 3  # for point formats from 6; each chunk gives its own count
MOST_POINTS_A_BYTE = 100  # the arithmetic coder does no better, even on equal points
LARGEST_PARALLEL_CHUNK = 5_000_000  # lazrs takes a whole chunk's memory first
LARGEST_COUNTED_CHUNK = 200_000
CODER_SLACK = 8  # bytes that the arithmetic coder may write after the last point


class PointData(NamedTuple):
    held: int  # the points that the file really holds
    backend: laspy.LazBackend | None  # that can safely decompress them, if they are compressed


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


def waveform_start(stream: BinaryIO, header: laspy.LasHeader, size: int) -> int | None:
    """Of the waveforms that follow the points of a LAS 1.3 file, which has no other such record."""
    at = header.start_of_waveform_data_packet_record
    if header.version.minor != 3 or not header.offset_to_point_data < at <= size - EVLR_BYTES:
        return None
    stream.seek(at + 2)
    return at if stream.read(9) == b"LASF_Spec" else None


def checked_points(stream: BinaryIO, header: laspy.LasHeader, size: int) -> PointData:
    if header.are_points_compressed:
        return _compressed_points(stream, header, size)
    end = header.start_of_first_evlr if header.evlrs else waveform_start(stream, header, size)
    return PointData(_uncompressed_count(stream, header, end or size), backend=None)


def _uncompressed_count(stream: BinaryIO, header: laspy.LasHeader, end: int) -> int:
    """A writer that was stopped, or a tool that appended, leaves the header's count too low."""
    count = header.point_count
    record_bytes = header.point_format.size
    held, rest = divmod(end - header.offset_to_point_data, record_bytes)
    check_whole(held, count)
    stream.seek(header.offset_to_point_data + count * record_bytes)
    following = stream.read(record_bytes)
    if held == count or not any(following):  # zeros are padding
        return count
    point = np.frombuffer(following, "<i4", count=3) * header.scales + header.offsets
    reach = (header.maxs - header.mins).max()
    is_near = ((point >= header.mins - reach) & (point <= header.maxs + reach)).all()
    if rest == 0 and (is_near or count == 0):
        return held
    if rest == 0 or is_near:
        check_no_more(held, count)
    return count  # what follows is another program's data


def _compressed_points(stream: BinaryIO, header: laspy.LasHeader, size: int) -> PointData:
    start = header.offset_to_point_data
    count = header.point_count
    records = header.vlrs.get("LasZipVlr")
    if not records or count > MOST_POINTS_A_BYTE * (size - start):
        raise ScanError(f"the file is cut off or damaged: it cannot hold {count:,} points")
    description = records[0].record_data
    if description[0] == POINTWISE_COMPRESSOR:
        return PointData(count, laspy.LazBackend.Laszip)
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

    # With chunks of one size, the table does not say how full the last is.
    last_start = start + 8 + sum(lengths[:-1])
    before_last = sum(points[:-1])
    if layout.uses_variable_size_chunks():
        count = sum(points)
    elif lengths[-1] <= layout.item_size():  # an empty chunk, or none
        count = max(count, before_last)
    elif description[0] == LAYERED_COMPRESSOR:
        held = before_last + min(_number(stream, last_start + layout.item_size(), "<I"), points[-1])
        check_whole(held, count)
        count = held
    elif points[-1] <= LARGEST_COUNTED_CHUNK:
        stream.seek(last_start)
        chunk = stream.read(lengths[-1])
        in_last = max(count - before_last, 0)
        may_be_more = in_last < points[-1] and _holds(chunk, description, in_last + 1)
        if may_be_more and (in_last == 0 or _holds(chunk[:-CODER_SLACK], description, in_last)):
            check_no_more(before_last + _most_held(chunk, description, points[-1]), count)
    is_small = max(points) <= LARGEST_PARALLEL_CHUNK
    return PointData(count, laspy.LazBackend.LazrsParallel if is_small else laspy.LazBackend.Lazrs)


def _holds(chunk: bytes, description: bytes, count: int) -> bool:
    """Whether that many points can be decoded before the bytes run out."""
    points = bytearray(count * lazrs.LazVlr(description).item_size())
    try:
        lazrs.decompress_points_with_chunk_table(chunk, description, points, [(count, len(chunk))])
    except lazrs.LazrsError:
        return False
    return True


def _most_held(chunk: bytes, description: bytes, chunk_size: int) -> int:
    counts = range(chunk_size + 1)
    return bisect_left(counts, True, key=lambda count: not _holds(chunk, description, count)) - 1


def _number(stream: BinaryIO, at: int, kind: str) -> int:
    stream.seek(at)
    return int(struct.unpack_from(kind, stream.read(8).ljust(8, b"\0"))[0])
