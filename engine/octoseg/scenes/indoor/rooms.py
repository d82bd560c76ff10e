"""Kinds of room, and furnishing them."""

import math

from octoseg.scenes import world
from octoseg.scenes.catalogue import Catalogue
from octoseg.scenes.indoor.groups import Furnisher
from octoseg.scenes.indoor.shell import Room, empty_room
from octoseg.scenes.rng import Rng
from octoseg.scenes.world import Part

# How often each kind is drawn, the groups that it always has, and those that fill the rest.
# A group is a method of `Furnisher`.
KINDS: dict[str, tuple[float, list[str], dict[str, float]]] = {
    "living room": (
        3,
        ["lounge"],
        {
            "lounge": 1,
            "dining_set": 4,
            "storage": 3,
            "lone_seat": 3,
            "lone_table": 2,
            "island": 0.3,
        },
    ),
    "bedroom": (
        3,
        ["sleeping_place"],
        {
            "storage": 5,
            "workplace": 2,
            "lone_seat": 2,
            "lone_table": 1,
            "lounge": 0.7,
            "sleeping_place": 0.6,
        },
    ),
    "office": (
        2.5,
        ["workplace"],
        {"workplace": 4, "storage": 4, "lone_seat": 1.5, "dining_set": 0.7, "lounge": 0.5},
    ),
    "dining room": (
        1.2,
        ["dining_set"],
        {"dining_set": 3, "storage": 2, "lone_seat": 1.5, "lounge": 1},
    ),
    "meeting room": (
        1,
        ["meeting_table"],
        {"chair_row": 2, "storage": 1.5, "lone_table": 1, "lone_seat": 1},
    ),
    "classroom": (
        0.6,
        ["desk_rows"],
        {"desk_rows": 2, "workplace": 1, "storage": 2, "chair_row": 1},
    ),
    "kitchen": (
        1.3,
        ["kitchen_run"],
        {"kitchen_run": 2, "island": 1.5, "dining_set": 3, "storage": 2, "lone_seat": 0.5},
    ),
    "lobby": (
        0.8,
        ["lone_seat"],
        {"lounge": 2, "lone_seat": 3, "chair_row": 1.5, "lone_table": 2, "dining_set": 2},
    ),
    "bathroom": (0.4, ["fitting", "fitting"], {"fitting": 2, "storage": 2}),
}
# The chance that a group stands against a wall. Those not listed nearly always do.
AGAINST_WALL: dict[str, float] = {
    "dining_set": 0.15,
    "island": 0.1,
    "meeting_table": 0,
    "desk_rows": 0,
    "lone_seat": 0.55,
    "lone_table": 0.6,
    "lounge": 0.75,
    "workplace": 0.8,
    "floor_thing": 0.65,
}


def random_kind(rng: Rng) -> str:
    return rng.weighted({kind: entry[0] for kind, entry in KINDS.items()})


def random_size(rng: Rng, kind: str) -> tuple[float, float, float]:
    low, high = {"bathroom": (1.8, 3.2), "meeting room": (4, 7.5), "classroom": (4.5, 8)}.get(
        kind, (2.8, 7)
    )
    height = rng.between(2.3, 3) if rng.chance(0.85) else rng.between(3, 4.2)
    return rng.between(low, high), rng.between(low, (low + 2 * high) / 3), height


def furnished_room(
    rng: Rng, catalogue: Catalogue, kind: str, size: tuple[float, float, float]
) -> Room:
    room = empty_room(rng, *size)
    furnisher = Furnisher(rng, catalogue, disorder=rng.random())
    _, essentials, extras = KINDS[kind]
    area = room.width * room.depth
    for group in essentials:
        any(_place(rng, room, furnisher, group) for _ in range(4))
    for _ in range(round(area * rng.between(0.25, 0.7)) + 1):
        _place(rng, room, furnisher, rng.weighted(extras))
    for _ in range(round(area * furnisher.disorder * rng.between(0.1, 0.6))):
        _place(rng, room, furnisher, "floor_thing")
    room.parts += [
        thing for part in room.parts if part.label != "wall" for thing in furnisher.things_on(part)
    ]
    return room


def _place(rng: Rng, room: Room, furnisher: Furnisher, group: str) -> bool:
    parts: list[Part] = getattr(furnisher, group)()
    (x0, y0, _), (x1, y1, top) = world.extent(parts)
    if top > room.height:
        return False
    half_width = (x1 - x0) / 2
    half_depth = (y1 - y0) / 2
    against_wall = rng.chance(AGAINST_WALL.get(group, 0.96))
    for _ in range(25):
        side = rng.count(0, 3)
        angle = side * math.pi / 2
        if against_wall:
            play = room.wall_length(side) / 2 - half_width
            along = rng.pick([-play, play]) if rng.chance(0.3) else rng.around(play)
            out = (
                room.wall_length(side + 1) / 2
                - half_depth
                - rng.pick([0, rng.log_between(0.02, 0.25)])
            )
            x = along * math.cos(angle) - out * math.sin(angle)
            y = along * math.sin(angle) + out * math.cos(angle)
        else:
            x = rng.around(room.width / 2 - 0.3)
            y = rng.around(room.depth / 2 - 0.3)
            angle += rng.pick([0, 0, rng.around(0.15), rng.around(0.8)])
        cos = abs(math.cos(angle))
        sin = abs(math.sin(angle))
        reach_x = half_width * cos + half_depth * sin
        reach_y = half_width * sin + half_depth * cos
        if room.is_free(x - reach_x, y - reach_y, x + reach_x, y + reach_y):
            placed = world.moved(
                world.moved(parts, -x0 - half_width, -y0 - half_depth), x, y, angle=angle
            )
            for part in placed:  # one by one, so that other things can come into the gaps
                room.take([part])
            return True
    return False
