"""Furnishing a room."""

from octoseg.scenes.catalogue import Catalogue
from octoseg.scenes.indoor import openings, shell
from octoseg.scenes.indoor.furnisher import Furnisher
from octoseg.scenes.indoor.kinds import KINDS, Group
from octoseg.scenes.indoor.layout import place
from octoseg.scenes.indoor.piling import pile_things
from octoseg.scenes.indoor.places import NEEDING_ACCESS, PLACES
from octoseg.scenes.indoor.room import Room
from octoseg.scenes.rng import Rng

Size = tuple[float, float, float]
TRIES_AN_ESSENTIAL = 5


def random_kind(rng: Rng) -> str:
    return rng.weighted({name: kind.weight for name, kind in KINDS.items()})


def random_size(rng: Rng, kind: str) -> Size:
    height = rng.between(2.35, 3) if rng.chance(0.88) else rng.between(3, 4.2)
    return rng.between(*KINDS[kind].widths), rng.between(*KINDS[kind].depths), height


def furnished_room(
    rng: Rng, catalogue: Catalogue, kind: str, size: Size, disorder: float | None = None
) -> Room:
    """`disorder` runs from 0, a showroom, to 1. By default most rooms are crowded."""
    if disorder is None:
        disorder = rng.random() ** 0.6
    plan = KINDS[kind]
    room = shell.empty_room(rng, *size)
    furnisher = Furnisher(rng=rng, catalogue=catalogue, disorder=disorder, longest=max(size[:2]))
    area = room.width * room.depth
    perimeter = 2 * (room.width + room.depth)

    def add(group: Group) -> bool:
        where = rng.weighted(PLACES.get(group, {"on wall": 1}))
        return place(rng, room, group(furnisher), where, needs_access=group in NEEDING_ACCESS)

    for choices in plan.essentials:
        any(add(rng.pick(choices)) for _ in range(TRIES_AN_ESSENTIAL))
    if rng.chance(0.22):
        openings.add_archway(rng, room)
    for _ in range(rng.count(*plan.doors)):
        openings.add_door(rng, room)
    for _ in range(rng.count(*plan.windows)):
        openings.add_window(rng, room)
    shell.add_masonry(rng, room)
    for _ in range(round(area * (0.25 + 0.7 * disorder) * rng.between(0.7, 1.4)) + 1):
        add(rng.weighted(plan.extras))
    for _ in range(round(perimeter * rng.between(0.05, 0.4))):
        add(rng.weighted(plan.hangings))
    for _ in range(round(area**0.7 * disorder * rng.between(0.3, 1.6))):
        add(rng.weighted(plan.floor_objects))
    pile_things(furnisher, room)
    shell.build_walls(rng, room)
    return room
