"""Sofas and beds, with what stands round them."""

import math

from octoseg.scenes import world
from octoseg.scenes.indoor import beds, cases, shelving, upholstery
from octoseg.scenes.indoor.furnisher import Furnisher, backed
from octoseg.scenes.shapes import box, centred, extent, joined, moved, width_of
from octoseg.scenes.world import Part


def lounge(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    sofa = furnisher.drawn_or("sofa", lambda: upholstery.sofa(rng))
    (_, front, _), (right, back, _) = extent(sofa)
    parts = [Part("sofa", sofa)]
    if rng.chance(0.65):
        table = furnisher.low_table()
        y = front - rng.between(0.08, 0.55) - extent(table)[1, 1]
        parts.append(Part("table", moved(table, x=rng.around(0.3), y=y, angle=rng.around(0.1))))
    if rng.chance(0.25):  # a second seat at right angles, corner to corner
        is_sofa = rng.chance(0.4)
        seat = upholstery.sofa(rng, longest=1.9) if is_sofa else furnisher.armchair()
        half_width, half_depth, _ = extent(seat)[1]
        x = right + half_depth + rng.between(-0.1, 0.15)
        y = front - half_width - rng.between(0, 0.2)
        parts.append(Part("sofa" if is_sofa else "chair", moved(seat, x, y, angle=-math.pi / 2)))
    return parts + _at_the_sides(furnisher, right=right, back=back, share=0.3)


def sleeping_place(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    bed = furnisher.drawn_or("bed", lambda: beds.bed(rng), share=0.2)
    right, back, _ = extent(bed)[1]
    if right < 0.65 and rng.chance(0.1):
        posts = [(x, y) for x in (-right, right) for y in (-back, back)]
        frame = [box(centred(0.07, x), centred(0.07, y), (0, 1.7)) for x, y in posts]
        bed = joined([bed, moved(bed, z=rng.between(0.9, 1.05)), *frame])  # bunks
    if rng.chance(0.55 if right < 0.65 else 0.15):
        return [Part("bed", moved(bed, angle=rng.pick([-1, 1]) * math.pi / 2))]
    parts = [Part("bed", bed), *_at_the_sides(furnisher, right=right, back=back, share=0.65)]
    if right < 0.8 and rng.chance(0.15):  # twin beds
        parts.append(Part("bed", moved(bed, x=2 * right + rng.between(0.65, 0.9))))
    return parts


def television(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    width = rng.between(0.8, 2)
    depth = rng.between(0.35, 0.55)
    height = rng.between(0.35, 0.9)
    label, build = rng.pick(
        [("cabinet", cases.closed_cabinet)] * 3
        + [("shelf", shelving.shelves), ("table", cases.table)]
    )
    screen = furnisher.screen(rng.between(0.6, min(width + 0.1, 1.5)))
    if rng.chance(0.25):  # on the wall above
        screen = moved(backed(screen, -width_of(screen) / 2), y=depth / 2, z=rng.between(0.1, 0.5))
    return [Part(label, build(rng, width, depth, height)), Part("screen", moved(screen, z=height))]


def _at_the_sides(furnisher: Furnisher, right: float, back: float, share: float) -> list[Part]:
    """Side tables or nightstands, left and right of something that reaches to `right`."""
    rng = furnisher.rng
    if rng.chance(share + 0.1):
        nightstand = cases.closed_cabinet(
            rng,
            width=rng.between(0.36, 0.65),
            depth=rng.between(0.33, 0.5),
            height=rng.between(0.42, 0.75),
        )
        stand = Part("cabinet", nightstand)
    else:
        stand = Part("table", furnisher.side_table())
    half_width, half_depth, _ = extent(stand.mesh)[1]
    x = right + half_width + rng.between(-0.03, 0.14)
    sides = [side for side in (-1, 1) if rng.chance(share)]
    return [world.moved([stand], x=side * x, y=back - half_depth)[0] for side in sides]
