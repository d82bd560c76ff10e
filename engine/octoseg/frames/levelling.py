"""The directions that a scan's floors and walls face, any of which could be up."""

import math

import numpy as np
from numpy.typing import NDArray

from octoseg.frames.facets import Facets
from octoseg.frames.frame import DIRECTIONS
from octoseg.frames.sampling import MIXED_AXES

LEAST_TILT = 4.0  # degrees; the models take less in their stride
SPREAD = 8.0  # degrees, of the normals of one wall
SEEDS = 150
FINE_SAMPLE = 20_000

type Floats = NDArray[np.float64]


def up_candidates(facets: Facets) -> Floats:
    """(n, 3): the six `DIRECTIONS`, then each way along those of the scan's own that are tilted."""
    normals = facets.normals[facets.is_flat]
    tilted = []
    if len(normals) >= 50:
        first = _fitted(_commonest(normals), normals)
        across = normals[np.abs(normals @ first) < _sin(SPREAD)]
        found = [first]
        if len(across) >= 10:
            second = _fitted(_commonest(across), normals)
            third = np.cross(first, second)
            found += [second, _fitted(third / np.linalg.norm(third), normals)]
        tilted = [axis for axis in found if np.abs(axis).max() < _cos(LEAST_TILT)]
    return np.array([*DIRECTIONS.values(), *tilted, *(-axis for axis in tilted)])


def refined(zenith: Floats, points: Floats) -> Floats:
    """From all the (n, 3) finite points, taken so that their order does not show in the result."""
    order = np.argsort(points @ MIXED_AXES)
    sample = points[order[:: len(order) // FINE_SAMPLE + 1]]
    facets = Facets.at(sample, sample)
    return _fitted(zenith, facets.normals[facets.is_flat], rounds=30)


def _commonest(normals: Floats) -> Floats:
    seeds = normals[:SEEDS]
    return seeds[(np.abs(seeds @ normals.T) > _cos(SPREAD)).sum(axis=1).argmax()]


def _fitted(axis: Floats, normals: Floats, rounds: int = 3) -> Floats:
    """The direction nearby that is most nearly along some normals and square to others.

    The weights fall smoothly, so that any start nearby ends at the same direction.
    """
    for _ in range(rounds):
        squares = (normals @ axis) ** 2
        along, across = np.exp(-np.array([1 - squares, squares]) / _sin(SPREAD) ** 2)
        # The last term holds the axis still where a lone wall leaves it free to turn.
        scatter = normals.T * (along - across) @ normals + np.outer(axis, axis)
        best = np.linalg.eigh(scatter)[1][:, -1]
        axis = best if best @ axis > 0 else -best
    return axis


def _sin(degrees: float) -> float:
    return math.sin(math.radians(degrees))


def _cos(degrees: float) -> float:
    return math.cos(math.radians(degrees))
