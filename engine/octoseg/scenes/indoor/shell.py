"""The building itself: floor, ceiling and walls."""

from octoseg.scenes.indoor import objects
from octoseg.scenes.indoor.room import Room, boxes_of
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import box, centred, joined, moved, rod
from octoseg.scenes.world import Part

BEYOND = 1.5  # open doors show this much of the next room


def empty_room(rng: Rng, width: float, depth: float, height: float) -> Room:
    """A floor and a ceiling. The walls come last, once their openings are known."""
    room = Room(width=width, depth=depth, height=height, wall_thickness=rng.between(0.1, 0.35))
    along = centred(width + 2 * BEYOND)
    across = centred(depth + 2 * BEYOND)
    room.parts.append(Part("floor", box(along, across, (-0.1, 0))))
    room.parts.append(Part("ceiling", box(along, across, (height, height + 0.1))))
    _dress_ceiling(rng, room)
    if rng.chance(0.3):
        pile = (0, rng.between(0.005, 0.03))
        rug = box(centred(rng.between(1, width)), centred(rng.between(1, depth)), pile)
        room.parts.append(Part("floor", rug))
    if width * depth > 14 and rng.chance(0.5):
        _try_masonry(rng, room)
    return room


def build_walls(rng: Rng, room: Room) -> None:
    thickness = (0, room.wall_thickness)
    skirting = rng.pick([0, rng.between(0.06, 0.18)])
    for side in range(4):
        length = room.wall_length(side)
        holes = sorted((hole.span, hole.rise) for hole in room.openings if hole.side == side)
        end = length / 2 + room.wall_thickness
        pieces = []
        solid_from = -end
        for span, (sill, head) in [*holes, ((end, end), (0, 0))]:
            pieces.append(box((solid_from, span[0]), thickness, (0, room.height)))
            pieces.append(box((solid_from, span[0]), (-0.02, 0), (-0.1, skirting - 0.01)))
            pieces.append(box(span, thickness, (-0.1, sill - 0.01)))
            pieces.append(box(span, thickness, (head, room.height)))
            solid_from = span[1]
        if any(sill == 0 for _, (sill, _) in holes) and rng.chance(0.6):
            pieces.append(box(centred(length + 2), (BEYOND - 0.1, BEYOND), (0, room.height)))
        room.parts += room.at_wall([Part("wall", joined(pieces))], side)


def add_masonry(rng: Rng, room: Room) -> None:
    for _ in range(rng.count(0, 3)):
        _try_masonry(rng, room)


def _try_masonry(rng: Rng, room: Room) -> None:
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
    parts = room.at_wall([Part("wall", mesh)], side)
    if not room.collisions(boxes_of(parts)).any():
        room.add(parts)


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
    for _ in range(rng.pick([0, 0, 1, 2])):
        lamp = objects.lamp(rng, rng.between(0.15, 0.8)) * (1, 1, -1)
        room.parts.append(
            Part(
                "object",
                moved(lamp, rng.around(room.width / 3), rng.around(room.depth / 3), top),
            )
        )
