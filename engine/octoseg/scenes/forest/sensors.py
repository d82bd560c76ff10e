"""Simulated laser scanners on a tripod, in a hand and on a drone."""

from collections.abc import Sequence

import numpy as np

from octoseg.models.spec import ClassSpec
from octoseg.scenes import reconstruction
from octoseg.scenes.aerial import Terrain
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Points
from octoseg.scenes.world import Part, Scene, sound

CLASSES = (ClassSpec("ground", is_object=False), ClassSpec("tree"), ClassSpec("shrub"))


def standpoints(rng: Rng, kind: str, terrain: Terrain, half_side: float) -> Points:
    """(n, 3): where a "tripod", a "walk" or a "drone" scans from."""
    count = rng.pick([1, 2, 4, 5, 9]) if kind == "tripod" else 40
    reach = half_side + (25 if kind == "drone" else rng.between(0, 10))
    x, y = rng.uniform(-reach, reach, (2, count))
    return np.column_stack([x, y, terrain.height(x, y) + (70 if kind == "drone" else 1.6)])


def laser_scan(rng: Rng, parts: Sequence[Part], stations: Points, rays: int) -> Scene:
    """Each ray aims at a random triangle, so none is lost to the sky. What is nearer hides it."""
    triangles = np.concatenate([part.mesh for part in parts], dtype=np.float32)
    edges = triangles[:, 1:] - triangles[:, :1]
    # By less than its area, as a beam is wider than a twig.
    weights = np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1).astype(float) ** 0.85
    aimed_at = triangles.repeat(rng.multinomial(rays, weights / weights.sum()), axis=0)
    targets = np.einsum("nc,ncd->nd", rng.dirichlet((1, 1, 1), rays), aimed_at)
    origins = stations[rng.integers(len(stations), size=rays)]
    headings = targets - origins
    headings /= np.linalg.norm(headings, axis=1, keepdims=True)
    scene = sound(parts, CLASSES, origins, headings).scene(np.ones((rays, 1), dtype=bool))
    return reconstruction.noisy(rng, scene, deviation=rng.log_between(0.003, 0.04))
