"""The unit and the way up of a scan whose file does not say, from its points.

Metres and z stand unless the points clearly say otherwise. Where they speak against them, but not
for one other frame, the frame is "unclear" and the user is asked.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from octoseg.frames import earth
from octoseg.frames.frame import (
    DEGREES,
    GEOCENTRIC,
    Finding,
    Frame,
    Units,
    is_tilt,
    spell_direction,
)
from octoseg.frames.levelling import refined
from octoseg.frames.sampling import PROBES, main_cluster, quantiles
from octoseg.frames.shape import SAMPLE_SIZE, Shape
from octoseg.frames.weighing import weigh

MIN_POINTS = 500

type Floats = NDArray[np.float64]
Sampler = Callable[[int], Floats]  # at most so many finite points, in the file's coordinates


def looks_like_degrees(sample: Floats) -> bool:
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
    sampler: Sampler, count: int, units: Units | None, up: str | None, hint: Frame | None
) -> Finding:
    """What is given stays. A `hint` is a frame that may have been guessed before."""
    sample = sampler(SAMPLE_SIZE)
    if units is None and up in (None, "z") and looks_like_degrees(sample):
        return Finding(Frame(Units.named(DEGREES), "z", "inferred"))
    if units and units.horizontal is None:
        return Finding(Frame(units, up or "z", hint.basis if hint else "stated"))

    cluster = main_cluster(sample)
    usual = Frame(units or Units(), up or "z", "assumed")
    is_on_earth = up is None and earth.is_on_the_ground(cluster[0] * usual.units.vertical)
    # Near the equator, z is as small as a height, and a northing as large as the Earth's radius.
    if is_on_earth and abs(cluster[0, 2]) * usual.units.vertical > earth.LAND_HEIGHTS[1]:
        return Finding(Frame(usual.units, GEOCENTRIC, "inferred"))
    if len(cluster) < MIN_POINTS or _is_one_plane(cluster):
        return Finding(Frame(units or (hint or usual).units, up or (hint or usual).up, "assumed"))

    shape = Shape.of(cluster, count=count * len(cluster) // len(sample))
    found = weigh(shape, cluster[0], units=units, up=up, hint=hint, may_be_geocentric=is_on_earth)
    if up is None and is_tilt(found.frame.up) and not (hint and hint.up == found.frame.up):
        every_point = sampler(max(count, SAMPLE_SIZE))
        zenith = refined(found.frame.rotation_at(cluster[0])[2], every_point)
        return found._replace(frame=found.frame._replace(up=spell_direction(zenith)))
    return found


def _is_one_plane(points: Floats) -> bool:
    """Which has neither a size nor a way up of its own."""
    least, _, most = np.linalg.eigvalsh(np.cov(points[:PROBES].T))
    return bool(least <= 1e-7 * most)
