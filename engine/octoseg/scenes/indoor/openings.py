"""Doors and windows, with their curtains and radiators. The wall is at y = 0, the room at -y."""

import numpy as np

from octoseg.scenes.indoor import fittings, objects
from octoseg.scenes.indoor.layout import free_opening
from octoseg.scenes.indoor.room import Opening, Room, boxes_of
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Mesh, Span, box, centred, joined, moved
from octoseg.scenes.world import Part


def add_door(rng: Rng, room: Room) -> None:
    is_double = rng.chance(0.1)
    width = rng.between(1.3, 1.8) if is_double else rng.between(0.7, 1.05)
    head = rng.between(1.95, 2.2)
    swing = rng.weighted(
        {0.0: 5, -rng.between(0.15, 0.8): 1, -rng.between(1.2, 1.75): 2, rng.between(0.3, 1.6): 1}
    )
    swing *= not is_double
    clearance = width if swing < 0 else rng.between(0.3, 0.7)
    opening = free_opening(rng, room, width, rise=(0, head), clearance=clearance)
    if opening is None:
        return
    left, right = opening.span
    casing = rng.between(0.06, 0.14)
    reveal = (-rng.between(0.008, 0.035), room.wall_thickness)
    pieces = [box(centred(casing, x), reveal, (0, head)) for x in opening.span]
    pieces.append(box((left - casing / 2, right + casing / 2), reveal, centred(casing, head)))
    if rng.chance(0.06):  # the leaf is off, or out of sight
        room.parts += room.at_wall([Part("door", joined(pieces))], opening.side)
        return
    inset = 0 if swing < 0 else rng.pick([0.01, rng.between(0.02, room.wall_thickness)])
    leaf = moved(_leaf(rng, width, head), y=inset, angle=swing)
    pieces.append(moved(leaf, x=left) if rng.chance(0.5) else moved(leaf * (-1, 1, 1), x=right))
    parts = [Part("door", joined(pieces))]
    if not swing and rng.chance(0.1):
        coat = moved(objects.jacket(rng), x=(left + right) / 2, y=inset - 0.05, z=1.75)
        parts.append(Part("object", coat))
    room.parts += room.at_wall(parts, opening.side)


def add_archway(rng: Rng, room: Room) -> None:
    """A wide, bare opening into the next room."""
    head = rng.pick([room.height, rng.between(2, 2.3)])
    free_opening(rng, room, width=rng.between(0.9, 3.5), rise=(0, head), clearance=0.2)


def add_window(rng: Rng, room: Room) -> None:
    sill = rng.between(0.55, 1.2) if rng.chance(0.9) else 0.08
    head = min(sill + rng.between(0.8, 1.7) if sill > 0.1 else 2.2, room.height - 0.12)
    width = rng.log_between(0.6, 2.6) if rng.chance(0.8) else rng.between(2.2, 5)
    opening = free_opening(
        rng, room, width, rise=(sill, head), clearance=0.15 if sill < 0.9 else 0.3
    )
    if opening is None:
        return
    is_curtained = rng.chance(0.3)
    parts = [Part("window", _window(rng, opening, room.wall_thickness))]
    if rng.chance(0.3):
        outside = objects.heap(rng, width * 0.6, depth=0.4, height=rng.between(0.3, 1))
        y = room.wall_thickness + rng.between(0.3, 0.9)
        parts.append(
            Part("clutter", moved(outside, x=rng.between(*opening.span), y=y, z=sill - 0.4))
        )
    room.parts += room.at_wall(parts, opening.side)
    if sill > 0.6 and rng.chance(0.35):
        radiator = objects.radiator(rng, width * rng.between(0.6, 1), top=sill - 0.12)
        under = Part("object", moved(radiator, x=sum(opening.span) / 2))
        placed = room.at_wall([under], opening.side)
        if room.is_free(boxes_of(placed)).all():
            room.add(placed)
    if is_curtained:
        room.add(room.at_wall(_curtains(rng, opening, room), opening.side))


def _leaf(rng: Rng, width: float, head: float) -> Mesh:
    pieces = [box((width - 0.18, width - 0.06), (-0.06, 0.1), (1, 1.04))]
    if rng.chance(0.88):
        return joined([*pieces, box((0, width), (0, 0.04), (0.01, head))])
    pieces += [box(x, (0, 0.04), (0.01, head)) for x in ((0, 0.15), (width - 0.15, width))]
    rails = ((0.01, rng.between(0.2, 1.2)), (head - 0.18, head))  # round a pane of glass
    return joined(pieces + [box((0, width), (0, 0.04), z) for z in rails])


def _window(rng: Rng, opening: Opening, thickness: float) -> Mesh:
    """The frame, reveal and sill, and whatever a depth camera sees in place of the glass."""
    span = opening.span
    sill, head = opening.rise
    glass = rng.between(0.04, thickness)
    bar = rng.between(0.04, 0.11)
    frame = centred(0.06, glass)
    uprights = 2 + int((span[1] - span[0]) / rng.between(0.6, 1.6))
    pieces = [box(centred(bar, x), frame, opening.rise) for x in np.linspace(*span, uprights)]
    pieces += [box(span, frame, centred(bar, z)) for z in np.linspace(sill, head, rng.count(2, 3))]
    reveal = (-rng.pick([0.002, 0.02]), glass)
    pieces += [box(centred(0.02, x), reveal, opening.rise) for x in span]
    pieces.append(box(span, (-rng.between(0, 0.12), glass), centred(0.04, sill)))
    if rng.chance(0.6):  # a blind, or glass that the sensor sees
        low = rng.pick([sill, sill, rng.between(sill, head)])
        pieces.append(
            _blind(rng, span, y=rng.pick([glass, rng.between(0, glass)]), rise=(low, head))
        )
    return joined(pieces)


def _blind(rng: Rng, span: Span, y: float, rise: Span) -> Mesh:
    if rng.chance(0.65):
        return box(span, centred(0.01, y), rise)
    slat = moved(box(span, centred(0.004), centred(0.06)), angle=rng.around(0.9), axis=0)
    return joined([moved(slat, y=y, z=z) for z in np.arange(*rise, 0.06)])


def _curtains(rng: Rng, opening: Opening, room: Room) -> list[Part]:
    half_wall = room.wall_length(opening.side) / 2
    left = max(opening.span[0] - rng.between(0.1, 0.35), -half_wall)
    right = min(opening.span[1] + rng.between(0.1, 0.35), half_wall)
    bottom = rng.pick([0.04, max(opening.rise[0] - rng.between(0.05, 0.3), 0.04)])
    top = min(opening.rise[1] + rng.between(0.05, 0.3), room.height)
    spans = [(left, right)]
    if rng.chance(0.6):
        width = (right - left) * rng.between(0.12, 0.4)
        spans = [(left, left + width), (right - width, right)]
    y = -rng.between(0.09, 0.18)
    return [
        Part(
            "curtain", moved(fittings.curtain(rng, end - start, bottom, top), (start + end) / 2, y)
        )
        for start, end in spans
    ]
