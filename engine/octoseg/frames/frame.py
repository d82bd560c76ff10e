"""How a file's coordinates are to be understood: their unit, and which way is up."""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import ScanError
from octoseg.frames import earth

UNIT_LENGTHS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048, "us-ft": 1200 / 3937, "in": 0.0254}
DEGREES = "deg"  # longitude and latitude, with heights in metres
ANGLE_NAMES = {0.9: "grads"}
UNIT_NAMES = (*UNIT_LENGTHS, DEGREES)
# For each way up, the file's axes that become our x, y and z. All are rotations, never mirrors.
UPRIGHT_AXES = {
    "z": ("x", "y", "z"),
    "y": ("x", "-z", "y"),
    "x": ("y", "z", "x"),
    "-z": ("x", "-y", "-z"),
    "-y": ("x", "z", "-y"),
    "-x": ("y", "-z", "-x"),
}
GEOCENTRIC = "earth"  # up is away from the Earth, wherever the points lie
DIRECTIONS = {
    name: np.eye(3)["xyz".index(name[-1])] * (-1 if name[0] == "-" else 1) for name in UPRIGHT_AXES
}

Basis = Literal["stated", "chosen", "inferred", "assumed", "unclear"]


class Units(NamedTuple):
    """Metres per unit of a file's coordinates."""

    horizontal: float | None = 1.0  # None for degrees
    vertical: float = 1.0

    @classmethod
    def named(cls, name: str) -> "Units":
        if name in (DEGREES, "degrees"):
            return cls(horizontal=None)
        if name not in UNIT_LENGTHS:
            raise ScanError(f"unknown unit {name!r}; choose from {', '.join(UNIT_NAMES)}")
        return cls(UNIT_LENGTHS[name], UNIT_LENGTHS[name])

    @property
    def name(self) -> str | None:
        """As `--unit` spells it, if it can."""
        return next((name for name in UNIT_NAMES if str(Units.named(name)) == str(self)), None)

    def __str__(self) -> str:
        plan, height = map(_unit_name, self)
        return plan if plan == height else f"{plan} in plan, {height} in height"


class Frame(NamedTuple):
    """How a file's coordinates are to be understood, and how that is known."""

    units: Units = Units()
    up: str = "z"  # as `--up` spells it: an axis, `GEOCENTRIC`, or a direction such as "0,-0.4,0.9"
    basis: Basis = "stated"
    angle: float = 1.0  # degrees per unit of longitude and latitude; from the CRS, so not stored

    def __str__(self) -> str:
        units = str(self.units)
        if self.angle != 1:
            units = units.replace("degrees", ANGLE_NAMES.get(self.angle, f"{self.angle:g}°"))
        return f"{units}, {self.up_title} ({self.basis})"

    def under(self, crs: str | None) -> "Frame":
        """With the unit of angles that a CRS has."""
        return self._replace(angle=1.0 if self.units.horizontal else earth.degrees_per_unit(crs))

    @property
    def up_title(self) -> str:
        if self.up in UPRIGHT_AXES:
            return f"{self.up} up"
        if self.up == GEOCENTRIC:
            return "geocentric"
        zenith = _direction(self.up)
        axis = nearest_axis(zenith)
        return (
            f"{axis} up, tilted {math.degrees(math.acos(min(zenith @ DIRECTIONS[axis], 1))):.0f}°"
        )

    def to_json(self) -> list[Any]:
        return [list(self.units), self.up, self.basis]

    @classmethod
    def from_json(cls, stored: Sequence[Any]) -> "Frame":
        """Raises `ScanError` if it is no frame."""
        try:
            (horizontal, vertical), up, basis = stored
            units = Units(None if horizontal is None else float(horizontal), float(vertical))
            check_up(up)
        except (TypeError, ValueError, AttributeError) as error:
            raise ScanError(f"{stored!r} is not a frame") from error
        if basis not in get_args(Basis) or not all(v is None or 0 < v < 1e6 for v in units):
            raise ScanError(f"{stored!r} is not a frame")
        return cls(units, up, basis)

    def rotation_at(self, position: NDArray[np.float64]) -> NDArray[np.float64]:
        """(3, 3): our x, y and z as rows, in the file's axes, at a place in its coordinates."""
        if self.up == GEOCENTRIC:
            return earth.east_north_up(position * self.units.vertical)
        return rotation_to(_direction(self.up))

    def matrix_at(self, position: NDArray[np.float64]) -> NDArray[np.float64]:
        """(3, 3): from a step in the file's coordinates at `position` to metres, z up."""
        rotation = self.rotation_at(position)
        horizontal, vertical = self.units
        plan = (
            (horizontal, horizontal)
            if horizontal
            else self.angle * np.array(earth.metres_per_degree(float(position[1]) * self.angle))
        )
        return np.array([*plan, vertical])[:, None] * rotation


class Finding(NamedTuple):
    frame: Frame
    doubt: str = ""  # why the frame is unclear, and the option that settles it

    @classmethod
    def unclear(cls, frame: Frame, doubt: str) -> "Finding":
        return cls(frame._replace(basis="unclear"), doubt)


def is_tilt(up: str) -> bool:
    return up not in DIRECTIONS and up != GEOCENTRIC


def check_up(up: str) -> None:
    if up != GEOCENTRIC:
        _direction(up)


def spell_direction(zenith: NDArray[np.float64]) -> str:
    """To a twentieth of a degree, so that rounding in the estimate does not show in the labels."""
    return ",".join(f"{round(value, 3) + 0:g}" for value in zenith.tolist())


def nearest_axis(direction: NDArray[np.float64]) -> str:
    return max(DIRECTIONS, key=lambda name: float(DIRECTIONS[name] @ direction))


def rotation_to(zenith: NDArray[np.float64]) -> NDArray[np.float64]:
    """Stands the nearest axis up, then levels by the shortest turn (Rodrigues' formula)."""
    upright = np.array([DIRECTIONS[name] for name in UPRIGHT_AXES[nearest_axis(zenith)]])
    x, y, z = upright @ zenith
    cross = np.array([[0, 0, -x], [0, 0, -y], [x, y, 0]])
    return (np.eye(3) + cross + cross @ cross / (1 + z)) @ upright


def _direction(up: str) -> NDArray[np.float64]:
    if up in DIRECTIONS:
        return DIRECTIONS[up]
    try:
        vector = np.array([float(part) for part in up.split(",")])
    except ValueError:
        vector = np.zeros(0)
    if len(vector) != 3 or not 0 < math.hypot(*vector) < math.inf:
        raise ScanError(
            f"unknown up axis {up!r}; choose from {', '.join(UPRIGHT_AXES)}, {GEOCENTRIC}, "
            "or give a direction such as 0,-0.4,0.9"
        )
    return vector / math.hypot(*vector)


def _unit_name(metres: float | None) -> str:
    if metres is None:
        return "degrees"
    for name, length in UNIT_LENGTHS.items():
        if math.isclose(length, metres, rel_tol=1e-7):
            return name
    return f"{metres:g} m"
