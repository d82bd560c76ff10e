"""Laying out a plot of forest: a canopy, the trees under it, and undergrowth."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from octoseg.scenes.aerial import plants, street
from octoseg.scenes.aerial.terrain import Terrain
from octoseg.scenes.forest.trees import Species, tree
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Points, moved, rod
from octoseg.scenes.world import Part

MIN_STEM_GAP = 0.6  # metres
MIN_TREE_HEIGHT = 3.0


def plant(rng: Rng, species: list[Species], terrain: Terrain, half_side: float) -> list[Part]:
    """Trees with their feet in a square around the origin. Their crowns interlock."""
    spacing = rng.between(0.35, 0.95)  # stems come no closer than this share of the summed radii
    variety = rng.between(0.05, 0.25)
    understory = rng.pick([0, 0, 0.15, 0.4])
    kinds = []
    stand = np.empty((0, 4))  # x, y, crown radius and height
    for _ in range(int((half_side / species[0].radius) ** 2 * rng.log_between(1, 6)) + 3):
        kind = rng.pick(species)
        size = rng.between(0.25, 0.7) if rng.chance(understory) else np.exp(rng.normal(0, variety))
        height = max(kind.height * size**0.8, MIN_TREE_HEIGHT)
        radius = kind.radius * size**0.8 * rng.log_between(0.75, 1.25)
        place = rng.uniform(-half_side, half_side, 2)
        is_same_layer = np.abs(np.log(stand[:, 3] / height)) < 0.4
        least = np.maximum(spacing * (stand[:, 2] + radius) * is_same_layer, MIN_STEM_GAP)
        if rng.chance(0.06):  # a pair that grew up together
            least = np.minimum(least, 0.4 * radius + MIN_STEM_GAP)
        if (np.linalg.norm(stand[:, :2] - place, axis=1) > least).all():
            stand = np.vstack([stand, (*place, radius, height)])
            kinds.append(kind)
    parts = []
    for index, (kind, (x, y, radius, height)) in enumerate(zip(kinds, stand, strict=True)):
        mesh = tree(rng, kind, height, radius, has_room=partial(_has_room, rng, stand, index))
        parts.append(Part("tree", moved(mesh, x, y, float(terrain.height(x, y)))))
    return parts


def _has_room(rng: Rng, stand: Points, index: int, points: Points) -> NDArray[np.bool_]:
    """Whether points of tree `index` are not deep in the crown of another."""
    places = points[:, None, :2] + stand[index, :2]
    remoteness = np.linalg.norm(places - stand[:, :2], axis=2) / stand[:, 2]
    is_beside = (points[:, 2:] < stand[:, 3]) & (points[:, 2:] > 0.45 * stand[:, 3])
    nearest = np.where(is_beside, remoteness, np.inf).min(axis=1)
    return np.asarray(remoteness[:, index] < nearest + rng.normal(0.25, 0.25, len(points)))


def forest_floor(rng: Rng, terrain: Terrain, half_side: float) -> list[Part]:
    """The ground, with rocks, fallen stems, bushes and patches of undergrowth."""
    parts = [Part("ground", terrain.mesh(half_side))]

    def scatter(per_hectare: float) -> Points:
        count = rng.poisson(per_hectare * rng.random() ** 2 * (half_side / 50) ** 2)
        return rng.uniform(-half_side, half_side, (count, 2))

    for x, y in scatter(per_hectare=60):
        parts.append(Part("ground", terrain.draped(moved(street.boulder(rng) * 0.5, x, y))))
    for x, y in scatter(per_hectare=150):
        log = rod((0, 0, 0.1), (rng.between(2, 9), 0, rng.between(0, 0.5)), rng.between(0.06, 0.3))
        parts.append(Part("ground", terrain.draped(moved(log, x, y, angle=rng.angle()))))
    for x, y in scatter(per_hectare=600):
        bush = plants.bush(rng, radius=rng.log_between(0.35, 1.3))
        parts.append(Part("shrub", terrain.draped(moved(bush, x, y))))
    for x, y in scatter(per_hectare=300):
        patch = plants.undergrowth(rng, radius=rng.log_between(1, 5))
        parts.append(Part("shrub", terrain.draped(moved(patch, x, y)), is_instance=False))
    return parts
