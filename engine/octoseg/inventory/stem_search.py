"""A first guess at a stem.

Its lean is the one that makes the points pile up most in plan, and RANSAC then finds the circle
among twigs and leaves.
"""

import numpy as np
from numpy.typing import NDArray

from octoseg.labels.instances import Floats

RADIUS_RANGE = (0.02, 1.25)
COLUMN = 0.2  # metres a side; a stem is sought where a column holds enough points
MIN_POINTS = 25
NEIGHBOURHOOD = 0.9  # metres around such a column
VOXEL = 0.03
SAMPLE_SIZE = 500
TRIALS = 200
BARK = 0.015  # metres of roughness and noise that RANSAC allows
LEANS = np.stack(np.meshgrid(*[np.linspace(-1, 1, 7)] * 2), axis=-1).reshape(-1, 2)


def first_guess(points: Floats, distances: Floats) -> Floats | None:
    """Its x and y at z = 0, their change with z, and its radius."""
    near = at_most(_evened(points[distances < NEIGHBOURHOOD]), SAMPLE_SIZE)
    if len(near) < MIN_POINTS:
        return None
    lean = np.zeros(2)
    for reach, cell in ((0.6, 0.08), (0.15, 0.03)):
        leans = lean + reach * LEANS
        lean = leans[_piling(near, leans, cell).argmax()]
    circle = _circle(near[:, :2] - near[:, 2:] * lean)
    if circle is None:
        return None
    return np.array([*circle[:2], *lean, circle[2]])


def _evened(points: Floats) -> Floats:
    """One a voxel, so that a branch full of points does not outvote the stem."""
    codes = np.floor(points / VOXEL) @ [2**24, 2**12, 1]
    return points[np.unique(codes, return_index=True)[1]]


def at_most(points: Floats, most: int) -> Floats:
    return points[:: len(points) // most + 1]


def _piling(points: Floats, leans: Floats, cell: float) -> NDArray[np.intp]:
    """For each lean, the pairs of points that it brings into one cell."""
    side = int(2 * (NEIGHBOURHOOD + 1) / cell)
    plan = points[:, :2] - points[:, 2:] * leans[:, None]
    places = (plan / cell + side / 2).clip(0, side - 1).astype(np.intp)
    cells = places[..., 0] * side + places[..., 1]
    cells += np.arange(len(leans))[:, None] * side**2
    return np.bincount(cells.ravel())[cells].sum(axis=1)


def _circle(plan: Floats) -> Floats | None:
    """The x, y and radius of the one near the origin with the most points on it and fewest in."""
    rng = np.random.default_rng(0)
    places = plan @ [1, 1j]
    by_distance = places[np.abs(places).argsort()]
    # From few of the nearest points for a thin stem, to all of them for a thick one.
    pools = np.geomspace(MIN_POINTS, len(plan), TRIALS)
    first, second, third = by_distance[(rng.random((3, TRIALS)) * pools).astype(int)]
    with np.errstate(all="ignore"):
        ratio = (third - first) / (second - first)
        centres = first + (second - first) * (ratio - np.abs(ratio) ** 2) / (2j * ratio.imag)
    radii = np.abs(first - centres)
    is_likely = (radii > RADIUS_RANGE[0]) & (radii < RADIUS_RANGE[1])
    is_likely &= np.abs(centres) < radii + COLUMN
    if not is_likely.any():
        return None
    centres = centres[is_likely]
    radii = radii[is_likely]
    residuals = (np.abs(places - centres[:, None]) - radii[:, None]) / BARK
    scores = np.maximum(1 - residuals**2 / 2, 0).sum(axis=1) - (residuals < -2).sum(axis=1)
    best = scores.argmax()
    return np.array([centres[best].real, centres[best].imag, radii[best]])
