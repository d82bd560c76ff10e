"""Furniture that is placed together, such as a table with its chairs. The back of a group is +y."""

import math
from dataclasses import dataclass

import numpy as np

from octoseg.scenes import shapes, world
from octoseg.scenes.catalogue import Catalogue
from octoseg.scenes.indoor import cases, clutter, seating
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Mesh, box, centred, extent, moved
from octoseg.scenes.world import Part

CATALOGUE_SHARE = 0.4
SCREENS: list[tuple[float, ...]] = [(), (0,), (0,), (-0.28, 0.28)]  # their places along a desk


@dataclass(frozen=True)
class Furnisher:
    rng: Rng
    catalogue: Catalogue
    disorder: float  # from 0, a showroom, to 1

    def dining_set(self) -> list[Part]:
        rng = self.rng
        is_round = rng.chance(0.25)
        width = rng.between(0.7, 1.5) if is_round else rng.log_between(0.8, 2.4)
        depth = width if is_round else min(rng.between(0.65, 1.1), width)
        table = self._draw("table", 0.25)
        if table is None or extent(table)[1, 2] < 0.65:
            height = rng.between(0.7, 0.8) if rng.chance(0.9) else rng.between(0.88, 1.08)
            table = cases.table(
                rng, width, depth, height, 1.0 if is_round else rng.pick([0, 0, 0, 0.25])
            )
        return self._surrounded(table, self._chair(rng.chance(0.15)))

    def meeting_table(self) -> list[Part]:
        rng = self.rng
        size = rng.between(1.8, 4.5), rng.between(0.9, 1.6), rng.between(0.72, 0.78)
        table = cases.table(rng, *size, rng.pick([0, 0, 0.3, 0.7]))
        return self._surrounded(table, self._chair(rng.chance(0.7)))

    def workplace(self) -> list[Part]:
        rng = self.rng
        desk = self._draw("table", 0.15)
        if desk is None or extent(desk)[1, 2] < 0.65:
            desk = cases.desk(rng, rng.log_between(0.9, 3.2), rng.between(0.5, 0.9))
        left = extent(desk)[0, 0]
        right = extent(desk)[1, 0]
        back = extent(desk)[1, 1]
        top = min(extent(desk)[1, 2], 0.78)
        parts = [Part("table", desk)]
        chair = self._chair(rng.chance(0.7))
        for x in _spread(right - left, rng.between(1.1, 1.7)):
            if rng.chance(0.85):
                parts.append(self._seat(chair, x + rng.around(0.15), -back, math.pi))
            if rng.chance(0.5 * self.disorder):  # a computer, a bin or a bag underneath
                thing = clutter.small_thing(rng, self.catalogue) * (1.3, 1.3, 1.3)
                parts.append(Part("clutter", moved(thing, x + rng.pick([-0.42, 0.42]), back - 0.3)))
            for offset in rng.pick(SCREENS):
                screen = clutter.screen(rng, rng.between(0.4, 0.62))
                parts.append(Part("clutter", moved(screen, x + offset, back - 0.2, top, -offset)))
        if rng.chance(0.15):
            partition = box((left, right), (back, back + 0.05), (0, rng.between(1.1, 1.6)))
            parts.append(Part("wall", partition))
        return parts

    def desk_rows(self) -> list[Part]:
        rng = self.rng
        width = rng.between(0.6, 1.8)
        depth = rng.between(0.45, 0.7)
        aisle = rng.between(0.25, 0.7)
        desk = cases.table(rng, width, depth, rng.between(0.68, 0.77))
        chair = self._chair(rng.chance(0.2))
        parts = []
        for row, column in np.ndindex(rng.count(1, 3), rng.count(1, 3)):
            seats = [self._seat(chair, x, -depth / 2, math.pi) for x in _spread(width, 0.65)]
            at = column * (width + aisle), row * (depth + 0.9)
            parts += world.moved(
                [Part("table", desk), *seats], *at, angle=rng.around(0.1 * self.disorder)
            )
        return parts

    def chair_row(self) -> list[Part]:
        rng = self.rng
        chair = self._armchair() if rng.chance(0.25) else self._chair(rng.chance(0.3))
        pitch = shapes.width_of(chair) + rng.log_between(0.02, 0.3)
        return [
            Part(
                "chair",
                moved(chair, n * pitch, rng.around(0.05), angle=rng.around(0.2 * self.disorder)),
            )
            for n in range(rng.count(2, 4))
        ]

    def lone_seat(self) -> list[Part]:
        kind = self.rng.weighted({"chair": 4, "armchair": 4, "bench": 1.2})
        if kind == "bench":
            return [
                Part(
                    "chair",
                    _either(
                        self._draw("bench"), seating.bench(self.rng, self.rng.between(0.9, 2.6))
                    ),
                )
            ]
        seat = self._armchair() if kind == "armchair" else self._chair(self.rng.chance(0.4))
        return [Part("chair", moved(seat, angle=self.rng.around(0.6)))]

    def lounge(self) -> list[Part]:
        rng = self.rng
        sofa = _either(self._draw("sofa"), seating.sofa(rng))
        (_, front, _), (right, back, _) = extent(sofa)
        parts = [Part("sofa", sofa)]
        if rng.chance(0.65):
            table = self._low_table()
            y = front - rng.between(0.2, 0.6) - extent(table)[1, 1]
            parts.append(Part("table", moved(table, rng.around(0.3), y, angle=rng.around(0.1))))
        return parts + self._at_the_sides(right, back, 0.3)

    def sleeping_place(self) -> list[Part]:
        bed = _either(self._draw("bed", 0.25), seating.bed(self.rng))
        right, back, _ = extent(bed)[1]
        if self.rng.chance(0.25):
            return [Part("bed", moved(bed, angle=self.rng.pick([-1, 1]) * math.pi / 2))]
        return [Part("bed", bed), *self._at_the_sides(right, back, 0.6)]

    def lone_table(self) -> list[Part]:
        rng = self.rng
        size = rng.log_between(0.45, 1.8), rng.between(0.35, 0.8), rng.between(0.55, 0.9)
        table = rng.pick([self._low_table(), self._side_table(), cases.table(rng, *size)])
        table = _either(self._draw("table"), table)
        pitch = shapes.width_of(table) + rng.log_between(0.01, 0.2)
        return [Part("table", moved(table, n * pitch)) for n in range(rng.pick([1, 1, 1, 1, 1, 2]))]

    def storage(self) -> list[Part]:
        rng = self.rng
        height = rng.pick([rng.between(0.4, 0.7), rng.between(0.7, 1.4), rng.between(1.5, 2.25)])
        width = rng.log_between(0.4, 2.4)
        if rng.chance(0.08):  # built in, along a whole wall
            width = rng.between(2.2, 4.8)
            height = rng.between(1.9, 3)
        if rng.chance(0.4):
            cabinet = cases.shelves(rng, width, rng.between(0.24, 0.45), height)
        else:
            cabinet = cases.closed_cabinet(rng, width, rng.between(0.33, 0.68), height)
        cabinet = _either(self._draw("cabinet", 0.25), cabinet)
        parts = [Part("cabinet", cabinet)]
        top = extent(cabinet)[1, 2]
        if top > 1.3 and rng.chance(0.2):  # in an alcove, so that only its front shows
            (left, front, _), (right, back, _) = extent(cabinet)
            reveal = front + rng.between(-0.08, 0.15), back
            for span in ((left - rng.between(0.1, 0.6), left), (right, right + 0.15)):
                parts.append(Part("wall", box(span, reveal, (0, max(top, 2.29)))))
        elif rng.chance(0.25):  # the next of a run, close by but of another size
            size = rng.between(0.4, 1.2), rng.between(0.3, 0.6), rng.between(0.5, 2.1)
            other = rng.pick([cases.shelves, cases.closed_cabinet])(rng, *size)
            right, back, _ = extent(cabinet)[1]
            x = right + size[0] / 2 + rng.log_between(0.01, 0.15)
            parts.append(Part("cabinet", moved(other, x, back - size[1] / 2)))
        if top < 1.1 and width > 0.8 and rng.chance(0.35):
            parts.append(
                Part(
                    "clutter",
                    moved(clutter.screen(rng, rng.between(0.6, min(width, 1.5))), z=top),
                )
            )
        return parts

    def kitchen_run(self) -> list[Part]:
        rng = self.rng
        length = rng.between(1.2, 3.6)
        depth = rng.between(0.56, 0.66)
        height = rng.between(0.84, 0.95)
        counter = [cases.counter(rng, length, depth, height)]
        if rng.chance(0.35):  # round a corner, or out into the room
            reach = rng.between(0.6, 1.8)
            wing = cases.counter(rng, reach, depth, height)
            counter.append(
                moved(wing, (length - depth) / 2, -(depth + reach) / 2, angle=-math.pi / 2)
            )
        parts = [Part("cabinet", shapes.joined(counter))]
        if rng.chance(0.7):
            reach = rng.between(0.3, 0.4)
            span = length * rng.pick([1, rng.between(0.5, 1)])
            upper = cases.closed_cabinet(rng, span, reach, rng.between(0.55, 0.95))
            parts.append(
                Part(
                    "cabinet",
                    moved(upper, (length - span) / 2, (depth - reach) / 2, rng.between(1.3, 1.5)),
                )
            )
        if rng.chance(0.5):
            width = rng.between(0.55, 0.85)
            fridge = shapes.cushion(
                centred(width), (-0.45, depth / 2), (0, rng.between(1.4, 1.85)), 0.1
            )
            parts.append(Part("clutter", moved(fridge, -(length + width) / 2 - 0.03)))
        return parts

    def island(self) -> list[Part]:
        rng = self.rng
        length = rng.between(1.1, 2.6)
        depth = rng.between(0.6, 1)
        height = rng.between(0.86, 0.95)
        meshes = [cases.counter(rng, length, depth, height)]
        if rng.chance(0.5):
            bar = rng.pick([height, rng.between(1, 1.15)])
            meshes.append(box(centred(length), (depth / 2 - 0.1, depth / 2), (0, bar)))
            meshes.append(
                box(centred(length), (depth / 2 - 0.12, depth / 2 + 0.25), (bar - 0.04, bar))
            )
        stool = self._chair(is_office=False)
        stools = [
            self._seat(stool, x, depth / 2 + 0.25, 0) for x in _spread(length, 0.6)
        ] * rng.chance(0.4)
        return [Part("cabinet", shapes.joined(meshes)), *stools]

    def fitting(self) -> list[Part]:
        return [Part("clutter", clutter.fitting(self.rng, self.catalogue))]

    def floor_thing(self) -> list[Part]:
        return [Part("clutter", clutter.floor_thing(self.rng, self.catalogue))]

    def things_on(self, part: Part) -> list[Part]:
        density = {"table": 7, "cabinet": 3, "bed": 0.35, "sofa": 0.4, "chair": 0.6}.get(
            part.label, 0
        )
        spots = clutter.resting_places(
            self.rng, part.mesh, density * self.disorder * self.rng.random()
        )
        return [
            Part(
                "clutter",
                moved(clutter.small_thing(self.rng, self.catalogue), x, y, z, self.rng.angle()),
            )
            for x, y, z in spots[self.rng.permutation(len(spots))[:12]]
        ]

    def _draw(self, kind: str, share: float = CATALOGUE_SHARE) -> Mesh | None:
        return self.catalogue.draw(self.rng, kind, share)

    def _chair(self, is_office: bool) -> Mesh:
        return _either(
            self._draw("chair", 0.15 if is_office else 0.45), seating.chair(self.rng, is_office)
        )

    def _armchair(self) -> Mesh:
        return _either(self._draw("armchair"), seating.armchair(self.rng))

    def _low_table(self) -> Mesh:
        rng = self.rng
        width = rng.between(0.55, 1.4)
        height = rng.between(0.28, 0.52)
        if rng.chance(0.12):  # a drum or a block
            return shapes.slab(
                width * 0.8,
                width * 0.8,
                (0, height),
                rng.pick([0.1, 1, 1]),
                rng.between(0.6, 1.1),
            )
        if rng.chance(0.3):
            return cases.table(rng, width * 0.8, width * rng.pick([0.5, 0.8]), height, 1.0)
        return cases.table(rng, width, min(rng.between(0.45, 0.9), width), height)

    def _side_table(self) -> Mesh:
        side = self.rng.between(0.35, 0.65)
        return cases.table(
            self.rng, side, side, self.rng.between(0.42, 0.7), self.rng.pick([0, 1.0])
        )

    def _at_the_sides(self, right: float, back: float, share: float) -> list[Part]:
        """Side tables or night stands, left and right of something that reaches to `right`."""
        rng = self.rng
        if rng.chance(share + 0.05):
            size = rng.between(0.36, 0.62), rng.between(0.33, 0.5), rng.between(0.42, 0.72)
            stand = Part("cabinet", cases.closed_cabinet(rng, *size))
        else:
            stand = Part("table", self._side_table())
        half_width, half_depth, _ = extent(stand.mesh)[1]
        x = right + half_width + rng.between(0.02, 0.2)
        sides = [side for side in (-1, 1) if rng.chance(share)]
        return [world.moved([stand], side * x, back - half_depth)[0] for side in sides]

    def _seat(self, chair: Mesh, x: float, y: float, angle: float) -> Part:
        """A chair at a table's edge (x, y): pushed in, or pulled out and turned."""
        rng = self.rng
        is_out = rng.chance(0.15 + 0.45 * self.disorder)
        away = rng.between(0.2, 0.6) if is_out else rng.between(-0.14, 0.22)
        if rng.chance(0.12 * self.disorder):  # a coat over its back
            _, back, top = extent(chair)[1]
            chair = shapes.joined(
                [chair, moved(clutter.heap(rng, 0.52, 0.2, 0.55), 0, back - 0.05, top - 0.52)]
            )
        turned = moved(chair, 0, away, angle=rng.around(1.4 * self.disorder if is_out else 0.12))
        return Part("chair", moved(turned, x, y, angle=angle))

    def _surrounded(self, table: Mesh, chair: Mesh) -> list[Part]:
        rng = self.rng
        right, back, _ = extent(table)[1]
        pitch = shapes.width_of(chair) + rng.between(0.06, 0.35)
        share = rng.between(0.6, 1.1)
        if right > 1.3 * back and rng.chance(0.2):
            bench = seating.bench(rng, 2 * right * rng.between(0.7, 1))
            chairs = [
                self._seat(chair, x, -back, math.pi) for x in _spread(2 * right - 0.15, pitch)
            ]
            return [
                Part("table", table),
                Part("chair", moved(bench, 0, back + rng.between(-0.05, 0.3))),
                *chairs,
            ]
        sides = [(back, 0.0)] * rng.chance(0.85) + [(-back, math.pi)]
        places = [(x, y, angle) for y, angle in sides for x in _spread(2 * right - 0.15, pitch)]
        if rng.chance(0.55):
            places += [(right, 0, -math.pi / 2), (-right, 0, math.pi / 2)]
        return [
            Part("table", table),
            *(self._seat(chair, *place) for place in places if rng.chance(share)),
        ]


def _either(drawn: Mesh | None, built: Mesh) -> Mesh:
    return built if drawn is None else drawn


def _spread(length: float, pitch: float) -> list[float]:
    """The middles of as many equal stretches, each at least `pitch`, as fit in a centred length."""
    count = max(int(length / pitch), 1)
    return [(index + 0.5) * length / count - length / 2 for index in range(count)]
