"""Appliances, screens and curtains from random parts. Each stands on the origin and faces -y."""

import math

import numpy as np

from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import (
    Mesh,
    box,
    centred,
    crumpled,
    cushion,
    joined,
    loft,
    moved,
    outline,
    sheet,
    slab,
)


def fridge(rng: Rng) -> Mesh:
    is_small = rng.chance(0.2)
    width = rng.between(0.45, 0.6) if is_small else rng.between(0.55, 0.92)
    depth = rng.between(0.45, 0.6) if is_small else rng.between(0.62, 0.82)
    height = rng.between(0.5, 0.9) if is_small else rng.between(1.4, 1.95)
    front = -depth / 2
    parts = [box(centred(width), (front + 0.06, depth / 2), (0.02, height))]
    split = height * rng.pick([0.35, 0.68, 0.04])
    bulge = rng.between(0.08, 0.3)
    x = rng.pick([0, width / 2 - 0.06])
    for low, high in ((0.04, split), (split, height)):
        parts.append(cushion(centred(width), (front, front + 0.12), (low, high), bulge))
        if high - low > 0.4 and rng.chance(0.6):
            handle = centred((high - low) / 2, (low + high) / 2)
            parts.append(box(centred(0.04, x), (front - 0.05, front), handle))
    return joined(parts)


def stove(rng: Rng, width: float, depth: float, height: float) -> Mesh:
    front = -depth / 2
    parts = [
        box(centred(width), centred(depth), (0.03, height + 0.01)),
        box(centred(width - 0.02), (front - 0.03, front), (0.2, height - 0.14)),
        box(centred(width - 0.1), (front - 0.08, front), centred(0.03, height - 0.2)),
    ]
    if rng.chance(0.7):
        rise = (height, height + rng.between(0.1, 0.28))
        parts.append(box(centred(width), (depth / 2 - 0.09, depth / 2), rise))
    if rng.chance(0.6):
        ring = slab(0.2, 0.2, (height, height + rng.between(0.02, 0.05)))
        parts += [moved(ring, x, y) for x in centred(width / 2) for y in (-0.17, 0.1)]
    return joined(parts)


def hood(rng: Rng, width: float) -> Mesh:
    """An extractor, flat or with a chimney, or a microwave that hangs over the stove."""
    depth = rng.between(0.4, 0.52)
    if rng.chance(0.7):
        return box(centred(width), centred(depth), (0, rng.pick([0.14, 0.4])))
    flue = [outline(0.28, 0.26, z, 0.05) + (0, depth / 2 - 0.13, 0) for z in (0.25, 0.7)]
    return loft([outline(width, depth, 0, 0.05), outline(width, depth, 0.05, 0.05), *flue])


def washer(rng: Rng) -> Mesh:
    width = rng.between(0.58, 0.72)
    depth = rng.between(0.55, 0.75)
    height = rng.between(0.82, 1)
    parts = [cushion(centred(width), centred(depth), (0, height), rng.between(0.04, 0.15))]
    if rng.chance(0.65):
        rings = [(0.48, 0), (0.44, 0.06), (0.32, 0.06), (0.24, 0.01)]
        door = loft([outline(size, size, z) for size, z in rings])
        parts.append(moved(door, y=-depth / 2, z=height * 0.52, angle=math.pi / 2, axis=0))
    else:
        parts.append(box(centred(width), (depth / 2 - 0.14, depth / 2), (height, height + 0.15)))
    return joined(parts)


def small_appliance(rng: Rng) -> Mesh:
    """A microwave or a printer."""
    width = rng.between(0.4, 0.6)
    depth = rng.between(0.3, 0.45)
    height = rng.between(0.22, 0.38)
    body = box(centred(width), centred(depth), (0, height))
    if rng.chance(0.55):
        return body
    tray = box(centred(width * 0.6), (-depth / 2 - 0.1, 0), (0.04, 0.08))
    lid = box(centred(width * 0.9), (-depth * 0.2, depth / 2), (height, height + 0.07))
    return joined([body, tray, lid])


def copier(rng: Rng) -> Mesh:
    width = rng.between(0.55, 0.8)
    depth = rng.between(0.55, 0.72)
    top = rng.between(0.95, 1.2)
    across = centred(depth)
    return joined(
        [
            box(centred(width), across, (0.04, top - 0.35)),
            box((rng.around(0.15), width / 2), across, (top - 0.35, top - 0.2)),
            box(centred(width), across, (top - 0.2, top - 0.08)),
            box((-width / 2, width * 0.2), centred(depth - 0.1), (top - 0.08, top)),
            box(centred(0.35, 0.1), (-depth / 2 - 0.12, 0), (top - 0.18, top - 0.13)),
            box((-width / 2 - rng.between(0.02, 0.35), 0), centred(0.4), centred(0.05, 0.65)),
        ]
    )


def screen(rng: Rng, width: float) -> Mesh:
    foot = rng.between(0.04, 0.2)
    thickness = rng.between(0.02, 0.08)
    panel = box(
        centred(width), centred(thickness), (0, width * rng.between(0.55, 0.75 - width / 8))
    )
    return joined(
        [
            moved(panel, z=foot, angle=-rng.between(0, 0.15), axis=0),
            box(centred(0.08), (0.03, 0.07), (0, foot + 0.15)),
            slab(0.12 + width / 4, 0.2, (0, 0.02), rng.between(0.2, 1)),
        ]
    )


def curtain(rng: Rng, width: float, bottom: float, top: float) -> Mesh:
    x = np.linspace(*centred(width), int(width / 0.04) + 2)
    phase = x * rng.between(16, 42) + np.sin(x * 7 + rng.angle()) * rng.between(0.5, 2)
    folds = np.sin(phase) * rng.between(0.015, 0.075)
    rows = [
        np.stack([x * breadth, folds * fullness, np.full(len(x), z)], axis=1)
        for z, breadth, fullness in (
            (bottom, rng.between(0.85, 1.05), 1),
            ((bottom + top) / 2, rng.between(0.85, 1), 1),
            (top, 1, 0.6),
        )
    ]
    return crumpled(rng, sheet(np.array(rows)), wavelength=0.9, height=0.012)
