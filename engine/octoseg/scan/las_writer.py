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
from octoseg.progress import Tick
from octoseg.scan.labels import Labels, kept_fields, unused_name, write_note
from octoseg.scan.las_reader import (
    CHUNK_POINTS,
    NOTE_RECORD,
    NOTE_USER,
    LasOriginal,
    library_errors,
)
from octoseg.scan.scan import AXES, CHANNELS, Scan, plain_name

# Our old note, and a COPC index, which describes a chunk layout that the new file does not have.
STALE_RECORDS = (NOTE_USER, "copc")
MAX_NAME_BYTES = 32
UNDESCRIBED = "Un-registered ExtraBytes"  # laspy's words for bytes that no record names


def write_las(scan: Scan, labels: Labels, stream: BinaryIO, compress: bool, tick: Tick) -> None:
    with library_errors("cannot be written as LAS"):
        if isinstance(scan.original, LasOriginal):
            header, columns = _as_before(scan, scan.original, list(labels.as_fields()))
            note = write_note(labels)
        else:
            header, columns = _converted(scan, list(labels.as_fields()))
            note = write_note(labels, scan)
        label_columns = labels.as_fields()
        _add_dimensions(header, label_columns)
        header.vlrs.append(laspy.VLR(NOTE_USER, NOTE_RECORD, "class list", note.encode()))
        columns |= label_columns

        with laspy.open(stream, "w", header=header, do_compress=compress, closefd=False) as writer:
            for begin in range(0, len(scan), CHUNK_POINTS):
                tick(begin / len(scan))
                chunk = laspy.PackedPointRecord.zeros(
                    min(CHUNK_POINTS, len(scan) - begin), header.point_format
                )
                for name, values in columns.items():
                    stored = chunk.array if name in chunk.array.dtype.names else chunk
                    stored[name] = values[begin : begin + CHUNK_POINTS]
                writer.write_points(chunk)
            if header.evlrs:
                writer.write_evlrs(header.evlrs)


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
    header = laspy.LasHeader(version="1.4", point_format=7 if scan.color_fields else 6)
    header.generating_software = "Octoseg"
    if scan.crs:
        from pyproj import CRS

        header.add_crs(CRS.from_wkt(scan.crs))
    low, high = scan.bounds
    header.offsets = np.round((low + high) / 2)
    reach = np.maximum(np.maximum(high - header.offsets, header.offsets - low), 1)
    header.scales = np.array([10.0 ** math.ceil(math.log10(side / 2e9)) for side in reach])

    columns: dict[str, NDArray[Any]] = {}
    for axis, offset, scale in zip(AXES, header.offsets, header.scales, strict=True):
        if not np.isfinite(scan.fields[axis]).all():
            raise ScanError("LAS cannot hold coordinates that are not finite; write PLY instead")
        columns[axis.upper()] = np.rint((scan.fields[axis] - offset) / scale).astype(np.int32)
    if scan.colors is not None:
        for channel, name, display in zip(CHANNELS, scan.color_fields, scan.colors.T, strict=True):
            is_deep = scan.fields[name].dtype.str[1:] == "u2"
            columns[channel] = scan.fields[name] if is_deep else display.astype(np.uint16) * 257

    standard = {entry.name: entry for entry in header.point_format.standard_dimensions}
    taken = {*standard, *header.point_format.dtype().names, *reserved}
    for name, new_name in kept_fields(scan, reserved).items():
        if name in AXES or name in scan.color_fields:
            continue
        values, place = scan.fields[name], standard.get(plain_name(name))
        if values.dtype == object:
            raise ScanError(f"LAS cannot hold the list property {name!r}; write PLY instead")
        if place is not None and place.name not in columns and _fits(values, place):
            columns[place.name] = values.astype(place.dtype or np.uint8)
            continue
        new_name = unused_name(new_name, [*taken, *columns])
        if len(new_name.encode()) > MAX_NAME_BYTES:
            raise ScanError(
                f"LAS cannot hold a field name as long as {new_name!r}; write PLY instead"
            )
        header.add_extra_dim(laspy.ExtraBytesParams(new_name, values.dtype.newbyteorder("<")))
        columns[new_name] = values
    return header, columns


def _fits(values: NDArray[Any], dimension: Any) -> bool:
    if dimension.kind == laspy.DimensionKind.FloatingPoint:
        return True
    return bool(
        ((values >= dimension.min) & (values <= dimension.max) & (values == np.round(values))).all()
    )
