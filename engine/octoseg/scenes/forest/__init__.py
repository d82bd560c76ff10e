"""Generated plots of forest, scanned from close by."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from octoseg.scenes import reconstruction, sizing
from octoseg.scenes.aerial import Terrain
from octoseg.scenes.catalogue import Catalogue
from octoseg.scenes.forest import sensors
from octoseg.scenes.forest.sensors import CLASSES
from octoseg.scenes.forest.stand import forest_floor, plant
from octoseg.scenes.forest.trees import Species
from octoseg.scenes.rng import Rng
from octoseg.scenes.world import Scene

__all__ = ["CLASSES", "survey", "training_scene"]

POINTS_A_PLOT = 400_000
PLOT_SIDE = 24.0
TREE = 1 + [entry.name for entry in CLASSES].index("tree")


def training_scene(rng: Rng, catalogue: Catalogue) -> Scene:
    """A small plot of random species, as a random scanner saw it."""
    height = rng.between(6, 32)
    species = [
        Species.random(rng, height * rng.between(0.8, 1.1)) for _ in range(rng.pick([1, 1, 2, 3]))
    ]
    half_side = 2.8 + 1.4 * species[0].radius
    terrain = Terrain.random(rng, steepness=0.6 * rng.random() ** 2, reach=half_side)
    parts = plant(rng, species, terrain, half_side) + forest_floor(rng, terrain, half_side + 2)
    kind = rng.weighted({"tripod": 5, "walk": 2, "drone": 2.5})
    stations = sensors.standpoints(rng, kind, terrain, half_side)
    rays = int(rng.log_between(250, 1500) * (2 * half_side + 2) ** 2)
    scene = sensors.laser_scan(rng, parts, stations, min(rays, 250_000))
    if kind != "drone" and rng.chance(0.6):  # the trees around the plot hide its top
        heights = (scene.points[:, 2] - terrain.height(0, 0)).clip(0) / height
        scene = scene.subset(rng.random(len(scene)) < np.exp(-rng.between(0, 3.5) * heights**2))
    scene = reconstruction.thinned(scene, spacing=rng.between(0.05, 0.12))
    if rng.chance(0.3):
        scene = reconstruction.with_holes(rng, scene, count=rng.count(1, 8), radius=1.5)
    if rng.chance(0.35):  # plots often come with only their trees
        return scene.subset(scene.semantic == TREE)
    reach = half_side + rng.pick([0, 2, 10])
    return scene.subset((np.abs(scene.points[:, :2]) < reach).all(axis=1))


def survey(rng: Rng, points: int) -> Iterator[tuple[Scene, float]]:
    """Plots of a mixed wood on one terrain, each with the share of the work done after it."""
    shares = sizing.shares(points, POINTS_A_PLOT)
    columns = math.ceil(math.sqrt(len(shares)))
    whole = Terrain.random(rng, steepness=0.05, reach=0)
    half_side = PLOT_SIDE / 2 * math.sqrt(max(shares[0] / POINTS_A_PLOT, 0.25))
    for index, share in enumerate(shares):
        origin = index % columns * 2 * half_side, index // columns * 2 * half_side
        terrain = replace(whole, origin=origin)
        species = [Species.random(rng, height=rng.between(14, 20)) for _ in range(3)]
        parts = plant(rng, species, terrain, half_side - 2) + forest_floor(rng, terrain, half_side)
        stations = sensors.standpoints(rng, "walk", terrain, half_side)
        scene = sizing.exactly(rng, share, partial(sensors.laser_scan, rng, parts, stations))
        yield scene.displaced(np.array([*origin, 0])), (index + 1) / len(shares)
