"""What a LAS header says of its fields, which other formats carry in our note."""

from collections.abc import Mapping
from typing import Any

from octoseg.errors import ScanError
from octoseg.scan.scan import Scan

STANDARD_GPS_TIME = "standard_gps_time"  # a remark; false for seconds of the GPS week
NO_DATA = "no_data"  # a remark
WEEK_SECONDS = 7 * 24 * 3600


def las_remarks(scan: Scan) -> dict[str, Any]:
    remarks: dict[str, Any] = {}
    if scan.find("gps_time"):
        remarks[STANDARD_GPS_TIME] = has_standard_gps_time(scan)
    if scan.no_data:
        remarks[NO_DATA] = dict(scan.no_data)
    return remarks


def no_data_of(scan: Scan) -> Mapping[str, list[float]]:
    """As noted in an export of a LAS file."""
    noted = scan.remarks.get(NO_DATA)
    entries = noted.items() if isinstance(noted, dict) else ()
    return {
        name: values
        for name, values in entries
        if isinstance(values, list) and all(isinstance(value, int | float) for value in values)
    }


def has_standard_gps_time(scan: Scan) -> bool:
    if scan.tiles:
        kinds = set(map(has_standard_gps_time, scan.tiles))
        if len(kinds) > 1:
            raise ScanError("its tiles count GPS time in different ways; write them to a folder")
        return kinds.pop()
    if hasattr(scan.original, "records"):
        return bool(scan.original.header.global_encoding.gps_time_type)
    if STANDARD_GPS_TIME in scan.remarks:
        return bool(scan.remarks[STANDARD_GPS_TIME])
    name = scan.find("gps_time")
    times = scan.fields[name] if name else None
    return times is not None and bool(((times < 0) | (times > WEEK_SECONDS)).any())
