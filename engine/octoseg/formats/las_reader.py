"""LAS and LAZ into a `Scan`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import laspy
import numpy as np
from laspy.vlrs.known import ExtraBytesStruct
from numpy.typing import NDArray

from octoseg.formats import las_checks
from octoseg.formats.chunks import fill_in_chunks
from octoseg.formats.las_crs import read_crs
from octoseg.formats.limits import check_size, check_whole, library_errors
from octoseg.formats.note import read_note
from octoseg.progress import Tick
from octoseg.scan.fields import Coordinate, LazyFields
from octoseg.scan.scan import AXES, LoadPreview, Scan

NOTE_USER, NOTE_RECORD = "octoseg", 1
# lazrs holds the GIL, so a long call would freeze a window. This is one LAZ chunk a core.
POINTS_A_CALL = 50_000 * (os.cpu_count() or 1)


def _only_if_typed(own: Any) -> property:
    return property(lambda entry: own.fget(entry) if entry.data_type else None, own.fset)


# Untyped extra bytes keep their count where others keep flags. laspy 2.7 takes a count of 8 or more
# for a scale or an offset, and then refuses the file.
for _name in ("scale", "offset"):
    setattr(ExtraBytesStruct, _name, _only_if_typed(getattr(ExtraBytesStruct, _name)))


class LasFields(LazyFields):
    """Unpacked and scaled from the records."""

    def __init__(self, points: laspy.ScaleAwarePointRecord) -> None:
        self._points = points
        super().__init__([*AXES, *list(points.point_format.dimension_names)[3:]])

    def coordinate(self, axis: str) -> Coordinate:
        points, index = self._points, AXES.index(axis)
        return Coordinate(points.array[axis.upper()], points.scales[index], points.offsets[index])

    def make(self, name: str) -> NDArray[Any]:
        return np.asarray(self._points[name])


class LasOriginal(NamedTuple):
    header: laspy.LasHeader
    records: NDArray[Any]  # structured, as in the file

    @property
    def points(self) -> laspy.ScaleAwarePointRecord:
        header = self.header
        return laspy.ScaleAwarePointRecord(
            self.records, header.point_format, header.scales, header.offsets
        )

    @property
    def fields(self) -> LasFields:
        return LasFields(self.points)

    def subset(self, indices: NDArray[Any]) -> "LasOriginal":
        return LasOriginal(self.header, self.records.take(indices))


def read_las(path: Path, tick: Tick, on_preview: LoadPreview | None = None) -> Scan:
    with _opened(path) as (stream, reader):
        header, count = reader.header, reader.header.point_count
        reader.laz_backend = las_checks.checked_backend(stream, header, path.stat().st_size)
        check_size(count, header.point_format.size)
        original = LasOriginal(header, np.empty(count, dtype=header.point_format.dtype()))
        known = {**read_crs(header), "no_data": _no_data(header)}
        known |= read_note(_note(header), original.fields)

        def scan_of(own: LasOriginal) -> Scan:
            return Scan(own.fields, len(own.records), path.absolute(), original=own, **known)

        def show(records: NDArray[Any]) -> None:
            assert on_preview is not None
            on_preview(scan_of(LasOriginal(header, records)))

        fill = partial(_read_into, stream=stream, reader=reader)
        fill_in_chunks(original.records, fill, tick, show if on_preview else None)
    return scan_of(original)


def read_las_note(path: Path) -> bytes:
    with _opened(path) as (_, reader):
        return _note(reader.header)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[BinaryIO, laspy.LasReader]]:
    with library_errors(), path.open("rb") as stream:
        las_checks.check_records(stream, path.stat().st_size)
        yield stream, laspy.open(stream, closefd=False)


def _read_into(records: NDArray[Any], stream: Any, reader: laspy.LasReader) -> None:
    """Straight into place where that can be done, and always as bytes, which NumPy copies fast."""
    target = records.view(np.uint8)
    if not reader.header.are_points_compressed:
        check_whole(stream.readinto(target) // records.itemsize, len(records))
    elif reader.laz_backend == laspy.LazBackend.Laszip:
        target[:] = reader.read_points(len(records)).array.view(np.uint8)
    else:
        for begin in range(0, len(records), POINTS_A_CALL):
            part = records[begin : begin + POINTS_A_CALL].view(np.uint8)
            reader.point_source.decompressor.decompress_many(part)


def _note(header: laspy.LasHeader) -> bytes:
    records = header.vlrs.get_by_id(NOTE_USER, [NOTE_RECORD])
    return records[-1].record_data if records else b""


def _no_data(header: laspy.LasHeader) -> dict[str, list[float]]:
    described = (
        entry for record in header.vlrs.get("ExtraBytesVlr") for entry in record.extra_bytes_structs
    )
    return {
        entry.format_name(): list(entry.no_data)
        for entry in described
        if entry.data_type and entry.no_data is not None
    }
