"""Buildings, centred on the origin. Walls go on below z = 0, so that they stand on any slope."""

import math

import numpy as np

from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Mesh, Points, box, centred, joined, loft, moved, rod, sheet, slab

FOOTING = -8.0
ROOFS = {
    "gable": 5,
    "hip": 3,
    "flat": 2.5,
    "shed": 1,
    "mansard": 0.6,
    "barrel": 0.25,
    "sawtooth": 0.15,
}


def wing(rng: Rng, length: float, width: float, eaves: float, roof: str) -> Mesh:
    """A rectangular body along x, with its roof."""
    parts = [box(centred(length), centred(width), (FOOTING, eaves))]
    overhang = rng.between(0, 0.7)
    long = length + 2 * overhang
    wide = width + 2 * overhang
    rise = min(width / 2 * rng.between(0.25, 1.15), 7)
    rim = _rectangle(long, wide, eaves)
    if roof == "flat":
        rise = 0
        parts += _flat_roof(rng, length, width, eaves)
    elif roof in ("gable", "hip"):
        ridge = long if roof == "gable" else max(long - wide * rng.between(0.5, 1), 0.01)
        top = _rectangle(ridge, 0.01, eaves + rise) + (
            0,
            rng.pick([0, 0, rng.around(width / 5)]),
            0,
        )
        parts.append(loft([rim, top]))
    elif roof == "shed":
        rise *= 0.5
        parts.append(loft([rim, _rectangle(long, 0.01, eaves + rise) + (0, wide / 2, 0)]))
    elif roof == "mansard":
        rise = 3.2
        knee = _rectangle(max(long - 2, 1), max(wide - 2, 1), eaves + 2.4)
        parts.append(loft([rim, knee, _rectangle(max(long - wide, 0.01), 0.01, eaves + rise)]))
    else:
        across = np.linspace(-1, 1, 13)
        profile = (
            np.sqrt(1 - across**2) * rise * 0.6 if roof == "barrel" else np.arange(13) % 3 * 0.9
        )
        parts.append(
            sheet(
                np.array(
                    [
                        np.stack([np.full(13, x), across * wide / 2, eaves + profile], 1)
                        for x in centred(long)
                    ]
                )
            )
        )
    if width > 5 and roof in ("gable", "hip", "mansard"):
        parts += _roof_fittings(rng, length, width, eaves, rise)
    if eaves > 7 and rng.chance(0.4):
        for z in np.arange(3, eaves - 1, 2.9):
            parts.append(
                box(centred(length * 0.8), (-width / 2 - 1.3, 0), (z, z + rng.pick([0.2, 1.0])))
            )
    return joined(parts)


def house(rng: Rng) -> Mesh:
    """A main body with wings, a garage or a porch."""
    length = rng.between(8, 19)
    width = rng.between(6, 11.5)
    eaves = rng.pick([rng.between(2.3, 3.6), rng.between(2.3, 7.5)])
    roof = rng.weighted(ROOFS)
    parts = [wing(rng, length, width, eaves, roof)]
    for _ in range(rng.pick([0, 1, 1, 2, 3])):
        is_low = rng.chance(0.5)
        annex = wing(
            rng,
            rng.between(4, 10),
            rng.between(3, width * 0.9),
            rng.between(2.1, 3) if is_low else eaves,
            rng.pick(["flat", "shed", "gable"]) if is_low else roof,
        )
        x = rng.around(length / 2)
        y = rng.around(width / 2)
        x, y = (
            (math.copysign(length / 2, x), y)
            if rng.chance(0.4)
            else (x, math.copysign(width / 2, y))
        )
        parts.append(moved(annex, x, y, angle=rng.count(0, 3) * math.pi / 2))
    return joined(parts)


def outbuilding(rng: Rng) -> Mesh:
    roof = rng.pick(["gable", "shed", "flat"])
    length = rng.between(8, 25) if rng.chance(0.25) else rng.between(3, 8)  # a row of garages
    return wing(rng, length, width=rng.between(2.5, 5.5), eaves=rng.between(2, 3), roof=roof)


def large_building(rng: Rng) -> Mesh:
    """A hall, a block of flats or a tower."""
    kind = rng.weighted({"hall": 4, "flats": 4, "round": 0.6})
    if kind == "round":
        side = rng.between(5, 24)
        return slab(side, side, (FOOTING, rng.between(5, 22)))
    if kind == "hall":
        size = rng.between(18, 60), rng.between(12, 38), rng.between(3.5, 11)
    else:
        size = rng.between(15, 55), rng.between(9, 16), rng.log_between(7, 32)
    roof = rng.weighted({**ROOFS, "flat": 9, "sawtooth": 0.8, "barrel": 0.8})
    parts = [wing(rng, *size, roof)]
    for _ in range(rng.count(0, 2)):
        annex = wing(
            rng,
            rng.between(10, 30),
            rng.between(7, 14),
            size[2] * rng.pick([1, rng.between(0.4, 1.3)]),
            roof,
        )
        parts.append(
            moved(annex, rng.around(size[0] / 2), rng.around(size[1] / 2), angle=math.pi / 2)
        )
    return joined(parts)


def terrace(rng: Rng) -> list[Mesh]:
    """Joined houses along x: of one design, as on an estate, or each of its own."""
    depth = rng.between(7, 14)
    eaves = rng.log_between(4.5, 16)
    roof = rng.weighted(ROOFS)
    unevenness = rng.between(0.05, 0.35)
    is_estate = rng.chance(0.35)
    front = rng.between(4.8, 7.5)
    design = _terraced_house(rng, front, depth, min(eaves, 7), rng.pick(["gable", "gable", "flat"]))
    length = rng.log_between(11, 55)
    houses = []
    x = 0.0
    while x < length:
        house = design
        if not is_estate:
            front = rng.log_between(4.5, 12)
            house = _terraced_house(
                rng,
                front=front,
                depth=depth * rng.between(0.75, 1),
                eaves=eaves * (1 + rng.around(unevenness)),
                roof=roof if rng.chance(0.7) else rng.weighted(ROOFS),
            )
        if rng.chance(0.45):
            extension = wing(
                rng,
                length=rng.between(4, 10),
                width=front * 0.55,
                eaves=max(eaves * rng.between(0.2, 0.7), 2.4),
                roof=rng.weighted(ROOFS),
            )
            across = front * rng.pick([-0.22, 0.22])
            house = joined([house, moved(extension, across, depth * 0.85, angle=math.pi / 2)])
        houses.append(moved(house, x + front / 2))
        x += front
    return houses


def _terraced_house(rng: Rng, front: float, depth: float, eaves: float, roof: str) -> Mesh:
    """With its front on y = 0, and a chimney on the wall that it shares."""
    if rng.chance(0.3):
        body = moved(wing(rng, depth, front, eaves, roof), angle=math.pi / 2)
    else:
        body = wing(rng, front, depth, eaves, roof)
    body[..., 0] = body[..., 0].clip(*centred(front))  # no eaves over the neighbours
    top = float(body[..., 2].max()) + rng.between(0, 0.6)
    chimney = box(centred(0.6, front / 2 - 0.3), centred(0.8, rng.around(1.5)), (eaves, top))
    return moved(joined([body, chimney]), y=depth / 2)


def _rectangle(length: float, width: float, z: float) -> Points:
    return np.array([(-1, -1, 1), (1, -1, 1), (1, 1, 1), (-1, 1, 1)]) * (length / 2, width / 2, z)


def _flat_roof(rng: Rng, length: float, width: float, top: float) -> list[Mesh]:
    parts = []
    if width > 5 and rng.chance(0.65):
        rise = (top, top + rng.between(0.2, 1.1))
        parts += [box(centred(length), centred(0.35, y), rise) for y in centred(width - 0.35)]
        parts += [box(centred(0.35, x), centred(width), rise) for x in centred(length - 0.35)]
    for _ in range(int(length * width / 50 * rng.random())):
        x = rng.around(length / 2 - 2)
        y = rng.around(width / 2 - 2)
        plan = centred(rng.log_between(0.6, 4.5), x), centred(rng.log_between(0.6, 3.5), y)
        parts.append(box(*plan, (top, top + rng.log_between(0.3, 2.8))))
    return parts


def _roof_fittings(rng: Rng, length: float, width: float, eaves: float, rise: float) -> list[Mesh]:
    parts = []
    for _ in range(rng.count(0, 1 + int(length / 8))):
        x = rng.around(length / 3)
        y = rng.around(width / 4)
        top = eaves + rise + rng.between(-0.3, 1)
        parts.append(
            box(centred(rng.between(0.4, 1), x), centred(rng.between(0.4, 1.6), y), (eaves, top))
        )
        if rng.chance(0.25):
            parts.append(rod((x, y, top), (x, y, top + rng.between(1, 2.5)), 0.05))
    if rise > 2.4 and rng.chance(0.4):
        reach = centred(width * 0.85) if rng.chance(0.5) else (0, width * 0.42)
        for x in np.linspace(-length / 4, length / 4, rng.count(1, 1 + int(length / 6))):
            parts.append(box(centred(1.6, x), reach, (eaves, eaves + rise * 0.62)))
    return parts
