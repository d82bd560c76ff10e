"""Desks, with what stands on, under and beside them."""

import math

from octoseg.scenes import world
from octoseg.scenes.indoor import cases, fittings, objects
from octoseg.scenes.indoor.furnisher import Furnisher, backed, spread
from octoseg.scenes.shapes import Mesh, box, centred, extent, moved
from octoseg.scenes.world import Part

SCREEN_PLACES: list[tuple[float, ...]] = [(), (), (0,), (0,), (0,), (-0.5, 0.5), (-0.5, 0.5)]


def workplace(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    width = furnisher.length(0.9, 3.2)
    depth = rng.between(0.5, 0.9)
    height = rng.between(0.7, 0.8) if rng.chance(0.95) else rng.between(0.85, 1.1)
    desk = furnisher.catalogue.draw(rng, "table", share=0.15)
    if desk is None:
        desk = cases.desk(rng, width, depth, height)
    else:
        width, depth, top = extent(desk)[1] * (2, 2, 1)
        height = min(top, 0.8)
    parts = _in_use(furnisher, desk, width=width, depth=depth, height=height)
    if rng.chance(0.25):  # drawers on castors, or a filing cabinet, right beside it
        size = rng.between(0.38, 0.5), rng.between(0.45, 0.62), rng.log_between(0.55, 1.35)
        drawers = backed(cases.closed_cabinet(rng, *size), left=width / 2 + rng.between(0, 0.06))
        parts.append(Part("cabinet", moved(drawers, y=depth / 2)))
    if rng.chance(0.12):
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
                y = rng.around(depth / 3)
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
