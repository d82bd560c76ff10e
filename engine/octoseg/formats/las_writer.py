"""A labelled scan into LAS or LAZ."""

import copy
import math
from typing import Any, BinaryIO

import laspy
import numpy as np
from laspy.header import Version
from laspy.vlrs.vlrlist import VLRList
from numpy.typing import NDArray

from octoseg.errors import ScanError
from octoseg.formats.las_crs import read_crs
from octoseg.formats.las_reader import NOTE_RECORD, NOTE_USER, POINTS_A_CALL, LasOriginal
from octoseg.formats.limits import library_errors
from octoseg.formats.note import write_note
from octoseg.labels.labels import Labels, kept_fields, unused_name
from octoseg.progress import Tick
from octoseg.scan.colors import CHANNELS
from octoseg.scan.scan import AXES, Scan, plain_name

# Our old note, and a COPC index, which describes a chunk layout that the new file does not have.
STALE_RECORDS = (NOTE_USER, "copc")
MAX_NAME_BYTES = 32
COARSEST_STEP = 0.001  # metres, for coordinates that come from another format
UNDESCRIBED = "Un-registered ExtraBytes"  # laspy's words for bytes that no record names


def write_las(
    scan: Scan,
    labels: Labels,
    remarks: dict[str, Any],
    stream: BinaryIO,
    compress: bool,
    tick: Tick,
) -> None:
    with library_errors("cannot be written as LAS"):
        label_columns, original = labels.as_fields(), scan.original
        is_las = isinstance(original, LasOriginal)
        if is_las:
            header, columns = _as_before(scan, original, list(label_columns))
        else:
            header, columns = _converted(scan, list(label_columns))
        _add_dimensions(header, label_columns)
        says_frame = is_las and read_crs(header).get("stated_units") == scan.units
        note = write_note(labels, None if says_frame and scan.frame.up == "z" else scan, remarks)
        header.vlrs.append(laspy.VLR(NOTE_USER, NOTE_RECORD, "class list", note.encode()))
        columns |= label_columns
        if is_las:  # the standard fields go as one block of bytes, which is far quicker
            standard = laspy.PointFormat(header.point_format.id).dtype()
            columns = {name: own for name, own in columns.items() if name not in standard.names}

        with laspy.open(stream, "w", header=header, do_compress=compress, closefd=False) as writer:
            for begin in range(0, len(scan), POINTS_A_CALL):
                tick(begin / len(scan))
                part = slice(begin, min(begin + POINTS_A_CALL, len(scan)))
                chunk = laspy.PackedPointRecord.zeros(part.stop - begin, header.point_format)
                if is_las:
                    _leading_bytes(chunk.array, standard)[:] = _leading_bytes(
                        original.records[part], standard
                    )
                for name, values in columns.items():
                    stored = chunk.array if name in chunk.array.dtype.names else chunk
                    stored[name] = values[part]
                writer.write_points(chunk)
            if header.evlrs:
                writer.write_evlrs(header.evlrs)


def _leading_bytes(records: NDArray[Any], like: np.dtype[Any]) -> NDArray[Any]:
    layout = {"names": ["head"], "formats": [f"V{like.itemsize}"], "itemsize": records.itemsize}
    return records.view(layout)["head"]  # type: ignore[call-overload]


def _add_dimensions(header: laspy.LasHeader, columns: dict[str, NDArray[Any]]) -> None:
    """Undescribed bytes stay so, and last: laspy cannot read back its own description of them."""
    dimensions = header.point_format.dimensions
    undescribed = [dimensions.pop()] if dimensions[-1].description == UNDESCRIBED else []
    header.add_extra_dims([laspy.ExtraBytesParams(n, v.dtype) for n, v in columns.items()])
    dimensions.extend(undescribed)


def _as_before(
    scan: Scan, original: LasOriginal, reserved: list[str]
) -> tuple[laspy.LasHeader, dict[str, NDArray[Any]]]:
    """The file's own header and stored values, less the fields that we wrote."""
    header = copy.deepcopy(original.header)
    header.vlrs = VLRList(record for record in header.vlrs if record.user_id not in STALE_RECORDS)
    if header.evlrs:
        header.evlrs = VLRList(
            record for record in header.evlrs if record.user_id not in STALE_RECORDS
        )
    if header.version < (1, 1):  # laspy cannot write 1.0, which has the layout of 1.1
        header.version = Version(1, 1)
    names = kept_fields(scan, reserved)
    header.point_format.dimensions = [
        dimension._replace(name=names.get(dimension.name, dimension.name))
        for dimension in header.point_format.dimensions
        if dimension.name not in scan.own_fields
    ]
    stored = (name for name in original.records.dtype.names or () if name not in scan.own_fields)
    return header, {names.get(name, name): original.records[name] for name in stored}


def _converted(scan: Scan, reserved: list[str]) -> tuple[laspy.LasHeader, dict[str, NDArray[Any]]]:
    """LAS 1.4, with each field in its standard place if it fits there, else as extra bytes."""
    has_color = scan.color_fields or scan.colors is not None
    header = laspy.LasHeader(version="1.4", point_format=7 if has_color else 6)
    header.generating_software = "Octoseg"
    if scan.crs:
        from pyproj import CRS

        header.add_crs(CRS.from_wkt(scan.crs))
    low, high = scan.bounds
    header.offsets = np.round((low + high) / 2)
    reach = np.maximum(np.maximum(high - header.offsets, header.offsets - low), 1)
    header.scales = np.array([10.0 ** math.ceil(math.log10(side / 2e9)) for side in reach])

    if header.scales.max() * scan.units.vertical > COARSEST_STEP:
        raise ScanError("LAS cannot hold points so far apart to a millimetre; write PLY instead")

    columns: dict[str, NDArray[Any]] = {}
    is_lost = np.zeros(len(scan), dtype=bool)  # LAS has no NaN, so such a point is withheld
    for axis, offset, scale in zip(AXES, header.offsets, header.scales, strict=True):
        steps = np.rint((scan.fields[axis] - offset) / scale)
        is_lost |= ~np.isfinite(steps)
        columns[axis.upper()] = np.nan_to_num(steps, False, posinf=0, neginf=0).astype(np.int32)
    for index, channel in enumerate(CHANNELS if scan.colors is not None else ()):
        own = scan.fields[scan.color_fields[index]] if scan.color_fields else None
        is_deep = own is not None and own.dtype.str[1:] == "u2"
        columns[channel] = own if is_deep else scan.colors[:, index] * np.uint16(257)  # type: ignore[assignment, index]

    standard = {entry.name: entry for entry in header.point_format.standard_dimensions}
    taken = {*standard, *header.point_format.dtype().names, *reserved}
    for name, new_name in kept_fields(scan, reserved).items():
        if name in AXES or name in scan.color_fields:
            continue
        values, place = scan.fields[name], standard.get(plain_name(name))
        if values.dtype == object:
            raise ScanError(f"LAS cannot hold the list property {name!r}; write PLY instead")
        if values[0].size > 3:
            raise ScanError(f"LAS cannot describe {name!r}; write PLY, or tiles to a folder")
        if (
            place is not None
            and values.ndim == 1
            and place.name not in columns
            and _fits(values, place)
        ):
            columns[place.name] = values.astype(place.dtype or np.uint8)
            continue
        new_name = unused_name(new_name, [*taken, *columns])
        if len(new_name.encode()) > MAX_NAME_BYTES:
            raise ScanError(
                f"LAS cannot hold a field name as long as {new_name!r}; write PLY instead"
            )
        kind = np.dtype((values.dtype.newbyteorder("<"), values.shape[1:]))
        header.add_extra_dim(laspy.ExtraBytesParams(new_name, kind))
        columns[new_name] = values
    if is_lost.any():
        columns["withheld"] = columns.get("withheld", np.uint8(0)) | is_lost
    return header, columns


def _fits(values: NDArray[Any], dimension: Any) -> bool:
    if dimension.kind == laspy.DimensionKind.FloatingPoint:
        return True
    return bool(
        ((values >= dimension.min) & (values <= dimension.max) & (values == np.round(values))).all()
    )
