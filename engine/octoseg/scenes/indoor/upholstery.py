"""Armchairs and sofas from random parts. Each stands on the origin and faces -y."""

import math

import numpy as np

from octoseg.scenes.indoor.supports import legs, pedestal
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Mesh, box, centred, crumpled, cushion, joined, moved, sheet, slab


def armchair(rng: Rng) -> Mesh:
    if rng.chance(0.25):
        return _framed(rng, width=rng.between(0.52, 0.7))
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
    if rng.chance(0.15):
        return _framed(rng, width=min(width, 2.1))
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


def _framed(rng: Rng, width: float) -> Mesh:
    """Loose cushions in a wooden or steel frame, as in a waiting room, or a futon."""
    depth = rng.between(0.6, 0.9)
    seat = rng.between(0.38, 0.48)
    under = seat - rng.between(0.1, 0.2)
    rest = cushion(centred(width), centred(rng.between(0.08, 0.2)), (-0.08, rng.between(0.3, 0.6)))
    parts = [
        cushion(centred(width), centred(depth), (under, seat), rng.between(0.15, 0.4)),
        moved(rest, y=depth / 2 - 0.1, z=seat, angle=-rng.between(0.1, 0.45), axis=0),
        legs(rng, width, depth, under),
    ]
    if rng.chance(0.8):
        top = seat + rng.between(0.12, 0.24)
        x = (width / 2, width / 2 + rng.between(0.04, 0.09))
        post = rng.pick([0.05, 0.05, depth])
        arm = joined(
            [
                box(x, centred(depth), (top - 0.04, top)),
                box(x, (-depth / 2, post - depth / 2), (0, top)),
                box(x, (depth / 2 - 0.05, depth / 2), (0, top)),
            ]
        )
        parts += [arm, arm * (-1, 1, 1)]
    return joined(parts)
