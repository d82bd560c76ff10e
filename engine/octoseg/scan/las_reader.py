"""LAS and LAZ into a `Scan`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import laspy
import numpy as np
from numpy.typing import NDArray

from octoseg.errors import Cancelled, OctosegError, ScanError
from octoseg.progress import Tick
from octoseg.scan.labels import read_note
from octoseg.scan.las_crs import read_crs
from octoseg.scan.scan import AXES, Scan

NOTE_USER, NOTE_RECORD = "octoseg", 1
CHUNK_POINTS = 1_000_000
POINTWISE_COMPRESSOR = 1  # LASzip 1's, on which lazrs panics


class LasOriginal(NamedTuple):
    header: laspy.LasHeader
    records: NDArray[Any]  # structured, as in the file

    @property
    def points(self) -> laspy.ScaleAwarePointRecord:
        header = self.header
        return laspy.ScaleAwarePointRecord(
            self.records, header.point_format, header.scales, header.offsets
        )

    def applied_to(self, scan: Scan, records: NDArray[Any]) -> Scan:
        """The scan with other point records."""
        original = LasOriginal(self.header, records)
        return replace(
            scan, fields=LasFields(original.points), count=len(records), original=original
        )

    def subset(self, scan: Scan, indices: NDArray[Any]) -> Scan:
        return self.applied_to(scan, self.records[indices])


class LasFields(Mapping[str, NDArray[Any]]):
    """Unpacks and scales a field each time it is asked for, so that a scan is held only once."""

    def __init__(self, points: laspy.ScaleAwarePointRecord) -> None:
        self._points = points
        self._names = [*AXES, *list(points.point_format.dimension_names)[3:]]

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._names:
            raise KeyError(name)
        return np.asarray(self._points[name])

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


@contextmanager
def library_errors(problem: str) -> Iterator[None]:
    """laspy raises many kinds of error, and lazrs panics with one that is not an `Exception`."""
    try:
        yield
    except (OctosegError, Cancelled, MemoryError, OSError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        raise ScanError(f"{problem} ({' '.join(str(error).split())})") from error


def read_las(path: Path, tick: Tick) -> Scan:
    with library_errors("the file is cut off or damaged"), laspy.open(path) as reader:
        header, count = reader.header, reader.header.point_count
        room = path.stat().st_size - header.offset_to_point_data
        if room < 0 or (
            not header.are_points_compressed and room < count * header.point_format.size
        ):
            held = max(room, 0) // header.point_format.size
            raise ScanError(f"the file is cut off: it holds {held:,} of its {count:,} points")
        for record in header.vlrs.get("LasZipVlr"):
            if record.record_data[0] == POINTWISE_COMPRESSOR:
                reader.laz_backend = laspy.LazBackend.Laszip
        array = np.empty(count, dtype=header.point_format.dtype())
        for begin in range(0, count, CHUNK_POINTS):
            tick(begin / count)
            # As bytes: NumPy copies a structured array field by field.
            chunk = reader.read_points(CHUNK_POINTS).array.view(np.uint8)
            array[begin : begin + CHUNK_POINTS].view(np.uint8)[:] = chunk
    fields, (crs, units) = LasFields(LasOriginal(header, array).points), read_crs(header)
    known: dict[str, Any] = {"crs": crs, "units": units, "no_data": _no_data(header)}
    for record in header.vlrs.get_by_id(NOTE_USER, [NOTE_RECORD]):
        known |= read_note(record.record_data, fields)
    return Scan(fields, count, path.absolute(), original=LasOriginal(header, array), **known)


def _no_data(header: laspy.LasHeader) -> dict[str, list[float]]:
    described = (
        entry for record in header.vlrs.get("ExtraBytesVlr") for entry in record.extra_bytes_structs
    )
    return {
        entry.format_name(): list(entry.no_data)
        for entry in described
        if entry.data_type and entry.no_data is not None
    }
