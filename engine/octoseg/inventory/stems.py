"""A stem's position and diameter at breast height.

A leaning, tapering cylinder is fitted to the points within 0.6 m of breast height. Its lean is the
one that makes them pile up most in plan, RANSAC then finds the circle among twigs and leaves, and
reweighted least squares refines both. A fit that the points do not bear out is no stem.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.inventory.terrain import Terrain
from octoseg.labels.instances import Floats

BREAST_HEIGHT = 1.3  # metres above the ground at the stem's foot
HALF_SLAB = 0.6
RADIUS_RANGE = (0.02, 1.25)
MAX_LEAN = 0.7  # run over rise, 35°
COLUMN = 0.2  # metres a side; a stem is sought where a column holds enough points
MIN_COLUMN_POINTS = 10
MIN_POINTS = 25
NEIGHBOURHOOD = 0.9  # metres around such a column
SAMPLE_SIZE = 500
FITTED_POINTS = 3000
TRIALS = 200
BARK = 0.015  # metres of roughness and noise that RANSAC allows
MAX_NOISE = 0.022  # metres about the fitted surface
USUAL_TAPER = 0.01  # of the radius, in metres a metre
MAX_FAILURES = 4
SECTORS = 18
MIN_SECTORS = 4  # of a stem's girth that must be seen
MAX_DIAMETER_ERROR = 0.015  # metres, as a standard error; or 5% of a stem over 30 cm

LEANS = np.stack(np.meshgrid(*[np.linspace(-1, 1, 7)] * 2), axis=-1).reshape(-1, 2)


class Stem(NamedTuple):
    """In the scan's local points."""

    x: float  # of its axis at breast height
    y: float
    ground: float  # the level at its foot
    diameter: float  # square to its axis


def stems_in(slab: Floats, terrain: Terrain) -> list[Stem]:
    """Among (n, 3) points near breast height. The thickest is first."""
    points = slab[np.lexsort(slab.T)].astype(float)  # so that their order does not matter
    codes = np.floor(points[:, :2] / COLUMN) @ [1, 2**24]
    columns = np.unique(codes, return_inverse=True)[1]
    is_free = np.ones(len(points), dtype=bool)
    is_untried = is_free.copy()
    stems = []
    failures = 0
    while failures < MAX_FAILURES:
        counts = np.bincount(columns[is_untried], minlength=1)
        if counts.max() < MIN_COLUMN_POINTS:
            break
        seed = points[is_untried & (columns == counts.argmax())].mean(axis=0)
        seed[2] = terrain.under(seed[None])[0] + BREAST_HEIGHT
        offsets = points - seed
        distances = np.hypot(offsets[:, 0], offsets[:, 1])
        cylinder = _cylinder(offsets[is_free], distances[is_free])
        if cylinder is None:
            failures += 1
            is_untried &= distances > 1.5 * COLUMN
            continue
        stems.append(_at_breast_height(cylinder, seed, terrain))
        is_free &= _residuals(cylinder, offsets)[0] > 0.05 + 0.2 * cylinder[4]
        is_untried &= is_free & (columns != counts.argmax())
    return sorted((stem for stem in stems if np.isfinite(stem).all()), key=lambda s: -s.diameter)


def _cylinder(points: Floats, distances: Floats) -> Floats | None:
    """Its x and y at z = 0, their change with z, and its radius and taper."""
    near = _thinned(points[distances < NEIGHBOURHOOD], SAMPLE_SIZE)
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
    for _ in range(12):
        residuals, jacobian = _residuals(cylinder, near)
        weights = np.maximum(1 - (residuals / (3.5 * noise)) ** 2, 0) ** 2  # Tukey's biweight
        if weights.sum() < MIN_POINTS / 2:
            return None
        prior = np.diag([0, 0, 0, 0, 0, (noise / USUAL_TAPER) ** 2])
        inverse = np.linalg.inv(jacobian.T * weights @ jacobian + prior + 1e-6 * np.eye(6))
        cylinder -= inverse @ (jacobian.T @ (weights * residuals) + prior @ cylinder)
        noise = np.clip(1.2 * np.sqrt(weights @ residuals**2 / weights.sum()), 0.003, 2 * BARK)
    error = 2 * noise * np.sqrt(inverse[4, 4])
    is_precise = error < max(MAX_DIAMETER_ERROR, 0.1 * cylinder[4])
    return cylinder if is_precise and _is_borne_out(cylinder, near, noise) else None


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


def _residuals(cylinder: Floats, points: Floats) -> tuple[Floats, Floats]:
    """Each point's distance outside the cylinder, and its derivatives."""
    radial = _radial(cylinder, points)
    distances = np.maximum(np.sqrt(np.einsum("ij,ij->i", radial, radial)), 1e-9)
    outward = radial[:, :2] / distances[:, None]
    level = points[:, 2:] - radial[:, 2:]  # of the nearest place on the axis
    slopes = np.column_stack([outward, outward * level, np.ones(len(level)), level])
    return distances - cylinder[4] - cylinder[5] * level[:, 0], -slopes


def _is_borne_out(cylinder: Floats, points: Floats, noise: float) -> bool:
    radius = cylinder[4]
    if not RADIUS_RANGE[0] < radius < RADIUS_RANGE[1] or np.hypot(*cylinder[2:4]) > MAX_LEAN:
        return False
    residuals, jacobian = _residuals(cylinder, points)
    band = 2.5 * noise
    is_on = np.abs(residuals) < band
    count = is_on.sum()
    if count < MIN_POINTS:
        return False
    # Foliage fills a volume. Wood is a thin shell, with nothing in it and little against it.
    is_hollow = (residuals < -max(band, 0.3 * radius)).sum() < 0.25 * count
    is_distinct = ((residuals > band) & (residuals < 3 * band)).sum() < 0.4 * count
    is_thin = noise < min(0.3 * radius, MAX_NOISE) and abs(cylinder[5]) < 0.02 + 0.3 * radius
    # Twigs may happen to lie on a circle, but not one above the other all around it.
    bearings = np.arctan2(jacobian[is_on, 1], jacobian[is_on, 0])
    ranges = [(-np.pi, np.pi), (-HALF_SLAB, HALF_SLAB)]
    patches = np.histogram2d(bearings, points[is_on, 2], bins=(SECTORS, 4), range=ranges)[0]
    is_tall = (patches > 0.002 * count).sum(axis=1) >= 3
    is_round = is_tall.sum() >= MIN_SECTORS and patches[is_tall].sum() > 0.6 * count
    return bool(is_hollow and is_distinct and is_thin and is_round)


def _at_breast_height(cylinder: Floats, origin: Floats, terrain: Terrain) -> Stem:
    def on_axis(level: float) -> Floats:
        return origin + (*(cylinder[:2] + cylinder[2:4] * (level - origin[2])), level - origin[2])

    ground = origin[2] - BREAST_HEIGHT
    for _ in range(3):  # the foot of a leaning stem lies up or down the slope
        ground = terrain.under(on_axis(ground)[None])[0]
    x, y, level = on_axis(ground + BREAST_HEIGHT).tolist()
    radius = cylinder[4] + cylinder[5] * (level - origin[2])
    return Stem(x=x, y=y, ground=float(ground), diameter=2 * float(radius))
