"""Trees and shrubs as clouds of leaves, standing on the origin."""

import math
from dataclasses import dataclass

import numpy as np

from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import (
    Mesh,
    Points,
    crumpled,
    directions,
    flakes,
    joined,
    rod,
    sheet,
    waves,
)


@dataclass(frozen=True)
class Species:
    form: str
    radius: float  # of a typical crown, metres
    slenderness: float  # height over crown radius
    crown_share: float  # of the height
    leafiness: float  # leaves that a vertical ray meets, about

    @classmethod
    def random(cls, rng: Rng, form: str) -> "Species":
        radius, slenderness, crown_share = {
            "broadleaf": ((2.2, 6.5), (1.5, 4.5), (0.5, 0.92)),
            "spreading": ((3, 6), (1.3, 2.8), (0.65, 0.95)),
            "evergreen": ((1.4, 4), (1.2, 3.5), (0.8, 1)),
            "conifer": ((1.6, 4.4), (4, 10), (0.4, 0.92)),
            "pine": ((1.9, 4.6), (4, 9), (0.25, 0.5)),
            "emergent": ((3.5, 10), (3, 6.5), (0.2, 0.45)),
            "column": ((0.9, 2.4), (5, 10), (0.85, 0.97)),
            "palm": ((2, 3.5), (2.5, 6), (0.2, 0.3)),
        }[form]
        leafiness = rng.log_between(1.2, 5.5) if rng.chance(0.88) else rng.between(0.4, 1.2)
        return cls(
            form,
            rng.log_between(*radius),
            rng.between(*slenderness),
            rng.between(*crown_share),
            leafiness,
        )


def tree(rng: Rng, species: Species, radius: float) -> Mesh:
    # Within a stand, height varies less than crown width.
    height = species.slenderness * species.radius**0.45 * radius**0.55 * rng.between(0.88, 1.12)
    height = min(max(height, 3.2), 48)
    depth = height * species.crown_share
    if species.form == "evergreen":
        return dense_crown(rng, radius, height - depth, height)
    leaf = min(0.16 + 0.035 * radius, 0.42)
    count = (
        int(species.leafiness * math.pi * radius**2 / (leaf**2 / 2) * rng.between(0.75, 1.25)) + 20
    )
    shape = {"conifer": _cone, "palm": _fronds}.get(species.form, _lobes)
    if shape is _lobes and radius > 3 and rng.chance(0.75 if species.form == "spreading" else 0.2):
        shape = _limbs
    stretch = rng.log_between(1, 1.35 if shape is _limbs else 1.18)
    crown = shape(rng, count) * (radius * stretch, radius / stretch, depth)
    crown += waves(rng, crown, radius * 2, radius * 0.07)
    lean = rng.normal(0, 0.025 * height, 2)
    crown += (*lean, height - depth)
    fork = (*lean * 0.7, height - depth * 0.8)
    wood = [rod((0, 0, -1), fork, 0.06 + radius * 0.04)]
    wood += [rod(fork, (tip + fork) / 2, 0.03 + radius * 0.015) for tip in crown[:4]]
    return joined([flakes(rng, crown, leaf), *wood])


def shy(rng: Rng, mesh: Mesh, index: int, stand: Points, tops: Points) -> Mesh:
    """Tree `index` of a stand of (x, y, radius), less its leaves deep in another crown."""
    is_touching = np.hypot(*(stand[:, :2] - stand[index, :2]).T) < stand[:, 2] + stand[index, 2]
    is_touching[index] = False
    x, y, z = mesh[:, 0].T
    remoteness = np.hypot(x - stand[index, 0], y - stand[index, 1]) / stand[index, 2] + rng.normal(
        0, 0.12, len(x)
    )
    is_kept = np.ones(len(mesh), dtype=bool)
    for (other_x, other_y, radius), top in zip(stand[is_touching], tops[is_touching], strict=True):
        is_kept &= (np.hypot(x - other_x, y - other_y) / radius > remoteness) | (z > top)
    return mesh[is_kept]


def _lobes(rng: Rng, count: int) -> Points:
    """Leaves on the outsides of boughs, in a crown of radius 1 and height 1."""
    boughs = rng.count(7, 40)
    size = rng.between(0.18, 0.45)
    centres = directions(rng, boughs)
    centres[:, 2] = np.where(rng.random(boughs) < 0.75, np.abs(centres[:, 2]), centres[:, 2])
    centres *= rng.uniform(rng.between(0.6, 0.95), 1.08, (boughs, 1)) * (1 - size)
    centres[0] = (0, 0, 1 - size)
    sizes = rng.uniform(0.7, 1.3, boughs) * size
    owner = rng.integers(boughs, size=count)
    leaves = (
        centres[owner] + directions(rng, count) * (sizes[owner] * rng.random(count) ** 0.3)[:, None]
    )
    dome = directions(rng, int(count * rng.between(0.15, 0.7)))
    dome[:, 2] = np.abs(dome[:, 2] + 0.3) - 0.3
    leaves[: len(dome)] = dome * rng.uniform(0.65, 0.93, (len(dome), 1))
    widest = rng.between(0.25, 0.5)
    leaves[:, 2] = widest + leaves[:, 2] * np.where(leaves[:, 2] > 0, 1 - widest, widest)
    return np.asarray(rng.permutation(leaves), dtype=float)


def _limbs(rng: Rng, count: int) -> Points:
    """An old crown whose main limbs each carry a dome of their own, lower towards the rim."""
    limbs = rng.count(3, 7)
    domes = []
    first_angle = rng.angle()
    for index in range(limbs + 1):
        size = rng.between(0.38, 0.62)
        out = (1 - size) * rng.between(0.75, 1.15) if index else rng.between(0, 0.25)
        angle = first_angle + 2 * math.pi * (index + rng.around(0.3)) / limbs
        top = rng.between(0.55, 0.95) if index else 1
        bottom = top * rng.between(0, 0.4)
        dome = _lobes(rng, int(count * size**2 * 0.8) + 5) * (size, size, top - bottom)
        domes.append(dome + (out * math.cos(angle), out * math.sin(angle), bottom))
    return np.asarray(rng.permutation(np.concatenate(domes)), dtype=float)


def _cone(rng: Rng, count: int) -> Points:
    branches = rng.count(40, 140)
    owner = rng.integers(branches, size=count)
    below_top = rng.random(branches)[owner] ** 0.65
    angle = rng.uniform(0, 2 * math.pi, branches)[owner] + rng.normal(0, 0.22, count)
    out = (
        below_top ** rng.between(0.55, 1.05)
        * rng.uniform(0.75, 1.12, branches)[owner]
        * rng.random(count) ** 0.4
    )
    height = 1 - below_top + rng.normal(0, 0.02, count)
    return np.stack([out * np.cos(angle), out * np.sin(angle), height], axis=1)


def _fronds(rng: Rng, count: int) -> Points:
    fronds = rng.count(10, 24)
    owner = rng.integers(fronds, size=count)
    out = rng.random(count)
    angle = rng.uniform(0, 2 * math.pi, fronds)[owner] + rng.normal(0, 0.08, count)
    height = 0.6 + out * rng.uniform(0, 1.2, fronds)[owner] - 0.7 * out**2
    return np.stack([out * np.cos(angle), out * np.sin(angle), height], axis=1)


def bush(rng: Rng, radius: float) -> Mesh:
    height = min(radius * rng.between(0.8, 2), 3)
    leaves = _lobes(rng, int(rng.between(200, 600) * radius**2) + 30) * (radius, radius, height)
    return flakes(rng, leaves, 0.17)


def dense_crown(rng: Rng, radius: float, bottom: float, top: float) -> Mesh:
    """An evergreen or clipped crown that no pulse enters: a ball, a drum, a dome or a cone."""
    up, around = np.meshgrid(np.linspace(0, 1, 14), np.linspace(0, 2 * math.pi, 25))
    widest = rng.between(0.05, 0.5)
    fullness = rng.log_between(1.1, 6)
    from_widest = np.abs(up - widest) / np.where(up > widest, 1 - widest, widest * 1.3)
    out = radius * (1 - from_widest**fullness).clip(0) ** (1 / fullness)
    grid = np.stack(
        [
            out * np.cos(around),
            out * np.sin(around) * rng.between(0.75, 1),
            bottom + up * (top - bottom),
        ],
        2,
    )
    return _foliage_skin(rng, sheet(grid), radius)


def dense_hedge(rng: Rng, length: float) -> Mesh:
    """Along x, clipped square or rounded."""
    width = rng.between(0.9, 4)
    height = rng.log_between(1, 6)
    squareness = rng.between(0.15, 0.9)
    if length < 10 and rng.chance(0.4):  # a block of planting, or an overgrown pergola
        width = rng.between(3, 7)
        height = min(height, 4.5)
    x, angle = np.meshgrid(
        np.linspace(-length / 2, length / 2, int(length * 2)), np.linspace(0, math.pi, 14)
    )
    ends = np.minimum((length / 2 - np.abs(x)) * 2 + 0.02, 1) ** 0.4
    y = np.sign(np.cos(angle)) * np.abs(np.cos(angle)) ** squareness * width / 2
    bend = rng.pick([0, 0, rng.around(0.35)]) * np.abs(x)
    z = np.abs(np.sin(angle)) ** squareness * height * ends
    return _foliage_skin(
        rng, sheet(np.stack([x, y + bend, z], axis=2)), width * rng.between(0.2, 0.7)
    )


def thicket(rng: Rng, radius: float) -> Mesh:
    """Brambles or scrub: a low, closed mound."""
    mound = dense_crown(rng, radius, -0.2, radius) * (
        1,
        rng.between(0.3, 1),
        rng.between(0.6, 2) / radius,
    )
    return crumpled(rng, mound, rng.between(0.8, 2), rng.between(0.06, 0.2))


def _foliage_skin(rng: Rng, mesh: Mesh, size: float) -> Mesh:
    mesh = crumpled(rng, mesh, size * 1.6 + 1, size * rng.log_between(0.02, 0.14))
    mesh = crumpled(rng, mesh, rng.between(0.5, 1.2), rng.log_between(0.025, 0.16))
    sprigs = mesh.mean(axis=1)[rng.random(len(mesh)) < rng.random()]
    return joined(
        [mesh, flakes(rng, sprigs + rng.normal(0, 0.1, sprigs.shape), rng.between(0.08, 0.22))]
    )


def hedge(rng: Rng, length: float) -> Mesh:
    """Along x. From clipped and as flat as a wall to overgrown."""
    width = rng.between(0.6, 2.4)
    height = rng.log_between(0.9, 3.8)
    count = int(length * (width + height * 0.6) * rng.between(50, 130))
    leaves = rng.uniform(-1, 1, (count, 3))
    leaves[:, 1:] /= np.linalg.norm(leaves[:, 1:], ord=rng.pick([2.5, 8]), axis=1, keepdims=True)
    leaves[:, 2] = np.abs(leaves[:, 2])
    leaves *= (length / 2, width / 2, height)
    return flakes(
        rng, leaves + waves(rng, leaves, rng.between(2, 6), rng.log_between(0.02, 0.3)), 0.18
    )


def undergrowth(rng: Rng, radius: float) -> Mesh:
    """A patch of tall grass, crops or brambles."""
    count = int(radius**2 * rng.log_between(8, 70))
    leaves = directions(rng, count) * rng.random((count, 1)) ** 0.3 * radius
    lushness = np.clip(0.7 + waves(rng, leaves * (1, 1, 0), 4, 0.4)[:, 0], 0.1, None)
    leaves[:, 2] = 0.22 + rng.random(count) * lushness * rng.log_between(0.2, 1.6)
    return flakes(rng, leaves, 0.2) if count else np.empty((0, 3, 3))
