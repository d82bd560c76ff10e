"""Making a generated scan come out at the number of points asked for."""

from collections.abc import Callable

from octoseg.scenes.rng import Rng
from octoseg.scenes.world import Scene


def shares(points: int, points_a_piece: int) -> list[int]:
    """`points`, split evenly into pieces of about `points_a_piece`."""
    pieces = max(round(points / points_a_piece), 1)
    return [(points + index) // pieces for index in range(pieces)]


def exactly(rng: Rng, points: int, scan: Callable[[int], Scene]) -> Scene:
    """`scan` casts a given number of rays, some of which hit nothing."""
    rays = int(points * 1.15) + 1000
    while len(scene := scan(rays)) < points:
        rays *= 2
    return scene.subset(rng.permutation(len(scene)) < points)
