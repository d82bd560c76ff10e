"""The empty room: floor, ceiling, walls, their openings and what hangs on them."""

import math
from dataclasses import dataclass, field

import numpy as np

from octoseg.scenes import world
from octoseg.scenes.indoor import clutter
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Span, box, centred, joined, moved, rod
from octoseg.scenes.world import Part


@dataclass
class Room:
    """A room centred on the origin, with the rectangles of its floor that are taken."""

    width: float
    depth: float
    height: float
    parts: list[Part] = field(default_factory=list)
    taken: list[tuple[float, float, float, float]] = field(default_factory=list)  # x0, y0, x1, y1

    def wall_length(self, side: int) -> float:
        return self.depth if side % 2 else self.width

    def at_wall(self, parts: list[Part], side: int, along: float = 0) -> list[Part]:
        """Move parts that were built against a wall at y = 0, with the room at -y, to a side."""
        return world.moved(
            world.moved(parts, along, self.wall_length(side + 1) / 2), angle=side * math.pi / 2
        )

    def take(self, parts: list[Part]) -> None:
        self.parts += parts
        (x0, y0, _), (x1, y1, _) = world.extent(parts)
        self.taken.append((x0, y0, x1, y1))

    def is_free(self, x0: float, y0: float, x1: float, y1: float) -> bool:
        if max(-x0, x1) > self.width / 2 + 0.02 or max(-y0, y1) > self.depth / 2 + 0.02:
            return False
        return not any(x0 < c and a < x1 and y0 < d and b < y1 for a, b, c, d in self.taken)


def empty_room(rng: Rng, width: float, depth: float, height: float) -> Room:
    room = Room(width, depth, height)
    beyond = centred(width + 3), centred(depth + 3)  # open doors show some of the next room
    room.parts += [
        Part("floor", box(*beyond, (-0.1, 0))),
        Part("ceiling", box(*beyond, (height, height + 0.1))),
    ]
    for side in range(4):
        _build_wall(rng, room, side)
    for _ in range(rng.pick([0, 0, 1, 1, 2])):
        _add_masonry(rng, room)
    _dress_ceiling(rng, room)
    if rng.chance(0.3):
        rug = box(
            centred(rng.between(1, width)),
            centred(rng.between(1, depth)),
            (0, rng.between(0.005, 0.03)),
        )
        room.parts.append(Part("floor", rug))
    return room


def _build_wall(rng: Rng, room: Room, side: int) -> None:
    length = room.wall_length(side)
    height = room.height
    thickness = (0, rng.between(0.1, 0.35))
    parts: list[Part] = []
    solid_from = -length / 2 - 0.3
    x = -length / 2 + rng.between(0.1, 1.2)
    while x < length / 2 - 1:
        kind = rng.weighted(
            {"door": 1.2 if side < 2 else 0.3, "window": 1.3, "hanging": 1.6, "bare": 1.5}
        )
        end = min(
            x + (rng.between(0.75, 1.05) if kind == "door" else rng.between(0.6, 2.2)),
            length / 2 - 0.1,
        )
        span = (x, end)
        if kind in ("door", "window"):
            sill = rng.between(0.5, 1.15) if kind == "window" and rng.chance(0.88) else 0.0
            head = min(rng.between(1.95, 2.2 if kind == "door" else 2.6), height - 0.08)
            pieces = [
                ((solid_from, x), (0, height)),
                (span, (-0.1, sill - 0.01)),
                (span, (head, height)),
            ]
            parts += [Part("wall", box(across, thickness, up)) for across, up in pieces]
            solid_from = end
            if kind == "window":
                parts += _window(rng, span, (sill, head), thickness[1])
            else:
                parts += _door(rng, span, head, thickness[1])
                swing = room.at_wall([Part("floor", box(span, (-0.7, 0), (-0.05, -0.01)))], side)
                room.take(swing)
        elif kind == "hanging":
            parts += _hanging(rng, span)
        x = end + rng.between(0.15, 1.2)
    parts.append(Part("wall", box((solid_from, length / 2 + 0.3), thickness, (0, height))))
    if rng.chance(0.4):
        parts.append(
            Part("wall", box((solid_from, length / 2), (-0.02, 0), (0, rng.between(0.06, 0.18))))
        )
    if rng.chance(0.6):
        parts.append(Part("wall", box(centred(length + 3), (1.4, 1.5), (0, height))))
    room.parts += room.at_wall(parts, side)


def _door(rng: Rng, span: Span, head: float, thickness: float) -> list[Part]:
    reveal = (-rng.between(0.005, 0.03), thickness)
    frame = [box(centred(0.09, x), reveal, (0, head)) for x in span]
    frame.append(box(span, reveal, centred(0.09, head)))
    if rng.chance(0.2):
        return [Part("wall", joined(frame))]
    width = span[1] - span[0]
    leaf = joined(
        [
            box((0, width), (0, 0.04), (0.01, head)),
            box((width - 0.16, width - 0.05), (-0.06, 0.1), (1, 1.04)),
        ]
    )
    swing = rng.pick([0, 0, -rng.between(0.3, 1.7), rng.between(0.5, 1.6)])
    leaf = moved(leaf, span[0], rng.pick([0, rng.between(0, thickness)]), angle=swing)
    return [Part("door", joined([leaf, *frame]))]


def _window(rng: Rng, span: Span, rise: Span, thickness: float) -> list[Part]:
    glass = rng.between(0.03, thickness)
    bar = rng.between(0.04, 0.1)
    frame = centred(0.06, glass)
    pieces = [box(centred(bar, x), frame, rise) for x in np.linspace(*span, rng.count(2, 4))]
    pieces += [box(span, frame, centred(bar, z)) for z in np.linspace(*rise, rng.count(2, 3))]
    pieces.append(box(span, (-rng.between(0, 0.12), glass), centred(0.03, rise[0])))
    if rng.chance(0.65):  # a blind, or glass that the sensor sees
        pieces.append(
            box(span, centred(0.01, glass), (rng.pick([rise[0], rng.between(*rise)]), rise[1]))
        )
    parts = [Part("window", joined(pieces))]
    if rng.chance(0.35):
        width = (span[1] - span[0]) * rng.between(0.2, 0.6)
        hem = rng.pick([0.04, max(rise[0] - 0.15, 0.04)])
        for x in (span[0] + width / 2 - 0.15, span[1] - width / 2 + 0.15):
            parts.append(
                Part("clutter", moved(clutter.curtain(rng, width, hem, rise[1] + 0.1), x, -0.13))
            )
    if rise[0] > 0.6 and rng.chance(0.35):
        radiator = box(
            (span[0] + 0.1, span[1] - 0.1),
            (-rng.between(0.08, 0.18), -0.03),
            (0.12, rise[0] - 0.12),
        )
        parts.append(Part("clutter", radiator))
    return parts


def _hanging(rng: Rng, span: Span) -> list[Part]:
    kind = rng.weighted({"picture": 5, "shelf": 1.5, "coats": 1, "unit": 0.6})
    low = rng.between(0.9, 1.55)
    if kind == "picture":
        reach = rng.log_between(0.015, 0.12)
        picture = box(span, (-reach, 0), (low, low + rng.between(0.3, 1.1)))
        return [Part("clutter" if reach > 0.04 else "wall", picture)]
    if kind == "shelf":
        boards = [
            box(span, (-0.25, 0), centred(0.03, low + 0.35 * n)) for n in range(rng.count(1, 3))
        ]
        things = [
            moved(clutter.heap(rng, 0.2, 0.18, 0.2), rng.between(*span), -0.12, low)
            for _ in range(3)
        ]
        return [Part("cabinet" if len(boards) > 1 else "clutter", joined(boards + things))]
    if kind == "coats":
        coats = [
            moved(clutter.heap(rng, 0.45, 0.25, 0.9), rng.between(*span), -0.08, 0.85)
            for _ in range(2)
        ]
        return [Part("clutter", joined(coats))]
    return [Part("clutter", box((span[0], span[0] + 0.8), (-0.2, 0), (1.95, 2.22)))]


def _add_masonry(rng: Rng, room: Room) -> None:
    """A chimney breast, a cut-out or slanted corner, a stub wall or a column."""
    side = rng.count(0, 3)
    rise = (0, room.height)
    length = room.wall_length(side)
    kind = rng.weighted({"breast": 3, "corner": 3, "slant": 1.6, "stub": 1.5, "column": 0.7})
    if kind == "breast":
        mesh = box(
            centred(rng.between(0.3, 1.6), rng.around(length / 2)),
            (-rng.between(0.1, 0.5), 0),
            rise,
        )
    elif kind == "corner":
        mesh = box(
            (length * rng.between(0.15, 0.42), length / 2), (-rng.between(0.3, 1.5), 0), rise
        )
    elif kind == "slant":
        reach = rng.between(0.6, 2)
        mesh = moved(
            box(centred(reach), centred(reach), rise), length / 2, angle=rng.between(0.5, 1.1)
        )
    elif kind == "stub":
        top = rng.pick([room.height, room.height, rng.between(0.9, 1.3)])
        mesh = box(centred(0.13, rng.around(length / 3)), (-rng.between(0.5, 1.5), 0), (0, top))
    else:
        x = rng.around(length / 3)
        y = -rng.between(0.8, 1.6)
        mesh = rod((x, y, 0), (x, y, room.height), rng.between(0.1, 0.3))
    room.take(room.at_wall([Part("wall", mesh)], side))


def _dress_ceiling(rng: Rng, room: Room) -> None:
    top = room.height
    across = centred(room.depth)
    if rng.chance(0.25):
        drop = rng.between(0.1, 0.4)
        breadth = rng.log_between(0.12, 0.9)
        for _ in range(rng.count(1, 3)):
            beam = box(centred(breadth, rng.around(room.width / 2)), across, (top - drop, top))
            room.parts.append(Part("ceiling", beam))
    if rng.chance(0.12):
        slope = moved(box(centred(5), across, (0, 0.1)), angle=rng.between(0.2, 0.7), axis=1)
        room.parts.append(
            Part("ceiling", moved(slope, room.width / 2, 0, top - rng.between(0.4, 1)))
        )
    for _ in range(rng.count(0, 2)):
        lamp = clutter.lamp(rng, rng.between(0.15, 0.8)) * (1, 1, -1)
        room.parts.append(
            Part(
                "clutter",
                moved(lamp, rng.around(room.width / 3), rng.around(room.depth / 3), top),
            )
        )
