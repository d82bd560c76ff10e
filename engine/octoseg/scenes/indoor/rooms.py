"""Kinds of room, and furnishing them."""

import math
from collections.abc import Callable

from octoseg.scenes import world
from octoseg.scenes.catalogue import Catalogue
from octoseg.scenes.dice import Dice
from octoseg.scenes.indoor.groups import Furnisher as F
from octoseg.scenes.indoor.shell import Room, empty_room
from octoseg.scenes.world import Part

Group = Callable[[F], list[Part]]

# How often each kind is drawn, the groups that it always has, and those that fill the rest.
KINDS: dict[str, tuple[float, list[Group], dict[Group, float]]] = {
    "living room": (3, [F.lounge], {F.lounge: 1, F.dining_set: 4, F.storage: 3, F.lone_seat: 3, F.lone_table: 1.5}),
    "bedroom": (2.5, [F.sleeping_place], {F.storage: 5, F.workplace: 2, F.lone_seat: 2, F.lone_table: 1, F.lounge: 0.7, F.sleeping_place: 0.6}),
    "office": (2.5, [F.workplace], {F.workplace: 4, F.storage: 4, F.lone_seat: 1.5, F.dining_set: 0.7, F.lounge: 0.5}),
    "dining room": (1.2, [F.dining_set], {F.dining_set: 3, F.storage: 2, F.lone_seat: 1.5, F.lounge: 1}),
    "meeting room": (1, [F.meeting_table], {F.chair_row: 2, F.storage: 1.5, F.lone_table: 1, F.lone_seat: 1}),
    "classroom": (0.6, [F.desk_rows], {F.desk_rows: 2, F.workplace: 1, F.storage: 2, F.chair_row: 1}),
    "kitchen": (1.3, [F.kitchen_run], {F.kitchen_run: 2, F.dining_set: 3, F.storage: 2, F.lone_seat: 0.5}),
    "lobby": (0.8, [F.lone_seat], {F.lounge: 2, F.lone_seat: 3, F.chair_row: 1.5, F.lone_table: 2, F.dining_set: 2}),
    "bathroom": (0.4, [F.fitting, F.fitting], {F.fitting: 2, F.storage: 2}),
}  # fmt: skip
# The chance that a group stands against a wall. Those not listed nearly always do.
AGAINST_WALL: dict[Group, float] = {
    F.dining_set: 0.15,
    F.meeting_table: 0,
    F.desk_rows: 0,
    F.lone_seat: 0.55,
    F.lone_table: 0.6,
    F.lounge: 0.75,
    F.workplace: 0.8,
    F.floor_thing: 0.65,
}


def random_kind(dice: Dice) -> str:
    return dice.weighted({kind: entry[0] for kind, entry in KINDS.items()})


def random_size(dice: Dice, kind: str) -> tuple[float, float, float]:
    low, high = {"bathroom": (1.8, 3.2), "meeting room": (4, 7.5), "classroom": (4.5, 8)}.get(
        kind, (2.8, 7)
    )
    height = dice.between(2.3, 3) if dice.chance(0.85) else dice.between(3, 4.2)
    return dice.between(low, high), dice.between(low, (low + 2 * high) / 3), height


def furnished_room(
    dice: Dice, catalogue: Catalogue, kind: str, size: tuple[float, float, float]
) -> Room:
    room = empty_room(dice, *size)
    furnisher = F(dice, catalogue, disorder=dice.random())
    _, essentials, extras = KINDS[kind]
    area = room.width * room.depth
    for group in essentials:
        any(_place(dice, room, furnisher, group) for _ in range(4))
    for _ in range(round(area * dice.between(0.25, 0.7)) + 1):
        _place(dice, room, furnisher, dice.weighted(extras))
    for _ in range(round(area * furnisher.disorder * dice.between(0.1, 0.6))):
        _place(dice, room, furnisher, F.floor_thing)
    room.parts += [
        thing for part in room.parts if part.label != "wall" for thing in furnisher.things_on(part)
    ]
    return room


def _place(dice: Dice, room: Room, furnisher: F, group: Group) -> bool:
    parts = group(furnisher)
    (x0, y0, _), (x1, y1, top) = world.extent(parts)
    if top > room.height:
        return False
    half_width, half_depth = (x1 - x0) / 2, (y1 - y0) / 2
    against_wall = dice.chance(AGAINST_WALL.get(group, 0.96))
    for _ in range(25):
        side = dice.count(0, 3)
        angle = side * math.pi / 2
        if against_wall:
            play = room.wall_length(side) / 2 - half_width
            along = dice.pick([-play, play]) if dice.chance(0.3) else dice.around(play)
            out = (
                room.wall_length(side + 1) / 2
                - half_depth
                - dice.pick([0, dice.log_between(0.02, 0.25)])
            )
            x, y = (
                along * math.cos(angle) - out * math.sin(angle),
                along * math.sin(angle) + out * math.cos(angle),
            )
        else:
            x, y = dice.around(room.width / 2 - 0.3), dice.around(room.depth / 2 - 0.3)
            angle += dice.pick([0, 0, dice.around(0.15), dice.around(0.8)])
        cos, sin = abs(math.cos(angle)), abs(math.sin(angle))
        reach_x, reach_y = half_width * cos + half_depth * sin, half_width * sin + half_depth * cos
        if room.is_free(x - reach_x, y - reach_y, x + reach_x, y + reach_y):
            placed = world.moved(
                world.moved(parts, -x0 - half_width, -y0 - half_depth), x, y, angle=angle
            )
            for part in placed:  # one by one, so that other things can come into the gaps
                room.take([part])
            return True
    return False
