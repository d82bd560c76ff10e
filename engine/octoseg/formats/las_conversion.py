"""A scan from any other format as a LAS 1.4 header and its columns."""

import math
from contextlib import suppress
from typing import Any

import laspy
import numpy as np
from laspy.header import GpsTimeType
from laspy.vlrs.known import WktCoordinateSystemVlr
from numpy.typing import NDArray

from octoseg.errors import ScanError
from octoseg.formats.field_remarks import former_name
from octoseg.formats.las_crs import read_crs
from octoseg.formats.las_facts import has_standard_gps_time
from octoseg.labels.labels import kept_fields, unused_name
from octoseg.scan.colors import CHANNELS
from octoseg.scan.scan import AXES, Scan, plain_name

MAX_NAME_BYTES = 32
MAX_VALUES_A_FIELD = 3
COARSEST_STEP = 0.001  # metres
STEPS_EACH_WAY = 2e9  # within int32

type Columns = dict[str, NDArray[Any]]


def converted(scan: Scan, reserved: list[str]) -> tuple[laspy.LasHeader, Columns, dict[str, str]]:
    """Each field goes to its standard place if it fits there, and else to extra bytes.

    Also gives their names there.
    """
    header = _header(scan)
    columns, is_lost = _coordinates(scan, header)
    placed = set(AXES)
    for index, channel in enumerate(CHANNELS if scan.colors is not None else ()):
        name = scan.color_fields[index] if scan.color_fields else None
        stored = scan.fields[name] if name else None
        if stored is not None and stored.dtype.str[1:] == "u2":
            columns[channel] = stored
        elif _is_deeper(scan.fields.get(f"original_{channel}"), stored):
            columns[channel] = scan.fields[f"original_{channel}"]
            placed.add(f"original_{channel}")
        else:
            columns[channel] = scan.colors[:, index] * np.uint16(257)  # type: ignore[index]
        # Fractions do not survive as 8 bits, so they follow as original_red and so on.
        if name and (columns[channel] is stored or np.array_equal(stored, columns[channel] >> 8)):
            placed.add(name)

    standard = {entry.name: entry for entry in header.point_format.standard_dimensions}
    taken = {*standard, *header.point_format.dtype().names, *reserved}
    names = {}
    for name, new_name in kept_fields(scan, reserved).items():
        if name in placed:
            continue
        values = scan.fields[name]
        place = standard.get(plain_name(name))
        if place is not None and place.name not in columns and _fits(values, place):
            columns[place.name] = values.astype(place.dtype or np.uint8)
            names[name] = place.name
        else:
            former = former_name(scan, name)
            if former != name and len(former.encode()) <= MAX_NAME_BYTES:
                new_name = former
            new_name = unused_name(new_name, [*taken, *columns])
            header.add_extra_dim(_extra_bytes(new_name, values, no_data=scan.no_data.get(name)))
            columns[new_name] = values
            names[name] = new_name
    if is_lost.any():
        columns["withheld"] = columns.get("withheld", np.uint8(0)) | is_lost
    return header, columns, names


def _is_deeper(deep: NDArray[Any] | None, shown: NDArray[Any] | None) -> bool:
    """Whether these are the 16 bits of a colour that our PLY shows in 8, and nobody repainted."""
    if deep is None or shown is None:
        return False
    return deep.dtype.str[1:] == "u2" and np.array_equal(deep >> 8, shown)


def _header(scan: Scan) -> laspy.LasHeader:
    has_color = scan.color_fields or scan.colors is not None
    header = laspy.LasHeader(version="1.4", point_format=7 if has_color else 6)
    header.generating_software = "Octoseg"
    header.global_encoding.wkt = True  # these point formats require it, even without a CRS
    header.global_encoding.gps_time_type = GpsTimeType(has_standard_gps_time(scan))
    if scan.crs and (wkt := _as_wkt_1(scan.crs)):
        header.vlrs.append(WktCoordinateSystemVlr(wkt))
        # Many files give feet beside a CRS in metres. Alone it would mislead, so it is only noted.
        if str(read_crs(header)["stated_units"]) != str(scan.units):
            header.vlrs.pop()
    return header


def _as_wkt_1(wkt: str) -> str | None:
    """The form that LAS 1.4 requires. It has no 3D geographic systems; our note keeps those."""
    from pyproj import CRS
    from pyproj.exceptions import CRSError

    crs = CRS.from_wkt(wkt)
    for form in (crs, crs.to_2d()):
        with suppress(CRSError):
            return form.to_wkt("WKT1_GDAL")
    return None


def _coordinates(scan: Scan, header: laspy.LasHeader) -> tuple[Columns, NDArray[np.bool_]]:
    """At the finest decimal scale that fits. Also the points that have no finite coordinates."""
    low, high = scan.bounds
    header.offsets = np.round((low + high) / 2)
    reach = np.maximum(np.maximum(high - header.offsets, header.offsets - low), 1)
    header.scales = np.array([10.0 ** math.ceil(math.log10(r / STEPS_EACH_WAY)) for r in reach])
    if header.scales.max() * scan.units.vertical > COARSEST_STEP:
        raise ScanError("LAS cannot hold points so far apart to a millimetre; write PLY instead")
    columns: Columns = {}
    is_lost = np.zeros(len(scan), dtype=bool)  # LAS has no NaN, so such a point is withheld
    for axis, offset, scale in zip(AXES, header.offsets, header.scales, strict=True):
        steps = np.rint((scan.fields[axis] - offset) / scale)
        is_lost |= ~np.isfinite(steps)
        steps = np.nan_to_num(steps, copy=False, posinf=0, neginf=0)
        columns[axis.upper()] = steps.astype(np.int32)
    return columns, is_lost


def _extra_bytes(
    name: str, values: NDArray[Any], no_data: list[float] | None
) -> laspy.ExtraBytesParams:
    if values.dtype == object:
        raise ScanError(f"LAS cannot hold the list property {name!r}; write PLY instead")
    if values[0].size > MAX_VALUES_A_FIELD and values.dtype != np.uint8:
        raise ScanError(f"LAS cannot describe {name!r}; write PLY, or tiles to a folder")
    if len(name.encode()) > MAX_NAME_BYTES:
        raise ScanError(f"LAS cannot hold a field name as long as {name!r}; write PLY instead")
    base = np.dtype(np.uint8) if values.dtype == bool else values.dtype.newbyteorder("<")
    base = np.dtype("<f4") if base == np.float16 else base
    fits = no_data is not None and len(no_data) == values[0].size
    return laspy.ExtraBytesParams(
        name, np.dtype((base, values.shape[1:])), no_data=no_data if fits else None
    )


def _fits(values: NDArray[Any], dimension: Any) -> bool:
    if values.ndim > 1 or values.dtype == object:
        return False
    if dimension.kind == laspy.DimensionKind.FloatingPoint:
        return True
    is_in_range = (values >= dimension.min) & (values <= dimension.max)
    return bool((is_in_range & (values == np.round(values))).all())
