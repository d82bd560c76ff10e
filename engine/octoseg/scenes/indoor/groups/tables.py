"""Tables with their chairs, and chairs by themselves."""

import math

import numpy as np

from octoseg.scenes import shapes, world
from octoseg.scenes.indoor import cases, seating
from octoseg.scenes.indoor.furnisher import Furnisher, spread
from octoseg.scenes.shapes import Mesh, extent, moved
from octoseg.scenes.world import Part


def dining_set(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    is_round = rng.chance(0.25)
    width = rng.between(0.7, 1.5) if is_round else rng.log_between(0.8, 2.4)
    depth = width if is_round else min(rng.between(0.65, 1.1), width)
    height = rng.between(0.7, 0.8) if rng.chance(0.9) else rng.between(0.88, 1.08)
    roundness = 1.0 if is_round else rng.pick([0, 0, 0, 0.25])
    table = furnisher.drawn_or(
        "table", lambda: cases.table(rng, width, depth, height, roundness), share=0.25
    )
    return _surrounded(furnisher, table, furnisher.chair(office_share=0.15))


def meeting_table(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    table = cases.table(
        rng,
        width=max(furnisher.length(3, 6.5) - 1.5, 1.4),
        depth=rng.between(0.8, 1.6),
        height=rng.between(0.72, 0.78),
        roundness=rng.pick([0, 0, 0.3, 0.7]),
    )
    return _surrounded(furnisher, table, furnisher.chair(office_share=0.65))


def desk_rows(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    width = rng.between(0.6, 2.2)
    depth = rng.between(0.45, 0.7)
    pitch_x = width + rng.log_between(0.1, 0.7)
    pitch_y = depth + rng.between(0.65, 1)
    desk = cases.table(rng, width, depth, height=rng.between(0.68, 0.77))
    chair = furnisher.chair(office_share=0.25)
    parts = []
    for row, column in np.ndindex(rng.count(1, 3), rng.count(1, 2)):
        unit = [Part("table", desk)]
        for x in spread(width, pitch=0.6):
            unit += furnisher.seat(chair, x=x, y=-depth / 2, angle=math.pi)
        skew = rng.around(0.1 * furnisher.disorder)
        parts += world.moved(unit, x=column * pitch_x, y=row * pitch_y, angle=skew)
    return parts


def chair_rows(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    chair = furnisher.armchair() if rng.chance(0.25) else furnisher.chair(office_share=0.3)
    pitch_x = shapes.width_of(chair) + rng.log_between(0.005, 0.2)
    pitch_y = np.ptp(chair[..., 1]) + rng.between(0.15, 0.5)
    parts = []
    for row, column in np.ndindex(rng.pick([1, 1, 1, 2, 3]), rng.count(2, 5)):
        y = row * pitch_y + rng.around(0.05)
        skew = rng.around(0.2 * furnisher.disorder)
        parts.append(Part("chair", moved(chair, x=column * pitch_x, y=y, angle=skew)))
    return parts


def chair_stack(furnisher: Furnisher) -> list[Part]:
    """Stacked chairs cannot be told apart, so a stack is one instance."""
    rng = furnisher.rng
    chair = seating.chair(rng)
    step = rng.between(0.06, 0.12)
    layers = [moved(chair, y=-0.025 * n, z=step * n) for n in range(rng.count(2, 6))]
    return [Part("chair", shapes.joined(layers))]


def lone_seat(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    kind = rng.weighted({"chair": 5, "armchair": 4, "bench": 0.8})
    if kind == "bench":
        bench = furnisher.drawn_or("bench", lambda: seating.bench(rng, rng.between(0.9, 2.2)))
        return [Part("chair", bench)]
    seat = furnisher.armchair() if kind == "armchair" else furnisher.chair(office_share=0.45)
    return [Part("chair", moved(seat, angle=rng.around(0.6)))]


def lone_table(furnisher: Furnisher) -> list[Part]:
    rng = furnisher.rng
    if rng.chance(0.4):
        return [Part("table", rng.pick([furnisher.low_table, furnisher.side_table])())]
    width = rng.log_between(0.5, 2)
    depth = rng.between(0.35, 0.85)
    height = rng.between(0.6, 0.9)
    table = furnisher.drawn_or("table", lambda: cases.table(rng, width, depth, height))
    pitch = shapes.width_of(table) + rng.log_between(0.04, 0.25)
    return [Part("table", moved(table, x=n * pitch)) for n in range(1 + rng.chance(0.15))]


def _surrounded(furnisher: Furnisher, table: Mesh, chair: Mesh) -> list[Part]:
    rng = furnisher.rng
    right, back, _ = extent(table)[1]
    along = spread(2 * right - 0.1, pitch=shapes.width_of(chair) + rng.log_between(0.02, 0.35))
    parts = [Part("table", table)]
    places = [(x, -back, math.pi) for x in along]
    if right > 1.3 * back and rng.chance(0.1):
        bench = seating.bench(rng, width=2 * right * rng.between(0.7, 1))
        parts.append(Part("chair", moved(bench, y=back + rng.between(-0.05, 0.3))))
    elif rng.chance(0.85):
        places += [(x, back, 0.0) for x in along]
    if rng.chance(0.55):
        places += [(right, 0, -math.pi / 2), (-right, 0, math.pi / 2)]
    share = rng.between(0.65, 1.2)
    for x, y, angle in places:
        if rng.chance(share):
            seat = furnisher.chair(office_share=0.4) if rng.chance(0.07) else chair
            parts += furnisher.seat(seat, x=x, y=y, angle=angle)
    return parts
