"""Scans that no generator makes. Most are of no domain, and are neither turned nor scaled."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import transform

from octoseg.frames.shape import SAMPLE_SIZE
from octoseg.scenes.rng import Rng
from octoseg.training.frame_classifier.crops import Cloud, Points, crop, resampled, waves, yaw

LARGEST_OBJECT = 1.5  # metres


def other(rng: Rng, rooms: Sequence[Cloud], objects: Sequence[Cloud]) -> Cloud:
    if rng.chance(0.2):
        return resampled(rng, _facade(rng), least_points=3000)
    if rng.chance(0.3):
        cloud = crop(rng, rng.pick(rooms), least_side=0.5, largest_side=1.2)
        around = np.abs(cloud.points - cloud.points[0]).max(axis=1)
        return resampled(rng, cloud.where(around < LARGEST_OBJECT / 2), least_points=500)
    is_furniture = rng.chance(0.55)
    cloud = rng.pick(objects) if is_furniture else _lump(rng)
    size = rng.log_between(0.05, LARGEST_OBJECT * (1 if is_furniture else 3))
    if rng.chance(0.2):  # a model of an object is often in centimetres or millimetres
        size = rng.log_between(40, 1500)
    turn = (
        transform.Rotation.from_quat(rng.normal(size=4)).as_matrix()
        if rng.chance(0.4)
        else np.eye(3)
    )
    points = cloud.points[:, rng.permutation(3)] @ turn * size / cloud.sides.max()
    return resampled(rng, Cloud(points, cloud.count), least_points=100)


def things_on_a_floor(rng: Rng, objects: Sequence[Cloud]) -> Cloud:
    """What a phone makes of a walk round a few things: mostly floor, with a ragged edge."""
    radius = rng.between(1.3, 4)
    floor = Cloud(rng.uniform(-1.5, 1.5, (2 * SAMPLE_SIZE, 3)) * (radius, radius, 0), count=1e5)
    edge = radius * (1 + 0.35 * waves(rng, floor.points, length=radius * 2))
    parts = [floor.where(np.hypot(*floor.points.T[:2]) < edge).points]
    for _ in range(rng.count(1, 7)):
        thing = rng.pick(objects)
        scale = min(1, rng.between(0.3, 1.5) / thing.sides.max())
        area = scale**2 * float(thing.sides @ np.roll(thing.sides, 1))
        points = thing.points[: int(len(parts[0]) * area / (2 * radius**2)) + 1] * scale
        parts.append(points @ yaw(rng) + (*rng.uniform(-0.7, 0.7, 2) * radius, 0))
    points = rng.permutation(np.concatenate(parts))
    points[:, 2] += rng.log_between(0.003, 0.06) * waves(rng, points, length=rng.between(1, 6))
    return resampled(rng, Cloud(points, rng.log_between(1e4, 5e5)), least_points=3000)


def _lump(rng: Rng) -> Cloud:
    """Closed or open, from round to boxy, like a statue, a rock or a machined part."""
    rays = rng.normal(size=(SAMPLE_SIZE, 3))
    rays /= np.linalg.norm(rays, ord=rng.pick([2, 2, 3, 6]), axis=1, keepdims=True)
    bumps = np.sin(rays @ rng.normal(0, rng.between(1, 5), (3, 5)) + rng.uniform(0, 6, 5))
    radii = np.exp(bumps.mean(axis=1) * rng.between(0, 1.2))
    cloud = Cloud(rays * radii[:, None] * rng.uniform(0.3, 1, 3), rng.log_between(1e4, 1e6))
    return cloud.where(rays[:, 2] > rng.between(-2, 0))


def _facade(rng: Rng) -> Cloud:
    """A wall with rows of windows and balconies, which looks much like land on its side."""
    sides = np.array([rng.log_between(8, 60), rng.log_between(0.005, 0.1), rng.log_between(6, 30)])
    points: Points = rng.random((SAMPLE_SIZE, 3)) * sides
    bays = points[:, ::2] / rng.uniform(2.5, 4, 2) % 1
    is_window = (bays < rng.uniform(0.3, 0.6, 2)).all(axis=1)
    points[is_window, 1] += rng.between(0.05, 0.4)
    juts = rng.random(SAMPLE_SIZE) < rng.between(0, 0.25)
    points[juts, 1] = -rng.random(juts.sum()) * rng.between(0.3, 2)
    if rng.chance(0.6):
        points[juts, 2] -= points[juts, 2] % rng.between(2.7, 4)
    turn = yaw(rng) if rng.chance(0.5) else np.eye(3)
    return Cloud(points @ turn, rng.log_between(1e4, 1e7))
