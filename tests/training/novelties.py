"""Generated scans with a kind of object in them that no shipped model has seen."""

from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from octoseg import Scan
from octoseg.labels.labels import UNLABELLED, Labels
from octoseg.models.spec import ClassSpec
from octoseg.scan.colors import CHANNELS
from octoseg.scenes import aerial, indoor
from octoseg.scenes.aerial.landmarks import Site
from octoseg.scenes.aerial.landscape import STYLES, Landscape
from octoseg.scenes.aerial.terrain import Terrain
from octoseg.scenes.catalogue import Catalogue
from octoseg.scenes.indoor.furnishing import furnished_room, random_kind
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import box, centred, directions, joined, moved, rod, slab, turn
from octoseg.scenes.world import Part, merged, sound


def traffic_cone(rng):
    width = rng.between(0.28, 0.42)
    height = rng.between(0.5, 0.95)
    plate = box(centred(width * 1.25), centred(width * 1.25), (0, 0.04))
    return joined([plate, slab(0.05, 0.05, (0, height), taper=width / 0.05)])


def pylon(rng):
    foot = rng.between(1.8, 3)
    height = rng.between(11, 19)
    levels = np.linspace(0, 1, 5)
    rings = [
        [
            (x * foot * (1 - 0.85 * up), y * foot * (1 - 0.85 * up), up * height)
            for x, y in product((-1, 1), repeat=2)
        ]
        for up in levels
    ]
    bars = [rod(a, b, 0.13) for low, high in pairwise(rings) for a, b in product(low, high)]
    arms = [
        box(centred(rng.between(6, 9)), centred(0.9), centred(0.4, height * up))
        for up in (0.75, 0.95)
    ]
    return joined([*bars, *arms])


class Novelty(NamedTuple):
    name: str
    make: object


NOVELTIES = {"indoor": Novelty("cone", traffic_cone), "aerial": Novelty("pylon", pylon)}


def scan_with_novelties(kind, seed, count=4):
    """They stand on free ground, and the sensor sees them together with everything else."""
    rng = Rng(99, seed)
    name, make = NOVELTIES[kind]
    if kind == "indoor":
        parts = furnished_room(rng, Catalogue(), random_kind(rng), (7, 6, 2.7)).parts
        clearance = 0.4
        eyes = rng.uniform((-3, -2.5, 1.3), (3, 2.5, 2), (40, 3))
        origins = eyes[rng.integers(40, size=250_000)]
        rays = directions(rng, 250_000)
    else:
        terrain = Terrain.random(rng, 0.05, 45)
        clearance = 4.5
        parts = Landscape(rng, Catalogue(), STYLES["suburb"], Site(terrain), 45).parts
        rays = np.array([[0.25, 0.1, -1], [-0.2, -0.15, -1]])[rng.integers(2, size=100_000)]
        origins = rng.uniform((-45, -45, 0), (45, 45, 0), (100_000, 3)) - 80 * rays
        rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    classes = (*{"indoor": indoor, "aerial": aerial}[kind].CLASSES, ClassSpec(name))

    def look(parts):
        return merged([sound(parts, classes, origins, rays).scene(np.ones((len(rays), 1), bool))])

    empty = look(parts)
    added = []
    is_low = (empty.points[:, 2] < 1.2) | (kind == "aerial")
    taken = empty.points[(empty.semantic != 1) & is_low, :2]
    for spot in rng.permutation(empty.points[empty.semantic == 1])[:300]:
        if len(added) < count and (np.hypot(*(taken - spot[:2]).T) > clearance).all():
            added.append(Part(name, moved(make(rng), *spot, rng.angle())))
            taken = np.vstack([taken, spot[:2] + clearance * directions(rng, 30)[:, :2]])
    scene = look([*parts, *added])
    points = scene.points + rng.normal(0, clearance / 150, scene.points.shape)
    names = (UNLABELLED, *(entry.name for entry in classes))
    return Scan.of_points(points), Labels(
        scene.instance, scene.semantic, np.ones(len(points)), names
    )


HEAP_COLOR = (150, 85, 60)
OTHER_HEAP_COLORS = ((140, 135, 130), (175, 160, 105), (70, 65, 60))


def with_heaps(points, colors, count, seed):
    """Heaps under 1 m across on level ground. Only every third, by its colour, is of the class."""
    rng = Rng(98, seed)
    points = points.copy()
    colors = colors.astype(float)
    instance = np.zeros(len(points), np.int32)
    plan = KDTree(points[:, :2], balanced_tree=False)
    spots = np.empty((0, 2))
    for spot in points[rng.integers(len(points), size=60 * count), :2]:
        near = np.array(plan.query_ball_point(spot, 0.9))
        is_free = (np.hypot(*(spots - spot).T) > 1.6).all()
        is_level = (
            np.ptp(points[near, 2]) < 0.3 and np.hypot(*(points[near, :2].mean(0) - spot)) < 0.15
        )
        if not (is_free and is_level) or len(spots) == 3 * count:
            continue
        steps = (points[near, :2] - spot) @ turn(rng.angle())[:2, :2] / rng.uniform(0.3, 0.48, 2)
        rise = 1 - np.square(steps).sum(axis=1)
        heap = near[rise > 0]
        points[heap, 2] += rise[rise > 0] * rng.between(0.25, 0.5)
        is_wanted = len(spots) % 3 == 0
        color = HEAP_COLOR if is_wanted else rng.pick(OTHER_HEAP_COLORS)
        colors[heap] = np.multiply(color, rng.between(0.8, 1.2)) + rng.normal(0, 12, (len(heap), 3))
        instance[heap] = (len(spots) // 3 + 1) * is_wanted
        spots = np.vstack([spots, spot])
    fields = dict(zip(CHANNELS, colors.clip(0, 255).astype(np.uint8).T, strict=True))
    labels = Labels(
        instance, instance.clip(max=1), np.ones(len(points), np.float32), (UNLABELLED, "heap")
    )
    return Scan.of_points(points, **fields), labels


def lawn_with_heaps(count, seed):
    rng = Rng(97, seed)
    points = rng.uniform(-1, 1, (4000 * count, 3)) * (2.8 * count**0.5, 2.8 * count**0.5, 0.01)
    return with_heaps(points, rng.normal((90, 130, 60), 12, points.shape), count=count, seed=seed)
