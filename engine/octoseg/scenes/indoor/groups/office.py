"""Desks, with what stands on, under and beside them."""

import math

from octoseg.scenes import world
from octoseg.scenes.indoor import cases, fittings, objects, shelving
from octoseg.scenes.indoor.furnisher import Furnisher, backed, spread
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Mesh, box, centred, extent, joined, moved, width_of
from octoseg.scenes.world import Part

SCREEN_PLACES: list[tuple[float, ...]] = [(), (), (0,), (0,), (0,), (-0.5, 0.5), (-0.5, 0.5)]


def workplace(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    width = furnisher.length(0.9, 2.2) if rng.chance(0.7) else furnisher.length(2, 5)
    depth = rng.between(0.5, 0.9)
    height = rng.between(0.7, 0.8) if rng.chance(0.95) else rng.between(0.85, 1.1)
    desk = furnisher.catalogue.draw(rng, "table", share=0.15)
    wing_depth = 0.0
    if desk is not None:
        width, depth, top = extent(desk)[1] * (2, 2, 1)
        height = min(top, 0.8)
    elif width > 1.4 and rng.chance(0.4):
        wing_depth = rng.between(0.45, 0.75)
        desk = _corner_desk(rng, width=width, depth=depth, height=height, wing_depth=wing_depth)
    else:
        desk = cases.desk(rng, width, depth, height)
    # Nobody sits in the wing.
    desk = moved(desk, x=wing_depth / 2)
    parts = _in_use(furnisher, desk, width=width - wing_depth, depth=depth, height=height)
    parts = world.moved(parts, x=-wing_depth / 2)
    if rng.chance(0.22):
        parts += _overhead(rng, width=min(width, rng.between(1, 2.5)), back=depth / 2, desk=height)
    if rng.chance(0.25):  # drawers on castors, or a filing cabinet, right beside it
        drawers = cases.closed_cabinet(
            rng,
            width=rng.between(0.38, 0.5),
            depth=rng.between(0.45, 0.62),
            height=rng.log_between(0.55, 1.35),
        )
        drawers = backed(drawers, left=-width / 2 - width_of(drawers) - rng.between(0, 0.06))
        parts.append(Part("cabinet", moved(drawers, y=depth / 2)))
    elif rng.chance(0.15):
        rise = (0, rng.between(1.1, 1.7))
        parts.append(Part("wall", box(centred(width), (depth / 2, depth / 2 + 0.05), rise)))
        if rng.chance(0.5):
            end = box((-width / 2 - 0.05, -width / 2), (-rng.between(0.4, 1.1), depth / 2), rise)
            parts.append(Part("wall", end))
    return parts


def desk_block(furnisher: Furnisher) -> list[Part]:
    """Equal desks side by side, or facing each other."""
    rng = furnisher.rng
    width = rng.between(1.1, 1.8)
    depth = rng.between(0.6, 0.85)
    height = rng.between(0.7, 0.78)
    desk = cases.table(rng, width, depth, height)
    is_facing = rng.chance(0.5)
    columns = rng.count(1, 2) if is_facing else 2
    gap = rng.log_between(0.03, 0.2)
    parts = []
    for column in range(columns):
        for side in (-1, 1) if is_facing else (-1,):
            parts += world.moved(
                _in_use(furnisher, desk, width=width, depth=depth, height=height),
                x=column * (width + gap),
                y=side * (depth + gap) / 2 + rng.around(0.02),
                angle=math.pi * (side > 0),
            )
    if is_facing and rng.chance(0.5):
        along = (-width / 2, columns * (width + gap) - width / 2)
        parts.append(Part("wall", box(along, centred(0.03), (0.4, rng.between(1.05, 1.5)))))
    return parts


def copier(furnisher: Furnisher) -> list[Part]:
    return [Part("appliance", fittings.copier(furnisher.rng))]


def _corner_desk(rng: Rng, width: float, depth: float, height: float, wing_depth: float) -> Mesh:
    """With a wing that comes forward on the right."""
    length = rng.between(0.6, 1.8)
    wing = cases.desk(rng, length, wing_depth, height)
    x = (width - wing_depth) / 2
    parts = [
        cases.desk(rng, width, depth, height),
        moved(wing, x=x, y=-(depth + length) / 2, angle=-math.pi / 2),
    ]
    if rng.chance(0.4):  # the inner corner is filled in
        fillet = box(centred(0.45), centred(0.45), (height - 0.03, height))
        parts.append(moved(fillet, x=x - wing_depth / 2, y=-depth / 2, angle=math.pi / 4))
    return joined(parts)


def _overhead(rng: Rng, width: float, back: float, desk: float) -> list[Part]:
    """Shelves or lockers over a desk."""
    depth = rng.between(0.24, 0.38)
    low = desk + rng.between(0.52, 0.75)
    height = rng.between(0.3, 0.7)
    if rng.chance(0.4):
        part = Part("cabinet", cases.closed_cabinet(rng, width, depth, height, foot=0))
    else:
        part = Part("shelf", shelving.shelves(rng, width, depth, height))
    return world.moved([part], y=back - depth / 2, z=low)


def _in_use(
    furnisher: Furnisher, desk: Mesh, width: float, depth: float, height: float
) -> list[Part]:
    rng = furnisher.rng
    parts = [Part("table", desk)]
    chair = furnisher.chair(office_share=0.7)
    for x in spread(width, pitch=rng.between(1.1, 1.7)):
        if rng.chance(0.88):
            parts += furnisher.seat(chair, x=x + rng.around(0.15), y=-depth / 2, angle=math.pi)
        for side in (-1, 1):
            if rng.chance(0.4 * furnisher.disorder):
                stowed = rng.pick([objects.computer, objects.waste_bin, objects.bag])(rng)
                y = rng.around(depth / 5)
                parts.append(Part("object", moved(stowed, x=x + side * 0.42, y=y)))
        screen_width = rng.between(0.38, 0.62)
        screen = furnisher.screen(screen_width)
        places = rng.pick(SCREEN_PLACES)
        y = depth / 2 - rng.between(0.16, 0.3)
        for place in places:
            offset = place * (screen_width + 0.02)
            angle = rng.around(0.15) - place * 0.5
            parts.append(Part("screen", moved(screen, x=x + offset, y=y, z=height, angle=angle)))
        if places and rng.chance(0.7):
            keyboard = box(centred(0.44), centred(0.15), (0, rng.between(0.025, 0.04)))
            at_hand = moved(keyboard, x=x, y=0.15 - depth / 2, z=height, angle=rng.around(0.2))
            parts.append(Part("object", at_hand))
    return parts
