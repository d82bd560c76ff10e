"""Generated rooms."""

import math
from collections.abc import Iterator

import numpy as np

from octoseg.scenes import sizing
from octoseg.scenes.catalogue import Catalogue
from octoseg.scenes.indoor import sensors
from octoseg.scenes.indoor.classes import ADDED_OBJECTS, CLASSES
from octoseg.scenes.indoor.furnishing import furnished_room, random_kind, random_size
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import waves
from octoseg.scenes.world import Scene, merged

__all__ = ["ADDED_OBJECTS", "CLASSES", "survey", "training_scene"]

POINTS_A_ROOM = 400_000
WALL_GAP = 0.4
SURVEY_DISORDER = 0.1


def training_scene(rng: Rng, catalogue: Catalogue) -> Scene:
    """One room, or two side by side or one above the other, as a random sensor saw it."""
    sensor = rng.weighted(
        {sensors.depth_camera: 6.2, sensors.headset: 2.8, sensors.laser_stations: 1}
    )
    kind = random_kind(rng)
    size = random_size(rng, kind)
    scene = sensor(rng, furnished_room(rng, catalogue, kind, size))
    if size[0] * size[1] < 15 and rng.chance(0.12):
        other = sensor(rng, furnished_room(rng, catalogue, random_kind(rng), size))
        gap = rng.between(0.1, WALL_GAP)
        shift = (0, 0, size[2] + gap) if rng.chance(0.35) else (size[0] + gap, 0, 0)
        scene = merged(
            [_inside(scene, size, gap), _inside(other, size, gap).displaced(np.array(shift))]
        )
    elif size[1] > 2.5 and rng.chance(
        0.07
    ):  # a walk round some furniture, which never looks up at the walls
        reach = (np.array(size[:2]) / 2 - rng.between(0, 0.4), rng.between(0.7, 1.5))
        scene = scene.subset((np.abs(scene.points) < np.hstack(reach)).all(axis=1))
    elif rng.chance(0.65):
        scene = _without_top(rng, scene, ceiling=size[2])
    return scene.displaced(
        waves(rng, scene.points, rng.between(5, 12), rng.log_between(0.003, 0.05))
    )


def survey(rng: Rng, points: int) -> Iterator[tuple[Scene, float]]:
    """A floor of fully scanned rooms, each with the share of the work that is done after it."""
    shares = sizing.shares(points, POINTS_A_ROOM)
    columns = math.ceil(math.sqrt(len(shares)))
    size = (7.0, 5.5, 2.7)
    for index, share in enumerate(shares):
        kind = random_kind(rng) if index else "living room"
        room = furnished_room(rng, Catalogue(), kind, size, disorder=SURVEY_DISORDER)
        scene = sizing.exactly(
            rng,
            share,
            lambda rays, room=room: _inside(sensors.walk_through(rng, room, rays), size, WALL_GAP),  # type: ignore[misc]
        )
        shift = index % columns * (size[0] + WALL_GAP), index // columns * (size[1] + WALL_GAP), 0
        yield scene.displaced(np.array(shift)), (index + 1) / len(shares)


def _without_top(rng: Rng, scene: Scene, ceiling: float) -> Scene:
    """Cropped by hand, or with bare walls followed only part of the way up."""
    heights = scene.points[:, 2]
    if rng.chance(0.35):
        return scene.subset(heights < rng.between(1.8, ceiling - 0.05))
    ragged = waves(rng, scene.points, wavelength=rng.between(3, 7), height=0.6)[:, 0]
    limit = np.minimum(rng.between(1.1, 2) + ragged, ceiling - 0.1)
    return scene.subset(heights < limit + 0.6 * (scene.instance > 0))


def _inside(scene: Scene, size: tuple[float, float, float], gap: float) -> Scene:
    return scene.subset((np.abs(scene.points[:, :2]) < (np.array(size[:2]) + gap) / 2).all(axis=1))
