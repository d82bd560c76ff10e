"""Tables and cabinets from random parts. Each stands on the origin and faces -y."""

import math
from itertools import pairwise

import numpy as np

from octoseg.scenes.dice import Dice
from octoseg.scenes.indoor.supports import legs, panels, pedestal, sled
from octoseg.scenes.shapes import Mesh, box, centred, joined, loft, moved, outline, slab


def table(dice: Dice, width: float, depth: float, height: float, roundness: float = 0.0) -> Mesh:
    under = height - dice.log_between(0.018, 0.09)
    top = (under, height)
    parts = [
        slab(width, depth, top, roundness)
        if roundness
        else box(centred(width), centred(depth), top)
    ]
    is_low, inset = height < 0.58, 1 - 0.3 * roundness
    support = dice.weighted(
        {legs: 5, sled: 1.5, panels: 1.5, pedestal: 3 if width < 1.5 * depth else 0}
    )
    if dice.chance(0.22 if is_low else 0.03):
        share = dice.between(0.45, 1.0 if is_low else 0.6)
        parts.append(
            slab(
                width * share,
                depth * share,
                (0, under),
                max(roundness, 0.05),
                dice.between(0.7, 1.1),
            )
        )
    else:
        parts.append(support(dice, width * inset, depth * inset, under))
    frame = centred(width * inset - 0.08), centred(depth * inset - 0.08)
    if dice.chance(0.4):
        parts.append(box(*frame, (under - dice.between(0.04, 0.12), under)))
    if is_low and dice.chance(0.35):
        parts.append(box(*frame, centred(0.025, height * 0.35)))
    if not is_low and dice.chance(0.05):
        hem = outline(width + 0.06, depth + 0.06, dice.between(0.15, 0.55), max(roundness, 0.05))
        parts.append(loft([hem, outline(width, depth, height + 0.005, max(roundness, 0.05))]))
    return joined(parts)


def desk(dice: Dice, width: float, depth: float) -> Mesh:
    height = dice.between(0.7, 0.8) if dice.chance(0.93) else dice.between(0.85, 1.1)
    parts = [table(dice, width, depth, height)]
    for side in (-1, 1):
        if width > 1.05 and dice.chance(0.3):
            drawers = centred(0.4, side * (width / 2 - 0.21))
            parts.append(
                box(drawers, centred(depth - 0.05), (dice.pick([0.02, 0.3]), height - 0.03))
            )
    if width < 1.6 and dice.chance(0.12):
        hutch = shelves(dice, width, 0.26, dice.between(0.3, 0.5))
        parts.append(moved(hutch, 0, depth / 2 - 0.13, height + 0.3))
        parts += [
            box(centred(0.02, x), (depth / 2 - 0.26, depth / 2), (height, height + 0.35))
            for x in centred(width)
        ]
    if width > 1.3 and dice.chance(0.25):
        wing_length, wing_depth = dice.between(0.6, 1.4), dice.between(0.45, 0.7)
        x = dice.pick([-1, 1]) * (width - wing_depth) / 2
        wing = table(dice, wing_length, wing_depth, height)
        parts.append(moved(wing, x, -(depth + wing_length) / 2, angle=math.pi / 2))
    return joined(parts)


def closed_cabinet(dice: Dice, width: float, depth: float, height: float) -> Mesh:
    """A carcass behind doors or drawers, on a plinth or on legs."""
    foot = dice.pick([0.0, 0.1, dice.between(0.05, 0.25) if height < 1.3 else 0.06])
    parts = [box(centred(width), (0.02 - depth / 2, depth / 2), (foot, height))]
    if foot == 0.1:
        parts.append(box(centred(width), (0.08 - depth / 2, depth / 2), (0, foot)))
    elif foot:
        parts.append(legs(dice, width, depth, foot))
    if dice.chance(0.5):
        lip = dice.between(0.01, 0.04)
        parts.append(
            box(centred(width + lip), (-depth / 2 - lip, depth / 2), (height - 0.035, height))
        )
    has_handles = dice.chance(0.6)
    for left, right in pairwise(_divided(dice, -width / 2, width / 2, 0.4, 0.8)):
        rows = _divided(dice, foot, height - 0.04, *dice.pick([(0.18, 0.35), (0.7, 2.2)]))
        for low, high in pairwise(rows):
            parts.append(
                box((left + 0.006, right - 0.006), (-depth / 2, 0), (low + 0.006, high - 0.006))
            )
            if has_handles:
                handle = centred(0.14, (left + right) / 2), (-depth / 2 - 0.03, 0)
                parts.append(box(*handle, centred(0.02, (low + high) / 2)))
    return joined(parts)


def counter(dice: Dice, width: float, depth: float, height: float) -> Mesh:
    """Kitchen units under a worktop, perhaps with a sink let into it."""
    mesh = closed_cabinet(dice, width, depth, height)
    if width < 1.2 or dice.chance(0.6):
        return mesh
    left = dice.between(0.1, width - 0.8) - width / 2
    sink, rim = (left, left + dice.between(0.4, 0.7)), (height - 0.18, height)
    worktop = [
        box(span, centred(depth), rim) for span in ((-width / 2, sink[0]), (sink[1], width / 2))
    ]
    worktop += [box(sink, centred(0.09, y), rim) for y in centred(depth - 0.09)]
    return joined([mesh * (1, 1, rim[0] / height), *worktop])


def shelves(dice: Dice, width: float, depth: float, height: float) -> Mesh:
    """Open shelves. What stands between them counts as part of them, as people label it."""
    board, front = dice.between(0.018, 0.04), -depth / 2
    columns = _divided(dice, -width / 2, width / 2, 0.35, 1.1)
    rows = _divided(dice, dice.between(0.03, 0.15), height, 0.27, 0.48)
    parts = [box(centred(width), centred(depth), (z - board, z)) for z in rows]
    if dice.chance(0.8):
        parts += [box(centred(board, x), centred(depth), (0, height)) for x in columns]
    else:
        parts.append(legs(dice, width, depth, height))
    if dice.chance(0.65):
        parts.append(box(centred(width), (depth / 2 - 0.015, depth / 2), (0, height)))
    if height > 1.3 and dice.chance(0.25):
        parts.append(
            closed_cabinet(dice, width, depth + dice.pick([0, 0.1]), dice.between(0.6, 0.9))
        )
    fullness = dice.between(0.1, 1)
    for low, high in pairwise(rows):
        x = -width / 2
        while (end := x + dice.between(0.06, 0.4)) < width / 2:
            if dice.chance(fullness):
                rise = (high - low) * dice.between(0.3, 0.88)
                parts.append(
                    box(
                        (x, end),
                        (front + dice.between(0, 0.4) * depth, depth / 2),
                        (low, low + rise),
                    )
                )
            x = end
    return joined(parts)


def _divided(dice: Dice, start: float, end: float, shortest: float, longest: float) -> list[float]:
    pieces = max(round((end - start) / dice.between(shortest, longest)), 1)
    return [float(edge) for edge in np.linspace(start, end, pieces + 1)]
