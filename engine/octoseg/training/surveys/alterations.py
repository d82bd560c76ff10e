"""What the few real surveys lack, added to them: halls, embankments, gaps and dense crowns."""

from dataclasses import replace

import numpy as np

from octoseg.models.targets import UNKNOWN_INSTANCE
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Points, turn, waves
from octoseg.scenes.world import Scene
from octoseg.training.surveys import composition
from octoseg.training.surveys.labels import BUILDING, GROUND, LABELS, has_label

MAX_INSTANCE_SIDE = 50  # metres; the network cannot see the middle of a longer hall


def with_hall(rng: Rng, scene: Scene) -> Scene:
    """A wide, nearly flat roof in place of whatever stood there. Its middle looks like ground."""
    low = scene.points[:, :2].min(axis=0)
    high = scene.points[:, :2].max(axis=0)
    middle = rng.uniform(low, high) / 2 + (low + high) / 4
    half_sides = (high - low).min() * rng.uniform(0.12, 0.36, 2)
    axes = turn(rng.angle())[:2, :2]
    distances = (np.abs((scene.points[:, :2] - middle) @ axes) - half_sides).max(axis=1)
    is_ground = has_label(scene, GROUND)
    if not (is_ground & (distances < 3)).any():
        return scene
    level = np.quantile(scene.points[is_ground & (distances < 3), 2], 0.9)
    count = int(4 * half_sides.prod() * composition.density(scene) * rng.between(0.6, 1))
    places = rng.uniform(-half_sides, half_sides, (count, 2))
    heights = level + rng.log_between(4, 14) + _roof(rng, places)
    is_one = 2 * half_sides.max() < MAX_INSTANCE_SIDE
    hall = Scene(
        np.column_stack([places @ axes.T + middle, heights]).astype(np.float32),
        np.full(count, LABELS.index(BUILDING), np.int32),
        np.full(count, 1 if is_one else UNKNOWN_INSTANCE, np.int32),
    )
    is_cleared = distances < np.where(has_label(scene, BUILDING), 4, 0)
    return composition.combined([_without(scene, is_cleared), hall])


def _roof(rng: Rng, places: Points) -> Points:
    """Heights over the eaves: low ridges, a higher wing, and machinery."""
    x, y = places.T
    span = rng.log_between(6, 60)
    heights = np.abs(x % span - span / 2) * rng.pick([0.0, 0.02, 0.06, 0.2])
    heights += (y > rng.choice(y)) * rng.pick([0, 0, rng.between(0.5, 4)])
    for _ in range(rng.count(0, 12)):
        is_on_top = (np.abs(places - rng.choice(places)) < rng.uniform(0.5, 2.5, 2)).all(axis=1)
        heights += is_on_top * rng.between(0.3, 2)
    return np.asarray(heights + rng.normal(0, rng.between(0.01, 0.05), len(places)))


def with_embankment(rng: Rng, scene: Scene) -> Scene:
    """The land rises along a line, as under a road, or in a cutting falls."""
    across = (scene.points - scene.points[rng.count(0, len(scene) - 1)]) @ turn(rng.angle())[0]
    height = rng.log_between(1, 9)
    beyond_top = (np.abs(across) - rng.log_between(2, 15)).clip(0)
    rises = (height - beyond_top * rng.log_between(0.4, 2.5)).clip(0) * rng.pick([1, 1, 1, -1])
    is_built_on = has_label(scene, BUILDING, ("bridge",)) & (rises != 0)
    return _without(scene.displaced(rises[:, None] * (0, 0, 1)), is_built_on)


def with_gaps(rng: Rng, scene: Scene) -> Scene:
    """Islands of points, as at the ragged edge of a drone model or between waters."""
    in_plan = scene.points * np.array([1, 1, 0], np.float32)
    field = waves(rng, in_plan, wavelength=rng.log_between(6, 25), height=1)[:, 0]
    return scene.subset(field > np.quantile(field, rng.between(0.3, 0.8)))


def seen_from_above(rng: Rng, scene: Scene) -> Scene:
    """Only the top surface, as photogrammetry or a dense crown gives it."""
    squares = np.floor(scene.points[:, :2] / rng.between(0.4, 0.8)).astype(np.int64) @ (1 << 20, 1)
    _, square = np.unique(squares, return_inverse=True)
    tops = np.full(len(scene), -np.inf, np.float32)
    np.maximum.at(tops, square, scene.points[:, 2])
    return scene.subset(scene.points[:, 2] > tops[square] - rng.between(0.3, 1))


def _without(scene: Scene, is_removed: np.ndarray) -> Scene:
    """What is left of an instance that was cut into has no true middle."""
    is_cut = np.isin(scene.instance, scene.instance[is_removed]) & (scene.instance > 0)
    instance = np.where(is_cut, UNKNOWN_INSTANCE, scene.instance).astype(np.int32)
    return replace(scene, instance=instance).subset(~is_removed)
