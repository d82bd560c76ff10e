"""Finding a free place in a room for a group of parts, whose back is at +y."""

import math
from collections.abc import Sequence

import numpy as np

from octoseg.scenes import shapes, world
from octoseg.scenes.indoor.room import Boxes, Opening, Room, boxes_of, cuts
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Points, Span
from octoseg.scenes.world import Part

TRIES = 32


def place(rng: Rng, room: Room, parts: Sequence[Part], where: str, needs_access: bool) -> bool:
    """Add a group to the room, if it fits. `where` is a key of `POSES`."""
    boxes = boxes_of(parts)
    low = boxes[:, 0].min(axis=0)
    high = boxes[:, 1].max(axis=0)
    middle = (low + high) / 2 * (1, 1, 0)
    x, y, angle = POSES[where](rng, room, (high - low) / 2)
    posed = _posed(boxes - middle, x=x, y=y, angle=angle)
    fits = (room.is_free(posed) & ~cuts(posed, room.walkways).any(axis=-1)).all(axis=1)
    walkway = np.array([[[low[0] + 0.1, low[1] - 0.4, 0.8], [high[0] - 0.1, low[1], 1.3]]])
    walkways = _posed(walkway - middle, x=x, y=y, angle=angle)
    if needs_access:
        fits &= room.is_free(walkways)[:, 0]
    if not fits.any():
        return False
    first = fits.argmax()
    if needs_access:
        room.walkways = np.concatenate([room.walkways, walkways[first]])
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
