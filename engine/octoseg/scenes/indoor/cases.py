"""Tables and cabinets from random parts. Each stands on the origin and faces -y."""

import math
from itertools import pairwise

import numpy as np

from octoseg.scenes.indoor.supports import legs, panels, pedestal, sled
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Mesh, box, centred, joined, loft, moved, outline, slab

PLINTH = 0.1


def table(rng: Rng, width: float, depth: float, height: float, roundness: float = 0.0) -> Mesh:
    under = height - rng.log_between(0.018, 0.09)
    top = (under, height)
    parts = [
        slab(width, depth, top, roundness)
        if roundness
        else box(centred(width), centred(depth), top)
    ]
    is_low = height < 0.58
    inset = 1 - 0.3 * roundness
    support = rng.weighted(
        {legs: 5, sled: 1.5, panels: 1.5, pedestal: 3 if width < 1.5 * depth else 0}
    )
    if rng.chance(0.22 if is_low else 0.03):
        share = rng.between(0.45, 1.0 if is_low else 0.6)
        parts.append(
            slab(
                width * share,
                depth * share,
                (0, under),
                max(roundness, 0.05),
                rng.between(0.7, 1.1),
            )
        )
    else:
        parts.append(support(rng, width * inset, depth * inset, under))
    frame = centred(width * inset - 0.08), centred(depth * inset - 0.08)
    if rng.chance(0.4):
        parts.append(box(*frame, (under - rng.between(0.04, 0.12), under)))
    if is_low and rng.chance(0.35):
        parts.append(box(*frame, centred(0.025, height * 0.35)))
    if not is_low and rng.chance(0.05):
        hem = outline(width + 0.06, depth + 0.06, rng.between(0.15, 0.55), max(roundness, 0.05))
        parts.append(loft([hem, outline(width, depth, height + 0.005, max(roundness, 0.05))]))
    return joined(parts)


def low_table(rng: Rng) -> Mesh:
    width = rng.between(0.55, 1.4)
    height = rng.between(0.28, 0.52)
    if rng.chance(0.12):  # a drum or a block
        roundness = rng.pick([0.1, 1, 1])
        return slab(width * 0.8, width * 0.8, (0, height), roundness, taper=rng.between(0.6, 1.1))
    if rng.chance(0.3):
        return table(rng, width * 0.8, width * rng.pick([0.5, 0.8]), height, roundness=1.0)
    return table(rng, width, min(rng.between(0.45, 0.9), width), height)


def desk(rng: Rng, width: float, depth: float, height: float) -> Mesh:
    parts = [table(rng, width, depth, height)]
    for side in (-1, 1):
        if width > 1.05 and rng.chance(0.3):
            drawers = centred(0.4, side * (width / 2 - 0.21))
            parts.append(
                box(drawers, centred(depth - 0.05), (rng.pick([0.02, 0.3]), height - 0.03))
            )
    if width < 1.6 and rng.chance(0.12):
        hutch = shelves(rng, width, 0.26, rng.between(0.3, 0.5))
        parts.append(moved(hutch, 0, depth / 2 - 0.13, height + 0.3))
        parts += [
            box(centred(0.02, x), (depth / 2 - 0.26, depth / 2), (height, height + 0.35))
            for x in centred(width)
        ]
    if width > 1.3 and rng.chance(0.25):
        wing_length = rng.between(0.6, 1.4)
        wing_depth = rng.between(0.45, 0.7)
        x = rng.pick([-1, 1]) * (width - wing_depth) / 2
        wing = table(rng, wing_length, wing_depth, height)
        parts.append(moved(wing, x, -(depth + wing_length) / 2, angle=math.pi / 2))
    return joined(parts)


def closed_cabinet(
    rng: Rng,
    width: float,
    depth: float,
    height: float,
    foot: float | None = None,
    fitted: bool = False,
) -> Mesh:
    """A carcass behind doors or drawers, on a plinth or on legs. A fitted one has no top board."""
    if fitted:
        foot = PLINTH
    elif foot is None:
        foot = rng.pick([0.0, PLINTH, rng.between(0.05, 0.25) if height < 1.3 else 0.06])
    parts = [box(centred(width), (0.02 - depth / 2, depth / 2), (foot, height))]
    if foot == PLINTH:
        parts.append(box(centred(width), (0.08 - depth / 2, depth / 2), (0, foot)))
    elif foot:
        parts.append(legs(rng, width, depth, foot))
    if not fitted and rng.chance(0.5):
        lip = rng.between(0.01, 0.04)
        parts.append(
            box(centred(width + lip), (-depth / 2 - lip, depth / 2), (height - 0.035, height))
        )
    has_handles = rng.chance(0.6)
    for left, right in pairwise(_divided(rng, -width / 2, width / 2, 0.4, 0.8)):
        rows = _divided(rng, foot, height - 0.04, *rng.pick([(0.18, 0.35), (0.7, 2.2)]))
        for low, high in pairwise(rows):
            parts.append(
                box((left + 0.006, right - 0.006), (-depth / 2, 0), (low + 0.006, high - 0.006))
            )
            if has_handles:
                handle = centred(0.14, (left + right) / 2), (-depth / 2 - 0.03, 0)
                parts.append(box(*handle, centred(0.02, (low + high) / 2)))
    return joined(parts)


def shelves(rng: Rng, width: float, depth: float, height: float) -> Mesh:
    """Open shelves. What stands between them counts as part of them, as people label it."""
    board = rng.between(0.018, 0.04)
    front = -depth / 2
    columns = _divided(rng, -width / 2, width / 2, 0.35, 1.1)
    rows = _divided(rng, rng.between(0.03, 0.15), height, 0.27, 0.48)
    parts = [box(centred(width), centred(depth), (z - board, z)) for z in rows]
    if rng.chance(0.8):
        parts += [box(centred(board, x), centred(depth), (0, height)) for x in columns]
    else:
        parts.append(legs(rng, width, depth, height))
    if rng.chance(0.65):
        parts.append(box(centred(width), (depth / 2 - 0.015, depth / 2), (0, height)))
    if height > 1.3 and rng.chance(0.25):
        parts.append(closed_cabinet(rng, width, depth + rng.pick([0, 0.1]), rng.between(0.6, 0.9)))
    fullness = rng.between(0.1, 1)
    for low, high in pairwise(rows):
        x = -width / 2
        while (end := x + rng.between(0.06, 0.4)) < width / 2:
            if rng.chance(fullness):
                rise = (high - low) * rng.between(0.3, 0.88)
                parts.append(
                    box(
                        (x, end),
                        (front + rng.between(0, 0.4) * depth, depth / 2),
                        (low, low + rise),
                    )
                )
            x = end
    return joined(parts)


def _divided(rng: Rng, start: float, end: float, shortest: float, longest: float) -> list[float]:
    pieces = max(round((end - start) / rng.between(shortest, longest)), 1)
    return [float(edge) for edge in np.linspace(start, end, pieces + 1)]
