"""Beds from random parts, bedding included. Each stands on the origin, with its head at +y."""

import numpy as np

from octoseg.scenes.indoor import objects
from octoseg.scenes.indoor.supports import legs
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Mesh, Span, box, centred, crumpled, cushion, joined, moved, sheet


def bed(rng: Rng) -> Mesh:
    width = rng.pick([0.9, 1.0, 1.2, 1.4, 1.6, 1.8, 2.0]) + rng.around(0.06)
    length = rng.between(1.9, 2.2)
    top = rng.between(0.35, 0.8)
    top += 0.25 * rng.chance(0.08)  # raised, for storage
    foot = rng.pick([0.01, rng.between(0.08, top - 0.25)])
    rim = rng.pick([0, rng.between(0, 0.16)])
    parts = [
        box(centred(width + rim), centred(length + rim), (foot, top - 0.16)),
        legs(rng, width, length, foot),
        cushion(centred(width), centred(length), (top - 0.26, top), 0.2),
    ]
    if rng.chance(0.85):
        parts.append(_cover(rng, width, (-length / 2, length * rng.between(0.05, 0.48)), top))
    for _ in range(rng.pick([0, 0, 1, 2, 3])):  # a duvet thrown back
        duvet = objects.heap(rng, width * rng.between(0.5, 1), rng.between(0.5, 1.2), 0.22)
        parts.append(moved(duvet, y=rng.between(-0.45, 0.2), z=top - 0.04, angle=rng.around(0.4)))
    pillows = 1 if width < 1.25 else 2
    for x in (np.arange(pillows) - (pillows - 1) / 2) * width / pillows:
        for layer in range(rng.count(0, 2)):
            pillow = cushion(centred(rng.between(0.5, 0.75)), centred(0.45), centred(0.17), 0.6)
            pillow = moved(pillow, angle=rng.between(0, 1.1), axis=0)
            parts.append(
                moved(pillow, x, length / 2 - 0.22 - 0.18 * layer, top + 0.1, rng.around(0.25))
            )
    for side, rise, share in (
        (1, rng.between(0.15, 0.8), 0.75),
        (-1, rng.between(-0.05, 0.3), 0.25),
    ):
        if rng.chance(share):
            board = centred(rng.between(0.03, 0.12), side * (length / 2 + 0.04))
            parts.append(_end(rng, width + rim + 0.04, board, rise=(foot, top + rise)))
    return joined(parts)


def _end(rng: Rng, width: float, across: Span, rise: Span) -> Mesh:
    """A headboard or a footboard: solid, or rails between two posts."""
    if rng.chance(0.7):
        return box(centred(width), across, rise)
    posts = [box(centred(0.06, x), across, (0, rise[1])) for x in centred(width)]
    levels = np.linspace(*rise, rng.count(3, 5))[1:]
    return joined(posts + [box(centred(width), across, (z - 0.09, z)) for z in levels])


def _cover(rng: Rng, width: float, along: Span, top: float) -> Mesh:
    """A blanket that hangs over the sides and the foot."""
    hang = rng.between(0.1, top)
    x, y = np.meshgrid(np.linspace(*centred(width), 12), np.linspace(*along, 14))
    x, y = (np.pad(axis, 1, mode="edge") for axis in (x, y))
    z = np.full(x.shape, top + 0.03)
    x[:, 0] -= 0.06
    x[:, -1] += 0.06
    y[0] -= 0.06
    z[:, [0, -1]] = z[0] = top - hang
    return crumpled(
        rng,
        sheet(np.stack([x, y, z], axis=2)),
        rng.between(0.3, 1),
        rng.log_between(0.006, 0.06),
    )
