"""The empty room: floor, ceiling, walls, their openings and what hangs on them."""

import math
from dataclasses import dataclass, field

import numpy as np

from octoseg.scenes import world
from octoseg.scenes.dice import Dice
from octoseg.scenes.indoor import clutter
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


def empty_room(dice: Dice, width: float, depth: float, height: float) -> Room:
    room = Room(width, depth, height)
    beyond = centred(width + 3), centred(depth + 3)  # open doors show some of the next room
    room.parts += [
        Part("floor", box(*beyond, (-0.1, 0))),
        Part("ceiling", box(*beyond, (height, height + 0.1))),
    ]
    for side in range(4):
        _build_wall(dice, room, side)
    for _ in range(dice.pick([0, 0, 1, 1, 2])):
        _add_masonry(dice, room)
    _dress_ceiling(dice, room)
    if dice.chance(0.3):
        rug = box(
            centred(dice.between(1, width)),
            centred(dice.between(1, depth)),
            (0, dice.between(0.005, 0.03)),
        )
        room.parts.append(Part("floor", rug))
    return room


def _build_wall(dice: Dice, room: Room, side: int) -> None:
    length, height, thickness = room.wall_length(side), room.height, (0, dice.between(0.1, 0.35))
    parts: list[Part] = []
    solid_from, x = -length / 2 - 0.3, -length / 2 + dice.between(0.1, 1.2)
    while x < length / 2 - 1:
        kind = dice.weighted(
            {"door": 1.2 if side < 2 else 0.3, "window": 1.3, "hanging": 1.6, "bare": 1.5}
        )
        end = min(
            x + (dice.between(0.75, 1.05) if kind == "door" else dice.between(0.6, 2.2)),
            length / 2 - 0.1,
        )
        span = (x, end)
        if kind in ("door", "window"):
            sill = dice.between(0.5, 1.15) if kind == "window" and dice.chance(0.88) else 0.0
            head = min(dice.between(1.95, 2.2 if kind == "door" else 2.6), height - 0.08)
            pieces = [
                ((solid_from, x), (0, height)),
                (span, (-0.1, sill - 0.01)),
                (span, (head, height)),
            ]
            parts += [Part("wall", box(across, thickness, up)) for across, up in pieces]
            solid_from = end
            if kind == "window":
                parts += _window(dice, span, (sill, head), thickness[1])
            else:
                parts += _door(dice, span, head, thickness[1])
                swing = room.at_wall([Part("floor", box(span, (-0.7, 0), (-0.05, -0.01)))], side)
                room.take(swing)
        elif kind == "hanging":
            parts += _hanging(dice, span)
        x = end + dice.between(0.15, 1.2)
    parts.append(Part("wall", box((solid_from, length / 2 + 0.3), thickness, (0, height))))
    if dice.chance(0.4):
        parts.append(
            Part("wall", box((solid_from, length / 2), (-0.02, 0), (0, dice.between(0.06, 0.18))))
        )
    if dice.chance(0.6):
        parts.append(Part("wall", box(centred(length + 3), (1.4, 1.5), (0, height))))
    room.parts += room.at_wall(parts, side)


def _door(dice: Dice, span: Span, head: float, thickness: float) -> list[Part]:
    reveal = (-dice.between(0.005, 0.03), thickness)
    frame = [box(centred(0.09, x), reveal, (0, head)) for x in span]
    frame.append(box(span, reveal, centred(0.09, head)))
    if dice.chance(0.2):
        return [Part("wall", joined(frame))]
    width = span[1] - span[0]
    leaf = joined(
        [
            box((0, width), (0, 0.04), (0.01, head)),
            box((width - 0.16, width - 0.05), (-0.06, 0.1), (1, 1.04)),
        ]
    )
    swing = dice.pick([0, 0, -dice.between(0.3, 1.7), dice.between(0.5, 1.6)])
    leaf = moved(leaf, span[0], dice.pick([0, dice.between(0, thickness)]), angle=swing)
    return [Part("door", joined([leaf, *frame]))]


def _window(dice: Dice, span: Span, rise: Span, thickness: float) -> list[Part]:
    glass, bar = dice.between(0.03, thickness), dice.between(0.04, 0.1)
    frame = centred(0.06, glass)
    pieces = [box(centred(bar, x), frame, rise) for x in np.linspace(*span, dice.count(2, 4))]
    pieces += [box(span, frame, centred(bar, z)) for z in np.linspace(*rise, dice.count(2, 3))]
    pieces.append(box(span, (-dice.between(0, 0.12), glass), centred(0.03, rise[0])))
    if dice.chance(0.65):  # a blind, or glass that the sensor sees
        pieces.append(
            box(span, centred(0.01, glass), (dice.pick([rise[0], dice.between(*rise)]), rise[1]))
        )
    parts = [Part("window", joined(pieces))]
    if dice.chance(0.35):
        width, hem = (
            (span[1] - span[0]) * dice.between(0.2, 0.6),
            dice.pick([0.04, max(rise[0] - 0.15, 0.04)]),
        )
        for x in (span[0] + width / 2 - 0.15, span[1] - width / 2 + 0.15):
            parts.append(
                Part("clutter", moved(clutter.curtain(dice, width, hem, rise[1] + 0.1), x, -0.13))
            )
    if rise[0] > 0.6 and dice.chance(0.35):
        radiator = box(
            (span[0] + 0.1, span[1] - 0.1),
            (-dice.between(0.08, 0.18), -0.03),
            (0.12, rise[0] - 0.12),
        )
        parts.append(Part("clutter", radiator))
    return parts


def _hanging(dice: Dice, span: Span) -> list[Part]:
    kind, low = (
        dice.weighted({"picture": 5, "shelf": 1.5, "coats": 1, "unit": 0.6}),
        dice.between(0.9, 1.55),
    )
    if kind == "picture":
        reach = dice.log_between(0.015, 0.12)
        picture = box(span, (-reach, 0), (low, low + dice.between(0.3, 1.1)))
        return [Part("clutter" if reach > 0.04 else "wall", picture)]
    if kind == "shelf":
        boards = [
            box(span, (-0.25, 0), centred(0.03, low + 0.35 * n)) for n in range(dice.count(1, 3))
        ]
        things = [
            moved(clutter.heap(dice, 0.2, 0.18, 0.2), dice.between(*span), -0.12, low)
            for _ in range(3)
        ]
        return [Part("cabinet" if len(boards) > 1 else "clutter", joined(boards + things))]
    if kind == "coats":
        coats = [
            moved(clutter.heap(dice, 0.45, 0.25, 0.9), dice.between(*span), -0.08, 0.85)
            for _ in range(2)
        ]
        return [Part("clutter", joined(coats))]
    return [Part("clutter", box((span[0], span[0] + 0.8), (-0.2, 0), (1.95, 2.22)))]


def _add_masonry(dice: Dice, room: Room) -> None:
    """A chimney breast, a cut-out or slanted corner, a stub wall or a column."""
    side, rise = dice.count(0, 3), (0, room.height)
    length = room.wall_length(side)
    kind = dice.weighted({"breast": 3, "corner": 3, "slant": 1.6, "stub": 1.5, "column": 0.7})
    if kind == "breast":
        mesh = box(
            centred(dice.between(0.3, 1.6), dice.around(length / 2)),
            (-dice.between(0.1, 0.5), 0),
            rise,
        )
    elif kind == "corner":
        mesh = box(
            (length * dice.between(0.15, 0.42), length / 2), (-dice.between(0.3, 1.5), 0), rise
        )
    elif kind == "slant":
        reach = dice.between(0.6, 2)
        mesh = moved(
            box(centred(reach), centred(reach), rise), length / 2, angle=dice.between(0.5, 1.1)
        )
    elif kind == "stub":
        top = dice.pick([room.height, room.height, dice.between(0.9, 1.3)])
        mesh = box(centred(0.13, dice.around(length / 3)), (-dice.between(0.5, 1.5), 0), (0, top))
    else:
        x, y = dice.around(length / 3), -dice.between(0.8, 1.6)
        mesh = rod((x, y, 0), (x, y, room.height), dice.between(0.1, 0.3))
    room.take(room.at_wall([Part("wall", mesh)], side))


def _dress_ceiling(dice: Dice, room: Room) -> None:
    top, across = room.height, centred(room.depth)
    if dice.chance(0.25):
        drop, breadth = dice.between(0.1, 0.4), dice.log_between(0.12, 0.9)
        for _ in range(dice.count(1, 3)):
            beam = box(centred(breadth, dice.around(room.width / 2)), across, (top - drop, top))
            room.parts.append(Part("ceiling", beam))
    if dice.chance(0.12):
        slope = moved(box(centred(5), across, (0, 0.1)), angle=dice.between(0.2, 0.7), axis=1)
        room.parts.append(
            Part("ceiling", moved(slope, room.width / 2, 0, top - dice.between(0.4, 1)))
        )
    for _ in range(dice.count(0, 2)):
        lamp = clutter.lamp(dice, dice.between(0.15, 0.8)) * (1, 1, -1)
        room.parts.append(
            Part(
                "clutter",
                moved(lamp, dice.around(room.width / 3), dice.around(room.depth / 3), top),
            )
        )
