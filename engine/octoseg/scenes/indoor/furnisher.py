"""Single pieces of furniture, drawn from the catalogue or built from random parts."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from octoseg.scenes import shapes
from octoseg.scenes.catalogue import Catalogue
from octoseg.scenes.indoor import cases, fittings, objects, seating, upholstery
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Mesh, extent, moved
from octoseg.scenes.world import Part


@dataclass(frozen=True, kw_only=True)
class Furnisher:
    rng: Rng
    catalogue: Catalogue
    disorder: float  # from 0, a showroom, to 1
    longest: float  # the room's longer side, which a run of furniture must not exceed

    def drawn_or(self, kind: str, build: Callable[[], Mesh], share: float = 0.35) -> Mesh:
        """With chance `share` a mesh from the catalogue, if it has this kind."""
        drawn = self.catalogue.draw(self.rng, kind, share)
        return build() if drawn is None else drawn

    def length(self, low: float, high: float) -> float:
        return min(self.rng.log_between(low, high), self.longest - 0.02)

    def chair(self, office_share: float) -> Mesh:
        is_office = self.rng.chance(office_share)
        return self.drawn_or(
            "chair", lambda: seating.chair(self.rng, is_office), share=0.15 if is_office else 0.45
        )

    def armchair(self) -> Mesh:
        return self.drawn_or("armchair", lambda: upholstery.armchair(self.rng))

    def low_table(self) -> Mesh:
        return self.drawn_or("low table", lambda: cases.low_table(self.rng))

    def side_table(self) -> Mesh:
        side = self.rng.between(0.35, 0.65)
        height = self.rng.between(0.42, 0.7)
        return cases.table(self.rng, side, side, height, roundness=self.rng.pick([0, 1.0]))

    def screen(self, width: float) -> Mesh:
        drawn = self.catalogue.draw(self.rng, "screen", share=0.15)
        if drawn is None:
            return fittings.screen(self.rng, width)
        return drawn * (width / shapes.width_of(drawn))

    def small_appliance(self) -> Mesh:
        return self.drawn_or("small appliance", lambda: fittings.small_appliance(self.rng))

    def small_object(self) -> Mesh:
        return self.drawn_or("small", lambda: objects.small_object(self.rng), share=0.25)

    def floor_object(self) -> Mesh:
        return self.drawn_or("large", lambda: objects.floor_object(self.rng), share=0.15)

    def seat(self, chair: Mesh, x: float, y: float, angle: float) -> list[Part]:
        """A chair at a table's edge (x, y): pushed in, or pulled out and turned."""
        rng = self.rng
        is_out = rng.chance(0.1 + 0.4 * self.disorder)
        _, back, top = extent(chair)[1]
        away = rng.between(0.15, 0.55) if is_out else rng.between(0.1 - back, 0.18)
        twist = rng.around(1.6 * self.disorder if is_out else 0.15)
        parts = [Part("chair", chair)]
        if top > 0.75 and rng.chance(0.12 * self.disorder):
            parts.append(Part("object", moved(objects.jacket(rng), y=back - 0.05, z=top)))
        x -= away * math.sin(angle)
        y += away * math.cos(angle)
        return [Part(part.label, moved(part.mesh, x=x, y=y, angle=angle + twist)) for part in parts]


def spread(length: float, pitch: float) -> list[float]:
    """The middles of as many equal stretches, each at least `pitch`, as fit in a centred length."""
    count = max(int(length / pitch), 1)
    return [(index + 0.5) * length / count - length / 2 for index in range(count)]


def backed(mesh: Mesh, left: float, z: float = 0) -> Mesh:
    """Shifted so that it begins at x = `left` and has its back at y = 0."""
    low, high = extent(mesh)
    return moved(mesh, x=left - low[0], y=-high[1], z=z)
