"""Cropping real scenes, and standing real houses and trees in other surroundings."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Points, turn, waves
from octoseg.scenes.world import Scene
from octoseg.training.surveys.labels import BUILDING, GROUND, LABELS, has_label

CELL = 0.5  # metres, of a plan
HALF_CELLS = 80  # a plan's half side
type Plan = NDArray[np.bool_]


def cropped(scene: Scene, middle: Points, half_side: float) -> Scene:
    """The square around `middle`, which becomes the origin in plan."""
    x, y, _ = scene.points.T
    is_inside = (np.abs(x - middle[0]) < half_side) & (np.abs(y - middle[1]) < half_side)
    return scene.subset(is_inside).displaced(np.array([-middle[0], -middle[1], 0]))


def turned(scene: Scene, angle: float) -> Scene:
    return replace(scene, points=scene.points @ turn(angle).astype(np.float32))


def density(scene: Scene) -> float:
    """Points per m² of the area that has any."""
    squares = np.floor(scene.points[:, :2] / 2).astype(np.int64) @ (1 << 20, 1)
    return len(scene) / (4 * max(len(np.unique(squares)), 1))


def thinned_to(rng: Rng, scene: Scene, wanted: float) -> Scene:
    return scene.subset(rng.random(len(scene)) * density(scene) < wanted)


def combined(scenes: Sequence[Scene]) -> Scene:
    """One scene, in which ids stay apart and unknown instances stay unknown."""
    instances = []
    last_id = 0
    for scene in scenes:
        instances.append(scene.instance + last_id * (scene.instance > 0))
        last_id += int(scene.instance.max(initial=0))
    return Scene(
        np.concatenate([scene.points for scene in scenes]),
        np.concatenate([scene.semantic for scene in scenes]),
        np.concatenate(instances).astype(np.int32),
    )


def packed(scenes: Sequence[Scene]) -> Scene:
    """The instances of each scene that stand clear of those of the scenes before it."""
    whole = scenes[0]
    for scene in scenes[1:]:
        is_near = _plan(whole, margin=3)[_cells(scene)]
        whole = combined([whole, scene.subset(~np.isin(scene.instance, scene.instance[is_near]))])
    return whole


def clear_of(scene: Scene, other: Scene) -> Scene:
    """The points where `other` has none, in plan."""
    return scene.subset(~_plan(other, margin=0)[_cells(scene)])


def levelled(land: Scene) -> Scene:
    """With its ground near z = 0 and without buildings. Kerbs and ditches stay."""
    is_ground = has_label(land, GROUND)
    coarse = tuple(index // 8 for index in _cells(land))
    shape = (2 * HALF_CELLS // 8,) * 2
    ground = np.ravel_multi_index(coarse, shape)[is_ground]
    counts, sums = (
        np.bincount(ground, weights, minlength=shape[0] ** 2).reshape(shape).astype(float)
        for weights in (None, land.points[is_ground, 2])
    )
    counts, sums = (ndimage.gaussian_filter(grid, 0.7, truncate=30) for grid in (counts, sums))
    places = (land.points[:, :2].T / CELL + HALF_CELLS) / 8 - 0.5
    heights = ndimage.map_coordinates(sums / counts.clip(1e-300), places, order=1, mode="nearest")
    level = land.displaced(-heights[:, None] * (0, 0, 1))
    return level.subset(~has_label(land, BUILDING, ("bridge",)))


def bare_ground(rng: Rng, half_side: float) -> Scene:
    count = int(4 * half_side**2 * rng.log_between(2, 12))
    points = rng.uniform(-half_side, half_side, (count, 3)).astype(np.float32)
    points[:, 2] = rng.normal(0, rng.between(0, 0.04), count)
    points[:, 2] += waves(rng, points, wavelength=15, height=rng.between(0, 0.1))[:, 2]
    semantic = np.full(count, LABELS.index(GROUND), np.int32)
    return Scene(points, semantic, np.zeros(count, np.int32))


def stood_in(rng: Rng, objects: Scene, land: Scene) -> Scene:
    """Both stand on z = 0. Roofs hide the ground under them, and crowns hide most of it."""
    cells = _cells(land)
    is_ground = has_label(land, GROUND)
    is_under = _plan(objects, margin=0)[cells]
    if has_label(objects, BUILDING).any():
        # A crown may hang over a roof.
        tops = np.zeros((2 * HALF_CELLS,) * 2, np.float32)
        np.maximum.at(tops, _cells(objects), objects.points[:, 2])
        roof = ndimage.maximum_filter(tops, 3)[cells]
        is_hidden = is_under & (land.points[:, 2] < roof + 0.7)
    else:
        is_hidden = np.where(
            is_ground,
            is_under & (rng.random(len(land)) < rng.between(0.3, 0.9)),
            _plan(objects, margin=2)[cells] & (land.points[:, 2] > 1),
        )
    if rng.chance(0.6):  # land far from the objects costs time and teaches little
        is_hidden |= ~_plan(objects, margin=rng.count(6, 16))[cells]
    land = land.subset(~is_hidden)
    # What is left of an instance that was cut into has no true middle.
    land = replace(land, instance=-(~has_label(land, GROUND)).astype(np.int32))
    return combined([land, objects])


def _cells(scene: Scene) -> tuple[NDArray[np.intp], ...]:
    cells = (scene.points[:, :2] / CELL + HALF_CELLS).astype(np.intp)
    return tuple(cells.clip(0, 2 * HALF_CELLS - 1).T)


def _plan(scene: Scene, margin: int) -> Plan:
    """The cells that the scene covers, and `margin` more around them."""
    plan = np.zeros((2 * HALF_CELLS,) * 2, bool)
    plan[_cells(scene)] = True
    return np.asarray(ndimage.minimum_filter(ndimage.maximum_filter(plan, 3 + 2 * margin), 3))
