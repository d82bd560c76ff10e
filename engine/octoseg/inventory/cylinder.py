"""A leaning, tapering cylinder through a stretch of stem.

Its lean is the one that makes the points pile up most in plan, RANSAC then finds the circle among
twigs and leaves, and reweighted least squares refines both. A fit that the points do not bear out
is no stem.
"""

import numpy as np
from numpy.typing import NDArray

from octoseg.labels.instances import Floats

HALF_SLAB = 0.6  # metres above and below breast height
RADIUS_RANGE = (0.02, 1.25)
MAX_LEAN = 0.7  # run over rise, 35°
COLUMN = 0.2  # metres a side; a stem is sought where a column holds enough points
MIN_POINTS = 25
NEIGHBOURHOOD = 0.9  # metres around such a column
VOXEL = 0.03
SAMPLE_SIZE = 500
FITTED_POINTS = 3000
TRIALS = 200
BARK = 0.015  # metres of roughness and noise that RANSAC allows
MAX_NOISE = 0.022  # metres about the fitted surface
USUAL_TAPER = 0.01  # of the radius, in metres a metre
SECTORS = 18
PATCH = 0.07  # metres a side
MIN_COVER = 0.6
MIN_SECTORS = 4  # of a stem's girth that must be seen
MAX_DIAMETER_ERROR = 0.015  # metres, as a standard error; or 5% of a stem over 30 cm

LEANS = np.stack(np.meshgrid(*[np.linspace(-1, 1, 7)] * 2), axis=-1).reshape(-1, 2)


def fit_cylinder(points: Floats, distances: Floats) -> Floats | None:
    """Its x and y at z = 0, their change with z, and its radius and taper.

    The points are around a place on the stem, from which they have these distances in plan.
    """
    near = _thinned(_evened(points[distances < NEIGHBOURHOOD]), SAMPLE_SIZE)
    if len(near) < MIN_POINTS:
        return None
    lean = np.zeros(2)
    for reach, cell in ((0.6, 0.08), (0.15, 0.03)):
        leans = lean + reach * LEANS
        lean = leans[_piling(near, leans, cell).argmax()]
    circle = _circle(near[:, :2] - near[:, 2:] * lean)
    if circle is None:
        return None
    cylinder = np.array([*circle[:2], *lean, circle[2], 0])
    near = _thinned(points[distances < 2.5 * circle[2] + 0.6], FITTED_POINTS)
    noise = 2 * BARK
    for step in range(12):
        residuals, jacobian = residuals_of(cylinder, near)
        weights = np.maximum(1 - (residuals / (3.5 * noise)) ** 2, 0) ** 2  # Tukey's biweight
        if step >= 4:  # a twig behind a half-seen stem would have great leverage
            weights *= _tall_sectors(jacobian, near, is_on=weights > 0.25)[1]
        if weights.sum() < MIN_POINTS / 2:
            return None
        prior = np.diag([0, 0, 0, 0, 0, (noise / USUAL_TAPER) ** 2])
        inverse = np.linalg.inv(jacobian.T * weights @ jacobian + prior + 1e-6 * np.eye(6))
        cylinder -= inverse @ (jacobian.T @ (weights * residuals) + prior @ cylinder)
        noise = np.clip(1.2 * np.sqrt(weights @ residuals**2 / weights.sum()), 0.003, 2 * BARK)
    error = 2 * noise * np.sqrt(inverse[4, 4])
    is_precise = error < max(MAX_DIAMETER_ERROR, 0.1 * cylinder[4])
    return cylinder if is_precise and _is_borne_out(cylinder, near, noise) else None


def _evened(points: Floats) -> Floats:
    """One a voxel, so that a branch full of points does not outvote the stem."""
    codes = np.floor(points / VOXEL) @ [2**24, 2**12, 1]
    return points[np.unique(codes, return_index=True)[1]]


def _thinned(points: Floats, most: int) -> Floats:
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


def _radial(cylinder: Floats, points: Floats) -> Floats:
    """(n, 3): from the axis to each point, square to it."""
    axis = np.append(cylinder[2:4], 1)
    offsets = points - (cylinder[0], cylinder[1], 0)
    return offsets - np.outer(offsets @ axis / (axis @ axis), axis)


def residuals_of(cylinder: Floats, points: Floats) -> tuple[Floats, Floats]:
    """Each point's distance outside the cylinder, and its derivatives."""
    radial = _radial(cylinder, points)
    distances = np.maximum(np.sqrt(np.einsum("ij,ij->i", radial, radial)), 1e-9)
    outward = radial[:, :2] / distances[:, None]
    level = points[:, 2:] - radial[:, 2:]  # of the nearest place on the axis
    slopes = np.column_stack([outward, outward * level, np.ones(len(level)), level])
    return distances - cylinder[4] - cylinder[5] * level[:, 0], -slopes


def _tall_sectors(
    jacobian: Floats, points: Floats, is_on: NDArray[np.bool_]
) -> tuple[int, NDArray[np.bool_]]:
    """How many sectors of the girth are seen at most levels, and which points lie in those.

    Twigs may happen to lie on a circle, but not one above the other.
    """
    bearings = np.arctan2(jacobian[:, 1], jacobian[:, 0]) / (2 * np.pi)
    sectors = np.floor(bearings * SECTORS).astype(int) % SECTORS
    levels = (2 * points[:, 2] / HALF_SLAB + 2).clip(0, 3).astype(int)
    patches = np.bincount((4 * sectors + levels)[is_on], minlength=4 * SECTORS).reshape(-1, 4)
    is_tall = (patches > 0.002 * is_on.sum()).sum(axis=1) >= 3
    return int(is_tall.sum()), is_tall[sectors]


def _is_borne_out(cylinder: Floats, points: Floats, noise: float) -> bool:
    radius = cylinder[4]
    if not RADIUS_RANGE[0] < radius < RADIUS_RANGE[1] or np.hypot(*cylinder[2:4]) > MAX_LEAN:
        return False
    residuals, jacobian = residuals_of(cylinder, points)
    band = 2.5 * noise
    is_on = np.abs(residuals) < band
    count = is_on.sum()
    if count < MIN_POINTS:
        return False
    # Foliage fills a volume. Wood is a thin shell, with nothing in it and little against it.
    is_hollow = (residuals < -max(band, 0.3 * radius)).sum() < 0.25 * count
    is_distinct = ((residuals > band) & (residuals < 3 * band)).sum() < 0.4 * count
    is_thin = noise < min(0.3 * radius, MAX_NOISE) and abs(cylinder[5]) < 0.02 + 0.3 * radius
    sectors, is_in_tall = _tall_sectors(jacobian, points, is_on)
    is_round = sectors >= MIN_SECTORS and is_in_tall[is_on].mean() > 0.6
    is_shell = is_hollow and is_distinct and is_thin and is_round
    area = sectors / SECTORS * 2 * np.pi * radius * 2 * HALF_SLAB
    return bool(
        is_shell
        and _cover(points[is_on & is_in_tall], jacobian[is_on & is_in_tall], radius, area)
        > MIN_COVER
    )


def _cover(points: Floats, jacobian: Floats, radius: float, area: float) -> float:
    """The patches of bark that hold points, against what as many would reach if spread evenly."""
    around = np.arctan2(jacobian[:, 1], jacobian[:, 0]) * radius
    reached = len(np.unique(around // PATCH * 100 + points[:, 2] // PATCH))
    patches = area / PATCH**2
    return float(reached / (patches * (1 - np.exp(-len(points) / patches))))
