"""The loose things in a room, from random parts. Each stands on the origin and faces -y."""

import numpy as np

from octoseg.scenes.indoor.supports import legs, pedestal
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import (
    Mesh,
    box,
    centred,
    crumpled,
    cushion,
    directions,
    flakes,
    joined,
    loft,
    moved,
    outline,
    rod,
    slab,
)


def small_object(rng: Rng) -> Mesh:
    """Something for a table top."""
    width = rng.log_between(0.1, 0.45)
    depth = rng.log_between(0.1, 0.35)
    height = rng.log_between(0.05, 0.38)
    kind = rng.weighted(
        {"box": 3, "books": 2.5, "vessel": 3, "heap": 2.5, "laptop": 0.7, "lamp": 1, "plant": 0.6}
    )
    if kind == "box":
        return box(centred(width), centred(depth), (0, height))
    if kind == "books":
        book = box(centred(rng.between(0.2, 0.32)), centred(0.2), (0, 0.04))
        layers = range(rng.count(1, 5))
        return joined([moved(book, z=0.04 * n, angle=rng.around(0.35)) for n in layers])
    if kind == "vessel":
        widths = depth * rng.uniform(0.35, 0.9, 3)
        return loft(
            [outline(w, w, n * (height + 0.05) / 2, corners=8) for n, w in enumerate(widths)]
        )
    if kind == "heap":
        return heap(rng, width + 0.08, depth + 0.08, height * 0.6 + 0.04)
    if kind == "laptop":
        lid = box(centred(0.34), (0, 0.015), (0, 0.23))
        base = box(centred(0.34), centred(0.24), (0, 0.025))
        return joined([base, moved(lid, y=0.11, angle=-rng.between(0.1, 0.5), axis=0)])
    return (lamp if kind == "lamp" else plant)(rng, rng.between(0.3, 0.7))


def papers(rng: Rng) -> Mesh:
    """Or a phone, or cables: too flat to be told from the top that they lie on."""
    across = centred(rng.between(0.06, 0.22))
    return box(centred(rng.between(0.08, 0.3)), across, (0, rng.between(0.01, 0.03)))


def floor_object(rng: Rng) -> Mesh:
    builders = {carton: 3, waste_bin: 3, bag: 3, soft_pile: 2, suitcase: 1, _tall: 2.2, _odd: 1.5}
    return rng.weighted(builders)(rng)


def carton(rng: Rng) -> Mesh:
    width = rng.between(0.25, 0.65)
    depth = rng.between(0.22, 0.45)
    height = rng.between(0.14, 0.48)
    if rng.chance(0.7):
        return box(centred(width), centred(depth), (0, height))
    return _container(rng, width, depth, height, roundness=0.05, taper=rng.between(0.85, 1))


def waste_bin(rng: Rng) -> Mesh:
    depth = rng.between(0.2, 0.36)
    roundness = rng.pick([0.25, 1])
    width = depth if roundness == 1 else depth * rng.between(1, 1.5)
    height = rng.between(0.26, 0.62)
    if rng.chance(0.3):
        return slab(width, depth, (0, height), roundness, taper=rng.between(0.8, 1))
    return _container(rng, width, depth, height, roundness, taper=rng.between(0.7, 1))


def bag(rng: Rng) -> Mesh:
    width = rng.between(0.28, 0.45)
    upright = heap(rng, width, depth=rng.between(0.16, 0.32), height=rng.between(0.3, 0.55))
    return moved(upright, angle=rng.around(0.3), axis=0)


def soft_pile(rng: Rng) -> Mesh:
    """Clothes, a blanket or shoes."""
    width = rng.log_between(0.25, 0.8)
    return heap(rng, width, depth=width * rng.between(0.5, 1), height=rng.between(0.08, 0.3))


def suitcase(rng: Rng) -> Mesh:
    depth, width, length = rng.uniform((0.2, 0.35, 0.5), (0.32, 0.5, 0.78))
    if rng.chance(0.35):
        return cushion(centred(length), centred(width), (0, depth), roundness=0.25)
    return cushion(centred(width), centred(depth), (0, length), roundness=0.25)


def computer(rng: Rng) -> Mesh:
    return box(centred(0.19), centred(rng.between(0.35, 0.48)), (0, rng.between(0.35, 0.48)))


def heap(rng: Rng, width: float, depth: float, height: float) -> Mesh:
    roundness = rng.between(0.5, 1)
    lump = cushion(centred(width), centred(depth), (-0.02, height), roundness, is_coarse=True)
    return crumpled(rng, lump, rng.between(0.2, 0.5), 0.12 * min(width, depth, height * 2))


def jacket(rng: Rng) -> Mesh:
    """Hangs from z = 0."""
    length = rng.between(0.4, 0.75)
    return moved(heap(rng, rng.between(0.45, 0.6), 0.2, length), z=0.04 - length)


def radiator(rng: Rng, width: float, top: float) -> Mesh:
    """With its back to a wall at y = 0."""
    across = (-rng.between(0.09, 0.22), -0.03)
    rise = (rng.between(0.05, 0.18), top)
    if rng.chance(0.6):
        return box(centred(width), across, rise)
    return joined([box(centred(0.05, x), across, rise) for x in np.arange(*centred(width), 0.08)])


def lamp(rng: Rng, height: float) -> Mesh:
    width = (rng.between(0.16, 0.3) + 0.12 * height) * 0.8
    shade = slab(width, width, (height - width * 0.9, height), taper=rng.between(1, 1.6))
    return joined([shade, pedestal(rng, width, width, height - 0.1)])


def plant(rng: Rng, height: float) -> Mesh:
    reach = height * rng.between(0.18, 0.38)
    leaves = directions(rng, 120) * rng.random((120, 1)) ** 0.5 * (reach, reach, height * 0.35)
    pot = slab(0.1 + height * 0.15, 0.1 + height * 0.15, (0, height * 0.3), taper=0.75)
    return joined([pot, moved(flakes(rng, leaves, 0.03 + height * 0.025), z=height * 0.62)])


def _container(
    rng: Rng, width: float, depth: float, height: float, roundness: float, taper: float
) -> Mesh:
    """Open at the top, and filled to a random level."""
    level = height * rng.between(0.05, 0.9)
    rings = [(taper, 0), (1, height), (0.94, height), (taper * 0.94, level)]
    return loft([outline(width * scale, depth * scale, z, roundness, 12) for scale, z in rings])


def _tall(rng: Rng) -> Mesh:
    kind = rng.weighted({"lamp": 3, "plant": 3, "board": 1.5, "coat stand": 1, "easel": 0.7})
    height = rng.between(0.8, 1.8)
    if kind in ("lamp", "plant"):
        return (lamp if kind == "lamp" else plant)(rng, height)
    if kind == "coat stand":
        coats = moved(heap(rng, 0.5, 0.45, 0.9), z=0.85)
        return joined([pedestal(rng, 0.5, 0.5, height=1.7), coats])
    board = box(centred(rng.between(0.4, 1.2)), centred(0.04), (0, height * 0.7))
    if kind == "board":
        return moved(board, angle=-0.15, axis=0)
    return joined([moved(board, z=0.7), legs(rng, 0.7, 0.4, height=0.75)])


def _odd(rng: Rng) -> Mesh:
    """A few lumps and rods: a fan, a vacuum cleaner, a guitar, a toy."""
    size = rng.log_between(0.25, 0.8)
    parts = []
    z = 0.0
    for _ in range(rng.count(2, 4)):
        width, depth, height = size * rng.uniform(0.2, 0.8, 3)
        x = rng.around(size / 5)
        if z and rng.chance(0.35):
            parts.append(rod((0, 0, z * 0.7), (x, 0, z + height), rng.between(0.015, 0.04)))
        else:
            rise = (z * 0.85, z + height)
            roundness = rng.between(0.1, 1)
            parts.append(
                cushion(centred(width, x), centred(depth), rise, roundness, is_coarse=True)
            )
        z += height
    return joined(parts)
