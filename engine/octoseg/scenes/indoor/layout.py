"""A room's free space, and finding places in it.

Walls are numbered anticlockwise from the one at +y. A group of parts has its back at +y.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from octoseg.scenes import shapes, world
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Points, Span
from octoseg.scenes.world import Part

Boxes = NDArray[np.floating]  # (..., 2, 3): the lowest and highest corner
OVERLAP = 0.025  # by which boxes may cut into each other, so that neighbours touch
TRIES = 32


@dataclass(frozen=True, kw_only=True)
class Opening:
    """A hole for a door or a window."""

    side: int
    span: Span  # along the wall
    rise: Span


@dataclass(kw_only=True)
class Room:
    """A room centred on the origin, with the boxes of its space that are taken."""

    width: float
    depth: float
    height: float
    wall_thickness: float
    parts: list[Part] = field(default_factory=list)
    openings: list[Opening] = field(default_factory=list)
    taken: Boxes = field(default_factory=lambda: np.empty((0, 2, 3)))

    def wall_length(self, side: int) -> float:
        return self.depth if side % 2 else self.width

    def at_wall(self, parts: Sequence[Part], side: int) -> list[Part]:
        """Move parts that were built against a wall at y = 0, with the room at -y, to a side."""
        angle = side * math.pi / 2
        out = self.wall_length(side + 1) / 2
        return world.moved(parts, x=-out * math.sin(angle), y=out * math.cos(angle), angle=angle)

    def add(self, parts: Sequence[Part]) -> None:
        self.parts += parts
        self.reserve(boxes_of(parts))

    def reserve(self, boxes: Boxes) -> None:
        self.taken = np.concatenate([self.taken, boxes])

    def collisions(self, boxes: Boxes) -> NDArray[np.bool_]:
        """(..., taken): which taken boxes each of these cuts into."""
        low = boxes[..., 0, :, None] + OVERLAP
        high = boxes[..., 1, :, None] - OVERLAP
        return np.asarray(((low < self.taken[:, 1].T) & (high > self.taken[:, 0].T)).all(axis=-2))

    def holds(self, boxes: Boxes) -> NDArray[np.bool_]:
        limits = np.array([self.width / 2, self.depth / 2, self.height]) + OVERLAP
        return np.asarray((np.abs(boxes) < limits).all(axis=(-1, -2)))

    def is_free(self, boxes: Boxes) -> NDArray[np.bool_]:
        return self.holds(boxes) & ~self.collisions(boxes).any(axis=-1)


def boxes_of(parts: Sequence[Part]) -> Boxes:
    return np.array([shapes.extent(part.mesh) for part in parts]).reshape(-1, 2, 3)


def place(rng: Rng, room: Room, parts: Sequence[Part], where: str) -> bool:
    """Add a group to the room, if it fits. `where` is a key of `POSES`."""
    boxes = boxes_of(parts)
    low = boxes[:, 0].min(axis=0)
    high = boxes[:, 1].max(axis=0)
    middle = (low + high) / 2 * (1, 1, 0)
    x, y, angle = POSES[where](rng, room, (high - low) / 2)
    fits = room.is_free(_posed(boxes - middle, x=x, y=y, angle=angle)).all(axis=1)
    if not fits.any():
        return False
    first = fits.argmax()
    shift = (x[first], y[first], 0) - middle @ shapes.turn(angle[first])
    room.add(world.moved(parts, x=shift[0], y=shift[1], angle=angle[first]))
    return True


def free_opening(
    rng: Rng, room: Room, width: float, rise: Span, clearance: float
) -> Opening | None:
    """Reserve a stretch of wall that has `clearance` of free space before it."""
    half_size = np.array([width / 2 + 0.06, clearance / 2])
    space = np.array([[[*-half_size, rise[0]], [*half_size, rise[1]]]])
    x, y, angle = _against_wall(rng, room, half_size, gap=0)
    posed = _posed(space, x=x, y=y, angle=angle)
    fits = room.is_free(posed)[:, 0]
    if not fits.any():
        return None
    first = fits.argmax()
    along = x[first] * math.cos(angle[first]) + y[first] * math.sin(angle[first])
    side = round(angle[first] / (math.pi / 2))
    opening = Opening(side=side, span=shapes.centred(width, along), rise=rise)
    room.reserve(posed[first])
    room.openings.append(opening)
    return opening


Poses = tuple[Points, Points, Points]  # x, y and angle, each (TRIES,)


def _posed(boxes: Boxes, x: Points, y: Points, angle: Points) -> Boxes:
    """(poses, boxes, 2, 3): the boxes round these boxes, when turned and shifted."""
    turns = np.zeros((len(angle), 3, 3))
    turns[:, 0, 0] = turns[:, 1, 1] = np.cos(angle)
    turns[:, 0, 1] = np.sin(angle)
    turns[:, 1, 0] = -np.sin(angle)
    turns[:, 2, 2] = 1
    middles = boxes.mean(axis=1) @ turns + np.stack([x, y, 0 * x], axis=1)[:, None]
    reaches = (boxes[:, 1] - boxes[:, 0]) / 2 @ np.abs(turns)
    return np.stack([middles - reaches, middles + reaches], axis=2)


def _against_wall(
    rng: Rng, room: Room, half_size: Points, gap: float | None = None, corner_share: float = 0.2
) -> Poses:
    """Anywhere along a wall, in its right-hand corner, or flush with something that is there."""
    side = rng.integers(4, size=TRIES)
    angle = side * (math.pi / 2)
    cos = np.cos(angle)
    sin = np.sin(angle)
    play = np.where(side % 2, room.depth, room.width) / 2 - half_size[0]
    along = rng.uniform(-1, 1, TRIES) * play
    if len(room.taken):
        others = room.taken[rng.integers(len(room.taken), size=TRIES)]
        edges = others[..., 0] * cos[:, None] + others[..., 1] * sin[:, None]
        reach = half_size[0] + rng.log_between(0.003, 0.12)
        flush = np.where(along > 0, edges.max(axis=1) + reach, edges.min(axis=1) - reach)
        along = np.where(rng.random(TRIES) < 0.65, flush, along)
    along = np.where(rng.random(TRIES) < corner_share, play, along)
    if gap is None:
        gap = rng.pick([0, rng.log_between(0.02, 0.22)])
    out = np.where(side % 2, room.width, room.depth) / 2 - half_size[1] - gap
    return along * cos - out * sin, along * sin + out * cos, angle


def _in_the_open(rng: Rng, room: Room, half_size: Points) -> Poses:
    skew = rng.pick([0, 0, 0, rng.around(0.15), rng.around(0.8)])
    side = rng.integers(4, size=TRIES)
    play_x = room.width / 2 - half_size[side % 2]
    play_y = room.depth / 2 - half_size[1 - side % 2]
    x, y = rng.uniform(-1, 1, (2, TRIES))
    return x * play_x, y * play_y, side * (math.pi / 2) + skew


def _beside_another(rng: Rng, room: Room, half_size: Points) -> Poses:
    """With its back to something that stands on the floor."""
    standing = room.taken[room.taken[:, 0, 2] < 0.2]
    if not len(standing):
        return _against_wall(rng, room, half_size)
    others = standing[rng.integers(len(standing), size=TRIES)]
    side = rng.integers(4, size=TRIES)
    angle = side * (math.pi / 2)
    middles = others.mean(axis=1)
    reaches = (others[:, 1] - others[:, 0]) / 2
    rows = np.arange(TRIES)
    along = rng.uniform(-1, 1, TRIES) * reaches[rows, side % 2]
    out = reaches[rows, 1 - side % 2] + half_size[1] + rng.between(-0.02, 0.05)
    x = middles[:, 0] + along * np.cos(angle) + out * np.sin(angle)
    y = middles[:, 1] + along * np.sin(angle) - out * np.cos(angle)
    return x, y, angle


POSES = {
    "wall": _against_wall,
    "on wall": lambda rng, room, half_size: _against_wall(rng, room, half_size, gap=0),
    "corner": lambda rng, room, half_size: _against_wall(rng, room, half_size, 0, corner_share=1),
    "open": _in_the_open,
    "beside": _beside_another,
}
