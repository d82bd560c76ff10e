"""Toilets, basins, baths and showers."""

from octoseg.scenes.indoor import fittings, objects, plumbing
from octoseg.scenes.indoor.furnisher import Furnisher, backed
from octoseg.scenes.indoor.groups.kitchen import Units
from octoseg.scenes.shapes import box, centred, extent, joined, moved, rod
from octoseg.scenes.world import Part


def toilet(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    mesh = backed(furnisher.drawn_or("toilet", lambda: plumbing.toilet(rng), share=0.25), left=0)
    parts = [Part("toilet", mesh)]
    if rng.chance(0.15):  # the partition of a stall
        x = centred(0.04, -rng.between(0.15, 0.3))
        parts.append(Part("wall", box(x, (-rng.between(1, 1.5), 0), (rng.pick([0, 0.25]), 1.9))))
    elif rng.chance(0.4):
        parts.append(Part("object", moved(objects.waste_bin(rng) * 0.8, x=-0.18, y=-0.2)))
    return parts


def basin(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    if rng.chance(0.45):
        return [
            Part("sink", furnisher.drawn_or("sink", lambda: plumbing.washbasin(rng), share=0.2))
        ]
    units = Units(
        depth=rng.between(0.45, 0.6),
        height=rng.between(0.76, 0.9),
        worktop=rng.between(0.035, 0.1),
        upper_depth=rng.between(0.12, 0.2),
        upper_rise=(1.2, rng.between(1.7, 2)),
    )
    span = (0, furnisher.length(0.62, 1.8))
    cabinet, counter, sink = units.base(rng, span, has_sink=True)
    if span[1] < 0.8:  # so small a top is part of the basin
        return [cabinet, Part("sink", joined([counter.mesh, sink.mesh]))]
    parts = [counter, sink] if rng.chance(0.2) else [cabinet, counter, sink]
    if rng.chance(0.2):
        parts.append(Part("cabinet", units.upper(rng, span)))
    return parts


def bath(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    length = furnisher.length(1.4, 1.85)
    tub = furnisher.drawn_or("bathtub", lambda: plumbing.bathtub(rng, length), share=0.12)
    (left, front, _), (right, back, rim) = extent(tub)
    parts = [Part("bathtub", tub)]
    if rng.chance(0.65):
        width = (right - left) * rng.between(0.2, 1)
        top = rng.between(1.8, 2.1)
        curtain = fittings.curtain(rng, width, bottom=rng.between(0.1, min(rim, 0.5)), top=top)
        x = rng.pick([-1, 1]) * (right - left - width) / 2
        parts.append(Part("curtain", moved(curtain, x=x, y=front + rng.pick([-0.08, 0.16]))))
        parts.append(Part("clutter", rod((left, front, top), (right, front, top), radius=0.015)))
    if right - left < furnisher.longest - 0.3 and rng.chance(0.4):
        parts.append(Part("wall", box((left - 0.12, left), (front, back), (0, 2.3))))
    return parts


def shower(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    width = rng.between(0.75, 1.2)
    depth = rng.between(0.75, 0.95)
    parts = [
        Part("floor", box((0, width), (-depth, 0), (0, rng.between(0.03, 0.15)))),
        Part("wall", box((-0.08, 0), (-depth, 0), (0, rng.between(1.9, 2.3)))),
        Part("clutter", rod((width / 2, -0.05, 1), (width / 2, -0.1, 2), radius=0.025)),
    ]
    if rng.chance(0.6):
        drawn = width * rng.between(0.3, 1)
        curtain = fittings.curtain(rng, drawn, bottom=0.15, top=rng.between(1.8, 2.1))
        parts.append(Part("curtain", moved(curtain, x=drawn / 2, y=-depth)))
    return parts
