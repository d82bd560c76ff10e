"""Generated landscapes, seen from the air."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from octoseg.scenes import reconstruction, sizing
from octoseg.scenes.aerial import sensors
from octoseg.scenes.aerial.landmarks import SITES, Site
from octoseg.scenes.aerial.landscape import STYLES, Landscape
from octoseg.scenes.aerial.sensors import CLASSES
from octoseg.scenes.aerial.terrain import Terrain
from octoseg.scenes.catalogue import Catalogue
from octoseg.scenes.rng import Rng
from octoseg.scenes.world import Scene, merged

__all__ = ["CLASSES", "Terrain", "survey", "training_scene"]

POINTS_A_TILE = 300_000
TILE_SIDE = 130.0
CLUTTER = 1 + [entry.name for entry in CLASSES].index("clutter")


def training_scene(rng: Rng, catalogue: Catalogue) -> Scene:
    """A square of one random style, as a random sensor saw it."""
    style = rng.weighted({style: style.weight for style in STYLES.values()})
    density = rng.log_between(0.3, 2) if rng.chance(0.08) else rng.log_between(2, 40)
    half_side = (23 if style.trees > 1000 else 31) * (10 / max(density, 1)) ** 0.17
    terrain = Terrain.random(rng, style.steepness * rng.random() ** 2, half_side)
    land = Landscape(rng, catalogue, style, rng.weighted(SITES)(rng, terrain), half_side)
    area = 4 * half_side**2
    if density > 12 and rng.chance(0.25):
        return sensors.photogrammetry(rng, land, int(area * density))
    scene = sensors.lidar(rng, land, int(area * density))
    if rng.chance(0.3):  # water and dark roofs return nothing
        scene = reconstruction.with_holes(rng, scene, count=rng.count(1, 5), radius=4)
    return _with_strays(rng, scene) if rng.chance(0.2) else scene


def survey(rng: Rng, points: int) -> Iterator[tuple[Scene, float]]:
    """Tiles of a suburb on one terrain, each with the share of the work that is done after it."""
    shares = sizing.shares(points, POINTS_A_TILE)
    columns = math.ceil(math.sqrt(len(shares)))
    terrain = Terrain.random(rng, steepness=0.03, reach=0)
    side = TILE_SIDE * math.sqrt(max(shares[0] / POINTS_A_TILE, 0.1))
    for index, share in enumerate(shares):
        origin = index % columns * side, index // columns * side
        land = Landscape(
            rng, Catalogue(), STYLES["suburb"], Site(replace(terrain, origin=origin)), side / 2
        )
        scene = sizing.exactly(rng, share, partial(sensors.lidar, rng, land))
        yield scene.displaced(np.array([*origin, 0])), (index + 1) / len(shares)


def _with_strays(rng: Rng, scene: Scene) -> Scene:
    """False returns far above and below the ground."""
    count = rng.count(1, 12)
    points = scene.points[rng.integers(len(scene), size=count)]
    points[:, 2] += rng.choice([-1, 1], count) * rng.uniform(3, 40, count)
    return merged(
        [scene, Scene(points, np.full(count, CLUTTER, np.int32), np.zeros(count, np.int32))]
    )
