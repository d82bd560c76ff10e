"""Simulated indoor sensors. Each sees only first hits, so a scan is one thin shell."""

import math
from dataclasses import replace

import numpy as np
import torch

from octoseg.models.spec import ClassSpec
from octoseg.ops.cells import voxelize
from octoseg.scenes import reconstruction
from octoseg.scenes.indoor.shell import Room
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Points, box, centred, directions, waves
from octoseg.scenes.world import Part, Scene, sound

SURFACES = ("floor", "wall", "ceiling", "clutter")
OBJECTS = ("door", "window", "chair", "table", "sofa", "bed", "cabinet")
STRUCTURE = ("floor", "wall", "ceiling", "door", "window")
CLASSES = (*(ClassSpec(name, is_object=False) for name in SURFACES), *map(ClassSpec, OBJECTS))


def walk_through(rng: Rng, room: Room, rays: int, stops: int = 60) -> Scene:
    """An exact look in all directions from many places."""
    eyes = _viewpoints(rng, room, stops, 0.9, 1.9)
    return _look(room, eyes, directions(rng, rays), math.inf)


def depth_camera(rng: Rng, room: Room) -> Scene:
    """Frames from a hand-held camera that mostly looks down at the furniture, fused."""
    frames = int(rng.log_between(40, 300))
    heading = rng.uniform(0, 2 * math.pi, frames)
    pitch = rng.normal(-rng.between(0.35, 0.7), 0.22, frames)
    rays_a_frame = int(_rays_for(room) / frames * min(frames / 80, 1))
    heading = np.repeat(heading, rays_a_frame) + rng.uniform(-0.55, 0.55, frames * rays_a_frame)
    pitch = np.repeat(pitch, rays_a_frame) + rng.uniform(-0.42, 0.42, frames * rays_a_frame)
    eyes = _viewpoints(rng, room, frames, 1.1, 1.75)
    scene = _look(room, eyes, _unit_vectors(heading, pitch), rng.between(3, 5.5))
    scene = reconstruction.thinned(scene, rng.between(0.015, 0.028))
    if rng.chance(0.45):
        scene = _without_legs(rng, scene)
    if rng.chance(0.75):
        scene = reconstruction.smoothed(scene, rng.between(0.025, 0.04), rng.count(4, 10))
    scene = reconstruction.with_holes(rng, scene, rng.count(0, 14), 0.3)
    if rng.chance(0.3):  # floor that the camera never pointed at
        unseen = waves(rng, scene.points, rng.between(3, 6), 1)[:, 0] > rng.between(0, 1)
        scene = scene.subset(~unseen | (scene.points[:, 2] > rng.between(0.05, 0.6)))
    if rng.chance(0.35):  # a simplified mesh has few vertices on what is flat
        scene = scene.subset(
            (scene.semantic > 3) | (rng.random(len(scene)) < rng.between(0.35, 0.8))
        )
    if rng.chance(0.3):  # drift: part of the walk lands beside the rest, and surfaces double
        is_late = waves(rng, scene.points, 4, 1)[:, 0] + rng.normal(0, 0.25, len(scene)) > 0.3
        scene = scene.displaced(is_late[:, None] * rng.normal(0, rng.log_between(0.01, 0.05), 3))
    scene = scene.displaced(
        waves(rng, scene.points, rng.between(0.2, 0.6), rng.between(0.001, 0.007))
    )
    return reconstruction.noisy(rng, scene, rng.log_between(0.001, 0.01))


def headset(rng: Rng, room: Room) -> Scene:
    """A coarse, closed mesh: complete, rounded, without thin parts and often swollen."""
    is_swollen = rng.chance(0.7)
    seen = _swollen(rng, room) if is_swollen else room
    scene = reconstruction.thinned(
        walk_through(rng, seen, _rays_for(room) * 5 // 4, rng.count(8, 50)), 0.022
    )
    if not is_swollen and rng.chance(0.85):
        scene = _without_legs(rng, scene)
    for _ in range(rng.count(1, 2)):
        scene = reconstruction.smoothed(scene, rng.between(0.04, 0.06), rng.count(8, 22))
    lumps = waves(rng, scene.points, rng.between(0.25, 0.6), rng.between(0.004, 0.022))
    # The device flattens the floor, walls and ceiling that it recognises.
    return scene.displaced(
        lumps * np.where(scene.semantic <= 3, rng.pick([0.2, 1.0]), 1.0)[:, None]
    )


def _swollen(rng: Rng, room: Room) -> Room:
    """The furniture rebuilt from coarse blocks, which hang down into unseen space."""
    parts = [part for part in room.parts if part.label in STRUCTURE]
    scene = walk_through(rng, room, _rays_for(room) // 3, 20)
    scene = scene.subset(
        np.isin(scene.semantic, [n for n, c in enumerate(CLASSES, 1) if c.name not in STRUCTURE])
    )
    if rng.chance(0.9):
        scene = _without_legs(rng, scene)
    side = rng.between(0.06, 0.09)
    scene = reconstruction.thinned(scene, side * 0.8)
    block = box(centred(side), centred(side), (-rng.log_between(0.05, 0.22), 0.015))
    owners = scene.instance * len(CLASSES) + scene.semantic - 1
    for owner in np.unique(owners):
        blocks = block + scene.points[owners == owner][:, None, None]
        parts.append(Part(CLASSES[owner % len(CLASSES)].name, blocks.reshape(-1, 3, 3)))
    return replace(room, parts=parts)


def laser_stations(rng: Rng, room: Room) -> Scene:
    """A few tripod scans: sharp, with deep shadows, and thinning with distance."""
    stations = rng.count(1, 5)
    rows = int(math.sqrt(_rays_for(room) * rng.between(0.4, 1.2) / stations / 2))
    pitch, heading = np.meshgrid(
        np.linspace(-1.1, 1.5, rows), np.linspace(0, 2 * math.pi, 2 * rows)
    )
    sweep = np.tile(_unit_vectors(heading.ravel(), pitch.ravel()), (stations, 1))
    scene = _look(room, _viewpoints(rng, room, stations, 0.9, 1.8), sweep, math.inf)
    return reconstruction.noisy(
        rng, reconstruction.thinned(scene, 0.015), rng.log_between(0.001, 0.012)
    )


def _rays_for(room: Room) -> int:
    return int(100_000 + 11_000 * room.width * room.depth)


def _without_legs(rng: Rng, scene: Scene) -> Scene:
    return reconstruction.without_thin_parts(scene, scene.semantic > 3, rng.between(0.66, 0.88))


def _unit_vectors(heading: Points, pitch: Points) -> Points:
    heading = heading.astype(np.float32)
    pitch = pitch.astype(np.float32)
    return np.stack(
        [np.cos(heading) * np.cos(pitch), np.sin(heading) * np.cos(pitch), np.sin(pitch)], axis=1
    )


def _viewpoints(rng: Rng, room: Room, count: int, lowest: float, highest: float) -> Points:
    """Places where a person can stand, repeated if the room has few."""
    spots = rng.uniform(-0.5, 0.5, (count * 4 + 40, 2)) * (room.width - 0.6, room.depth - 0.6)
    free = [(x, y) for x, y in spots if room.is_free(x - 0.1, y - 0.1, x + 0.1, y + 0.1)] or spots
    return np.column_stack([np.resize(free, (count, 2)), rng.uniform(lowest, highest, count)])


def _look(room: Room, eyes: Points, rays: Points, reach: float) -> Scene:
    origins = np.repeat(eyes.astype(np.float32), -(-len(rays) // len(eyes)), axis=0)[: len(rays)]
    # Rays that follow each other closely are cast about twice as fast.
    order = voxelize(torch.from_numpy(origins * 100 + rays), 1 / 32).order.numpy()
    origins = origins.take(order, axis=0)
    rays = rays.take(order, axis=0)
    echoes = sound(room.parts, CLASSES, origins, rays)
    return echoes.scene(echoes.distances < reach)
