"""Simulated airborne sensors."""

import math

import numpy as np

from octoseg.models.spec import ClassSpec
from octoseg.scenes import reconstruction
from octoseg.scenes.aerial.landscape import Landscape
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Points, turn, waves
from octoseg.scenes.world import Echoes, Scene, sound

CLASSES = (
    ClassSpec("ground", is_object=False),
    ClassSpec("building"),
    ClassSpec("tree"),
    ClassSpec("shrub"),
    ClassSpec("vehicle"),
    ClassSpec("pole"),
    ClassSpec("clutter", is_object=False),
    ClassSpec("wire", is_object=False),
    ClassSpec("bridge", is_object=False),
)
MAX_RETURNS = 6


def lidar(rng: Rng, land: Landscape, pulses: int) -> Scene:
    """Overlapping flight lines of scan lines, with several returns a pulse in foliage."""
    passes = rng.count(1, 3)
    targets = [_scan_lines(rng, land.half_side, pulses // passes) for _ in range(passes)]
    slants = [np.tile(_slant(rng, steepest=0.42), (len(lines), 1)) for lines in targets]
    echoes = _cast_pulses(
        land, np.concatenate(targets), np.concatenate(slants), returns=MAX_RETURNS
    )

    distances = echoes.distances
    recorded = np.zeros(distances.shape, dtype=bool)
    absorption = rng.between(0.15, 0.85)
    dead_zone = rng.log_between(0.5, 2.5)
    is_alive = np.ones(len(distances), dtype=bool)
    ready_at = np.zeros(len(distances))
    for hit in range(MAX_RETURNS):
        recorded[:, hit] = is_alive & (distances[:, hit] > ready_at)
        ready_at = np.where(recorded[:, hit], distances[:, hit] + dead_zone, ready_at)
        is_alive &= rng.random(len(distances)) > absorption
    scene = _cropped(echoes.scene(recorded), land)
    return reconstruction.noisy(rng, scene, rng.log_between(0.01, 0.07))


def photogrammetry(rng: Rng, land: Landscape, rays: int) -> Scene:
    """First surfaces only, from many angles, melted together and with gaps."""
    targets = rng.uniform(-land.half_side, land.half_side, (rays, 2))
    steepest = rng.between(0.2, 0.8)
    slants = np.repeat([_slant(rng, steepest) for _ in range(12)], rays // 12 + 1, axis=0)[:rays]
    echoes = _cast_pulses(land, targets, slants, returns=1)
    scene = _cropped(echoes.scene(np.ones((rays, 1), dtype=bool)), land)
    for _ in range(rng.count(1, 2)):
        melted = reconstruction.smoothed(scene, cell=rng.between(0.25, 0.5), k=rng.count(5, 16))
        # Mostly up and down: sideways, the points would gather into strings.
        scene = scene.displaced((melted.points - scene.points) * (0.25, 0.25, 1))
    scene = scene.displaced(waves(rng, scene.points, rng.between(1.5, 5), rng.between(0.01, 0.07)))
    return reconstruction.with_holes(rng, scene, count=rng.count(0, 12), radius=4)


def _slant(rng: Rng, steepest: float) -> Points:
    heading = rng.angle()
    tilt = rng.between(0, steepest)
    return np.array(
        [math.sin(tilt) * math.cos(heading), math.sin(tilt) * math.sin(heading), -math.cos(tilt)]
    )


def _scan_lines(rng: Rng, half_side: float, pulses: int) -> Points:
    spacing = 2 * half_side / math.sqrt(max(pulses, 1))
    squeeze = rng.log_between(1, 2)
    reach = half_side * 1.6
    along, across = np.meshgrid(
        np.arange(-reach, reach, spacing / squeeze), np.arange(-reach, reach, spacing * squeeze)
    )
    along += rng.random((len(along), 1)) * spacing
    spots = np.stack([along.ravel(), across.ravel()], axis=1) @ turn(rng.angle())[:2, :2]
    spots += rng.normal(0, spacing * rng.between(0.02, 0.3), spots.shape)
    return np.asarray(spots[(np.abs(spots) < half_side * 1.1).all(axis=1)])


def _cast_pulses(land: Landscape, targets: Points, slants: Points, returns: int) -> Echoes:
    aims = np.column_stack([targets, land.terrain.height(0, 0) + targets @ land.terrain.slope])
    return sound(land.parts, CLASSES, aims - 150 * slants, slants, returns)


def _cropped(scene: Scene, land: Landscape) -> Scene:
    return scene.subset((np.abs(scene.points[:, :2]) < land.half_side).all(axis=1))
