"""Scans as users might bring them, cut and changed from whole scenes in metres, z up."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import transform

from octoseg.frames.shape import SAMPLE_SIZE
from octoseg.scenes.rng import Rng

SCENE_POINTS = 200_000
MOSAIC_POINTS = 40_000
STOREY = 1.9  # metres; above it, rooms hold little but walls and ceiling

type Points = NDArray[np.float64]


@dataclass(frozen=True)
class Cloud:
    points: Points  # (n, 3), in random order
    count: float  # the points that these stand for

    @classmethod
    def of(cls, rng: Rng, points: NDArray[np.float32]) -> "Cloud":
        """Centred in plan, with its ground near z = 0."""
        kept = points[rng.permutation(len(points))[:SCENE_POINTS]].astype(float)
        low, high = np.quantile(kept, [0.01, 0.99], axis=0)
        return cls(kept - (*(low + high)[:2] / 2, low[2]), count=len(points))

    @property
    def sides(self) -> Points:
        return np.ptp(np.quantile(self.points[:1000], [0.005, 0.995], axis=0), axis=0)

    def where(self, is_kept: NDArray[np.bool_]) -> "Cloud":
        return Cloud(self.points[is_kept], self.count * is_kept.mean()) if is_kept.any() else self


@dataclass(frozen=True, kw_only=True)
class Variety:
    """How the scans of a domain differ from its scenes."""

    least_side: float = 8.0  # metres
    least_points: int = 100_000
    is_built: bool = False  # has level floors, storeys and ceilings; if not, it has terrain
    largest_scale: float = 1.3
    most_density: float = 1  # times that of its scenes


VARIETIES = {
    "indoor": Variety(least_side=2.0, least_points=2000, is_built=True),
    # Land in feet cannot be told from land in metres, so it must not seem wrong.
    "aerial": Variety(least_side=7.0, least_points=15, largest_scale=3.3),
    "forest": Variety(least_side=5.0, least_points=30_000, most_density=20),
}


def varied(rng: Rng, scenes: Sequence[Cloud], variety: Variety) -> Cloud:
    cloud = rng.pick(scenes)
    if rng.chance(0.12):
        cloud = _mosaic(rng, scenes, has_storeys=variety.is_built and rng.chance(0.4))
    if rng.chance(0.75):
        cloud = crop(rng, cloud, variety.least_side, cloud.sides[:2].max())
    cloud = _rebuilt(rng, cloud) if variety.is_built else _on_terrain(rng, cloud)
    scale = rng.log_between(0.88, variety.largest_scale if rng.chance(0.2) else 1.15)
    count = cloud.count * rng.log_between(1, variety.most_density)
    return resampled(rng, Cloud(cloud.points * scale, count), variety.least_points)


def crop(rng: Rng, cloud: Cloud, least_side: float, largest_side: float) -> Cloud:
    side = rng.log_between(least_side, max(largest_side, least_side))
    sides = np.array([side, side * (rng.log_between(1, 4) if rng.chance(0.4) else 1)])
    points = cloud.points - cloud.points[rng.integers(len(cloud.points))] * (1, 1, 0)
    if rng.chance(0.4):
        points = points @ yaw(rng)
    offsets = np.abs(points[:, :2] - sides * rng.uniform(-0.25, 0.25, 2)) / sides
    return Cloud(points, cloud.count).where((offsets[:, 0] < 0.5) & (offsets[:, 1] < 0.5))


def resampled(rng: Rng, cloud: Cloud, least_points: int) -> Cloud:
    """As a sparser, a denser or a noisier scanner would see it."""
    count = cloud.count
    if rng.chance(0.3):
        count = min(count, rng.log_between(least_points, max(count, least_points)))
    elif len(cloud.points) >= SAMPLE_SIZE and rng.chance(0.4):
        count *= rng.log_between(1, 20)
    points = cloud.points[: min(math.ceil(count), SAMPLE_SIZE)].copy()
    size = min(np.median(cloud.sides), 10)
    if rng.chance(0.4):
        points += rng.normal(0, size * rng.log_between(0.0005, 0.006), points.shape)
    if rng.chance(0.15):
        strays = rng.integers(len(points), size=int(len(points) * rng.log_between(0.0005, 0.02)))
        points[strays] += rng.normal(0, size * rng.log_between(0.1, 3), (len(strays), 3))
    return Cloud(points, count)


def yaw(rng: Rng) -> Points:
    return transform.Rotation.from_euler("z", rng.angle()).as_matrix()


def tilt(rng: Rng, degrees: float) -> Points:
    """For row vectors: its last row is where z goes."""
    return transform.Rotation.from_rotvec(yaw(rng)[0] * degrees, degrees=True).as_matrix()


def _mosaic(rng: Rng, scenes: Sequence[Cloud], has_storeys: bool) -> Cloud:
    """Generated scenes are small, and surveys cover whole buildings and districts."""
    layout = (rng.count(1, 7), rng.count(1, 5), rng.count(2, 5) if has_storeys else 1)
    first = rng.pick(scenes)
    pitch = first.sides + (0, 0, 0.3)
    parts = []
    for place in np.ndindex(layout):
        points = (rng.pick(scenes) if rng.chance(0.7) else first).points
        points = points[: MOSAIC_POINTS // math.prod(layout)]
        is_inside = (np.abs(points[:, :2]) < pitch[:2] * 0.51).all(axis=1)
        parts.append(points[is_inside] + pitch * place)
    joined = np.concatenate([first.points[:100], *parts])
    return Cloud(joined[rng.permutation(len(joined))], count=first.count * len(parts))


def _rebuilt(rng: Rng, cloud: Cloud) -> Cloud:
    """With another ceiling or none, without its walls or floor, or with parts unseen."""
    points = cloud.points.copy()
    heights = points[:, 2]
    if rng.chance(0.3) and np.quantile(heights[:1000], 0.98) < 2 * STOREY:
        heights += (heights - STOREY).clip(0, STOREY) * _ceiling_rise(rng, points)
    is_kept = np.ones(len(points), dtype=bool)
    is_bare = rng.chance(0.15)
    if is_bare:
        is_kept &= ~_are_under_walls(cloud.points)
    if is_bare or rng.chance(0.25):  # a hand-held scan ends wherever its user stopped looking up
        ragged = rng.between(0, 0.5) * waves(rng, points, length=rng.between(2, 6))
        is_kept &= heights < rng.between(0.8 if is_bare else 1.1, 2.3) + ragged
    if rng.chance(0.35 if is_bare else 0.03):
        is_kept &= heights > rng.between(0.05, 0.2)
    elif is_bare and rng.chance(0.6):  # a few things on a wide floor
        is_cleared = waves(rng, points * (1, 1, 0), length=4) > rng.between(-0.9, 0)
        heights[is_cleared] = rng.normal(np.quantile(heights[:1000], 0.05), 0.005, is_cleared.sum())
    if rng.chance(0.25):
        is_kept &= waves(rng, points, length=rng.between(1.5, 5)) < rng.between(0.1, 0.8)
    return Cloud(points, cloud.count).where(is_kept) if is_kept.mean() > 0.05 else cloud


def _ceiling_rise(rng: Rng, points: Points) -> Points:
    """As a share of the height above `STOREY`: pitched, stepped, beamed, or as in a hall."""
    across = points @ (yaw(rng) if rng.chance(0.3) else np.eye(3))[rng.count(0, 1)]
    across -= rng.around(1.5)
    rises = (
        (1 - np.abs(across) / rng.between(2, 6)).clip(0) * rng.between(0.5, 2.5),
        (across > 0) * rng.between(-0.7, 1.2),
        (across % rng.between(0.8, 3) < 0.35) * -rng.between(0.2, 0.6),
        np.full(len(points), rng.log_between(0.3, 6)),
    )
    return rng.pick(rises)


def _are_under_walls(points: Points) -> NDArray[np.bool_]:
    cells = np.floor(points[:, :2] / 0.2).astype(int) @ [1, 2**12]
    return np.isin(cells, cells[np.abs(points[:, 2] - STOREY) < 0.15])


def _on_terrain(rng: Rng, cloud: Cloud) -> Cloud:
    if rng.chance(0.6):
        return cloud
    points = cloud.points.copy()
    length = cloud.sides[:2].max() * rng.log_between(0.5, 3) + 1
    points[:, 2] += points @ yaw(rng)[0] * rng.random() ** 2
    points[:, 2] += waves(rng, points * (1, 1, 0), length) * length * 0.15 * rng.random() ** 2
    return Cloud(points, cloud.count)


def waves(rng: Rng, points: Points, length: float) -> Points:
    """Smooth, and mostly from -1 to 1."""
    phases = points @ rng.normal(0, 4 / length, (3, 3)) + rng.uniform(0, 2 * math.pi, 3)
    return np.sin(phases.astype(np.float32)) @ np.full(3, 0.5)
