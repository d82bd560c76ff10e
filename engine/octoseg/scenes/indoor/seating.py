"""Chairs and benches from random parts. Each stands on the origin and faces -y."""

import numpy as np

from octoseg.scenes.indoor.supports import castors, crossed, legs, pedestal, sled
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import (
    Mesh,
    box,
    centred,
    cushion,
    joined,
    moved,
    rod,
    sheet,
    slab,
)


def chair(rng: Rng, is_office: bool = False) -> Mesh:
    width = rng.between(0.45, 0.56) if is_office else rng.between(0.38, 0.54)
    depth = rng.between(0.43, 0.55) if is_office else rng.between(0.38, 0.52)
    height = rng.between(0.4, 0.53) if is_office or rng.chance(0.88) else rng.between(0.6, 0.78)
    seat = (height - rng.between(0.02, 0.1), height)
    if rng.chance(0.5):
        parts = [cushion(centred(width), centred(depth), seat, rng.between(0.2, 0.6))]
    else:
        parts = [slab(width, depth, seat, rng.between(0.05, 0.9))]
    support = (
        castors if is_office else rng.weighted({legs: 7, sled: 1.5, pedestal: 1.2, crossed: 0.8})
    )
    parts.append(support(rng, width, depth, seat[0]))
    if height < 0.6 or rng.chance(0.6):
        rise = rng.between(0.35, 0.75) if is_office else rng.between(0.26, 0.58)
        back = (_office_back if is_office and rng.chance(0.75) else _back)(rng, width, rise)
        parts.append(moved(back, y=depth / 2, z=height, angle=-rng.between(0, 0.28), axis=0))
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


def _office_back(rng: Rng, width: float, rise: float) -> Mesh:
    """A pad on a spine, curved round the sitter and in at the waist."""
    gap = rng.between(-0.02, 0.18)
    across = centred(width * rng.between(0.8, 1.05))
    pad = cushion(across, centred(rng.between(0.04, 0.12)), (gap, rise), rng.between(0.25, 0.75))
    up = (pad[..., 2] - gap) / (rise - gap)
    pad[..., 0] *= 1 + rng.between(-0.3, 0.1) * up
    pad[..., 1] -= rng.between(0.2, 1.5) * pad[..., 0] ** 2
    pad[..., 1] -= rng.between(0, 0.05) * np.sin(up * 4)
    parts = [pad, box(centred(0.08), (0.02, 0.07), (-0.1, rise * 0.55))]
    if rise > 0.5 and rng.chance(0.2):
        parts.append(cushion(centred(0.28), centred(0.08), (rise, rise + 0.18), is_coarse=True))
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
