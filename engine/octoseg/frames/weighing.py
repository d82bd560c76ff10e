"""From the classifier's scores and strong priors for metres and z up, to a frame or a doubt."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from octoseg.frames.classifier import shipped_classifier
from octoseg.frames.frame import (
    DIRECTIONS,
    GEOCENTRIC,
    Finding,
    Frame,
    Units,
    is_tilt,
    spell_direction,
)
from octoseg.frames.levelling import up_candidates
from octoseg.frames.sampling import quantiles
from octoseg.frames.shape import Shape

# Log priors. Feet and inches are weighed only so as to ask: too much else is their size.
UNIT_PRIORS = {"m": 0.0, "cm": -4.0, "mm": -4.0, "ft": -5.0, "in": -6.0}
INFERRED_UNITS = ("m", "cm", "mm")
UP_PRIORS = {"z": 0.0, "y": -4.0, "x": -8.0, "-z": -5.0, "-y": -6.0, "-x": -8.0}
SLIGHT_TILT_PRIOR = -3.5  # within 45 degrees of z
TILT_PRIOR = -8.0
HINT_PRIOR = 1.0
OUTDOOR_PRIOR = -3.5  # surveys are seldom in any but the usual frame
# Scanners' apps write whole rooms, any way up. Parts are cut out later, in programs with z up.
WHOLE_ROOM_PRIOR = 2.5
WHOLE_ROOM_SIDE = 3.8  # metres
HIGHEST_ROOM = 5.0
# Posteriors: what the usual value needs to stand, and another to take its place.
STANDS = 0.2
CLEAR = 0.85
SAME_WAY = math.cos(math.radians(10))

type Floats = NDArray[np.float64]


def weigh(
    shape: Shape,
    position: Floats,
    *,
    units: Units | None,
    up: str | None,
    hint: Frame | None,
    may_be_geocentric: bool,
) -> Finding:
    """Among all units and ways up but those that are given. The first of each is the usual one."""
    up_priors = {up: 0.0} if up else _up_priors(shape, hint, may_be_geocentric)
    unit_priors = {units: 0.0} if units else _unit_priors(hint)
    rotations = np.array([Frame(up=name).rotation_at(position) for name in up_priors])
    posterior = _posterior(shape, rotations, up_priors, unit_priors)

    is_same_way = rotations[:, 2] @ rotations[:, 2].T > SAME_WAY
    way, is_up_clear = _decided(posterior.sum(axis=1), [*up_priors.values()], is_same_way)
    is_same_unit = np.eye(len(unit_priors))
    unit, is_unit_clear = _decided(posterior[way], [*unit_priors.values()], is_same_unit)
    frame = Frame([*unit_priors][unit], [*up_priors][way], "inferred" if way or unit else "assumed")
    doubts = []
    if not is_unit_clear or (unit and frame.units.name not in INFERRED_UNITS):
        doubts.append(
            f"its size does not suit metres, so give --unit (perhaps --unit {frame.units})"
        )
    if not is_up_clear:
        doubts.append(f"it does not seem to stand z up, so give --up (perhaps --up={frame.up})")
    return Finding.unclear(frame, "; ".join(doubts)) if doubts else Finding(frame)


def _up_priors(shape: Shape, hint: Frame | None, may_be_geocentric: bool) -> dict[str, float]:
    priors = dict(UP_PRIORS)
    for zenith in up_candidates(shape.facets)[len(DIRECTIONS) :]:
        priors[spell_direction(zenith)] = SLIGHT_TILT_PRIOR if zenith[2] > 0.7 else TILT_PRIOR
    if may_be_geocentric:
        priors[GEOCENTRIC] = UP_PRIORS["y"] - OUTDOOR_PRIOR
    return priors | ({hint.up: HINT_PRIOR} if hint else {})


def _unit_priors(hint: Frame | None) -> dict[Units, float]:
    priors = {Units.named(name): prior for name, prior in UNIT_PRIORS.items()}
    return priors | ({hint.units: HINT_PRIOR} if hint else {})


def _posterior(
    shape: Shape, rotations: Floats, up_priors: dict[str, float], unit_priors: dict[Units, float]
) -> Floats:
    """(ways up, units), but for a factor."""
    classifier = shipped_classifier()
    lengths = np.array([units.vertical for units in unit_priors])
    scores = classifier.scores(shape, zeniths=rotations[:, 2], unit_lengths=lengths)
    by_up = np.array([*up_priors.values()])[:, None, None]
    by_unit = np.array([*unit_priors.values()])[:, None]
    is_unusual = (by_up < 0) | (by_unit < 0)
    is_outdoor = ~np.isin(classifier.domains, classifier.levelled)
    low, high = quantiles(rotations @ shape.facets.points.T, 0.01, 0.99)
    x, y, z = np.multiply.outer(high - low, lengths)[..., None]  # each (ways up, units, 1)
    is_whole = (np.minimum(x, y) > WHOLE_ROOM_SIDE) & (z < HIGHEST_ROOM)
    scores += by_up + by_unit + OUTDOOR_PRIOR * (is_unusual & is_outdoor)
    scores += WHOLE_ROOM_PRIOR * ((by_up < 0) & is_whole & ~is_outdoor)
    # Ten metres of land are the size of a room in feet, but far sparser.
    is_only_asked = np.array([units.name not in INFERRED_UNITS for units in unit_priors])[:, None]
    scores += classifier.sparseness_priors(shape.spacing * lengths) * (
        is_only_asked & (by_unit < 0)
    )
    # A scan of no domain gives no reason to turn or scale it, and a hillside none to level it.
    scores[is_unusual[..., 0], -1] = -np.inf
    is_levelled = np.array([is_tilt(up) for up in up_priors])[:, None, None] & (by_up < 0)
    scores = np.where(is_levelled & is_outdoor, -np.inf, scores)
    return np.exp(scores - scores.max()).sum(axis=2)


def _decided(weights: Floats, priors: list[float], is_alike: NDArray[Any]) -> tuple[int, bool]:
    """The index of the value to take, and whether that is clear."""
    shares = weights / weights.sum()
    best = int(shares.argmax())
    if is_alike[best] @ shares > CLEAR and (best == 0 or shares[0] < STANDS):
        return best, True
    favourite = int(np.argmax(priors))
    return (favourite, True) if is_alike[favourite] @ shares > STANDS else (best, False)
