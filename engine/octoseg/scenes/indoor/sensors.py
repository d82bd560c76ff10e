"""Simulated indoor sensors. Each sees only first hits, so a scan is one thin shell."""

import math
from dataclasses import replace

import numpy as np

from octoseg.scenes import reconstruction
from octoseg.scenes.indoor import viewing
from octoseg.scenes.indoor.classes import CLASSES, SHELL, SURFACES, is_among
from octoseg.scenes.indoor.room import Room
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import box, centred, directions, waves
from octoseg.scenes.world import Part, Scene, merged

RIGID = (*SHELL, "door", "window", "curtain")  # a headset does not swell these


def walk_through(rng: Rng, room: Room, rays: int, stops: int = 60) -> Scene:
    """An exact look in all directions from many places."""
    eyes = viewing.viewpoints(rng, room, stops, heights=(0.9, 1.9))
    return viewing.look(room, eyes, directions(rng, rays))


def depth_camera(rng: Rng, room: Room) -> Scene:
    """Frames from a hand-held camera that mostly looks down at the furniture, fused."""
    frames = int(rng.log_between(50, 300))
    rays_a_frame = viewing.scouting_rays(room) // frames
    shape = (frames, rays_a_frame)
    heading = rng.uniform(0, 2 * math.pi, (frames, 1))
    if rng.chance(0.2):  # one side of the room is never faced
        heading = heading * rng.between(0.45, 0.8) + rng.angle()
    pitch = rng.normal(-rng.between(0.25, 0.65), rng.between(0.15, 0.3), (frames, 1))
    rays = viewing.unit_vectors(
        heading=(heading + rng.uniform(-0.52, 0.52, shape)).ravel(),
        pitch=(pitch + rng.uniform(-0.4, 0.4, shape)).ravel(),
    )
    eyes = viewing.viewpoints(rng, room, frames, heights=(1.1, 1.8))
    scene = viewing.look_evenly(
        rng, room, eyes, rays, reach=rng.between(3, 5.5), swell=rng.between(0, 0.02)
    )
    scene = reconstruction.thinned(scene, spacing=0.028)
    if rng.chance(0.3):
        scene = _without_legs(rng, scene)
    scene = _without_dark_patches(rng, scene)
    scene = reconstruction.with_holes(rng, scene, count=rng.count(0, 8), radius=0.25)
    if rng.chance(0.2):  # floor that the camera never pointed at
        unseen = waves(rng, scene.points, rng.between(3, 6), 1)[:, 0] > rng.between(0, 1)
        scene = scene.subset(~unseen | (scene.points[:, 2] > rng.between(0.05, 0.6)))
    if rng.chance(0.2):  # drift: part of the walk lands beside the rest, and surfaces double
        is_late = waves(rng, scene.points, 4, 1)[:, 0] + rng.normal(0, 0.25, len(scene)) > 0.3
        scene = scene.displaced(is_late[:, None] * rng.normal(0, rng.log_between(0.008, 0.03), 3))
    if rng.chance(0.25):  # coarse fusion, which melts neighbours together
        scene = reconstruction.smoothed(scene, cell=rng.between(0.04, 0.05), k=rng.count(5, 10))
    is_meshed = rng.chance(0.8)
    scene = reconstruction.fused(
        scene, k=rng.count(7, 12), smoothing=rng.between(0.5, 1.2), drops_strays=is_meshed
    )
    ripples = waves(rng, scene.points, rng.between(0.15, 0.6), rng.between(0.001, 0.007))
    noise = rng.log_between(0.0005, 0.005) if is_meshed else rng.between(0.005, 0.016)
    scene = reconstruction.noisy(rng, scene.displaced(ripples), noise)
    return _with_floaters(rng, scene, count=rng.pick([0, rng.count(1, 12)]))


def headset(rng: Rng, room: Room) -> Scene:
    """A coarse, closed mesh: complete, rounded, without thin parts and often swollen."""
    is_swollen = rng.chance(0.5)
    eyes = viewing.viewpoints(rng, room, rng.count(8, 50), heights=(0.9, 1.9))
    rays = directions(rng, viewing.scouting_rays(room) * 3 // 2)
    scene = viewing.look_evenly(rng, _swollen(rng, room) if is_swollen else room, eyes, rays)
    scene = reconstruction.thinned(scene, spacing=0.03)
    if not is_swollen and rng.chance(0.85):
        scene = _without_legs(rng, scene)
    scene = reconstruction.smoothed(scene, cell=rng.between(0.05, 0.07), k=rng.count(8, 20))
    scene = reconstruction.fused(scene, k=7, smoothing=1, drops_strays=True)
    lumps = waves(rng, scene.points, rng.between(0.35, 0.9), rng.between(0.003, 0.014))
    # The device flattens the floor, walls and ceiling that it recognises.
    lumps[is_among(scene, SHELL)] *= rng.pick([0.2, 1.0])
    return scene.displaced(lumps)


def laser_stations(rng: Rng, room: Room) -> Scene:
    """A few tripod scans: sharp, with deep shadows, and thinning with distance."""
    stations = rng.count(1, 5)
    rays = viewing.scouting_rays(room) * rng.between(4, 8)
    rows = int(math.sqrt(rays / stations / 2))
    pitch, heading = np.meshgrid(
        np.linspace(-1.1, 1.2, rows), np.linspace(0, 2 * math.pi, 2 * rows)
    )
    sweep = np.tile(viewing.unit_vectors(heading.ravel(), pitch.ravel()), (stations, 1))
    eyes = viewing.viewpoints(rng, room, stations, heights=(0.9, 1.8))
    scene = reconstruction.thinned(viewing.look(room, eyes, sweep), spacing=0.02)
    return reconstruction.noisy(rng, scene, rng.log_between(0.001, 0.012))


def _swollen(rng: Rng, room: Room) -> Room:
    """The furniture rebuilt from coarse blocks, which hang down into unseen space."""
    parts = [part for part in room.parts if part.label in RIGID]
    scene = walk_through(rng, room, viewing.scouting_rays(room) * 3, stops=20)
    scene = scene.subset(~is_among(scene, RIGID))
    if rng.chance(0.9):
        scene = _without_legs(rng, scene)
    side = rng.between(0.07, 0.1)
    scene = reconstruction.thinned(scene, spacing=side * 0.9)
    block = box(centred(side), centred(side), (-rng.log_between(0.05, 0.22), 0.015))
    owners = scene.instance * len(CLASSES) + scene.semantic - 1
    for owner in np.unique(owners):
        blocks = block + scene.points[owners == owner][:, None, None]
        parts.append(Part(CLASSES[owner % len(CLASSES)].name, blocks.reshape(-1, 3, 3)))
    return replace(room, parts=parts)


def _without_legs(rng: Rng, scene: Scene) -> Scene:
    straightness = rng.between(0.68, 0.88)
    return reconstruction.without_thin_parts(scene, ~is_among(scene, SHELL), straightness)


def _with_floaters(rng: Rng, scene: Scene, count: int) -> Scene:
    """Scraps of surface where there is none, as reflections and passers-by leave."""
    if not count or not len(scene):
        return scene
    anchors = scene.points[rng.integers(len(scene), size=count)] + rng.normal(0, 0.25, (count, 3))
    spans = rng.normal(0, 1, (count, 2, 3)) * rng.uniform(0.02, 0.1, (count, 1, 1))
    points = (anchors[:, None] + rng.uniform(-1, 1, (count, 40, 2)) @ spans).reshape(-1, 3)
    floaters = Scene(
        points=points.astype(np.float32),
        semantic=np.full(len(points), 1 + SURFACES.index("clutter"), dtype=np.int32),
        instance=np.zeros(len(points), dtype=np.int32),
    )
    return merged([scene, floaters])


def _without_dark_patches(rng: Rng, scene: Scene) -> Scene:
    """Black and shiny objects return depth only here and there. Screens and panes often are."""
    luck = rng.random(scene.instance.max(initial=0) + 1)[scene.instance]
    is_dark = luck < np.where(is_among(scene, ("screen", "window")), 0.35, 0.05)
    dark = np.flatnonzero(is_dark & (scene.instance > 0))
    kept = np.ones(len(scene), dtype=bool)
    kept[dark] = waves(rng, scene.points[dark], wavelength=0.9, height=1)[:, 0] < 0.7
    # The legs and bases of seats and desks are the most often black or chromed.
    is_base = is_among(scene, ("chair", "table")) & (scene.points[:, 2] < rng.between(0.2, 0.38))
    return scene.subset(kept & ~(is_base & (luck > rng.between(0.4, 1.3))))
