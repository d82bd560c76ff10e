"""Furniture that is placed together, such as a table with its chairs. The back of a group is +y."""

import math
from dataclasses import dataclass

import numpy as np

from octoseg.scenes import shapes, world
from octoseg.scenes.catalogue import Catalogue
from octoseg.scenes.dice import Dice
from octoseg.scenes.indoor import cases, clutter, seating
from octoseg.scenes.shapes import Mesh, box, centred, extent, moved
from octoseg.scenes.world import Part

CATALOGUE_SHARE = 0.4
SCREENS: list[tuple[float, ...]] = [(), (0,), (0,), (-0.28, 0.28)]  # their places along a desk


@dataclass(frozen=True)
class Furnisher:
    dice: Dice
    catalogue: Catalogue
    disorder: float  # from 0, a showroom, to 1

    def dining_set(self) -> list[Part]:
        dice = self.dice
        is_round = dice.chance(0.25)
        width = dice.between(0.7, 1.5) if is_round else dice.log_between(0.8, 2.4)
        depth = width if is_round else min(dice.between(0.65, 1.1), width)
        table = self._draw("table", 0.25)
        if table is None or extent(table)[1, 2] < 0.65:
            height = dice.between(0.7, 0.8) if dice.chance(0.9) else dice.between(0.88, 1.08)
            table = cases.table(
                dice, width, depth, height, 1.0 if is_round else dice.pick([0, 0, 0, 0.25])
            )
        return self._surrounded(table, self._chair(dice.chance(0.15)))

    def meeting_table(self) -> list[Part]:
        dice = self.dice
        size = dice.between(1.8, 4.5), dice.between(0.9, 1.6), dice.between(0.72, 0.78)
        table = cases.table(dice, *size, dice.pick([0, 0, 0.3, 0.7]))
        return self._surrounded(table, self._chair(dice.chance(0.7)))

    def workplace(self) -> list[Part]:
        dice = self.dice
        desk = self._draw("table", 0.15)
        if desk is None or extent(desk)[1, 2] < 0.65:
            desk = cases.desk(dice, dice.log_between(0.9, 3.2), dice.between(0.5, 0.9))
        left = extent(desk)[0, 0]
        right, back, top = extent(desk)[1, 0], extent(desk)[1, 1], min(extent(desk)[1, 2], 0.78)
        parts, chair = [Part("table", desk)], self._chair(dice.chance(0.7))
        for x in _spread(right - left, dice.between(1.1, 1.7)):
            if dice.chance(0.85):
                parts.append(self._seat(chair, x + dice.around(0.15), -back, math.pi))
            if dice.chance(0.5 * self.disorder):  # a computer, a bin or a bag underneath
                thing = clutter.small_thing(dice, self.catalogue) * (1.3, 1.3, 1.3)
                parts.append(
                    Part("clutter", moved(thing, x + dice.pick([-0.42, 0.42]), back - 0.3))
                )
            for offset in dice.pick(SCREENS):
                screen = clutter.screen(dice, dice.between(0.4, 0.62))
                parts.append(Part("clutter", moved(screen, x + offset, back - 0.2, top, -offset)))
        if dice.chance(0.15):
            partition = box((left, right), (back, back + 0.05), (0, dice.between(1.1, 1.6)))
            parts.append(Part("wall", partition))
        return parts

    def desk_rows(self) -> list[Part]:
        dice = self.dice
        width, depth, aisle = (
            dice.between(0.6, 1.8),
            dice.between(0.45, 0.7),
            dice.between(0.25, 0.7),
        )
        desk, chair = (
            cases.table(dice, width, depth, dice.between(0.68, 0.77)),
            self._chair(dice.chance(0.2)),
        )
        parts = []
        for row, column in np.ndindex(dice.count(1, 3), dice.count(1, 3)):
            seats = [self._seat(chair, x, -depth / 2, math.pi) for x in _spread(width, 0.65)]
            at = column * (width + aisle), row * (depth + 0.9)
            parts += world.moved(
                [Part("table", desk), *seats], *at, angle=dice.around(0.1 * self.disorder)
            )
        return parts

    def chair_row(self) -> list[Part]:
        dice = self.dice
        chair = self._armchair() if dice.chance(0.25) else self._chair(dice.chance(0.3))
        pitch = shapes.width_of(chair) + dice.log_between(0.02, 0.3)
        return [
            Part(
                "chair",
                moved(chair, n * pitch, dice.around(0.05), angle=dice.around(0.2 * self.disorder)),
            )
            for n in range(dice.count(2, 4))
        ]

    def lone_seat(self) -> list[Part]:
        kind = self.dice.weighted({"chair": 4, "armchair": 4, "bench": 1.2})
        if kind == "bench":
            return [
                Part(
                    "chair",
                    _either(
                        self._draw("bench"), seating.bench(self.dice, self.dice.between(0.9, 2.6))
                    ),
                )
            ]
        seat = self._armchair() if kind == "armchair" else self._chair(self.dice.chance(0.4))
        return [Part("chair", moved(seat, angle=self.dice.around(0.6)))]

    def lounge(self) -> list[Part]:
        dice = self.dice
        sofa = _either(self._draw("sofa"), seating.sofa(dice))
        (_, front, _), (right, back, _) = extent(sofa)
        parts = [Part("sofa", sofa)]
        if dice.chance(0.65):
            table = self._low_table()
            y = front - dice.between(0.2, 0.6) - extent(table)[1, 1]
            parts.append(Part("table", moved(table, dice.around(0.3), y, angle=dice.around(0.1))))
        return parts + self._at_the_sides(right, back, 0.3)

    def sleeping_place(self) -> list[Part]:
        bed = _either(self._draw("bed", 0.25), seating.bed(self.dice))
        right, back, _ = extent(bed)[1]
        if self.dice.chance(0.25):
            return [Part("bed", moved(bed, angle=self.dice.pick([-1, 1]) * math.pi / 2))]
        return [Part("bed", bed), *self._at_the_sides(right, back, 0.6)]

    def lone_table(self) -> list[Part]:
        dice = self.dice
        size = dice.log_between(0.45, 1.8), dice.between(0.35, 0.8), dice.between(0.55, 0.9)
        table = dice.pick([self._low_table(), self._side_table(), cases.table(dice, *size)])
        table = _either(self._draw("table"), table)
        pitch = shapes.width_of(table) + dice.log_between(0.01, 0.2)
        return [
            Part("table", moved(table, n * pitch)) for n in range(dice.pick([1, 1, 1, 1, 1, 2]))
        ]

    def storage(self) -> list[Part]:
        dice = self.dice
        height = dice.pick(
            [dice.between(0.4, 0.7), dice.between(0.7, 1.4), dice.between(1.5, 2.25)]
        )
        width = dice.log_between(0.4, 2.4)
        if dice.chance(0.08):  # built in, along a whole wall
            width, height = dice.between(2.2, 4.8), dice.between(1.9, 3)
        if dice.chance(0.4):
            cabinet = cases.shelves(dice, width, dice.between(0.24, 0.45), height)
        else:
            cabinet = cases.closed_cabinet(dice, width, dice.between(0.33, 0.68), height)
        cabinet = _either(self._draw("cabinet", 0.25), cabinet)
        parts, top = [Part("cabinet", cabinet)], extent(cabinet)[1, 2]
        if top > 1.3 and dice.chance(0.2):  # in an alcove, so that only its front shows
            (left, front, _), (right, back, _) = extent(cabinet)
            reveal = front + dice.between(-0.08, 0.15), back
            for span in ((left - dice.between(0.1, 0.6), left), (right, right + 0.15)):
                parts.append(Part("wall", box(span, reveal, (0, max(top, 2.29)))))
        elif dice.chance(0.25):  # the next of a run, close by but of another size
            size = dice.between(0.4, 1.2), dice.between(0.3, 0.6), dice.between(0.5, 2.1)
            other = dice.pick([cases.shelves, cases.closed_cabinet])(dice, *size)
            right, back, _ = extent(cabinet)[1]
            x = right + size[0] / 2 + dice.log_between(0.01, 0.15)
            parts.append(Part("cabinet", moved(other, x, back - size[1] / 2)))
        if top < 1.1 and width > 0.8 and dice.chance(0.35):
            parts.append(
                Part(
                    "clutter",
                    moved(clutter.screen(dice, dice.between(0.6, min(width, 1.5))), z=top),
                )
            )
        return parts

    def kitchen_run(self) -> list[Part]:
        dice = self.dice
        length, depth, height = (
            dice.between(1.2, 3.6),
            dice.between(0.56, 0.66),
            dice.between(0.84, 0.95),
        )
        counter = [cases.counter(dice, length, depth, height)]
        if dice.chance(0.35):  # round a corner, or out into the room
            reach = dice.between(0.6, 1.8)
            wing = cases.counter(dice, reach, depth, height)
            counter.append(
                moved(wing, (length - depth) / 2, -(depth + reach) / 2, angle=-math.pi / 2)
            )
        parts = [Part("cabinet", shapes.joined(counter))]
        if dice.chance(0.7):
            reach, span = dice.between(0.3, 0.4), length * dice.pick([1, dice.between(0.5, 1)])
            upper = cases.closed_cabinet(dice, span, reach, dice.between(0.55, 0.95))
            parts.append(
                Part(
                    "cabinet",
                    moved(upper, (length - span) / 2, (depth - reach) / 2, dice.between(1.3, 1.5)),
                )
            )
        if dice.chance(0.5):
            width = dice.between(0.55, 0.85)
            fridge = shapes.cushion(
                centred(width), (-0.45, depth / 2), (0, dice.between(1.4, 1.85)), 0.1
            )
            parts.append(Part("clutter", moved(fridge, -(length + width) / 2 - 0.03)))
        return parts

    def island(self) -> list[Part]:
        dice = self.dice
        length, depth, height = (
            dice.between(1.1, 2.6),
            dice.between(0.6, 1),
            dice.between(0.86, 0.95),
        )
        meshes = [cases.counter(dice, length, depth, height)]
        if dice.chance(0.5):
            bar = dice.pick([height, dice.between(1, 1.15)])
            meshes.append(box(centred(length), (depth / 2 - 0.1, depth / 2), (0, bar)))
            meshes.append(
                box(centred(length), (depth / 2 - 0.12, depth / 2 + 0.25), (bar - 0.04, bar))
            )
        stool = self._chair(is_office=False)
        stools = [
            self._seat(stool, x, depth / 2 + 0.25, 0) for x in _spread(length, 0.6)
        ] * dice.chance(0.4)
        return [Part("cabinet", shapes.joined(meshes)), *stools]

    def fitting(self) -> list[Part]:
        return [Part("clutter", clutter.fitting(self.dice, self.catalogue))]

    def floor_thing(self) -> list[Part]:
        return [Part("clutter", clutter.floor_thing(self.dice, self.catalogue))]

    def things_on(self, part: Part) -> list[Part]:
        density = {"table": 7, "cabinet": 3, "bed": 0.35, "sofa": 0.4, "chair": 0.6}.get(
            part.label, 0
        )
        spots = clutter.resting_places(
            self.dice, part.mesh, density * self.disorder * self.dice.random()
        )
        return [
            Part(
                "clutter",
                moved(clutter.small_thing(self.dice, self.catalogue), x, y, z, self.dice.angle()),
            )
            for x, y, z in spots[self.dice.permutation(len(spots))[:12]]
        ]

    def _draw(self, kind: str, share: float = CATALOGUE_SHARE) -> Mesh | None:
        return self.catalogue.draw(self.dice, kind, share)

    def _chair(self, is_office: bool) -> Mesh:
        return _either(
            self._draw("chair", 0.15 if is_office else 0.45), seating.chair(self.dice, is_office)
        )

    def _armchair(self) -> Mesh:
        return _either(self._draw("armchair"), seating.armchair(self.dice))

    def _low_table(self) -> Mesh:
        dice = self.dice
        width, height = dice.between(0.55, 1.4), dice.between(0.28, 0.52)
        if dice.chance(0.12):  # a drum or a block
            return shapes.slab(
                width * 0.8,
                width * 0.8,
                (0, height),
                dice.pick([0.1, 1, 1]),
                dice.between(0.6, 1.1),
            )
        if dice.chance(0.3):
            return cases.table(dice, width * 0.8, width * dice.pick([0.5, 0.8]), height, 1.0)
        return cases.table(dice, width, min(dice.between(0.45, 0.9), width), height)

    def _side_table(self) -> Mesh:
        side = self.dice.between(0.35, 0.65)
        return cases.table(
            self.dice, side, side, self.dice.between(0.42, 0.7), self.dice.pick([0, 1.0])
        )

    def _at_the_sides(self, right: float, back: float, share: float) -> list[Part]:
        """Side tables or night stands, left and right of something that reaches to `right`."""
        dice = self.dice
        if dice.chance(share + 0.05):
            size = dice.between(0.36, 0.62), dice.between(0.33, 0.5), dice.between(0.42, 0.72)
            stand = Part("cabinet", cases.closed_cabinet(dice, *size))
        else:
            stand = Part("table", self._side_table())
        half_width, half_depth, _ = extent(stand.mesh)[1]
        x = right + half_width + dice.between(0.02, 0.2)
        sides = [side for side in (-1, 1) if dice.chance(share)]
        return [world.moved([stand], side * x, back - half_depth)[0] for side in sides]

    def _seat(self, chair: Mesh, x: float, y: float, angle: float) -> Part:
        """A chair at a table's edge (x, y): pushed in, or pulled out and turned."""
        dice = self.dice
        is_out = dice.chance(0.15 + 0.45 * self.disorder)
        away = dice.between(0.2, 0.6) if is_out else dice.between(-0.14, 0.22)
        if dice.chance(0.12 * self.disorder):  # a coat over its back
            _, back, top = extent(chair)[1]
            chair = shapes.joined(
                [chair, moved(clutter.heap(dice, 0.52, 0.2, 0.55), 0, back - 0.05, top - 0.52)]
            )
        turned = moved(chair, 0, away, angle=dice.around(1.4 * self.disorder if is_out else 0.12))
        return Part("chair", moved(turned, x, y, angle=angle))

    def _surrounded(self, table: Mesh, chair: Mesh) -> list[Part]:
        dice = self.dice
        right, back, _ = extent(table)[1]
        pitch, share = (
            shapes.width_of(chair) + dice.between(0.06, 0.35),
            dice.between(0.6, 1.1),
        )
        if right > 1.3 * back and dice.chance(0.2):
            bench = seating.bench(dice, 2 * right * dice.between(0.7, 1))
            chairs = [
                self._seat(chair, x, -back, math.pi) for x in _spread(2 * right - 0.15, pitch)
            ]
            return [
                Part("table", table),
                Part("chair", moved(bench, 0, back + dice.between(-0.05, 0.3))),
                *chairs,
            ]
        sides = [(back, 0.0)] * dice.chance(0.85) + [(-back, math.pi)]
        places = [(x, y, angle) for y, angle in sides for x in _spread(2 * right - 0.15, pitch)]
        if dice.chance(0.55):
            places += [(right, 0, -math.pi / 2), (-right, 0, math.pi / 2)]
        return [
            Part("table", table),
            *(self._seat(chair, *place) for place in places if dice.chance(share)),
        ]


def _either(drawn: Mesh | None, built: Mesh) -> Mesh:
    return built if drawn is None else drawn


def _spread(length: float, pitch: float) -> list[float]:
    """The middles of as many equal stretches, each at least `pitch`, as fit in a centred length."""
    count = max(int(length / pitch), 1)
    return [(index + 0.5) * length / count - length / 2 for index in range(count)]
