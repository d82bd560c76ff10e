"""Random changes to a scene that leave its labels true."""

from dataclasses import replace

import numpy as np

from octoseg.scenes.dice import Dice
from octoseg.scenes.shapes import turn, waves
from octoseg.scenes.world import Scene

ENOUGH_POINTS = 2000


def augmented(dice: Dice, scene: Scene, voxel_size: float) -> Scene:
    if dice.chance(0.45):  # sparser
        unevenness = np.exp(waves(dice, scene.points, 40 * voxel_size, dice.between(0, 0.5))[:, 0])
        scene = _keep(scene, dice.random(len(scene)) < dice.log_between(0.15, 0.8) * unevenness)
    # Most scans of buildings are aligned to their walls, and those lie on the grid differently.
    heading = (
        dice.angle() if dice.chance(0.75) else dice.count(0, 3) * np.pi / 2 + dice.around(0.02)
    )
    stretch = np.diag(dice.uniform(0.9, 1.1, 3) * (dice.pick([-1, 1]), 1, 1)) * dice.between(
        0.93, 1.07
    )
    lean = dice.pick([0.003, 0.025])
    matrix = (
        stretch
        @ turn(heading)
        @ turn(dice.normal(0, lean), axis=0)
        @ turn(dice.normal(0, lean), axis=1)
    )
    points = (
        scene.points @ matrix.astype(np.float32)
        + dice.uniform(-32, 32, 3).astype(np.float32) * voxel_size
    )
    if dice.chance(0.5):
        points += waves(
            dice, points, voxel_size * dice.log_between(12, 60), voxel_size * dice.between(0, 0.35)
        )
    scene = replace(scene, points=points)
    if dice.chance(0.25):  # cut off, as at the edge of a scan
        along = points @ turn(dice.angle())[0].astype(np.float32)
        scene = _keep(scene, along < np.quantile(along[::50], dice.between(0.45, 0.9)))
    return scene


def _keep(scene: Scene, chosen: np.ndarray) -> Scene:
    return scene.subset(chosen) if chosen.sum() >= ENOUGH_POINTS else scene
