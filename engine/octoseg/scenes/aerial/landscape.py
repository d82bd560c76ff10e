"""Laying out a square of land: roads, buildings, vehicles, hedges and trees."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from octoseg.scenes.aerial import buildings, plants, street
from octoseg.scenes.aerial.landmarks import Site
from octoseg.scenes.aerial.stands import plant_trees
from octoseg.scenes.catalogue import Catalogue
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Mesh, box, centred, extent, joined, moved, turn
from octoseg.scenes.world import Part

PLOT = 0.5  # metres a cell of the map of taken ground


@dataclass(frozen=True)
class Style:
    """Numbers of things are tries per hectare, at most."""

    weight: float
    steepness: float
    roads: int
    forms: tuple[str, ...]
    trees: float
    terraces: float = 0
    large_buildings: float = 0
    houses: float = 0
    hedges: float = 0
    undergrowth: float = 15


GARDEN_TREES = (
    "spreading",
    "broadleaf",
    "broadleaf",
    "broadleaf",
    "conifer",
    "pine",
    "column",
    "evergreen",
    "evergreen",
)
STYLES = {
    "suburb": Style(
        weight=4,
        steepness=0.2,
        roads=2,
        forms=GARDEN_TREES,
        trees=260,
        terraces=2,
        houses=70,
        hedges=130,
    ),
    "old town": Style(
        weight=2,
        steepness=0.25,
        roads=3,
        forms=(*GARDEN_TREES, "palm"),
        trees=90,
        terraces=150,
        houses=90,
        hedges=15,
    ),
    "works": Style(
        weight=1.5,
        steepness=0.06,
        roads=2,
        forms=GARDEN_TREES,
        trees=120,
        large_buildings=22,
        houses=5,
        hedges=15,
    ),
    "parkland": Style(
        weight=2.5,
        steepness=0.3,
        roads=1,
        forms=("broadleaf", "spreading"),
        trees=300,
        houses=4,
        hedges=12,
        undergrowth=40,
    ),
    "broadleaf wood": Style(
        weight=1.3,
        steepness=0.6,
        roads=0,
        forms=("broadleaf", "broadleaf", "spreading", "pine"),
        trees=2500,
        houses=1,
        undergrowth=80,
    ),
    "conifer stand": Style(
        weight=1.5,
        steepness=0.6,
        roads=0,
        forms=("conifer", "conifer", "pine"),
        trees=3500,
        undergrowth=50,
    ),
    "tropical hill": Style(
        weight=1,
        steepness=0.8,
        roads=0,
        forms=("emergent", "emergent", "broadleaf", "palm"),
        trees=2500,
        houses=5,
        undergrowth=120,
    ),
}


class Landscape:
    """A square of side 2 * `half_side`, centred on the origin."""

    def __init__(
        self, rng: Rng, catalogue: Catalogue, style: Style, site: Site, half_side: float
    ) -> None:
        self.rng = rng
        self.catalogue = catalogue
        self.terrain = site.terrain
        self.half_side = half_side
        self.parts = [Part("ground", site.terrain.mesh(half_side + 12)), *site.parts]
        self._margin = half_side + 45
        self._taken = np.zeros([int(2 * self._margin / PLOT)] * 2, dtype=bool)
        for clearing in site.clearings:
            self._claim(*clearing, force=True)
        roads = 0 if site.parts else style.roads  # they would run through the landmark
        for index in range(rng.count(min(roads, 1), roads)):
            self._road(index % 2 * math.pi / 2 + rng.around(0.08), rng.around(half_side))
        self._build(style)
        if style.large_buildings or rng.chance(0.15 * style.roads):
            self._car_park()
        if style.hedges > 50:
            for building in [part for part in self.parts if part.label == "building"]:
                self._beside(building.mesh)
        self._gardens(style)
        self._trees(style)

    def _tries(self, per_hectare: float) -> range:
        return range(
            self.rng.poisson(per_hectare * self.rng.between(0.3, 1) * (self.half_side / 50) ** 2)
        )

    def _spot(self) -> tuple[float, float]:
        return self.rng.around(self.half_side), self.rng.around(self.half_side)

    def _claim(
        self, x: float, y: float, angle: float, length: float, width: float, force: bool = False
    ) -> bool:
        """Take a turned rectangle of ground if it is free."""
        along, across = np.meshgrid(
            *(np.linspace(-s / 2, s / 2, int(s / 0.35) + 2) for s in (length, width))
        )
        spots = np.stack([along.ravel(), across.ravel()], axis=1) @ turn(angle)[:2, :2] + (x, y)
        cells = tuple(((spots + self._margin) / PLOT).astype(int).clip(0, len(self._taken) - 1).T)
        if not force and self._taken[cells].any():
            return False
        self._taken[cells] = True
        return True

    def _stand(
        self,
        label: str,
        mesh: Mesh,
        x: float,
        y: float,
        angle: float,
        gap: float = 0.0,
        porous: bool = False,
    ) -> None:
        """Put something down if there is room for it and `gap` around it."""
        low, high = extent(mesh)
        mesh = moved(mesh, *(-(low + high)[:2] / 2))
        length, width, _ = high - low
        if not self._claim(x, y, angle, length + gap, width + gap):
            return
        mesh = moved(mesh, x, y, angle=angle)
        self.parts.append(Part(label, self.terrain.draped(mesh), porous=porous))

    def _erect(self, houses: list[Mesh], angle: float, gap: float) -> bool:
        """Put a row of joined buildings at a random spot, if there is room for it."""
        low, high = extent(joined(houses))
        length, width, _ = high - low
        x, y = self._spot()
        if not self._claim(x, y, angle, length + gap, width + gap):
            return False
        for house in houses:
            mesh = moved(moved(house, *(-(low + high)[:2] / 2)), x, y, angle=angle)
            # Level, with its eaves clear of the ground uphill.
            ground = self.terrain.height(mesh[:12, :, 0], mesh[:12, :, 1])
            floor = max(float(ground.mean()), float(ground.max()) - 1)
            self.parts.append(Part("building", moved(mesh, z=floor)))
        return True

    def _road(self, angle: float, offset: float) -> None:
        rng = self.rng
        reach = self.half_side
        width = self.rng.between(3.5, 10)

        def place(along: float, across: float) -> tuple[float, float]:
            x, y, _ = np.array([along, offset + across, 0]) @ turn(angle)
            return x, y

        parked = rng.random() ** 2
        for along in np.arange(-reach, reach, rng.between(5.3, 6.5)):
            for lane in (-1, 1):
                if rng.chance(parked * 0.8 + 0.03):
                    car = street.vehicle(rng, self.catalogue, may_be_long=True)
                    self._stand(
                        "vehicle",
                        car,
                        *place(along, lane * (width / 2 - 0.6)),
                        angle + lane * math.pi / 2,
                    )
        if rng.chance(0.75):
            height = rng.between(5, 12)
            wires = rng.pick([0, 0, 1, 2, 3])
            last = None
            for along in np.arange(-reach - rng.between(0, 10), reach + 12, rng.between(16, 35)):
                x, y = place(along, -width / 2 - 1)
                foot = np.array([x, y, float(self.terrain.height(x, y))])
                self.parts.append(
                    Part("pole", moved(street.pole(rng, height), x, y, foot[2], angle))
                )
                for index in range(wires if last is not None else 0):
                    arm = np.array([0, (index - 1) * 0.7, height - 0.2]) @ turn(angle)
                    wire = street.wire(
                        last + arm,
                        foot + arm,
                        sag=rng.between(0.25, 1),
                        radius=rng.between(0.03, 0.1),
                    )
                    self.parts.append(Part("wire", wire, porous=True))
                last = foot
        self._claim(*place(0, 0), angle, 2 * reach + 20, width, force=True)

    def _build(self, style: Style) -> None:
        rng = self.rng
        disorder = self.rng.pick([0.03, 0.15, 0.8])
        kinds: list[tuple[float, Callable[[], list[Mesh]]]] = [
            (style.large_buildings, lambda: [buildings.large_building(rng)]),
            (style.terraces, lambda: buildings.terrace(rng)),
            (style.houses, lambda: [buildings.house(rng)]),
            (style.houses * 0.3, lambda: [buildings.outbuilding(rng)]),
        ]
        for per_hectare, make in kinds:
            for _ in self._tries(per_hectare * 0.6):
                houses = make()
                for _ in range(8):
                    angle = rng.count(0, 3) * math.pi / 2 + rng.around(disorder)
                    if self._erect(
                        houses, angle, gap=rng.between(1.2, 2 if style.terraces > 9 else 7)
                    ):
                        break

    def _car_park(self) -> None:
        rng = self.rng
        x, y = self._spot()
        pitch = rng.between(2.35, 2.9)
        share = rng.between(0.4, 0.95)
        for row, bay in np.ndindex(rng.count(1, 4), rng.count(4, 14)):
            if rng.chance(share):
                car = street.vehicle(rng, self.catalogue, may_be_long=False)
                at = x + (bay - 6) * pitch, y + row * 5.5 + row // 2 * 6 + rng.around(0.3)
                self._stand(
                    "vehicle", car, *at, rng.pick([0, math.pi]) + rng.around(0.05), gap=-0.6
                )

    def _gardens(self, style: Style) -> None:
        rng = self.rng
        for _ in self._tries(style.hedges):
            angle = rng.count(0, 1) * math.pi / 2 + rng.around(0.1)
            length = rng.between(4, 28)
            make = rng.weighted({plants.hedge: 3, plants.dense_hedge: 4, street.fence: 3})
            label = "clutter" if make is street.fence else "shrub"
            self._stand(
                label,
                make(rng, length),
                *self._spot(),
                angle,
                gap=-0.04 if label == "clutter" else -0.6,
                porous=make is plants.hedge,
            )
        for _ in self._tries(style.roads * 14):
            self._stand("pole", street.pole(rng, rng.between(3.5, 11)), *self._spot(), rng.angle())
        for _ in self._tries(style.houses * 0.3):
            self._stand(
                "vehicle",
                street.vehicle(rng, self.catalogue, may_be_long=False),
                *self._spot(),
                rng.angle(),
            )
        for _ in self._tries(style.houses + style.large_buildings * 4):
            self._stand("clutter", street.oddment(rng), *self._spot(), rng.angle())
        for _ in self._tries(style.hedges + style.undergrowth):
            radius = rng.log_between(0.5, 2.4)
            is_open = rng.chance(0.6)
            mesh = (
                plants.bush(rng, radius)
                if is_open
                else plants.dense_crown(rng, radius, 0, min(radius * rng.between(0.8, 2), 3))
            )
            self._stand("shrub", mesh, *self._spot(), rng.angle(), gap=-0.8, porous=is_open)
        for _ in self._tries(style.undergrowth * rng.random()):
            grow = rng.weighted({plants.undergrowth: 3, plants.thicket: 1})
            patch = self.terrain.draped(
                moved(grow(rng, rng.log_between(1.5, 8)), *self._spot(), angle=rng.angle())
            )
            self.parts.append(
                Part("shrub", patch, porous=grow is plants.undergrowth, is_instance=False)
            )
        for _ in self._tries(0 if style.roads > 1 else rng.pick([0, 60])):
            self._stand("ground", street.boulder(rng), *self._spot(), rng.angle())

    def _beside(self, building: Mesh) -> None:
        """Planting and a raised terrace, right up against the walls."""
        rng = self.rng
        corners = building[:12, :, :2].reshape(-1, 2)
        for _ in range(rng.count(0, 3)):
            a, b = corners[rng.integers(len(corners), size=2)]
            spot = a + (b - a) * rng.random()
            radius = rng.between(0.8, 2.2)
            away = spot - corners.mean(axis=0)
            x, y = spot + away / (np.linalg.norm(away) + 1e-6) * radius * 0.8
            if rng.chance(0.25):
                deck = box(centred(radius * 3), centred(radius * 2), (-3, rng.between(0.2, 1.3)))
                edge = building[0, 2, :2] - building[0, 0, :2]
                self.parts.append(
                    Part(
                        "ground",
                        moved(
                            deck,
                            x,
                            y,
                            float(self.terrain.height(x, y)),
                            math.atan2(edge[1], edge[0]),
                        ),
                    )
                )
            elif rng.chance(0.25):  # a clipped tree, as high as the eaves and nearly as smooth
                x, y = spot + away / (np.linalg.norm(away) + 1e-6) * radius * 1.7
                crown = plants.dense_crown(rng, radius * 1.6, rng.random(), rng.between(3.2, 8))
                self.parts.append(Part("tree", self.terrain.draped(moved(crown, x, y))))
            else:
                is_open = rng.chance(0.5)
                mesh = (
                    plants.bush(rng, radius)
                    if is_open
                    else plants.dense_crown(rng, radius, 0, rng.between(1, 3))
                )
                self.parts.append(
                    Part("shrub", self.terrain.draped(moved(mesh, x, y)), porous=is_open)
                )

    def _trees(self, style: Style) -> None:
        kinds = self.rng.count(1, 3 if style.trees > 1000 else 7)
        species = [
            plants.Species.random(self.rng, self.rng.pick(style.forms)) for _ in range(kinds)
        ]
        self.parts += plant_trees(
            self.rng,
            species,
            len(self._tries(style.trees)),
            self.terrain,
            self.half_side,
            lambda x, y, side: self._claim(x, y, 0, side, side),
        )
