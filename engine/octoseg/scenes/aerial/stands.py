"""Where trees stand: alone, in clumps and in closed canopy."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from octoseg.scenes.aerial import plants
from octoseg.scenes.aerial.terrain import Terrain
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import moved
from octoseg.scenes.world import Part


def plant_trees(
    rng: Rng,
    species: Sequence[plants.Species],
    tries: int,
    terrain: Terrain,
    half_side: float,
    claim: Callable[[float, float, float], bool],
) -> list[Part]:
    """`claim` takes a square of ground at x and y, of a given side, if it is free."""
    spacing = rng.between(0.45, 0.9)  # crowns come no closer than this share of their summed radii
    variety = rng.between(0.1, 0.35)
    clumping = rng.between(0, 0.85)
    standing = np.empty((0, 3))  # x, y and radius
    trees = []  # species and mesh
    for kind in (rng.pick(species) for _ in range(tries)):
        # A canopy much wider than a tree is high is several trees.
        widest = 12 if kind.slenderness > 3 else 7.5
        radius = min(kind.radius * math.exp(rng.normal(0, variety)), widest)
        # Also just outside, since the edge of a tile cuts crowns anywhere.
        x, y = (rng.around(half_side + radius * 0.6) for _ in range(2))
        if len(standing) and rng.chance(clumping):
            near_x, near_y, near_radius = standing[rng.count(0, len(standing) - 1)]
            angle = rng.angle()
            step = (radius + near_radius) * (spacing + rng.between(0.01, 0.2))
            x = near_x + step * math.cos(angle)
            y = near_y + step * math.sin(angle)
        gaps = np.hypot(*(standing[:, :2] - (x, y)).T) - spacing * (standing[:, 2] + radius)
        is_outside = max(abs(x), abs(y)) > half_side + max(radius * 0.7, 2)
        if (gaps < 0).any() or is_outside or not claim(x, y, radius * 0.4):
            continue
        standing = np.vstack([standing, (x, y, radius)])
        foot = float(terrain.height(x, y))
        trees.append((kind, moved(plants.tree(rng, kind, radius), x, y, foot, rng.angle())))
    tops = np.array([mesh[..., 2].max() for _, mesh in trees])
    return [
        Part("tree", mesh)
        if kind.form == "evergreen"
        else Part("tree", plants.shy(rng, mesh, index, standing, tops), porous=True)
        for index, (kind, mesh) in enumerate(trees)
    ]
