"""Where in a room each group stands."""

from octoseg.scenes.indoor.groups import bathroom, home, kitchen, office, storage, tables
from octoseg.scenes.indoor.kinds import Group

# Weights of the keys of `layout.POSES`. A group that is not listed is flush with a wall.
PLACES: dict[Group, dict[str, float]] = {
    tables.dining_set: {"open": 5, "wall": 1},
    tables.meeting_table: {"open": 1},
    tables.desk_rows: {"open": 1},
    tables.chair_rows: {"wall": 3, "open": 1},
    tables.chair_stack: {"wall": 1},
    tables.lone_seat: {"wall": 4, "open": 2, "beside": 2},
    tables.lone_table: {"wall": 5, "open": 2, "beside": 1.5},
    office.workplace: {"wall": 5, "corner": 2.5, "open": 1, "beside": 1},
    office.desk_block: {"wall": 1, "open": 1},
    office.copier: {"wall": 1},
    home.lounge: {"wall": 4, "open": 1},
    home.sleeping_place: {"wall": 3, "corner": 1},
    home.television: {"wall": 1},
    storage.cabinets: {"wall": 10, "beside": 1},
    storage.shelving: {"wall": 10, "beside": 1, "open": 0.5},
    storage.floor_object: {"wall": 4, "beside": 5, "open": 1},
    storage.box_stack: {"wall": 2, "beside": 1},
    storage.jumble: {"wall": 1, "beside": 1},
    storage.bin_row: {"wall": 1},
    kitchen.corner_kitchen: {"corner": 1},
    kitchen.island: {"open": 1},
    kitchen.lone_appliance: {"wall": 1},
    kitchen.washers: {"wall": 1},
    bathroom.bath: {"corner": 1},
    bathroom.shower: {"corner": 1},
}
# Nothing tall may stand right before these.
NEEDING_ACCESS = {
    bathroom.basin, bathroom.toilet, home.lounge, home.television, kitchen.kitchen_run,
    kitchen.lone_appliance, kitchen.washers, office.copier, storage.built_in_wardrobe,
    storage.cabinets, storage.clothes_rail, storage.shelving, tables.chair_rows,
}  # fmt: skip
