"""LAS and LAZ into a `Scan`."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import laspy
import numpy as np
from laspy import DecompressionSelection as Selection
from laspy.vlrs.vlrlist import VLRList
from numpy.typing import NDArray

from octoseg.formats import las_checks
from octoseg.formats.chunks import RowSource, fill_in_chunks, parts_to_fill
from octoseg.formats.disk_table import DiskTable
from octoseg.formats.las_crs import read_crs
from octoseg.formats.las_extra_bytes import Descriptions, no_data_values, read_header
from octoseg.formats.laz_layers import Layers
from octoseg.formats.limits import check_size, check_whole, library_errors
from octoseg.formats.note import read_note
from octoseg.progress import Tick
from octoseg.scan.fields import Coordinate, LazyFields
from octoseg.scan.scan import AXES, LoadPreview, Scan
from octoseg.temporary import has_room

NOTE_USER = "octoseg"
NOTE_RECORD = 1
PREVIEW_POINTS = 500_000
# lazrs holds the GIL, so a long call would freeze a window. This is one LAZ chunk a core.
POINTS_A_CALL = 50_000 * (os.cpu_count() or 1)
GEOMETRY_LAYERS = Selection.base() | Selection.Z | Selection.CLASSIFICATION | Selection.FLAGS
GEOMETRY_FIELDS = (*AXES, "classification", "withheld", "return_number", "number_of_returns")


class LasFields(LazyFields):
    """Unpacked and scaled from the records."""

    def __init__(self, points: laspy.ScaleAwarePointRecord, only_geometry: bool) -> None:
        self._points = points
        self._only_geometry = only_geometry
        super().__init__([*AXES, *list(points.point_format.dimension_names)[3:]])

    def coordinate(self, axis: str) -> Coordinate:
        index = AXES.index(axis)
        return Coordinate(
            self._points.array[axis.upper()],
            scale=self._points.scales[index],
            offset=self._points.offsets[index],
        )

    def make(self, name: str) -> NDArray[Any]:
        if self._only_geometry and name not in GEOMETRY_FIELDS:
            raise RuntimeError(f"the field {name} was left compressed")
        return np.asarray(self._points[name])


class LasOriginal(NamedTuple):
    header: laspy.LasHeader
    descriptions: Descriptions  # of its extra bytes
    records: NDArray[Any]  # structured, as in the file; or a `DiskTable`
    layers: Layers | None = None  # if the records hold only the geometry, and the rest is there

    @property
    def points(self) -> laspy.ScaleAwarePointRecord:
        header = self.header
        return laspy.ScaleAwarePointRecord(
            self.records, header.point_format, header.scales, header.offsets
        )

    @property
    def fields(self) -> LasFields:
        return LasFields(self.points, only_geometry=self.layers is not None)

    def subset(self, indices: NDArray[Any]) -> "LasOriginal":
        return self._replace(records=self.records.take(indices))


def read_las(
    path: Path,
    tick: Tick,
    on_preview: LoadPreview | None = None,
    only_geometry: bool = False,
    on_disk: bool = False,
) -> Scan:
    with open_las(path, only_geometry) as source:
        if on_disk and source.count and has_room(source.count * source.row_type.itemsize):
            check_size(source.count, record_bytes=0)
            return _read_to_disk(source, tick, on_preview)
        check_size(source.count, source.row_type.itemsize)
        records = np.empty(source.count, source.row_type)

        def show(records: NDArray[Any]) -> None:
            assert on_preview is not None
            on_preview(source.scan_of(records))

        fill_in_chunks(records, source.fill, tick, show=show if on_preview else None)
    return source.scan_of(records)


def _read_to_disk(source: RowSource, tick: Tick, on_preview: LoadPreview | None) -> Scan:
    table: Any = DiskTable(source.count, source.row_type)
    for part, is_shown in parts_to_fill(source.count, tick, has_previews=bool(on_preview)):
        if on_preview and is_shown:
            on_preview(source.scan_of(table[: part.start : part.start // PREVIEW_POINTS + 1]))
        rows = np.empty(part.stop - part.start, source.row_type)
        source.fill(rows)
        table.put(part.start, rows)
    return source.scan_of(table)


@contextmanager
def open_las(path: Path, only_geometry: bool = False) -> Iterator[RowSource]:
    size = path.stat().st_size
    with _opened(path) as (stream, header, descriptions):
        count, backend = las_checks.checked_points(stream, header, size)
        if waveforms := las_checks.waveform_start(stream, header, size):
            stream.seek(waveforms)
            header.evlrs = VLRList.read_from(stream, 1, extended=True)
        may_skip = only_geometry and backend == laspy.LazBackend.LazrsParallel
        layers = Layers.of(path, stream, header, count) if may_skip else None
        row_type = header.point_format.dtype()
        original = LasOriginal(header, descriptions, np.empty(0, row_type), layers)
        known = {**read_crs(header), "no_data": no_data_values(descriptions)}
        known |= read_note(_note(header), original.fields)

        def scan_of(records: NDArray[Any]) -> Scan:
            part = original._replace(records=records)
            return Scan(part.fields, len(records), path.absolute(), original=part, **known)

        selection = GEOMETRY_LAYERS if layers else Selection.all()
        fill = _record_reader(stream, header, backend if count else None, selection)
        yield RowSource(count, row_type, fill, scan_of)


def read_las_header(path: Path) -> laspy.LasHeader:
    with _opened(path) as (_, header, _):
        return header


def read_las_note(path: Path) -> bytes:
    return _note(read_las_header(path))


@contextmanager
def _opened(path: Path) -> Iterator[tuple[BinaryIO, laspy.LasHeader, Descriptions]]:
    with library_errors(), path.open("rb") as stream:
        las_checks.check_records(stream, path.stat().st_size)
        yield stream, *read_header(stream)


def _record_reader(
    stream: Any, header: laspy.LasHeader, backend: laspy.LazBackend | None, selection: Selection
) -> Callable[[NDArray[Any]], None]:
    """Straight into place, and as bytes, which NumPy copies fast."""
    stream.seek(header.offset_to_point_data)
    source: Any = None if backend is None else backend.create_reader(stream, header, selection)

    def read_plain(records: NDArray[Any]) -> None:
        check_whole(stream.readinto(records.view(np.uint8)) // records.itemsize, len(records))

    def decompress(records: NDArray[Any]) -> None:
        for begin in range(0, len(records), POINTS_A_CALL):
            part = records[begin : begin + POINTS_A_CALL].view(np.uint8)
            if backend == laspy.LazBackend.Laszip:
                source.unzipper.decompress_into(part)
            else:
                source.decompressor.decompress_many(part)

    return read_plain if backend is None else decompress


def _note(header: laspy.LasHeader) -> bytes:
    records = header.vlrs.get_by_id(NOTE_USER, [NOTE_RECORD])
    # A long note takes several records. Another program may have added those of other files.
    parts = [record.record_data for record in records]
    starts = (index for index, part in enumerate(parts) if part.startswith(b'{"classes"'))
    return b"".join(parts[max(starts, default=-1) :])
