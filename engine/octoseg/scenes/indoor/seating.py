"""Chairs, benches, sofas and beds from random parts. Each stands on the origin and faces -y."""

import math

import numpy as np

from octoseg.scenes.indoor.supports import legs, pedestal, sled
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import (
    Mesh,
    box,
    centred,
    crumpled,
    cushion,
    joined,
    moved,
    rod,
    sheet,
    slab,
)


def chair(rng: Rng, is_office: bool = False) -> Mesh:
    width = rng.between(0.38, 0.56)
    depth = rng.between(0.38, 0.55)
    height = rng.between(0.4, 0.53) if is_office or rng.chance(0.88) else rng.between(0.6, 0.78)
    seat = (height - rng.between(0.02, 0.1), height)
    if rng.chance(0.5):
        parts = [cushion(centred(width), centred(depth), seat, rng.between(0.2, 0.6))]
    else:
        parts = [slab(width, depth, seat, rng.between(0.05, 0.9))]
    support = pedestal if is_office else rng.weighted({legs: 7, sled: 1.5, pedestal: 1.5})
    parts.append(support(rng, width, depth, seat[0]))
    if height < 0.6 or rng.chance(0.6):
        rise = rng.between(0.35, 0.75) if is_office else rng.between(0.26, 0.58)
        parts.append(
            moved(_back(rng, width, rise), 0, depth / 2, height, -rng.between(0, 0.28), axis=0)
        )
        if rng.chance(0.7 if is_office else 0.3):
            parts.append(_arms(rng, width, depth, height))
    return joined(parts)


def _back(rng: Rng, width: float, rise: float) -> Mesh:
    style = rng.weighted({"shell": 4, "padded": 3, "slats": 2, "rails": 1})
    gap = rng.between(0.05, 0.5) * rise if rng.chance(0.55) else -0.03
    posts_at = (-width / 2 + 0.02, width / 2 - 0.02) if rng.chance(0.7) else (-0.02, 0.02)
    parts = [rod((x, 0, -0.05), (x, 0, rise * 0.9), 0.016) for x in posts_at]
    if style == "shell":
        across, up = np.meshgrid(np.linspace(-1, 1, 7), np.linspace(0, 1, 4))
        x = across * width / 2 * (1 + rng.between(-0.3, 0.15) * up)
        z = gap + (rise - gap) * up * (1 - rng.between(0, 0.35) * across**2)
        shell = sheet(np.stack([x, -rng.between(0, 0.2) * across**2, z], axis=2))
        parts += [shell, moved(shell, y=rng.between(0.01, 0.05))]
    elif style == "padded":
        thickness = centred(rng.between(0.04, 0.12))
        parts.append(cushion(centred(width), thickness, (gap, rise), rng.between(0.2, 0.7)))
    else:
        parts.append(box(centred(width), centred(0.025), (rise - rng.between(0.04, 0.14), rise)))
        if style == "slats":
            slat = rng.between(0.015, 0.06)
            for x in np.linspace(-width / 2, width / 2, rng.count(3, 7)):
                parts.append(box(centred(slat, x), centred(0.02), (0, rise)))
        else:
            for z in np.linspace(0.12, rise, rng.count(2, 4)):
                parts.append(box(centred(width), centred(0.02), (z - 0.05, z)))
    return joined(parts)


def _arms(rng: Rng, width: float, depth: float, seat: float) -> Mesh:
    top = seat + rng.between(0.15, 0.26)
    breadth = rng.between(0.03, 0.09)
    front = -depth * rng.between(0.15, 0.5)
    is_closed = rng.chance(0.25)
    x = width / 2 + breadth / 2
    arm = [
        box(centred(breadth, x), (front, depth * 0.45), (seat if is_closed else top - 0.035, top)),
        rod((x, front + 0.04, seat - 0.04), (x, front + 0.04, top), 0.016),
    ]
    return joined([*arm, joined(arm) * (-1, 1, 1)])


def bench(rng: Rng, width: float) -> Mesh:
    depth = rng.between(0.32, 0.55)
    height = rng.between(0.4, 0.5)
    seat = (height - rng.between(0.03, 0.12), height)
    parts = [
        box(centred(width), centred(depth), seat),
        rng.pick([legs, sled])(rng, width, depth, seat[0]),
    ]
    if rng.chance(0.45):
        back = _back(rng, width, rng.between(0.3, 0.5))
        parts.append(moved(back, 0, depth / 2, height, -rng.between(0, 0.25), axis=0))
    return joined(parts)


def armchair(rng: Rng) -> Mesh:
    if rng.chance(0.7):
        return _upholstered(rng, rng.between(0.65, 1.0), rng.between(0.65, 0.95), has_corner=False)
    # A tub: one wall that wraps around the seat.
    radius = rng.between(0.3, 0.45)
    top = rng.between(0.66, 0.95)
    seat = rng.between(0.38, 0.47)
    foot = rng.pick([0.02, rng.between(0.1, 0.33)])
    drop = rng.between(0, top - 0.55)
    angles = np.linspace(-0.6, math.pi + 0.6, 12)
    rim = top - drop * np.linspace(-1, 1, 12) ** 2
    inner = radius - rng.between(0.03, 0.13)
    profile = [
        (radius * 0.85, np.full(12, foot)),
        (radius, rim),
        (inner, rim),
        (inner * 0.9, np.full(12, seat)),
    ]
    wall = sheet(
        np.array([np.stack([r * np.cos(angles), r * np.sin(angles), z], 1) for r, z in profile])
    )
    base = rng.pick([legs, pedestal])(rng, radius * 1.3, radius * 1.3, foot)
    return joined([wall, slab(radius * 1.75, radius * 1.9, (foot, seat), 0.8), base])


def sofa(rng: Rng, longest: float = 2.9) -> Mesh:
    width = rng.between(1.3, longest)
    return _upholstered(
        rng, width, rng.between(0.75, 1.1), has_corner=width > 1.9 and rng.chance(0.45)
    )


def _upholstered(rng: Rng, width: float, depth: float, has_corner: bool) -> Mesh:
    seat = rng.between(0.36, 0.5)
    top = rng.between(0.66, 1.02)
    foot = rng.pick([0.01, 0.04, rng.between(0.06, 0.24)])
    arm = min(rng.between(0.06, 0.3), width * 0.2) if rng.chance(0.85) else 0.0
    arm_top = min(seat + rng.between(0.08, 0.32), top)
    thickness = rng.between(0.1, 0.28)
    softness = rng.between(0.15, 0.55)
    lean = rng.between(0.05, 0.35)

    def run(length: float, arm_sides: tuple[int, ...]) -> Mesh:
        parts = [
            box(centred(length - 0.04), centred(depth - 0.04), (foot, seat - 0.1)),
            cushion(
                centred(length),
                (depth / 2 - thickness, depth / 2),
                (foot, top - 0.06),
                softness / 2,
            ),
            legs(rng, length - 0.1, depth - 0.1, foot),
        ]
        edges = np.linspace(
            arm - length / 2, length / 2 - arm, max(round(length / rng.between(0.7, 1.3)), 1) + 1
        )
        for span in zip(edges[:-1] - 0.01, edges[1:] + 0.01, strict=True):
            parts.append(
                cushion(span, (-depth / 2, depth / 2 - 0.1), (seat - 0.17, seat), softness)
            )
            rest = cushion(span, (-0.16, 0.04), (-0.04, top - seat), softness)
            parts.append(moved(rest, 0, depth / 2 - thickness - 0.04, seat, -lean, axis=0))
        for side in arm_sides if arm else ():
            span = centred(arm, side * (length - arm) / 2)
            parts.append(cushion(span, centred(depth), (foot, arm_top), softness))
        for _ in range(rng.count(0, int(length * 1.7))):
            pillow = moved(
                cushion(centred(0.42), centred(0.15), (0, 0.4), 0.6),
                angle=-rng.between(0.2, 0.9),
                axis=0,
            )
            parts.append(moved(pillow, rng.around(length / 2 - 0.25), -0.1, seat, rng.around(0.6)))
        return joined(parts)

    if not has_corner:
        return crumpled(rng, run(width, (-1, 1)), 0.6, rng.between(0, 0.015))
    reach = rng.between(0.5, 1.6)
    if rng.chance(0.5):
        wing = moved(run(reach + depth, (1,)), (width - depth) / 2, -reach / 2, angle=-math.pi / 2)
    else:
        chaise = (width / 2 - rng.between(0.7, 1), width / 2)
        wing = cushion(chaise, (-depth / 2 - min(reach, 0.9), 0), (foot, seat), softness / 2)
    return np.asarray(joined([run(width, (-1,)), wing]) * (rng.pick([-1, 1]), 1, 1))
