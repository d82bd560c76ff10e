"""The engine's frame: float32 metres around a local origin, subtracted in float64."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

EQUATOR_RADIUS, SQUARED_ECCENTRICITY = 6_378_137.0, 0.00669438  # WGS 84


class Units(NamedTuple):
    """Metres per unit of a file's coordinates."""

    horizontal: float | None = 1.0  # None for degrees
    vertical: float = 1.0


def local_points(axes: Iterable[NDArray[Any]], count: int, units: Units) -> NDArray[np.float32]:
    """The origin is the median: it moves with the scan, and a far stray point barely shifts it."""
    points = np.empty((count, 3), dtype=np.float32)
    origin = []
    with np.errstate(over="ignore"):
        for index, values in enumerate(axes):
            origin.append(_median(values))
            metres_per_unit = units.vertical if index == 2 else units.horizontal or 1.0
            shifted = np.subtract(values, origin[-1], dtype=np.float64)
            np.multiply(shifted, metres_per_unit, out=points[:, index], casting="same_kind")
    if units.horizontal is None:
        points[:, :2] *= _metres_per_degree(latitude=origin[1])
    return points


def _median(values: NDArray[Any]) -> float:
    finite = values[np.isfinite(values)]
    if len(finite) == 0:
        return 0.0
    finite.partition(len(finite) // 2)
    return float(finite[len(finite) // 2])


def _metres_per_degree(latitude: float) -> tuple[float, float]:
    """Eastward and northward."""
    radians = math.radians(latitude)
    flattening = 1 - SQUARED_ECCENTRICITY * math.sin(radians) ** 2
    across = math.radians(EQUATOR_RADIUS / math.sqrt(flattening))
    return across * math.cos(radians), across * (1 - SQUARED_ECCENTRICITY) / flattening
