"""Tables and cabinets from random parts. Each stands on the origin and faces -y."""

import math
from itertools import pairwise

import numpy as np

from octoseg.scenes.indoor.supports import crossed, legs, panels, pedestal, sled
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Mesh, box, centred, joined, loft, moved, outline, slab

PLINTH = 0.1


def table(rng: Rng, width: float, depth: float, height: float, roundness: float = 0.0) -> Mesh:
    if width > 2.3 and not roundness and rng.chance(0.65):  # equal tables joined into one
        count = math.ceil(width / rng.between(1.3, 2.2))
        each = width / count
        section = table(rng, each - 0.005, depth, height)
        return joined([moved(section, x=(n + 0.5) * each - width / 2) for n in range(count)])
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
        {legs: 5, sled: 1.8, crossed: 0.5, panels: 1.5, pedestal: 3 if width < 1.5 * depth else 0}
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
    for left, right in pairwise(divided(rng, -width / 2, width / 2, 0.4, 0.8)):
        rows = divided(rng, foot, height - 0.04, *rng.pick([(0.18, 0.35), (0.7, 2.2)]))
        for low, high in pairwise(rows):
            across = (left + 0.006, right - 0.006)
            rise = (low + 0.006, high - 0.006)
            pulled = rng.between(0.04, 0.25) if high - low < 0.4 and rng.chance(0.025) else 0
            parts.append(box(across, (-depth / 2 - pulled, 0.02 - depth / 2), rise))
            if has_handles:
                handle = centred(0.14, (left + right) / 2), (-depth / 2 - 0.03, -depth / 2)
                parts.append(box(*handle, centred(0.02, (low + high) / 2)))
    return joined(parts)


def divided(rng: Rng, start: float, end: float, shortest: float, longest: float) -> list[float]:
    pieces = max(round((end - start) / rng.between(shortest, longest)), 1)
    return [float(edge) for edge in np.linspace(start, end, pieces + 1)]
