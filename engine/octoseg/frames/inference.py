"""The unit and the way up of a scan whose file does not say, from its shape.

Metres and z stand unless the shape clearly says otherwise. Where it only hints, the frame is
"unclear", and the user is asked.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.frames import earth
from octoseg.frames.facets import Facets
from octoseg.frames.frame import DEGREES, GEOCENTRIC, UPRIGHT_AXES, Frame, Units
from octoseg.frames.sampling import PROBES, main_cluster, quantiles

SWAPPED = (
    "x and y look like latitude and longitude, in that order; "
    "swap them or name them so in a header, or else give --unit"
)
MIN_POINTS, FACETS = 500, 2000
CANDIDATES = {"z": (2, 1), "y": (1, 1), "-y": (1, -1)}  # an axis and its sign
MIN_FLOOR_SHARE = 0.04
# Another axis's lead in `Stance.score` over z. Of generated z-up scenes, 1 in 200 gives the first.
CLEAR_LEAD, DOUBTFUL_LEAD = 2.2, -0.3
STOREY = (2.1, 3.4)  # metres


class Stance(NamedTuple):
    """A scan with one of its axes taken as up. Lengths are in the file's units."""

    height: float
    narrow_side: float
    wide_side: float
    floor: float  # the shares of its surface that are level and lowest, level and highest, upright
    ceiling: float
    walls: float
    settling: float  # how far what stands inside keeps to the lower half, up to 0.2

    @property
    def has_floor(self) -> bool:
        return self.floor > MIN_FLOOR_SHARE

    @property
    def score(self) -> float:
        """Scans are wider than high, have a floor, and things stand on it. These are log odds."""
        digits = self.height / 10 ** math.floor(math.log10(self.height))
        is_storey = self.has_floor and STOREY[0] < digits < STOREY[1]
        flatness = math.log(self.narrow_side / self.height)
        return 3 * flatness + 3.5 * self.floor**0.5 + 6.5 * self.settling + 1.5 * is_storey


class Finding(NamedTuple):
    frame: Frame
    doubt: str = ""  # why the frame is unclear, and the option that settles it

    @classmethod
    def unclear(cls, frame: Frame, doubt: str) -> "Finding":
        return cls(frame._replace(basis="unclear"), doubt)


def looks_like_degrees(sample: NDArray[np.float64]) -> bool:
    """A degree is 100 km, so land in degrees is a needle: far higher than wide."""
    plan = main_cluster(sample[:PROBES, :2])
    if np.abs(plan).max() > 360:
        return False
    low, high = quantiles(plan.T, 0.02, 0.98)
    width = (high - low).max()
    bottom, top = quantiles(sample[:PROBES, 2], 0.02, 0.98)
    is_speck = width < 0.005 and np.abs(plan[0]).max() > 1000 * width  # of land that is quite flat
    return bool(0 < width < 1 and len(plan) > 10 and (top - bottom > 100 * width or is_speck))


def infer_frame(
    sample: NDArray[np.float64], count: int, units: Units | None, up: str | None, hint: Frame | None
) -> Finding:
    if units is None and up in (None, "z") and looks_like_degrees(sample):
        frame = Frame(Units.named(DEGREES), "z", "inferred")
        if abs(np.median(sample[:, 1])) > 90:
            return Finding.unclear(frame, SWAPPED)
        return Finding(frame)
    if units and units.horizontal is None:
        return Finding(Frame(units, up or "z", "stated"))
    sample = main_cluster(sample)
    if up == GEOCENTRIC or (
        up is None
        and earth.is_on_the_ground(sample[0] * (units or Units()).vertical)
        and abs(sample[0, 2]) > earth.LAND_HEIGHTS[1]
    ):
        return Finding(Frame(units or Units(), GEOCENTRIC, "inferred"))
    if up and up not in UPRIGHT_AXES:
        return Finding(Frame(units or Units(), up, "assumed"))
    frame = _by_shape(sample, units, up)
    if frame.basis == "unclear":
        return Finding(frame, "its shape leaves doubt; give --unit and --up")
    return Finding(frame)


def _by_shape(sample: NDArray[np.float64], units: Units | None, up: str | None) -> Frame:
    """From (n, 3) finite points in the file's own coordinates. What is given stays."""
    facets = _even_facets(sample)
    if facets is None:
        return Frame(units or Units(), up or "z", "assumed")
    is_up_clear = is_unit_clear = True
    found_up, found_units = up, units
    if found_up is None:
        found_up, is_up_clear = _way_up(facets)
    if found_units is None:
        stance = _stance(facets, "xyz".index(found_up[-1]), -1 if found_up[0] == "-" else 1)
        unit, is_unit_clear = _unit(stance)
        found_units = Units.named(unit)
    if not (is_up_clear and is_unit_clear):
        return Frame(found_units, found_up, "unclear")
    is_usual = (found_units, found_up) == (units or Units(), up or "z")
    return Frame(found_units, found_up, "assumed" if is_usual else "inferred")


def _way_up(facets: Facets) -> tuple[str, bool]:
    stances = {name: _stance(facets, *axis) for name, axis in CANDIDATES.items()}
    usual = stances.pop("z")
    name, other = max(stances.items(), key=lambda entry: entry[1].score)
    lead, is_slab = other.score - usual.score, other.narrow_side > 3 * other.height
    if lead < DOUBTFUL_LEAD or not (other.has_floor or is_slab):
        return "z", True
    # A façade looks just like land on its side.
    is_facade = other.narrow_side > 7 * other.height and other.ceiling < MIN_FLOOR_SHARE
    is_facade |= is_slab and 8 < other.narrow_side < 100 and other.walls + other.ceiling < 0.2
    return (name, True) if lead > CLEAR_LEAD and other.has_floor and not is_facade else ("z", False)


def _unit(stance: Stance) -> tuple[str, bool]:
    height, width = stance.height, stance.wide_side
    is_built = stance.has_floor and stance.floor + stance.walls > 0.2
    if height > 6000 or (is_built and height > 600):  # nothing built is that high in metres
        return "mm", width > 1800
    if is_built and height > 70 and 180 < width < 60 * height:
        # Without a ceiling or many walls, this could be a town with towers.
        is_room = 180 < height < 450 and stance.ceiling + stance.walls > 0.2
        return ("cm", True) if is_room else ("m", False)
    could_be_feet = is_built and 7 < height < 12 and stance.ceiling > 0.15
    return "m", not (could_be_feet or (height > 70 and height > width / 5) or height > 1500)


def _even_facets(sample: NDArray[np.float64]) -> Facets | None:
    """Spread over the scan, however dense it is near the scanner, and without its strays."""
    if len(sample) < MIN_POINTS:
        return None
    low, high = _core(sample)
    sides = high - low
    if not 1e-9 < np.median(sides) <= sides.max() < 1e12:
        return None
    sample = sample[(np.abs(sample - (low + high) / 2) <= 0.55 * sides).all(axis=1)] - low
    cells = np.floor(sample * (50 / np.median(sides))) @ [1, 1e5, 1e10]
    even = sample[np.sort(np.unique(cells, return_index=True)[1])]
    return Facets.at(even[:: len(even) // FACETS + 1], sample)


def _stance(facets: Facets, axis: int, sign: int) -> Stance:
    low, high = _core(facets.points)
    sides = np.maximum(high - low, (high - low).max() / 1e4 + 1e-12)
    shares = (facets.points - (low + high) / 2) / sides  # from -0.5 to 0.5
    rise, is_level = shares[:, axis] * sign, facets.are_level(axis)
    inside = rise[(np.abs(shares) < 0.41).all(axis=1)]
    narrow, wide = sorted(np.delete(sides, axis))
    return Stance(
        sides[axis],
        narrow,
        wide,
        float((is_level & (rise < -0.35)).mean()),
        float((is_level & (rise > 0.35)).mean()),
        float(facets.are_upright(axis).mean()),
        -inside.clip(-0.2, 0.2).sum() / (len(inside) + 30),
    )


def _core(points: NDArray[np.floating]) -> NDArray[np.float64]:
    return np.quantile(points, [0.005, 0.995], axis=0, method="nearest")
