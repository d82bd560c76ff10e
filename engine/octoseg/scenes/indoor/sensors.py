"""Simulated indoor sensors. Each sees only first hits, so a scan is one thin shell."""

import math
from dataclasses import replace

import numpy as np
import torch

from octoseg.models.spec import ClassSpec
from octoseg.ops.cells import voxelize
from octoseg.scenes import reconstruction
from octoseg.scenes.dice import Dice
from octoseg.scenes.indoor.shell import Room
from octoseg.scenes.shapes import Points, box, centred, directions, waves
from octoseg.scenes.world import Part, Scene, sound

SURFACES = ("floor", "wall", "ceiling", "clutter")
OBJECTS = ("door", "window", "chair", "table", "sofa", "bed", "cabinet")
STRUCTURE = ("floor", "wall", "ceiling", "door", "window")
CLASSES = (*(ClassSpec(name, is_object=False) for name in SURFACES), *map(ClassSpec, OBJECTS))


def walk_through(dice: Dice, room: Room, rays: int, stops: int = 60) -> Scene:
    """An exact look in all directions from many places."""
    eyes = _viewpoints(dice, room, stops, 0.9, 1.9)
    return _look(room, eyes, directions(dice, rays), math.inf)


def depth_camera(dice: Dice, room: Room) -> Scene:
    """Frames from a hand-held camera that mostly looks down at the furniture, fused."""
    frames = int(dice.log_between(40, 300))
    heading, pitch = (
        dice.uniform(0, 2 * math.pi, frames),
        dice.normal(-dice.between(0.35, 0.7), 0.22, frames),
    )
    rays_a_frame = int(_rays_for(room) / frames * min(frames / 80, 1))
    heading = np.repeat(heading, rays_a_frame) + dice.uniform(-0.55, 0.55, frames * rays_a_frame)
    pitch = np.repeat(pitch, rays_a_frame) + dice.uniform(-0.42, 0.42, frames * rays_a_frame)
    eyes = _viewpoints(dice, room, frames, 1.1, 1.75)
    scene = _look(room, eyes, _unit_vectors(heading, pitch), dice.between(3, 5.5))
    scene = reconstruction.thinned(scene, dice.between(0.015, 0.028))
    if dice.chance(0.45):
        scene = _without_legs(dice, scene)
    if dice.chance(0.75):
        scene = reconstruction.smoothed(scene, dice.between(0.025, 0.04), dice.count(4, 10))
    scene = reconstruction.with_holes(dice, scene, dice.count(0, 14), 0.3)
    if dice.chance(0.3):  # floor that the camera never pointed at
        unseen = waves(dice, scene.points, dice.between(3, 6), 1)[:, 0] > dice.between(0, 1)
        scene = scene.subset(~unseen | (scene.points[:, 2] > dice.between(0.05, 0.6)))
    if dice.chance(0.35):  # a simplified mesh has few vertices on what is flat
        scene = scene.subset(
            (scene.semantic > 3) | (dice.random(len(scene)) < dice.between(0.35, 0.8))
        )
    if dice.chance(0.3):  # drift: part of the walk lands beside the rest, and surfaces double
        is_late = waves(dice, scene.points, 4, 1)[:, 0] + dice.normal(0, 0.25, len(scene)) > 0.3
        scene = scene.displaced(is_late[:, None] * dice.normal(0, dice.log_between(0.01, 0.05), 3))
    scene = scene.displaced(
        waves(dice, scene.points, dice.between(0.2, 0.6), dice.between(0.001, 0.007))
    )
    return reconstruction.noisy(dice, scene, dice.log_between(0.001, 0.01))


def headset(dice: Dice, room: Room) -> Scene:
    """A coarse, closed mesh: complete, rounded, without thin parts and often swollen."""
    is_swollen = dice.chance(0.7)
    seen = _swollen(dice, room) if is_swollen else room
    scene = reconstruction.thinned(
        walk_through(dice, seen, _rays_for(room) * 5 // 4, dice.count(8, 50)), 0.022
    )
    if not is_swollen and dice.chance(0.85):
        scene = _without_legs(dice, scene)
    for _ in range(dice.count(1, 2)):
        scene = reconstruction.smoothed(scene, dice.between(0.04, 0.06), dice.count(8, 22))
    lumps = waves(dice, scene.points, dice.between(0.25, 0.6), dice.between(0.004, 0.022))
    # The device flattens the floor, walls and ceiling that it recognises.
    return scene.displaced(
        lumps * np.where(scene.semantic <= 3, dice.pick([0.2, 1.0]), 1.0)[:, None]
    )


def _swollen(dice: Dice, room: Room) -> Room:
    """The furniture rebuilt from coarse blocks, which hang down into unseen space."""
    parts = [part for part in room.parts if part.label in STRUCTURE]
    scene = walk_through(dice, room, _rays_for(room) // 3, 20)
    scene = scene.subset(
        np.isin(scene.semantic, [n for n, c in enumerate(CLASSES, 1) if c.name not in STRUCTURE])
    )
    if dice.chance(0.9):
        scene = _without_legs(dice, scene)
    side = dice.between(0.06, 0.09)
    scene = reconstruction.thinned(scene, side * 0.8)
    block = box(centred(side), centred(side), (-dice.log_between(0.05, 0.22), 0.015))
    owners = scene.instance * len(CLASSES) + scene.semantic - 1
    for owner in np.unique(owners):
        blocks = block + scene.points[owners == owner][:, None, None]
        parts.append(Part(CLASSES[owner % len(CLASSES)].name, blocks.reshape(-1, 3, 3)))
    return replace(room, parts=parts)


def laser_stations(dice: Dice, room: Room) -> Scene:
    """A few tripod scans: sharp, with deep shadows, and thinning with distance."""
    stations = dice.count(1, 5)
    rows = int(math.sqrt(_rays_for(room) * dice.between(0.4, 1.2) / stations / 2))
    pitch, heading = np.meshgrid(
        np.linspace(-1.1, 1.5, rows), np.linspace(0, 2 * math.pi, 2 * rows)
    )
    sweep = np.tile(_unit_vectors(heading.ravel(), pitch.ravel()), (stations, 1))
    scene = _look(room, _viewpoints(dice, room, stations, 0.9, 1.8), sweep, math.inf)
    return reconstruction.noisy(
        dice, reconstruction.thinned(scene, 0.015), dice.log_between(0.001, 0.012)
    )


def _rays_for(room: Room) -> int:
    return int(100_000 + 11_000 * room.width * room.depth)


def _without_legs(dice: Dice, scene: Scene) -> Scene:
    return reconstruction.without_thin_parts(scene, scene.semantic > 3, dice.between(0.66, 0.88))


def _unit_vectors(heading: Points, pitch: Points) -> Points:
    heading, pitch = heading.astype(np.float32), pitch.astype(np.float32)
    return np.stack(
        [np.cos(heading) * np.cos(pitch), np.sin(heading) * np.cos(pitch), np.sin(pitch)], axis=1
    )


def _viewpoints(dice: Dice, room: Room, count: int, lowest: float, highest: float) -> Points:
    """Places where a person can stand, repeated if the room has few."""
    spots = dice.uniform(-0.5, 0.5, (count * 4 + 40, 2)) * (room.width - 0.6, room.depth - 0.6)
    free = [(x, y) for x, y in spots if room.is_free(x - 0.1, y - 0.1, x + 0.1, y + 0.1)] or spots
    return np.column_stack([np.resize(free, (count, 2)), dice.uniform(lowest, highest, count)])


def _look(room: Room, eyes: Points, rays: Points, reach: float) -> Scene:
    origins = np.repeat(eyes.astype(np.float32), -(-len(rays) // len(eyes)), axis=0)[: len(rays)]
    # Rays that follow each other closely are cast about twice as fast.
    order = voxelize(torch.from_numpy(origins * 100 + rays), 1 / 32).order.numpy()
    origins, rays = origins.take(order, axis=0), rays.take(order, axis=0)
    echoes = sound(room.parts, CLASSES, origins, rays)
    return echoes.scene(echoes.distances < reach)
