"""Kinds of room, and what each holds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from octoseg.scenes.indoor.furnisher import Furnisher
from octoseg.scenes.indoor.groups import bathroom, hangings, home, kitchen, office, storage, tables
from octoseg.scenes.shapes import Span
from octoseg.scenes.world import Part

Group = Callable[[Furnisher], list[Part]]
Weights = Mapping[Group, float]

HANGINGS: Weights = {
    hangings.picture: 5, hangings.wall_shelves: 1.2, hangings.wall_units: 0.6,
    hangings.wall_screen: 0.7, hangings.hung_clothes: 0.8, hangings.wall_box: 1.2,
    hangings.radiator: 0.7, hangings.pipe: 0.6,
}  # fmt: skip
FLOOR_OBJECTS: Weights = {
    storage.floor_object: 10, storage.jumble: 1.2, storage.box_stack: 1, storage.bin_row: 0.4,
}  # fmt: skip
BATHS = (bathroom.bath, bathroom.bath, bathroom.shower)
KITCHENS = (kitchen.kitchen_run, kitchen.corner_kitchen)


@dataclass(frozen=True, kw_only=True)
class Kind:
    weight: float  # how often it is drawn
    essentials: Sequence[Sequence[Group]]  # one group of each entry comes first
    extras: Weights  # these fill the rest
    widths: Span = (3, 6.5)
    depths: Span = (2.7, 5)
    doors: tuple[int, int] = (1, 2)
    windows: tuple[int, int] = (0, 3)
    hangings: Weights = field(default_factory=lambda: HANGINGS)
    floor_objects: Weights = field(default_factory=lambda: FLOOR_OBJECTS)


KINDS = {
    "living room": Kind(
        weight=3.5,
        essentials=[[home.lounge], [home.television, storage.shelving, tables.dining_set]],
        extras={
            home.lounge: 2, tables.dining_set: 2.5, storage.cabinets: 2.5, storage.shelving: 2,
            tables.lone_seat: 3, tables.lone_table: 2, office.workplace: 0.7, home.television: 0.4,
        },
    ),
    "bedroom": Kind(
        weight=3.8,
        essentials=[
            [home.sleeping_place], [storage.cabinets], [storage.shelving, office.workplace],
        ],
        extras={
            storage.cabinets: 4, storage.shelving: 2, office.workplace: 2.5, tables.lone_seat: 1.5,
            tables.lone_table: 1, home.lounge: 0.6, home.sleeping_place: 0.6, home.television: 0.7,
            storage.built_in_wardrobe: 0.6, kitchen.lone_appliance: 0.2, storage.clothes_rail: 0.8,
        },
        widths=(2.8, 5.8),
        depths=(2.5, 4.5),
    ),
    "office": Kind(
        weight=3.8,
        essentials=[[office.workplace, office.desk_block], [office.workplace]],
        extras={
            office.workplace: 4, office.desk_block: 1, storage.cabinets: 3, storage.shelving: 2.5,
            tables.lone_seat: 2, tables.dining_set: 0.7, tables.lone_table: 1, home.lounge: 0.5,
            office.copier: 0.5, kitchen.lone_appliance: 0.2,
        },
    ),
    "dining room": Kind(
        weight=0.8,
        essentials=[[tables.dining_set]],
        extras={
            tables.dining_set: 4, storage.cabinets: 2, storage.shelving: 1, tables.lone_seat: 1.5,
            home.lounge: 1, tables.chair_stack: 0.3,
        },
    ),
    "meeting room": Kind(
        weight=1.3,
        essentials=[[tables.meeting_table]],
        extras={
            tables.chair_rows: 2, storage.cabinets: 1.2, storage.shelving: 0.7,
            tables.lone_table: 1, tables.lone_seat: 2, tables.chair_stack: 0.4,
            home.television: 0.4,
        },
        widths=(4, 7.5),
        depths=(3.2, 5.5),
    ),
    "classroom": Kind(
        weight=0.6,
        essentials=[[tables.desk_rows, tables.desk_rows, tables.chair_rows]],
        extras={
            tables.desk_rows: 2, office.workplace: 1, storage.cabinets: 1, storage.shelving: 1,
            tables.chair_rows: 1, tables.chair_stack: 0.4,
        },
        widths=(4.5, 7.5),
        depths=(4, 6),
    ),
    "kitchen": Kind(
        weight=2.7,
        essentials=[KITCHENS],
        extras={
            kitchen.kitchen_run: 2.5, kitchen.island: 1.2, tables.dining_set: 3,
            storage.shelving: 1, kitchen.lone_appliance: 1.2, tables.lone_seat: 0.5,
            storage.bin_row: 0.5, tables.lone_table: 0.5, storage.cabinets: 1,
        },
        widths=(2.6, 5.8),
        depths=(2.2, 4.5),
    ),
    "studio": Kind(
        weight=0.8,
        essentials=[KITCHENS, [home.lounge], [tables.dining_set, home.sleeping_place]],
        extras={
            kitchen.island: 1, tables.dining_set: 2, storage.cabinets: 2, storage.shelving: 2,
            home.television: 1, tables.lone_seat: 1.5, office.workplace: 1, tables.lone_table: 1,
        },
        widths=(5, 8),
        depths=(3.5, 5.5),
    ),
    "lobby": Kind(
        weight=0.7,
        essentials=[[tables.chair_rows, home.lounge]],
        extras={
            home.lounge: 2, tables.lone_seat: 3, tables.chair_rows: 1.5, tables.lone_table: 2,
            tables.dining_set: 2, kitchen.island: 0.3, storage.bin_row: 0.4,
        },
    ),
    "bathroom": Kind(
        weight=3,
        essentials=[BATHS, [bathroom.basin], [bathroom.toilet]],
        extras={
            storage.cabinets: 1, storage.shelving: 0.6, bathroom.basin: 0.4, bathroom.toilet: 0.3,
            kitchen.washers: 0.5, storage.floor_object: 3,
        },
        widths=(2, 3.8),
        depths=(1.55, 2.8),
        doors=(1, 1),
        windows=(0, 1),
        hangings={
            hangings.towels: 4, hangings.wall_box: 3, hangings.picture: 2, hangings.radiator: 0.7,
            hangings.hung_clothes: 0.6, hangings.wall_shelves: 0.5, hangings.pipe: 0.5,
        },
    ),
    "store room": Kind(
        weight=0.7,
        essentials=[[storage.shelving], [storage.shelving, storage.cabinets, office.copier]],
        extras={
            storage.shelving: 4, storage.cabinets: 3, storage.box_stack: 2, tables.lone_table: 1,
            tables.chair_stack: 0.5, office.copier: 0.7, kitchen.kitchen_run: 0.5,
        },
        widths=(2.2, 6),
        depths=(1.8, 4.5),
        windows=(0, 1),
    ),
    "laundry": Kind(
        weight=0.3,
        essentials=[[kitchen.washers]],
        extras={
            kitchen.washers: 2, storage.shelving: 1.5, storage.cabinets: 1, bathroom.basin: 1,
            tables.lone_table: 1, storage.bin_row: 0.5,
        },
        widths=(2.2, 5),
        depths=(1.8, 3.5),
        windows=(0, 1),
    ),
    "corridor": Kind(
        weight=0.4,
        essentials=[],
        extras={
            storage.cabinets: 2, storage.shelving: 1, tables.lone_seat: 1, storage.floor_object: 4,
            storage.bin_row: 0.7, office.copier: 0.4, storage.built_in_wardrobe: 0.5,
        },
        widths=(4, 9),
        depths=(1.3, 2.4),
        doors=(2, 5),
        windows=(0, 1),
    ),
}  # fmt: skip
