"""Toilets, sinks and bathtubs from random parts. Each stands on the origin and faces -y."""

from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import (
    Mesh,
    box,
    centred,
    cushion,
    joined,
    loft,
    moved,
    outline,
    rod,
    slab,
)


def toilet(rng: Rng) -> Mesh:
    width = rng.between(0.35, 0.42)
    length = rng.between(0.44, 0.55)
    seat = rng.between(0.38, 0.46)
    roundness = rng.between(0.6, 1)
    is_hung = rng.chance(0.2)
    rings = [
        outline(width * 0.6, length * 0.8, 0.12 * is_hung, roundness) + (0, 0.06, 0),
        outline(width * 0.62, length * 0.75, 0.2, roundness) + (0, 0.05, 0),
        outline(width, length, seat - 0.08, roundness),
        outline(width, length, seat, roundness),
    ]
    is_open = rng.chance(0.55)
    if is_open:
        rings.append(outline(width - 0.12, length - 0.15, seat, roundness))
        rings.append(outline(width * 0.4, length * 0.4, seat - 0.2, roundness))
    back = length / 2 + (0.05 if is_hung else rng.between(0.17, 0.24))
    parts = [loft(rings), box(centred(width * 0.6), (0.1, back), (0.12 * is_hung, seat))]
    if is_open:
        lid = centred(0.04, length / 2 - 0.02)
        parts.append(cushion(centred(width), lid, (seat, seat + 0.44), roundness=0.7))
    if not is_hung and rng.chance(0.85):
        rise = (seat - 0.04, rng.between(0.68, 0.88))
        parts.append(cushion(centred(rng.between(0.36, 0.52)), (length / 2, back), rise, 0.25))
    return joined(parts)


def washbasin(rng: Rng) -> Mesh:
    width = rng.between(0.42, 0.75)
    depth = rng.between(0.36, 0.52)
    top = rng.between(0.78, 0.9)
    roundness = rng.between(0.15, 0.8)
    taper = rng.between(0.55, 1)
    rings = [
        outline(width * taper, depth * taper, top - 0.19, roundness),
        outline(width, depth, top - 0.04, roundness),
        outline(width, depth, top, roundness),
        outline(width - 0.08, depth - 0.14, top, roundness) - (0, 0.03, 0),
        outline(width * 0.45, depth * 0.4, top - rng.between(0.09, 0.16), roundness),
    ]
    foot = rng.pick([0, 0.45])
    stem = moved(slab(0.18, 0.18, (foot, top - 0.15)), y=0.08)
    return joined([loft(rings), stem, moved(_tap(rng), y=depth / 2 - 0.05, z=top)])


def inset_sink(rng: Rng, width: float, depth: float) -> Mesh:
    """One or two bowls that fill a hole in a worktop at z = 0."""
    bowls = 2 if width > 0.7 and rng.chance(0.6) else 1
    each = width / bowls
    roundness = rng.pick([0.2, 0.3, rng.between(0.3, 1)])
    floor = rng.between(0.5, 0.85)
    bowl = loft(
        [
            outline(each * floor, depth * floor, -0.195, roundness),
            outline(each + 0.03, depth + 0.03, -0.02, roundness=0.02),
            outline(each + 0.03, depth + 0.03, 0.008, roundness=0.02),
            outline(each - 0.04, depth - 0.05, 0.008, roundness),
            outline(each * floor, depth * floor, -rng.between(0.11, 0.19), roundness),
        ]
    )
    parts = [moved(bowl, x=(n + 0.5) * each - width / 2) for n in range(bowls)]
    return joined([*parts, moved(_tap(rng), y=depth / 2)])


def bathtub(rng: Rng, length: float) -> Mesh:
    width = rng.between(0.68, 0.85)
    top = rng.between(0.36, 0.6)
    rim = rng.between(0.1, 0.22)
    inside = rng.between(0.25, 0.7)
    is_freestanding = rng.chance(0.1)
    outside = inside if is_freestanding else 0.02
    taper = 0.8 if is_freestanding else 1
    return loft(
        [
            outline(length * taper, width * taper, 0, outside),
            outline(length, width, top, outside),
            outline(length - rim, width - rim, top, inside),
            outline(length - rim - 0.25, width - rim - 0.12, rng.between(0.05, 0.15), inside),
        ]
    )


def _tap(rng: Rng) -> Mesh:
    height = rng.between(0.08, 0.3)
    spout = rod((0, 0, height), (0, -0.15, height - 0.02), radius=0.015)
    return joined([rod((0, 0, 0), (0, 0, height), radius=0.02), spout])
