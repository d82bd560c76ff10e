"""Where to put the camera to judge some points: with their surroundings, and unobstructed."""

import math
from dataclasses import replace

import numpy as np

from octoseg_app.model.appearance import Appearance
from octoseg_app.ui.viewport.orbit import Orbit, Vectors

MARGIN = 2.0
SURROUNDINGS = 0.4  # of the scan's width, which is in view around even a tiny instance
SURROUNDINGS_METRES = (2.0, 30.0)
CLEAR_ENOUGH = 0.7  # the share of the points in sight
STEEP = 1.2  # radians
MOST_TESTED = 400


def with_surroundings(orbit: Orbit, appearance: Appearance, points: Vectors) -> Orbit:
    width = np.ptp(appearance.cloud.scan.core_box, axis=0).max()
    least = min(float(np.clip(SURROUNDINGS * width, *SURROUNDINGS_METRES)), width)
    framed = orbit.framing(points, margin=MARGIN)
    distance = least * orbit.focal_pixels / max(min(orbit.width, orbit.height), 1)
    return replace(framed, distance=max(framed.distance, distance))


def unobstructed(orbit: Orbit, appearance: Appearance, points: Vectors) -> Orbit:
    """Likewise, but from above or another side if something stands in the way from here."""
    cloud = appearance.cloud
    sample = appearance.shown(cloud.sample_indices)
    if appearance.labelling:
        sample = sample[
            ~np.isin(appearance.labelling.labels.instance[sample], [*appearance.selected])
        ]
    if appearance.selected_points is not None:
        sample = sample[~appearance.selected_points[sample]]
    others = cloud.points[sample]
    gap = 2 * cloud.scan.spacing * (cloud.scan.filled_count / len(cloud.sample_indices)) ** 0.5
    tested = points[:: len(points) // MOST_TESTED + 1]
    directions = [(0.0, orbit.pitch), (0.0, STEEP)]
    directions += [(turn * math.pi / 2, 0.7) for turn in (1, -1, 2)]
    best = orbit
    most = -1.0
    for turn, pitch in directions:
        turned = replace(orbit, heading=orbit.heading + turn, pitch=pitch)
        view = with_surroundings(turned, appearance, points)
        if (share := _share_in_sight(view, tested, others, gap)) > most + 0.1:
            best = view
            most = share
        if most >= CLEAR_ENOUGH:
            break
    return best


def _share_in_sight(orbit: Orbit, points: Vectors, others: Vectors, gap: float) -> float:
    """By a coarse depth map of the others, whose pixels are `gap` metres wide."""
    cell = max(gap / orbit.metres_a_pixel, 2)
    shape = int(orbit.width / cell) + 1, int(orbit.height / cell) + 1

    def cells(seen: Vectors) -> tuple[tuple[np.ndarray, np.ndarray], Vectors]:
        x, y, depth = orbit.project(seen[orbit.sees(seen)])
        return (
            (x / cell).astype(int).clip(max=shape[0] - 1),
            (y / cell).astype(int).clip(max=shape[1] - 1),
        ), depth

    front = np.full(shape, np.inf, np.float32)
    np.minimum.at(front, *cells(others))
    places, depth = cells(points)
    return float(np.sum(depth <= front[places] + 2 * gap) / len(points))
