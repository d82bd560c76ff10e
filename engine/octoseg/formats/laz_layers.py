"""Labelling a LAZ file without decoding or encoding the fields that pass through.

From point format 6, LAZ compresses each field of a chunk, and each extra byte, as a layer of its
own. A chunk is its first point as it is, its count, the layers' sizes and then the layers. The
file's layers are copied, and ours are taken from stand-in points that hold little but the labels.
"""

import io
import struct
from collections import deque
from collections.abc import Mapping
from copy import deepcopy
from itertools import accumulate
from pathlib import Path
from types import TracebackType
from typing import Any, BinaryIO, NamedTuple, Self

import laspy
import lazrs
import numpy as np
from laspy.vlrs.known import LasZipVlr
from numpy.typing import NDArray

from octoseg.errors import ScanError

STANDARD_LAYERS = {6: 9, 7: 10, 8: 11}  # by point format
STAND_IN_FORMAT = 6
STAND_IN_BYTES = 30
# The coding of extra bytes depends on the scanner channel, and on nothing else of the point.
STAND_IN = [("before", "V15"), ("channel", "u1"), ("after", "V14")]
CHANNEL_BITS = 0b0011_0000
# Parts of the record that describes the compression.
CODER = slice(0, 4)
CHUNK_SIZE = slice(12, 16)
ITEMS = slice(32, None)


class Layers(NamedTuple):
    """Where a file's compressed chunks lie."""

    path: Path
    stamp: tuple[int, int]
    header: laspy.LasHeader
    chunks: list[tuple[int, int, int]]  # the points, the start and the bytes of each

    @classmethod
    def of(cls, path: Path, stream: BinaryIO, header: laspy.LasHeader, count: int) -> Self | None:
        """None unless it is compressed in layers, and just as we would do it."""
        if header.point_format.id not in STANDARD_LAYERS:
            return None
        theirs = _description_in(header)
        ours = _description_for(header.point_format)
        if theirs[CODER] != ours[CODER] or theirs[ITEMS] != ours[ITEMS]:
            return None
        stream.seek(header.offset_to_point_data)
        chunks = []
        start = header.offset_to_point_data + 8
        for points, size in lazrs.read_chunk_table(stream, lazrs.LazVlr(theirs)):
            if held := min(points, count):
                chunks.append((held, start, size))
            count -= held
            start += size
        return cls(path.absolute(), _stamp(path), header, chunks)


class LayerWriter:
    """Takes the place of laspy's writer, for all the points of the file, in their order."""

    def __init__(
        self, stream: BinaryIO, header: laspy.LasHeader, layers: Layers, names: Mapping[str, str]
    ) -> None:
        """`names` are the file's fields that `header` keeps, each with its name there."""
        if _stamp(layers.path) != layers.stamp:
            raise ScanError(f"{layers.path.name} has changed since it was read")
        self._stream = stream
        self._layers = layers
        self._waiting = deque(layers.chunks)
        self._written: list[tuple[int, int]] = []
        self._stand_in_type, self._order = _extra_bytes(layers.header, header, names)
        self._added_bytes = self._stand_in_type.itemsize - STAND_IN_BYTES
        self._stand_ins = np.empty((0, self._stand_in_type.itemsize), np.uint8)
        self._description = bytearray(_description_for(header.point_format))
        self._description[CHUNK_SIZE] = _description_in(layers.header)[CHUNK_SIZE]
        self._header = deepcopy(header)
        self._header.vlrs.extract("LasZipVlr")
        self._header.vlrs.append(LasZipVlr(bytes(self._description)))
        self._header.partial_reset()
        self._header.write_to(stream)
        stream.write(bytes(8))  # for where the table of chunks begins

    def write(self, points: laspy.PackedPointRecord, added: Mapping[str, NDArray[Any]]) -> None:
        """The file's next points, and the fields that they gain."""
        self._header.grow(points)
        stand_ins = np.zeros(len(points), self._stand_in_type)
        stand_ins["channel"] = points.array["classification_flags"] & CHANNEL_BITS
        for name, values in added.items():
            stand_ins[name] = values
        rows = stand_ins.view(np.uint8).reshape(len(points), -1)
        self._stand_ins = np.concatenate([self._stand_ins, rows]) if len(self._stand_ins) else rows
        self._write_whole_chunks()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: Any, error: BaseException | None, _: TracebackType | None) -> None:
        if error is not None:
            return
        if self._waiting or len(self._stand_ins):
            raise ScanError(f"these are not the points of {self._layers.path.name}")
        stream = self._stream
        table_start = stream.tell()
        lazrs.write_chunk_table(stream, self._written, lazrs.LazVlr(bytes(self._description)))
        stream.seek(0)
        self._header.write_to(stream, ensure_same_size=True)
        stream.write(struct.pack("<q", table_start))

    def _write_whole_chunks(self) -> None:
        chunks = []
        parts = []
        while self._waiting and self._waiting[0][0] <= len(self._stand_ins):
            chunks.append(self._waiting.popleft())
            part, self._stand_ins = np.split(self._stand_ins, [chunks[-1][0]])
            parts.append(part.ravel())
        with self._layers.path.open("rb") as source:
            for (count, start, size), ours in zip(chunks, self._compressed(parts), strict=True):
                source.seek(start)
                merged = self._merged(source.read(size), ours, count)
                self._written.append((count, self._stream.write(merged)))

    def _compressed(self, parts: list[Any]) -> list[bytes]:
        layout = lazrs.LazVlr.new_for_compression(STAND_IN_FORMAT, self._added_bytes, True)
        stream = io.BytesIO()
        compressor = lazrs.ParLasZipCompressor(stream, layout)
        compressor.reserve_offset_to_chunk_table()
        compressor.compress_chunks(parts)
        compressor.done()
        stream.seek(0)
        sizes = [size for points, size in lazrs.read_chunk_table(stream, layout) if points]
        stream.seek(8)
        return [stream.read(size) for size in sizes]

    def _merged(self, theirs: bytes, ours: bytes, count: int) -> bytes:
        point_format = self._layers.header.point_format
        first, layers, extra = _parsed(
            theirs, point_format.id, point_format.num_standard_bytes, point_format.num_extra_bytes
        )
        extra += _parsed(ours, STAND_IN_FORMAT, STAND_IN_BYTES, self._added_bytes)[2]
        first += bytes(extra[index][0] for index in self._order)
        layers += [extra[index][1] for index in self._order]
        sizes = struct.pack(f"<{len(layers) + 1}I", count, *map(len, layers))
        return b"".join([first, sizes, *layers])


def _parsed(
    chunk: bytes, point_format: int, standard_bytes: int, extra_bytes: int
) -> tuple[bytes, list[bytes], list[tuple[int, bytes]]]:
    """The first point's standard fields, their layers, and each extra byte's value and layer."""
    standard = STANDARD_LAYERS[point_format]
    sizes_start = standard_bytes + extra_bytes + 4
    sizes = struct.unpack_from(f"<{standard + extra_bytes}I", chunk, sizes_start)
    starts = list(accumulate(sizes, initial=sizes_start + 4 * len(sizes)))
    if starts[-1] > len(chunk):
        raise ScanError("the input is damaged: a chunk's layers are longer than it is")
    layers = [chunk[start : start + size] for start, size in zip(starts, sizes, strict=False)]
    extra = list(zip(chunk[standard_bytes:], layers[standard:], strict=False))
    return chunk[:standard_bytes], layers[:standard], extra


def _extra_bytes(
    source: laspy.LasHeader, target: laspy.LasHeader, names: Mapping[str, str]
) -> tuple[np.dtype[Any], list[int]]:
    """The type of a stand-in; and a new record's extra bytes, among the old and then ours."""
    old_fields = source.point_format.dtype().fields
    new_type = target.point_format.dtype()
    old_names = {new: old for old, new in names.items()}
    stand_in: list[tuple[str, Any]] = list(STAND_IN)
    order: list[int] = []
    for name in target.point_format.extra_dimension_names:
        if name in old_names:
            start = old_fields[old_names[name]][1] - source.point_format.num_standard_bytes
        else:
            added = np.dtype(stand_in).itemsize - STAND_IN_BYTES
            start = source.point_format.num_extra_bytes + added
            stand_in.append((name, new_type[name]))
        order += range(start, start + new_type[name].itemsize)
    return np.dtype(stand_in), order


def _description_in(header: laspy.LasHeader) -> bytes:
    return bytes(header.vlrs.get("LasZipVlr")[0].record_data)


def _description_for(point_format: laspy.PointFormat) -> bytes:
    layout = lazrs.LazVlr.new_for_compression(point_format.id, point_format.num_extra_bytes)
    return bytes(layout.record_data())


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
