"""Random changes to a scene that leave its labels true."""

from dataclasses import replace

import numpy as np

from octoseg.models.schedule import Schedule
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import turn, waves
from octoseg.scenes.world import Scene

ENOUGH_POINTS = 2000


def augmented(
    rng: Rng,
    scene: Scene,
    voxel_size: float,
    deforms_objects: bool = False,
    thinning_chance: float = Schedule.thinning_chance,
    thickening_chance: float = Schedule.thickening_chance,
) -> Scene:
    if deforms_objects and rng.chance(0.5):
        scene = _deformed(rng, scene, voxel_size)
    if rng.chance(thinning_chance):
        unevenness = np.exp(waves(rng, scene.points, 40 * voxel_size, rng.between(0, 0.5))[:, 0])
        scene = _keep(scene, rng.random(len(scene)) < rng.log_between(0.15, 0.8) * unevenness)
    elif thickening_chance and rng.chance(thickening_chance):
        scene = _thickened(rng, scene, voxel_size)
    # Most scans of buildings are aligned to their walls, and those lie on the grid differently.
    heading = rng.angle() if rng.chance(0.75) else rng.count(0, 3) * np.pi / 2 + rng.around(0.02)
    stretch = np.diag(rng.uniform(0.9, 1.1, 3) * (rng.pick([-1, 1]), 1, 1)) * rng.between(
        0.93, 1.07
    )
    lean = rng.pick([0.003, 0.025])
    matrix = (
        stretch
        @ turn(heading)
        @ turn(rng.normal(0, lean), axis=0)
        @ turn(rng.normal(0, lean), axis=1)
    )
    points = (
        scene.points @ matrix.astype(np.float32)
        + rng.uniform(-32, 32, 3).astype(np.float32) * voxel_size
    )
    if rng.chance(0.5):
        points += waves(
            rng, points, voxel_size * rng.log_between(12, 60), voxel_size * rng.between(0, 0.35)
        )
    scene = replace(scene, points=points)
    if rng.chance(0.25):  # cut off, as at the edge of a scan
        along = points @ turn(rng.angle())[0].astype(np.float32)
        scene = _keep(scene, along < np.quantile(along[::50], rng.between(0.45, 0.9)))
    return scene


def _deformed(rng: Rng, scene: Scene, voxel_size: float) -> Scene:
    """Each object bent and stretched in a way of its own, and dented, as no generator builds it."""
    members = np.flatnonzero(scene.instance > 0)
    if len(members) == 0:
        return scene
    _, owner, sizes = np.unique(scene.instance[members], return_inverse=True, return_counts=True)
    originals = scene.points[members]
    feet = np.full(len(sizes), np.inf, np.float32)
    np.minimum.at(feet, owner, originals[:, 2])
    anchors = np.column_stack(
        [*(np.bincount(owner, along) / sizes for along in originals.T[:2]), feet]
    )
    changes = rng.normal(0, (0.05, 0.05, 0.02), (len(sizes), 3, 3))
    changes[:, 2, 2] = rng.normal(0, 0.07, len(sizes))
    steps = np.einsum("ni,nij->nj", originals - anchors[owner], changes[owner])
    for wavelength, most in ((rng.between(4, 8), 0.3), (rng.between(10, 25), 0.7)):
        apart = originals + rng.uniform(0, 500 * voxel_size, (len(sizes), 3))[owner]
        steps += waves(rng, apart, wavelength * voxel_size, rng.between(0, most) * voxel_size)
    points = scene.points.copy()
    points[members] += steps.clip(-3 * voxel_size, 3 * voxel_size)
    return replace(scene, points=points)


def _thickened(rng: Rng, scene: Scene, voxel_size: float) -> Scene:
    """A dense scan has a point in every voxel that its surfaces so much as graze."""
    copies = scene.subset(np.tile(np.arange(len(scene)), rng.count(2, 3)))
    jitter = rng.random(copies.points.shape, dtype=np.float32) - np.float32(0.5)
    jitter[-len(scene) :] = 0  # a voxel takes the labels of its last point
    return copies.displaced(jitter * np.float32(voxel_size * rng.between(0.2, 0.6)))


def _keep(scene: Scene, chosen: np.ndarray) -> Scene:
    return scene.subset(chosen) if chosen.sum() >= ENOUGH_POINTS else scene
