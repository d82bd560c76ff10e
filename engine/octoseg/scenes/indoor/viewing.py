"""Where a sensor stands in a room, and what its rays meet."""

import math
from dataclasses import replace

import numpy as np
import torch

from octoseg.ops.cells import voxelize
from octoseg.scenes.indoor.classes import CLASSES, SHELL, is_among
from octoseg.scenes.indoor.room import Room
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Points, Span
from octoseg.scenes.world import Scene, sound

PATCH = 0.16  # metres: the side of the cells over which `look_evenly` evens the density out
RAYS_A_PATCH = 30
RAYS_A_FURNITURE_PATCH = 44  # which holds more surface


def scouting_rays(room: Room) -> int:
    return int(9000 + 900 * room.width * room.depth)


def unit_vectors(heading: Points, pitch: Points) -> Points:
    heading = heading.astype(np.float32)
    pitch = pitch.astype(np.float32)
    level = np.cos(pitch)
    return np.stack([np.cos(heading) * level, np.sin(heading) * level, np.sin(pitch)], axis=1)


def viewpoints(rng: Rng, room: Room, count: int, heights: Span) -> Points:
    """Places where a person can hold a sensor, repeated if the room has few."""
    reach = np.array([room.width / 2 - 0.3, room.depth / 2 - 0.3])
    spots = rng.uniform([*-reach, heights[0]], [*reach, heights[1]], (count * 2 + 40, 3))
    is_free = room.is_free(spots[:, None] + [(-0.15, -0.15, -0.6), (0.15, 0.15, 0.1)])
    return np.resize(spots[is_free] if is_free.any() else spots, (count, 3))


def look(room: Room, eyes: Points, rays: Points) -> Scene:
    """Each eye casts an equal share of the rays."""
    origins = _origins(eyes, len(rays))
    # Rays that follow each other closely are cast about twice as fast.
    order = voxelize(torch.from_numpy(origins * 100 + rays), 1 / 32).order.numpy()
    echoes = sound(room.parts, CLASSES, origins.take(order, axis=0), rays.take(order, axis=0))
    return echoes.scene(np.isfinite(echoes.distances))


def look_evenly(
    rng: Rng, room: Room, eyes: Points, rays: Points, reach: float = math.inf, swell: float = 0
) -> Scene:
    """What `look` sees, at the even density of a fused scan, for few rays.

    The given rays only scout. Each patch that they hit twice then gets the same number of rays,
    from the eyes that saw it. Fusion thickens things: hits come `swell` metres nearer.
    """
    origins = _origins(eyes, len(rays))
    echoes = sound(room.parts, CLASSES, origins, rays)
    is_hit = echoes.distances < reach
    scouted = echoes.scene(is_hit)
    if not len(scouted):
        return scouted
    patches = voxelize(torch.from_numpy(scouted.points), PATCH)
    order = patches.order.numpy()
    hits = patches.sizes.numpy().repeat(patches.sizes.numpy())
    wanted = np.where(is_among(scouted, SHELL), RAYS_A_PATCH, RAYS_A_FURNITURE_PATCH)[order]
    wanted = wanted * rng.between(0.85, 1.7)
    chosen = order.repeat((wanted / hits * (hits > 1) + rng.random(len(hits))).astype(int))
    origins = origins[is_hit[:, 0]].take(chosen, axis=0)
    scatter = (rng.random((len(chosen), 3), dtype=np.float32) - 0.5) * np.float32(PATCH * 1.2)
    # Distances count lengths of the ray, so 1 is the depth of the scouted point.
    rays = scouted.points.take(chosen, axis=0) + scatter - origins
    echoes = sound(room.parts, CLASSES, origins, rays)
    nearer = swell / np.sqrt(np.einsum("ij,ij->i", rays, rays))
    echoes = replace(echoes, distances=echoes.distances - nearer[:, None])
    return echoes.scene(echoes.distances < 1.5)


def _origins(eyes: Points, rays: int) -> Points:
    return np.repeat(eyes.astype(np.float32), -(-rays // len(eyes)), axis=0)[:rays]
