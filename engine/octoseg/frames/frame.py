"""The engine's frame: float32 metres, z up, around a local origin subtracted in float64."""

import math
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import ScanError
from octoseg.scan.fields import Fields, coordinate

EQUATOR_RADIUS, SQUARED_ECCENTRICITY = 6_378_137.0, 0.00669438  # WGS 84
UNIT_LENGTHS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048, "us-ft": 1200 / 3937, "in": 0.0254}
# For each way up, the file's axes that become our x, y and z. All are rotations, never mirrors.
UPRIGHT_AXES = {
    "z": ("x", "y", "z"),
    "y": ("x", "-z", "y"),
    "x": ("y", "z", "x"),
    "-z": ("x", "-y", "-z"),
    "-y": ("x", "z", "-y"),
    "-x": ("y", "-z", "-x"),
}
POINTS_AT_ONCE = 2**16  # so that the float64 values never leave the cache

Basis = Literal["stated", "chosen", "inferred", "assumed", "unclear"]


class Units(NamedTuple):
    """Metres per unit of a file's coordinates."""

    horizontal: float | None = 1.0  # None for degrees
    vertical: float = 1.0

    @classmethod
    def named(cls, name: str) -> "Units":
        if name not in UNIT_LENGTHS:
            raise ScanError(f"unknown unit {name!r}; choose from {', '.join(UNIT_LENGTHS)}")
        return cls(UNIT_LENGTHS[name], UNIT_LENGTHS[name])

    def __str__(self) -> str:
        plan, height = map(_unit_name, self)
        return plan if plan == height else f"{plan} in plan, {height} in height"


class Frame(NamedTuple):
    """How a file's coordinates are to be understood, and how that is known."""

    units: Units = Units()
    up: str = "z"
    basis: Basis = "stated"

    def __str__(self) -> str:
        return f"{self.units}, {self.up} up ({self.basis})"

    @property
    def axes(self) -> list[tuple[str, int]]:
        """For our x, y and z in turn: the file's axis, and its sign."""
        return [(name[-1], -1 if name[0] == "-" else 1) for name in UPRIGHT_AXES[self.up]]


def local_points(
    fields: Fields, count: int, frame: Frame, noise: NDArray[np.intp]
) -> NDArray[np.float32]:
    """The origin is the median, less the noise: it moves with the scan, and strays barely do."""
    axes, signs = zip(*((coordinate(fields, name), sign) for name, sign in frame.axes), strict=True)
    origin, (horizontal, vertical) = [_median(axis.stored, noise) for axis in axes], frame.units
    plan = (
        (horizontal, horizontal)
        if horizontal
        else _metres_per_degree(latitude=origin[1] * axes[1].scale + axes[1].offset)
    )
    factors = np.array([*plan, vertical]) * signs * [axis.scale for axis in axes]
    points = np.empty((count, 3), dtype=np.float32)
    with np.errstate(all="ignore"):
        for begin in range(0, count, POINTS_AT_ONCE):
            part = slice(begin, begin + POINTS_AT_ONCE)
            for index, axis in enumerate(axes):
                shifted = np.subtract(axis.stored[part], origin[index], dtype=np.float64)
                np.multiply(shifted, factors[index], out=points[part, index], casting="same_kind")
    return points


def finite(values: NDArray[Any]) -> NDArray[Any]:
    """Always a new array."""
    own = values.copy()
    is_finite = own.dtype.kind != "f" or np.isfinite(own)
    return own if np.all(is_finite) else own[is_finite]


def _median(values: NDArray[Any], without: NDArray[np.intp]) -> float:
    own = finite(np.delete(values, without) if 0 < len(without) < len(values) else values)
    if len(own) == 0:
        return 0.0
    own.partition(len(own) // 2)
    return float(own[len(own) // 2])


def _metres_per_degree(latitude: float) -> tuple[float, float]:
    """Eastward and northward."""
    radians = math.radians(latitude if math.isfinite(latitude) else 0)
    flattening = 1 - SQUARED_ECCENTRICITY * math.sin(radians) ** 2
    across = math.radians(EQUATOR_RADIUS / math.sqrt(flattening))
    return across * math.cos(radians), across * (1 - SQUARED_ECCENTRICITY) / flattening


def _unit_name(metres: float | None) -> str:
    if metres is None:
        return "degrees"
    names = (name for name, own in UNIT_LENGTHS.items() if math.isclose(own, metres, rel_tol=1e-7))
    return next(names, f"{metres:g} m")
