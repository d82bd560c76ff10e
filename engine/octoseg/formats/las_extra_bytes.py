"""The record that describes a LAS file's extra bytes.

laspy 2.7 cannot be left to it. It refuses 8 or more untyped bytes, whose count it takes for flags,
and on writing it drops the no-data values and declares a wrong minimum and maximum.
"""

import io
import re
from collections.abc import Mapping
from typing import BinaryIO

import laspy
from laspy.vlrs.known import ExtraBytesStruct, ExtraBytesVlr

from octoseg.errors import ScanError

USER = "LASF_Spec"
RECORD = 4
HIDDEN_USER = "LASF_Hide"  # under which laspy leaves the record unread
RECORD_START = re.compile(rb"LASF_Spec(\0.{6}\x04\0)", re.DOTALL)
POINTS_START_AT = 96  # where the header gives the offset of the points
UNDESCRIBED = "Un-registered ExtraBytes"  # laspy's words for bytes that no record names

Descriptions = Mapping[str, ExtraBytesStruct]  # by field


def read_header(stream: BinaryIO) -> tuple[laspy.LasHeader, Descriptions]:
    """The header, without that record but with its fields in the point format."""
    stream.seek(POINTS_START_AT)
    points_start = int.from_bytes(stream.read(4), "little")
    stream.seek(0)
    hidden = RECORD_START.sub(HIDDEN_USER.encode() + rb"\1", stream.read(points_start))
    header = laspy.LasHeader.read_from(io.BytesIO(hidden))
    header.read_evlrs(stream)
    records = header.vlrs.get_by_id(HIDDEN_USER, [RECORD])
    for record in records:
        header.vlrs.remove(record)
    records += header.evlrs.extract("ExtraBytesVlr") if header.evlrs else []
    if not records or not header.point_format.num_extra_bytes:
        return header, {}
    parsed = ExtraBytesVlr()
    parsed.parse_record_data(records[0].record_data_bytes())
    _describe(header.point_format, parsed.extra_bytes_structs)
    return header, {entry.format_name(): entry for entry in parsed.extra_bytes_structs}


def no_data_values(descriptions: Descriptions) -> dict[str, list[float]]:
    """As the fields' values are, which is after scaling."""
    values = {}
    for name, entry in descriptions.items():
        if entry.data_type and entry.no_data is not None:
            scaled = entry.no_data if entry.scale is None else entry.no_data * entry.scale
            values[name] = (scaled if entry.offset is None else scaled + entry.offset).tolist()
    return values


def add_fields(header: laspy.LasHeader, fields: list[laspy.ExtraBytesParams]) -> None:
    """Undescribed bytes stay so, and last, which is the only place where they can be."""
    dimensions = header.point_format.dimensions
    undescribed = [dimensions.pop()] if dimensions[-1].description == UNDESCRIBED else []
    header.add_extra_dims(fields)
    dimensions.extend(undescribed)


def finish_record(header: laspy.LasHeader, originals: Descriptions) -> None:
    """Puts back the file's own descriptions, as bytes that laspy will not change."""
    (record,) = header.vlrs.extract("ExtraBytesVlr")
    content = b""
    for made in record.extra_bytes_structs:
        entry = ExtraBytesStruct.from_buffer_copy(originals.get(made.format_name(), made))
        entry.name = made.name
        if entry.data_type:
            entry.options &= ~(entry.MIN_BIT_MASK | entry.MAX_BIT_MASK)
            entry._min = entry._max = type(entry._min)()
        content += bytes(entry)
    header.vlrs.append(laspy.VLR(USER, RECORD, record.description, content))


def _describe(point_format: laspy.PointFormat, entries: list[ExtraBytesStruct]) -> None:
    size = point_format.size
    undescribed = point_format.dimensions.pop()
    for entry in entries:
        if entry.data_type:
            alone = ExtraBytesVlr()
            alone.extra_bytes_structs = [entry]
            (field,) = alone.type_of_extra_dims()
        else:
            field = laspy.ExtraBytesParams(entry.format_name(), entry.dtype())
        point_format.add_extra_dimension(field)
    rest = size - point_format.size
    if rest < 0:
        raise ScanError("the file is damaged: it describes more extra bytes than its points have")
    if rest:
        point_format.dimensions.append(undescribed._replace(num_bits=8 * rest, num_elements=rest))
