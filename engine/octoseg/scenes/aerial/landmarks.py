"""Large things that a landscape is laid out around: bridges, power lines, cliffs and fields."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from octoseg.scenes.aerial import street
from octoseg.scenes.aerial.terrain import Terrain
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import (
    Mesh,
    Points,
    box,
    centred,
    crumpled,
    flakes,
    joined,
    moved,
    rod,
    sheet,
    turn,
    waves,
)
from octoseg.scenes.world import Part

ENDLESS = 200.0  # metres: longer than any scene


class Clearing(NamedTuple):
    """A turned rectangle on which nothing else may stand."""

    x: float
    y: float
    angle: float
    length: float
    width: float


@dataclass(frozen=True)
class Site:
    """The terrain, and what is on it before any road, house or tree."""

    terrain: Terrain
    parts: tuple[Part, ...] = ()
    clearings: tuple[Clearing, ...] = ()


def bridge(rng: Rng, terrain: Terrain) -> Site:
    """A deck along x, over a river, a canal or a cutting along y."""
    span = rng.log_between(8, 45)
    depth = rng.between(2, 4 + span / 6)
    bank = span * rng.between(0.02, 0.12)
    terrain = replace(terrain, slope=terrain.slope * 0.1, steps=terrain.steps[:0])
    level = float(terrain.height(0, 0))
    banks = [(1, 0, side * span / 2, bank, side * depth / 2, 0) for side in (-1, 1)]
    terrain = replace(terrain, steps=np.array(banks))

    width = rng.log_between(2, 18)
    x, y = np.meshgrid(np.linspace(*centred(span + 4 * bank), 15), centred(width), indexing="ij")
    ends = terrain.height(x[[0, -1], 0], 0)
    camber = span * rng.between(0, 0.04) * (1 - (x / x.max()) ** 2)
    deck = np.stack([x, y, np.interp(x, x[[0, -1], 0], ends) + camber], axis=2)
    parts = [Part("bridge", sheet(deck))]
    is_railing = rng.chance(0.6)
    rise = np.array([0, 0, rng.between(0.3, 1.2)])
    for edge in (deck[:, 0], deck[:, 1]):
        parts.append(Part("bridge", sheet(np.stack([edge, edge - rise]))))
        if is_railing:
            rails = [rod(start, end, radius=0.06) for start, end in pairwise(edge + rise)]
            parts.append(Part("bridge", joined(rails), porous=True))
    if rng.chance(0.6):
        surface = level - depth * rng.between(0.5, 0.9)
        water = box(centred(span), centred(ENDLESS), (surface - 1, surface))
        parts.append(Part("ground", water))
    clearings = (
        Clearing(x=0, y=0, angle=0, length=span + 2 * bank, width=ENDLESS),
        Clearing(x=0, y=0, angle=0, length=ENDLESS, width=width),
    )
    return Site(terrain, tuple(parts), clearings)


def power_line(rng: Rng, terrain: Terrain) -> Site:
    """Tiers of wires from a lattice pylon to the next ones, which are out of sight."""
    height = rng.between(14, 48)
    reach = height * rng.between(0.1, 0.28)
    tiers = height * (0.92 - rng.between(0.12, 0.2) * np.arange(rng.count(1, 3)))
    hangers = [(0, side * reach * rng.between(0.7, 1), z) for z in tiers for side in (-1, 1)]
    x = rng.around(rng.pick([20, 70]))
    y = rng.around(12)
    foot = np.array([x, y, float(terrain.height(x, y))])
    parts = [Part("pole", moved(_pylon(rng, height, tiers, reach), *foot), porous=True)]
    radius = rng.log_between(0.025, 0.13)
    for heading in (rng.around(0.2), math.pi + rng.around(0.2)):
        step = np.array([rng.between(120, 300), 0, 0]) @ turn(heading)
        step[2] = step[:2] @ terrain.slope
        sag = tiers.min() * rng.between(0.15, 0.5)
        for hanger in foot + [*hangers, (0, 0, height)]:
            wire = street.wire(hanger, hanger + step, sag, radius, segments=24)
            parts.append(Part("wire", wire, porous=True))
    return Site(terrain, tuple(parts), (Clearing(x, y, angle=0, length=ENDLESS, width=reach),))


def _pylon(rng: Rng, height: float, tiers: Points, reach: float) -> Mesh:
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * height * rng.between(0.05, 0.11)
    rings = [
        np.column_stack([corners * (1.05 - up) ** 1.3, np.full(4, up * height)])
        for up in np.linspace(-0.03, 1, 9)
    ]
    radius = rng.between(0.04, 0.12)
    bars = [
        rod(low[corner], high[(corner + shift) % 4], radius)
        for (low, high), corner, shift in product(pairwise(rings), range(4), (0, 1))
    ]
    bars += [
        rod((x, 0, z + rise), (0, side * reach, z), radius * 1.5)
        for z, side, x, rise in product(tiers, (-1, 1), (-0.8, 0.8), (0, 1.5))
    ]
    return joined(bars)


def cliff(rng: Rng, terrain: Terrain) -> Site:
    """A face of bare rock along y, with outcrops."""
    height = rng.log_between(5, 30)
    run = height * rng.log_between(0.05, 0.4)
    terrain = replace(terrain, steps=np.array([(1, 0, 0, run, height / 2, 0)]))
    x, y = np.meshgrid(np.linspace(-2.5, 2.5, 40) * run, np.linspace(-50, 50, 130))
    face = sheet(np.stack([x, y, terrain.height(x, y)], axis=2))
    rocks = [crumpled(rng, face, wavelength=height, height=height * 0.08)]
    for _ in range(rng.count(0, 14)):
        rock = street.boulder(rng) * rng.between(1, 3.5)
        rocks.append(terrain.draped(moved(rock, rng.around(run + 12), rng.around(30))))
    rough = crumpled(rng, joined(rocks), wavelength=2.5, height=rng.between(0.05, 0.35))
    clearing = Clearing(x=0, y=0, angle=0, length=4 * run + 6, width=ENDLESS)
    return Site(terrain, (Part("ground", rough),), (clearing,))


def crop_field(rng: Rng, terrain: Terrain) -> Site:
    """A crop in rows, as high and as flat on top as a shed."""
    size = rng.uniform(15, 50, 2)
    height = rng.log_between(0.5, 2.8)
    count = int(size.prod() * rng.log_between(8, 45))
    leaves = np.column_stack([rng.uniform(-0.5, 0.5, (count, 2)) * size, rng.random(count) ** 0.3])
    pitch = rng.pick([0.3, 0.75, rng.between(1.5, 3)])
    leaves[:, 0] = (leaves[:, 0] / pitch).round() * pitch
    leaves[:, 2] *= height * (1 + waves(rng, leaves, wavelength=12, height=0.08)[:, 0])
    x, y = rng.uniform(-12, 12, 2)
    crop = terrain.draped(moved(flakes(rng, leaves, size=0.25), x, y))
    clearing = Clearing(x, y, angle=0, length=size[0], width=size[1])
    return Site(terrain, (Part("shrub", crop, porous=True, is_instance=False),), (clearing,))


def plain(rng: Rng, terrain: Terrain) -> Site:
    return Site(terrain)


SITES: dict[Callable[[Rng, Terrain], Site], float] = {
    plain: 6.6,
    bridge: 1.2,
    power_line: 1.0,
    cliff: 0.7,
    crop_field: 0.5,
}
