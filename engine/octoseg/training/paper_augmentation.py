"""The augmentation of the SoftGroup and DyCo3D papers, for their presets."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Points, turn
from octoseg.scenes.world import Scene

CROP_VOXELS = 512
CROP_STEP = 32
COLOR_SHIFT = 0.1 * 127.5


def augmented_as_published(
    rng: Rng, scene: Scene, voxel_size: float, max_points: int, scales: bool
) -> tuple[Scene, Points]:
    """The scene, and its points elastically distorted. Only the voxel grid sees the distortion."""
    jitter = np.eye(3) + rng.normal(0, 0.1, (3, 3))
    jitter[0, 0] *= rng.pick([-1, 1])
    points = scene.points @ (
        jitter @ turn(rng.angle()) * (rng.between(0.95, 1.05) if scales else 1)
    )
    in_voxels = _elastic(rng, _elastic(rng, points / voxel_size, 6, 40), 20, 160)
    kept = _crop(rng, in_voxels, max_points)
    colors = (
        None
        if scene.colors is None
        else scene.colors + rng.normal(0, COLOR_SHIFT, 3).astype(np.float32)
    )
    scene = replace(scene, points=points.astype(np.float32), colors=colors).subset(kept)
    return scene, (in_voxels[kept] * voxel_size).astype(np.float32)


def _elastic(rng: Rng, points: Points, spacing: int, strength: int) -> Points:
    at = (points - points.min(axis=0)).T / (2 * spacing) + 1
    noise = rng.standard_normal((3, *(at.max(axis=1).astype(int) + 3)), dtype=np.float32)
    for _ in range(2):
        noise = ndimage.uniform_filter(noise, (1, 3, 3, 3), mode="constant")
    return points + strength * np.stack(
        [ndimage.map_coordinates(axis, at, order=1) for axis in noise], axis=1
    )


def _crop(rng: Rng, points: Points, max_points: int) -> np.ndarray:
    """A window that shrinks until it holds few enough. Around a point, so never empty."""
    kept = np.arange(len(points))
    reach = np.full(3, CROP_VOXELS / 2)
    while len(kept) > max_points and reach[0] > 0:
        kept = np.flatnonzero(
            (np.abs(points - points[rng.integers(len(points))]) < reach).all(axis=1)
        )
        reach[:2] -= CROP_STEP / 2
    return kept
