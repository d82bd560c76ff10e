"""A labelled scan into LAS or LAZ."""

import copy
import io
import struct
from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any, BinaryIO, NamedTuple

import laspy
from laspy.header import Version
from laspy.vlrs.vlrlist import VLRList
from numpy.typing import NDArray

from octoseg.errors import ScanError
from octoseg.formats import las_extra_bytes
from octoseg.formats.las_conversion import Columns, converted
from octoseg.formats.las_reader import NOTE_RECORD, NOTE_USER, POINTS_A_CALL, LasOriginal
from octoseg.formats.laz_layers import LayerWriter
from octoseg.formats.limits import check_same_layout, library_errors
from octoseg.formats.note import write_note
from octoseg.formats.provenance import Origin
from octoseg.labels.labels import Labels, kept_fields
from octoseg.progress import Tick
from octoseg.scan.scan import Scan

# Our old note, and a COPC index, which describes a chunk layout that the new file does not have.
STALE_RECORDS = (NOTE_USER, "copc")
ORIGIN_RECORD = 2
MAX_RECORD_BYTES = 2**16 - 1
WAVEFORM_RECORD = ("LASF_Spec", 65535)
# Where the header gives the offsets of the waveforms and of the extended records.
WAVEFORMS_AT = 227
EXTENDED_RECORDS_AT = 235


def write_las(
    parts: Iterable[tuple[Scan, Labels]],
    stream: BinaryIO,
    *,
    count: int,
    remarks: dict[str, Any],
    origin: Origin,
    compress: bool,
    tick: Tick,
) -> None:
    """The arguments are as `files.write_parts` describes them."""
    with library_errors("cannot be written as LAS"), ExitStack() as opened:
        first = None
        done = 0
        for scan, labels in parts:
            layout = _layout(scan, labels)
            if first is None:
                first = layout
                _add_notes(layout, scan, labels, remarks=remarks, origin=origin)
                writer = opened.enter_context(_writer(stream, layout, compress))
            check_same_layout(first.names, layout.names)
            size = len(labels.instance)
            for begin in range(0, size, POINTS_A_CALL):
                tick((done + begin) / count)
                part = slice(begin, min(begin + POINTS_A_CALL, size))
                if layout.original and layout.original.layers:
                    added = {name: values[part] for name, values in layout.columns.items()}
                    writer.write(layout.original.points[part], added)
                else:
                    writer.write_points(_records(first.header, layout, part))
            done += size
        opened.close()
        assert first is not None
        _append_extended_records(stream, first.header)


class Layout(NamedTuple):
    header: laspy.LasHeader
    original: LasOriginal | None  # has the standard fields, unless they are among the columns
    columns: Columns
    names: dict[str, str]  # of the scan's fields, in the new file
    extra_names: dict[str, str]  # likewise, of the extra bytes to take from `original`


def _layout(scan: Scan, labels: Labels) -> Layout:
    label_columns = labels.as_stored()
    original = scan.original if isinstance(scan.original, LasOriginal) else None
    if original:
        header, extra_names, descriptions = _as_before(scan, original, list(label_columns))
        columns: Columns = {}
        names = kept_fields(scan, reserved=label_columns)
    else:
        header, columns, names = converted(scan, reserved=list(label_columns))
        extra_names = {}
        descriptions = {}
    fields = [laspy.ExtraBytesParams(name, v.dtype) for name, v in label_columns.items()]
    las_extra_bytes.add_fields(header, fields)
    las_extra_bytes.finish_record(header, descriptions)
    return Layout(header, original, columns | label_columns, names, extra_names)


def _add_notes(
    layout: Layout, scan: Scan, labels: Labels, *, remarks: dict[str, Any], origin: Origin
) -> None:
    is_stated = scan.frame.basis == "stated" and scan.stated_units == scan.units
    note = write_note(
        labels,
        scan,
        remarks,
        names={old: [new] for old, new in layout.names.items()},
        with_frame=not (layout.original and is_stated),
    ).encode()
    records = layout.header.vlrs
    for at in range(0, len(note), MAX_RECORD_BYTES):
        content = note[at : at + MAX_RECORD_BYTES]
        records.append(laspy.VLR(NOTE_USER, NOTE_RECORD, "class list", content))
    records.append(laspy.VLR(NOTE_USER, ORIGIN_RECORD, "origin", origin.line.encode()))


def _writer(stream: BinaryIO, layout: Layout, compress: bool) -> Any:
    header = layout.header
    if layout.original and layout.original.layers:
        if not compress:
            raise ScanError("a scan that was read for its geometry can be written only as LAZ")
        return LayerWriter(stream, header, layout.original.layers, layout.names)
    backend = _encoder(header) if compress else None
    return laspy.open(
        stream, "w", header=header, do_compress=compress, laz_backend=backend, closefd=False
    )


def _encoder(header: laspy.LasHeader) -> laspy.LazBackend:
    """lazrs is quicker, but LASzip cannot read its waveform fields in point formats 4 and 5, and
    in 9 and 10 it corrupts them where the scanner channel changes.
    """
    has_waveforms = header.point_format.has_waveform_packet
    return laspy.LazBackend.Laszip if has_waveforms else laspy.LazBackend.LazrsParallel


def _records(header: laspy.LasHeader, layout: Layout, part: slice) -> laspy.PackedPointRecord:
    original = layout.original
    points = laspy.PackedPointRecord.zeros(part.stop - part.start, header.point_format)
    if original:
        rows = original.records[part]
        # The standard fields go as one block of bytes, which is far quicker.
        size = header.point_format.num_standard_bytes
        _leading_bytes(points.array, size)[:] = _leading_bytes(rows, size)
        for old, new in layout.extra_names.items():
            points.array[new] = rows[old]
    for name, values in layout.columns.items():
        target = points.array if name in points.array.dtype.names else points
        target[name] = values[part]
    return points


def _leading_bytes(records: NDArray[Any], size: int) -> NDArray[Any]:
    layout = {"names": ["head"], "formats": [f"V{size}"], "itemsize": records.itemsize}
    return records.view(layout)["head"]


def _as_before(
    scan: Scan, original: LasOriginal, reserved: list[str]
) -> tuple[laspy.LasHeader, dict[str, str], las_extra_bytes.Descriptions]:
    """The file's own header and extra bytes, less the fields that we wrote."""
    header = copy.deepcopy(original.header)
    header.vlrs = VLRList(record for record in header.vlrs if record.user_id not in STALE_RECORDS)
    header.evlrs = VLRList(
        record for record in header.evlrs or () if record.user_id not in STALE_RECORDS
    )
    if header.version < (1, 1):  # laspy cannot write 1.0, which has the layout of 1.1
        header.version = Version(1, 1)
    names = kept_fields(scan, reserved)
    extra = [name for name in header.point_format.extra_dimension_names if name in names]
    header.point_format.dimensions = [
        dimension._replace(name=names.get(dimension.name, dimension.name))
        for dimension in header.point_format.dimensions
        if dimension.name not in scan.own_fields
    ]
    described = {names[name]: original.descriptions.get(name) for name in extra}
    descriptions = {name: entry for name, entry in described.items() if entry}
    return header, {name: names[name] for name in extra}, descriptions


def _append_extended_records(stream: BinaryIO, header: laspy.LasHeader) -> None:
    """laspy writes none for LAS 1.3, and leaves the waveforms' offset as it was."""
    if not header.evlrs:
        return
    first = stream.seek(0, io.SEEK_END)
    waveforms = 0
    for record in header.evlrs:
        if (record.user_id, record.record_id) == WAVEFORM_RECORD:
            waveforms = stream.tell()
        VLRList([record]).write_to(stream, as_extended=True)
    stream.seek(WAVEFORMS_AT)
    stream.write(struct.pack("<Q", waveforms))
    if header.version >= (1, 4):
        stream.seek(EXTENDED_RECORDS_AT)
        stream.write(struct.pack("<QI", first, len(header.evlrs)))
