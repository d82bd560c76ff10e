"""A leaning, tapering cylinder through a stretch of stem.

Reweighted least squares refines a first guess, and a fit that the points do not bear out is no
stem. It is oval only if seen nearly all round, as a short arc fits ovals of many sizes.
"""

import numpy as np
from numpy.typing import NDArray

from octoseg.inventory.stem_search import BARK, MIN_POINTS, RADIUS_RANGE, at_most, first_guess
from octoseg.labels.instances import Floats

HALF_SLAB = 0.6  # metres above and below breast height
MAX_LEAN = 0.7  # run over rise, 35°
FITTED_POINTS = 3000
MAX_NOISE = 0.022  # metres about the fitted surface
USUAL_TAPER = 0.01  # of the radius, in metres a metre
SECTORS = 18
PATCH = 0.07  # metres a side
MIN_COVER = 0.6
MIN_SECTORS = 4  # of a stem's girth that must be seen
MIN_OVAL_SECTORS = 13
OVAL_REACH = 0.3  # of the radius: how far an oval's bark may lie from a circle fitted to it
MAX_OVALITY = 0.23  # of the radius, which makes its axes 1.6 to 1
MAX_DIAMETER_ERROR = 0.015  # metres, as a standard error; or 5% of a stem over 30 cm


def fit_cylinder(points: Floats, distances: Floats) -> Floats | None:
    """Its x and y at z = 0, their change with z, its radius and taper, and two terms of ovality.

    Those add to the radius, by the cosine and sine of twice the bearing.
    The points are around a place on the stem, from which they have these distances in plan.
    """
    guess = first_guess(points, distances)
    if guess is None:
        return None
    cylinder = np.append(guess, [0, 0, 0])
    near = at_most(points[distances < 2.5 * guess[4] + 0.6], FITTED_POINTS)
    cylinder, noise, error = _refined(cylinder, near, is_oval=False)
    residuals, jacobian = residuals_of(cylinder, near)
    is_close = np.abs(residuals) < 2 * BARK + OVAL_REACH * cylinder[4]
    if _tall_sectors(jacobian, near, is_on=is_close)[0] >= MIN_OVAL_SECTORS - 2:
        oval, oval_noise, oval_error = _refined(cylinder, near, is_oval=True)
        if _is_borne_out(oval, near, oval_noise, oval_error, min_sectors=MIN_OVAL_SECTORS):
            return oval
    is_stem = _is_borne_out(cylinder, near, noise, error, min_sectors=MIN_SECTORS)
    return cylinder if is_stem else None


def tape_diameter(cylinder: Floats, level: float) -> float:
    """The girth over pi."""
    radius = cylinder[4] + cylinder[5] * level
    return float(2 * (radius + cylinder[6:] @ cylinder[6:] / radius))


def _refined(start: Floats, points: Floats, is_oval: bool) -> tuple[Floats, float, float]:
    """The cylinder, the noise about it, and the standard error of its diameter."""
    cylinder = start.copy()
    free = 8 if is_oval else 6
    # A circle may have settled on one side of an oval, far from the other.
    noise = 2 * BARK + is_oval * OVAL_REACH * cylinder[4] / 2
    for step in range(12):
        residuals, jacobian = residuals_of(cylinder, points)
        jacobian = jacobian[:, :free]
        weights = np.maximum(1 - (residuals / (3.5 * noise)) ** 2, 0) ** 2  # Tukey's biweight
        if step >= 4:  # a twig behind a half-seen stem would have great leverage
            weights *= _tall_sectors(jacobian, points, is_on=weights > 0.25)[1]
        if weights.sum() < MIN_POINTS / 2:
            return cylinder, noise, np.inf
        prior = np.zeros((free, free))
        prior[5, 5] = (noise / USUAL_TAPER) ** 2
        inverse = np.linalg.inv(jacobian.T * weights @ jacobian + prior + 1e-6 * np.eye(free))
        cylinder[:free] -= inverse @ (jacobian.T @ (weights * residuals) + prior @ cylinder[:free])
        noise = np.clip(1.2 * np.sqrt(weights @ residuals**2 / weights.sum()), 0.003, 2 * BARK)
    return cylinder, noise, 2 * noise * np.sqrt(inverse[4, 4])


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
    cos, sin = outward.T
    doubled = np.column_stack([cos * cos - sin * sin, 2 * cos * sin])
    doubled /= np.maximum(cos * cos + sin * sin, 1e-9)[:, None]
    slopes = np.column_stack([outward, outward * level, np.ones(len(level)), level, doubled])
    return distances - slopes[:, 4:] @ cylinder[4:], -slopes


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


def _is_borne_out(
    cylinder: Floats, points: Floats, noise: float, error: float, min_sectors: int
) -> bool:
    radius = cylinder[4]
    is_precise = error < max(MAX_DIAMETER_ERROR, 0.1 * radius)
    if not is_precise or np.hypot(*cylinder[6:]) > MAX_OVALITY * radius:
        return False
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
    is_round = sectors >= min_sectors and is_in_tall[is_on].mean() > 0.6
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
