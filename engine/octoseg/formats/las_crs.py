"""The coordinate system and units that a LAS header states."""

from typing import Any

from laspy import LasHeader

from octoseg.frames.frame import GEOCENTRIC, UNIT_LENGTHS, Units

PROJECTION_RECORDS = "LASF_Projection"
MODEL_TYPE_KEY = 1024
LINEAR_UNITS_KEY = 3076
VERTICAL_UNITS_KEY = 4099
PROJECTED_MODEL = 1
GEOCENTRIC_MODEL = 3
METRE = 9001
METRES_PER_EPSG_UNIT = {METRE: 1.0, 9002: UNIT_LENGTHS["ft"], 9003: UNIT_LENGTHS["us-ft"]}


def read_crs(header: LasHeader) -> dict[str, Any]:
    """As arguments of `Scan`. Unit keys outrank the CRS, which is often its metric twin."""
    records = [*header.vlrs, *(header.evlrs or [])]
    if not any(record.user_id == PROJECTION_RECORDS for record in records):
        return {}
    from pyproj import exceptions

    keys = {
        key.id: key.value_offset for record in records for key in getattr(record, "geo_keys", [])
    }
    try:
        crs = header.parse_crs()
    except exceptions.CRSError:
        crs = None
    # With a projection of the user's own, laspy reports the geographic system under it.
    model = keys.get(MODEL_TYPE_KEY)
    if crs is not None and crs.is_geographic and model in (PROJECTED_MODEL, GEOCENTRIC_MODEL):
        crs = None
    axes = crs.axis_info if crs is not None else []
    horizontal: float | None = None
    if crs is None or not crs.is_geographic:
        stated = axes[0].unit_conversion_factor if axes else 1.0
        horizontal = METRES_PER_EPSG_UNIT.get(keys.get(LINEAR_UNITS_KEY, 0), stated)
    stated = axes[2].unit_conversion_factor if len(axes) > 2 else horizontal or 1.0
    vertical = METRES_PER_EPSG_UNIT.get(keys.get(VERTICAL_UNITS_KEY, 0), stated)
    units = Units(horizontal, vertical)
    is_stated = crs is not None or units != Units() or keys.get(LINEAR_UNITS_KEY) == METRE
    is_geocentric = model == GEOCENTRIC_MODEL or (crs is not None and crs.is_geocentric)
    return {
        "crs": None if crs is None else crs.to_wkt(),
        "stated_units": units if is_stated else None,
        "stated_up": GEOCENTRIC if is_geocentric else "z",
    }
