"""Vehicles, poles, wires, fences and odds and ends, standing on the origin."""

from itertools import pairwise

import numpy as np

from octoseg.scenes.catalogue import Catalogue
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import (
    Mesh,
    Points,
    box,
    centred,
    crumpled,
    cushion,
    joined,
    loft,
    moved,
    outline,
    rod,
    slab,
)


def vehicle(rng: Rng, catalogue: Catalogue, may_be_long: bool) -> Mesh:
    """Lying along y."""
    drawn = catalogue.draw(rng, "vehicle", 0.25)
    if drawn is not None and (may_be_long or np.ptp(drawn[..., 1]) < 5.5):
        return drawn
    kind = rng.weighted({"car": 8, "van": 1.5, "lorry": 1 if may_be_long else 0})
    if kind == "lorry":
        length = rng.between(6, 13)
        height = rng.between(2.7, 3.9)
        cab = cushion(
            centred(2.4), (-length / 2, 2 - length / 2), (0.4, height * rng.between(0.7, 1)), 0.25
        )
        return joined([cab, box(centred(2.5), (1.9 - length / 2, length / 2), (0.6, height))])
    length = rng.between(3.6, 4.9) + (kind == "van") * 0.7
    width = rng.between(1.65, 1.95)
    height = rng.between(1.38, 1.75) if kind == "car" else rng.between(1.85, 2.6)
    cabin = length * (rng.between(0.55, 0.75) if kind == "car" else 0.84)
    shift = np.array([0, (length - cabin) * rng.between(0.1, 0.5), 0])
    rings = [
        outline(width - 0.1, cabin, 0.85, 0.3) + shift,
        outline(width - 0.45, cabin - 0.9, height, 0.4) + shift,
    ]
    return joined([cushion(centred(width), centred(length), (0.15, 1.0), 0.3), loft(rings)])


def pole(rng: Rng, height: float) -> Mesh:
    """Stouter than a real one, because a laser's footprint is wider than a ray."""
    parts = [rod((0, 0, -0.5), (0, 0, height), rng.between(0.12, 0.33))]
    if rng.chance(0.5):
        reach = rng.between(0.3, 2.2)
        parts += [
            rod((0, 0, height), (0, reach, height + 0.2), 0.07),
            box(centred(0.55), centred(0.9, reach), centred(0.2, height + 0.2)),
        ]
    else:
        parts.append(box(centred(0.2), centred(rng.between(0.6, 2.2)), centred(0.2, height - 0.3)))
    return joined(parts)


def wire(start: Points, end: Points, sag: float, radius: float, segments: int = 6) -> Mesh:
    """`radius` is that of a laser's footprint, more than of the wire."""
    along = np.linspace(0, 1, segments + 1)[:, None]
    path = start + (end - start) * along - np.array([0, 0, 4 * sag]) * along * (1 - along)
    return joined([rod(a, b, radius) for a, b in pairwise(path)])


def fence(rng: Rng, length: float) -> Mesh:
    """A fence or a garden wall along x, in panels that can follow the ground."""
    thickness = rng.log_between(0.05, 0.45)
    height = rng.between(0.8, 2.2)
    edges = np.linspace(*centred(length), int(length / 2.5) + 2)
    return joined([box(span, centred(thickness), (-0.3, height)) for span in pairwise(edges)])


def oddment(rng: Rng) -> Mesh:
    """A bin, a garden table, a parasol, a stack of goods or a person."""
    kind = rng.pick(["box", "box", "table", "parasol", "person"])
    if kind == "box":
        return box(
            centred(rng.log_between(0.6, 2.6)),
            centred(rng.between(0.6, 1.3)),
            (0, rng.between(0.5, 1.4)),
        )
    if kind == "person":
        return cushion(centred(0.55), centred(0.4), (0, 1.75), 0.8)
    side = rng.between(1, 3)
    return moved(slab(side, side * 0.7, (0, 0.1), rng.random()), z=0.7 if kind == "table" else 2.1)


def boulder(rng: Rng) -> Mesh:
    side = rng.log_between(0.8, 5)
    rock = cushion(
        centred(side),
        centred(side * rng.between(0.5, 1)),
        centred(side * rng.between(0.3, 0.6)),
        0.7,
    )
    return crumpled(rng, rock, side, side * 0.05)
