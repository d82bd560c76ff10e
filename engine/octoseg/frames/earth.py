"""The Earth's shape, and what a coordinate reference system (CRS) does to lengths.

pyproj is imported only for a scan that has a CRS.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

EQUATOR_RADIUS = 6_378_137.0  # WGS 84
SQUARED_ECCENTRICITY = 0.00669438
LAND_HEIGHTS = (-1000.0, 9000.0)  # metres above the ellipsoid
# Survey projections keep closer to true scale than this, and their metres are taken as they are.
SCALE_TOLERANCE = 0.02
AREA_MARGIN = 5.0  # degrees
FAR_EAST = 1e7  # metres; the edge of a map of the world is further out


def metres_per_degree(latitude: float) -> tuple[float, float]:
    """Eastward and northward."""
    radians = math.radians(latitude if math.isfinite(latitude) else 0)
    flattening = 1 - SQUARED_ECCENTRICITY * math.sin(radians) ** 2
    across = math.radians(EQUATOR_RADIUS / math.sqrt(flattening))
    return across * math.cos(radians), across * (1 - SQUARED_ECCENTRICITY) / flattening


def east_north_up(position: NDArray[np.float64]) -> NDArray[np.float64]:
    """(3, 3): those directions as rows, at a geocentric position near the ground."""
    x, y, z = position
    longitude = math.atan2(y, x)
    latitude = math.atan2(z, math.hypot(x, y) * (1 - SQUARED_ECCENTRICITY))
    outward = np.array([math.cos(longitude), math.sin(longitude), 0])
    east = np.array([-math.sin(longitude), math.cos(longitude), 0])
    up = outward * math.cos(latitude) + (0, 0, math.sin(latitude))
    return np.array([east, np.cross(up, east), up])


def is_on_the_ground(position: NDArray[np.float64]) -> bool:
    """Whether these could be the geocentric metres of a place on land."""
    x, y, z = position
    height = math.hypot(x, y, z / math.sqrt(1 - SQUARED_ECCENTRICITY)) - EQUATOR_RADIUS
    return LAND_HEIGHTS[0] < height < LAND_HEIGHTS[1]


@lru_cache(maxsize=16)
def parsed(wkt: str) -> Any:
    """A `pyproj.CRS`, or None if the text is not one."""
    from pyproj import CRS
    from pyproj.exceptions import CRSError

    try:
        return CRS(wkt)
    except CRSError:
        return None


def is_geocentric(wkt: str | None) -> bool:
    crs = parsed(wkt) if wkt else None
    return crs is not None and bool(crs.is_geocentric)


def degrees_per_unit(wkt: str | None) -> float:
    """Of a CRS's longitudes and latitudes, which a few count in grads."""
    crs = parsed(wkt) if wkt else None
    if crs is None or not crs.is_geographic:
        return 1.0
    return round(math.degrees(crs.axis_info[0].unit_conversion_factor), 12)


def is_same_crs(first: str | None, second: str | None) -> bool:
    """In plan, however each is spelt."""
    if first == second:
        return True
    if not (first and second and parsed(first) and parsed(second)):
        return False
    return bool(parsed(first).to_2d().equals(parsed(second).to_2d(), ignore_axis_order=True))


def scale_correction(wkt: str, metres: NDArray[np.float64]) -> NDArray[np.float64]:
    """(2, 2): from a projection's metres at a place, (2,), to metres on the ground."""
    crs = parsed(wkt)
    to_degrees = _inverse_projection(wkt)
    if to_degrees is None:
        return np.eye(2)
    steps = (metres + np.array([[0, 0], [1, 0], [0, 1]])) / crs.axis_info[0].unit_conversion_factor
    places = np.column_stack(to_degrees(*steps.T, inverse=True))
    if not np.isfinite(places).all():
        return np.eye(2)
    angles = (places[1:] - places[0] + 180) % 360 - 180
    jacobian = (angles * metres_per_degree(latitude=places[0, 1])).T
    # The polar decomposition keeps the stretch and leaves the turn out: grid north stays.
    _, scales, directions = np.linalg.svd(jacobian)
    if np.abs(scales - 1).max() < SCALE_TOLERANCE or not _is_in_area(crs, *places[0]):
        return np.eye(2)
    return directions.T * scales @ directions


def map_width(wkt: str, metres: NDArray[np.float64]) -> float:
    """A projection's metres once round the Earth at a place, (2,). Not finite if it has none."""
    projection = _inverse_projection(wkt)
    if projection is None:
        return math.inf
    unit = parsed(wkt).axis_info[0].unit_conversion_factor
    x, y = metres / unit
    longitudes, _ = projection([x, x / 2], [y, y], inverse=True)
    degrees = abs((longitudes[0] - longitudes[1] + 180) % 360 - 180)
    return float(abs(metres[0]) / 2 * 360 / degrees) if degrees else math.inf


@lru_cache(maxsize=16)
def _inverse_projection(wkt: str) -> Any:
    from pyproj import Proj
    from pyproj.exceptions import ProjError

    crs = parsed(wkt)
    try:
        return Proj(crs.to_2d()) if crs is not None and crs.is_projected else None
    except ProjError:
        return None


def _is_in_area(crs: Any, longitude: float, latitude: float) -> bool:
    """Far outside it, the points were moved to a local origin and the CRS was left behind."""
    plan = crs.to_2d()
    plan = plan.source_crs if plan.is_bound else plan
    code = None if plan.area_of_use else plan.to_epsg()
    area = (parsed(f"EPSG:{code}") if code else plan).area_of_use
    if area is None:
        return True
    span = (area.east - area.west) % 360 or 360
    is_between = (longitude - area.west + AREA_MARGIN) % 360 <= span + 2 * AREA_MARGIN
    return is_between and area.south - AREA_MARGIN <= latitude <= area.north + AREA_MARGIN
