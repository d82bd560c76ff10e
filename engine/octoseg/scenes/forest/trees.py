"""Trees with stems, branches and leaves, as a scanner sees them from close by."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Mesh, Points, directions, flakes, joined, waves

STEM_NODES = 14
type HasRoom = Callable[[Points], NDArray[np.bool_]]  # for points relative to the tree's foot


@dataclass(frozen=True)
class Species:
    is_conifer: bool
    height: float  # of a typical tree, metres
    radius: float  # of its crown
    crown_share: float  # of the height
    leafiness: float  # 0 for a bare tree
    crookedness: float
    branch_rise: float  # over the run

    @classmethod
    def random(cls, rng: Rng, height: float) -> "Species":
        is_conifer = rng.chance(0.45)
        spread = rng.log_between(0.16, 0.42) if is_conifer else rng.log_between(0.25, 0.7)
        return cls(
            is_conifer=is_conifer,
            height=height,
            radius=0.3 + spread * height**0.7,
            crown_share=rng.between(0.3, 0.92),
            leafiness=0 if rng.chance(0.08 if is_conifer else 0.25) else rng.log_between(0.3, 2),
            crookedness=rng.log_between(0.003, 0.012 if is_conifer else 0.03),
            branch_rise=rng.between(-0.5, 0.5) if is_conifer else rng.between(0.3, 1.6),
        )


def tree(rng: Rng, species: Species, height: float, radius: float, has_room: HasRoom) -> Mesh:
    """Standing on the origin. Its crown fills what room it has."""
    up = np.linspace(0, 1, STEM_NODES)[:, None]
    stem = up * np.array([*rng.normal(0, rng.pick([0.015, 0.03, 0.08]), 2), 1]) * height
    stem += waves(rng, stem, wavelength=height * 0.7, height=height * species.crookedness)
    stem -= stem[0] + (0, 0, 0.3)
    girth = (0.003 * height + 0.018 * radius) * rng.log_between(0.7, 1.6)
    base = 1 - min(species.crown_share * rng.between(0.75, 1.25), 0.95)
    grow = _whorls if species.is_conifer else _limbs
    wood, twigs = grow(rng, species, stem, girth, base, radius, has_room)

    stubs = rng.uniform(min(0.1, base), base, rng.pick([0, 3, 10, 40]))
    starts = _along(stem, stubs)
    ends = starts + directions(rng, len(stubs)) * (1, 1, 0.3) * rng.log_between(0.3, 1.5)
    leaves = twigs.repeat(round(3 + 9 * species.leafiness), axis=0)
    leaves += rng.normal(0, rng.between(0.08, 0.16) + 0.025 * radius, leaves.shape) * (1, 1, 0.7)
    size = rng.between(0.05, 0.1) if species.leafiness else 0.035
    return joined(
        [wood, _rods(starts, ends, np.full(len(stubs), 0.015)), flakes(rng, leaves, size)]
    )


def _whorls(
    rng: Rng,
    species: Species,
    stem: Points,
    girth: float,
    base: float,
    radius: float,
    has_room: HasRoom,
) -> tuple[Mesh, Points]:
    """A stem to the very top with branches straight off it; and where their twigs are."""
    count = int(stem[-1, 2] * (1 - base) * rng.between(5, 12)) + 12
    up = rng.random(count)
    widest = rng.between(0.02, 0.5)
    profile = np.minimum(0.4 + 0.6 * up / widest, (1.02 - up) / (1 - widest))
    lengths = radius * profile ** rng.between(0.5, 1) * rng.uniform(0.55, 1.25, count)
    angles = rng.uniform(0, 2 * math.pi, count)
    lengths *= 1 + rng.between(0, 0.5) * np.cos(angles + rng.angle())
    rises = species.branch_rise + 0.6 * (up - 0.4) + rng.normal(0, 0.12, count)
    steps = np.column_stack([np.cos(angles), np.sin(angles), rises]) * lengths[:, None]
    starts = _along(stem, base + (1 - base) * up)
    steps[~has_room(starts + steps)] *= 0.6
    branch = rng.choice(
        count, int(lengths.sum() * rng.between(2.5, 5)) + 5, p=lengths / lengths.sum()
    )
    out = rng.random((len(branch), 1)) ** 0.55
    fan = rng.normal(0, 0.13, (len(branch), 3)) * (1, 1, 0.4) * out * lengths[branch, None]
    wood = [
        _rods(stem[:-1], stem[1:], girth * np.linspace(1, 0.05, STEM_NODES - 1) ** 0.7, sides=6),
        _rods(starts, starts + steps, 0.008 + 0.007 * lengths),
    ]
    return joined(wood), starts[branch] + steps[branch] * out + fan


def _limbs(
    rng: Rng,
    species: Species,
    stem: Points,
    girth: float,
    base: float,
    radius: float,
    has_room: HasRoom,
) -> tuple[Mesh, Points]:
    """A stem that forks into limbs, which reach for points in the crown; and their twigs."""
    depth = stem[-1, 2] * (1 - base)
    count = min(int(radius**1.5 * depth * rng.between(2, 5)) + 25, 450)
    tips = directions(rng, count) * rng.random((count, 1)) ** 0.27
    widest = rng.between(0.3, 0.75)
    up = widest + tips[:, 2] * np.where(tips[:, 2] > 0, 1 - widest, widest)
    tips = _along(stem, base + (1 - base) * up) + tips * (radius, radius, 0)
    tips[:, :2] += up[:, None] * rng.normal(0, 0.2 * radius, 2)
    tips += waves(rng, tips, wavelength=2 * radius, height=0.16 * radius)
    tips = tips[has_room(tips) & (tips[:, 2] > 0.8)]

    trunk = stem[: max(round(STEM_NODES * (base + (1 - base) * rng.between(0.05, 0.8))), 2)]
    fork = _along(stem, np.array([base * 0.8]))
    tips = tips[np.linalg.norm(tips - fork, axis=1).argsort()]
    nodes = np.concatenate([trunk, tips])
    # Each node grows from an earlier one: a near one, best a lower one, and not by a long detour.
    steps = nodes[:, None] - nodes
    costs = np.linalg.norm(steps, axis=2) - 0.3 * min(species.branch_rise, 1.3) * steps[..., 2]
    costs += 0.25 * np.linalg.norm(nodes - fork, axis=1)
    parents = np.where(np.tri(len(nodes), k=-1, dtype=bool), costs, np.inf).argmin(axis=1)
    parents[1 : len(trunk)] = np.arange(len(trunk) - 1)
    loads = np.ones(len(nodes))
    for node in range(len(nodes) - 1, 0, -1):
        loads[parents[node]] += loads[node]
    radii = np.maximum(girth * (loads / loads[0]) ** 0.5, 0.012)
    wood = _rods(nodes[parents[1:]], nodes[1:], radii[1:], sides=5)
    twigs = np.concatenate([tips, trunk[-1:]]).repeat(rng.count(3, 6), axis=0)
    return wood, twigs + rng.normal(0, 0.12 + 0.05 * radius, twigs.shape)


def _along(stem: Points, shares: Points) -> Points:
    return np.column_stack(
        [np.interp(shares, np.linspace(0, 1, len(stem)), axis) for axis in stem.T]
    )


def _rods(starts: Points, ends: Points, radii: Points, sides: int = 3) -> Mesh:
    """Like `shapes.rod`, thousands at a time."""
    first = np.cross(ends - starts, (0.83, 0.55, 0.09))
    second = np.cross(ends - starts, first)
    across = np.stack([first, second], axis=1)
    across *= radii[:, None, None] / (np.linalg.norm(across, axis=2, keepdims=True) + 1e-12)
    angles = np.linspace(0, 2 * math.pi, sides + 1)
    rings = np.column_stack([np.cos(angles), np.sin(angles)]) @ across
    low = starts[:, None] + rings
    high = ends[:, None] + rings
    corners = [low[:, :-1], low[:, 1:], high[:, 1:], low[:, :-1], high[:, 1:], high[:, :-1]]
    return np.stack(corners, axis=2).reshape(-1, 3, 3)
