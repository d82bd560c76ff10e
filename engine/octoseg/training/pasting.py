"""Copy-paste augmentation: a few of the user's objects are seen in many generated scenes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Points, turn
from octoseg.scenes.world import Scene

GROUND = 1  # the first class of every generator
TRIES = 5  # for each object


class Cutout(NamedTuple):
    points: Points  # around its middle in plan, and above what it stood on
    class_index: int

    @classmethod
    def of(cls, points: Points, is_member: NDArray[np.bool_], class_index: int) -> "Cutout":
        members = points[is_member]
        middle = members[:, :2].mean(axis=0)
        reach = np.ptp(members[:, :2], axis=0).max()
        is_around = (np.abs(points[:, :2] - middle) <= reach).all(axis=1)
        foot = _foot(members, around=points[is_around])
        return cls(members - (*middle, foot), class_index)


def pasted(rng: Rng, scene: Scene, cutouts: Sequence[Cutout], first_code: int) -> Scene:
    """The label of class i is `first_code` + i."""
    for _ in range(rng.count(1, 4)):
        cutout = rng.pick(cutouts)
        stretch = (
            rng.uniform(0.88, 1.14, 3) * rng.log_between(0.85, 1.18) * (rng.pick([-1, 1]), 1, 1)
        )
        points = cutout.points * stretch @ turn(rng.angle())
        points = points[rng.random(len(points)) < rng.between(0.35, 1.5)]
        if len(points) and (placed := _place(rng, scene, points)):
            rest, added = placed
            ones = np.ones(len(added), np.int32)
            scene = Scene(
                np.concatenate([rest.points, added]),
                np.concatenate([rest.semantic, ones * (first_code + cutout.class_index)]),
                np.concatenate([rest.instance, ones * (scene.instance.max() + 1)]),
            )
    return scene


def _place(rng: Rng, scene: Scene, points: Points) -> tuple[Scene, Points] | None:
    """On free ground, most of which it then hides."""
    ground = np.flatnonzero(scene.semantic == GROUND)
    radius = np.hypot(*points[:, :2].T).max()
    x, y, z = np.ascontiguousarray(scene.points.T)
    for spot in scene.points[rng.choice(ground, TRIES)] if len(ground) else ():
        away = np.hypot(x - spot[0], y - spot[1])
        is_within = (away < radius) & (z < spot[2] + points[:, 2].max()) & (z > spot[2] - radius)
        if (is_within & (scene.semantic != GROUND)).sum() <= 0.1 * is_within.sum():
            is_hidden = is_within & (away < radius * rng.between(0.3, 0.9))
            return scene.subset(~is_hidden), (points + spot).astype(np.float32)
    return None


def standing(cutout: Scene, on: Points) -> Scene:
    """Around its middle in plan, and above the lowest of the points around it."""
    return cutout.displaced(
        -np.array([*cutout.points[:, :2].mean(axis=0), _foot(cutout.points, on)])
    )


def pasted_on_level_ground(rng: Rng, scene: Scene, cutout: Scene) -> Scene:
    """For real scenes, in which nothing says what is ground. It hides what lay under it."""
    radius = np.hypot(*cutout.points[:, :2].T).max()
    height = cutout.points[:, 2].max()
    x, y, z = np.ascontiguousarray(scene.points.T)
    for spot in scene.points[rng.integers(len(scene), size=TRIES)]:
        is_near = (np.hypot(x - spot[0], y - spot[1]) <= radius) & (
            np.abs(z - spot[2]) <= radius + height
        )
        near = np.flatnonzero(is_near)
        if len(near) > 2 and not scene.instance[near].any() and z[near].std() < 0.2 * height:
            added = cutout.displaced(np.array([*spot[:2], np.median(z[near])]))
            plan = KDTree(added.points[:, :2])
            gaps = plan.query(scene.points[near, :2])[0]
            is_kept = np.ones(len(scene), dtype=bool)
            is_kept[near[gaps < 1.6 * radius / len(added) ** 0.5]] = False
            number = np.full(len(added), scene.instance.max(initial=0) + 1, np.int32)
            rest = scene.subset(is_kept)
            return Scene(
                np.concatenate([rest.points, added.points]),
                np.concatenate([rest.semantic, added.semantic]),
                np.concatenate([rest.instance, number * cutout.instance.any()]),
                None
                if added.colors is None or rest.colors is None
                else np.vstack([rest.colors, added.colors]),
            )
    return scene


def _foot(members: Points, around: Points) -> float:
    return float(min(np.quantile(around[:, 2], 0.1), members[:, 2].min()))
