"""The stems of an object: their positions and diameters at breast height."""

from typing import NamedTuple

import numpy as np

from octoseg.inventory.cylinder import fit_cylinder, residuals_of, tape_diameter
from octoseg.inventory.stem_search import COLUMN
from octoseg.inventory.terrain import Terrain
from octoseg.labels.instances import Floats

BREAST_HEIGHT = 1.3  # metres above the ground at the stem's foot
MIN_COLUMN_POINTS = 10
MAX_FAILURES = 4


class Stem(NamedTuple):
    """In the scan's local points."""

    x: float  # of its axis at breast height
    y: float
    ground: float  # the level at its foot
    diameter: float  # its girth over pi, square to its axis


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
        cylinder = fit_cylinder(offsets[is_free], distances[is_free])
        if cylinder is None:
            failures += 1
            is_untried &= distances > 1.5 * COLUMN
            continue
        stems.append(_at_breast_height(cylinder, seed, terrain))
        is_free &= residuals_of(cylinder, offsets)[0] > 0.05 + 0.2 * cylinder[4]
        is_untried &= is_free & (columns != counts.argmax())
    return sorted((stem for stem in stems if np.isfinite(stem).all()), key=lambda s: -s.diameter)


def _at_breast_height(cylinder: Floats, origin: Floats, terrain: Terrain) -> Stem:
    def on_axis(level: float) -> Floats:
        return origin + (*(cylinder[:2] + cylinder[2:4] * (level - origin[2])), level - origin[2])

    ground = origin[2] - BREAST_HEIGHT
    for _ in range(3):  # the foot of a leaning stem lies up or down the slope
        ground = terrain.under(on_axis(ground)[None])[0]
    x, y, level = on_axis(ground + BREAST_HEIGHT).tolist()
    diameter = tape_diameter(cylinder, level=level - origin[2])
    return Stem(x=x, y=y, ground=float(ground), diameter=diameter)
