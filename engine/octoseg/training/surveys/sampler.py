"""Drawing one training scene at a time from the real surveys."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import waves
from octoseg.scenes.world import Scene
from octoseg.training.surveys import alterations, composition
from octoseg.training.surveys.labels import BUILDING, GROUND, TREE, has_label

HOUSES_HALF_SIDE = 24.0
LAND_HALF_SIDE = 32.0
MIN_POINTS = 150
SHARES = {"tile": 4.0, "plot": 2.2, "clump": 0.4, "houses": 2.2, "sparse": 0.8, "district": 0.8}
Alterations = Mapping[Callable[[Rng, Scene], Scene], float]  # each with its chance
TILE_ALTERATIONS: Alterations = {
    alterations.with_hall: 0.1,
    alterations.with_embankment: 0.14,
    alterations.seen_from_above: 0.14,
    alterations.with_gaps: 0.16,
}
DISTRICT_ALTERATIONS: Alterations = {alterations.with_hall: 0.4, alterations.with_embankment: 0.4}
PLOT_ALTERATIONS: Alterations = {alterations.seen_from_above: 0.12}


class SurveySampler:
    """Sorts the surveys by what they label: classes, trees, trees alone, or houses alone."""

    def __init__(self, surveys: Sequence[Scene]) -> None:
        self.tiles: list[Scene] = []
        self.plots: list[Scene] = []
        self.clumps: list[Scene] = []
        self.streets: list[Scene] = []
        for survey in surveys:
            if has_label(survey, BUILDING).all():
                self.streets += _streets(survey)
            elif has_label(survey, TREE).all():
                self.clumps.append(_on_the_ground(survey))
            elif has_label(survey, TREE).any():
                self.plots.append(survey)
            else:
                self.tiles.append(survey)
        self._plot_shares = _shares([len(np.unique(plot.instance)) ** 0.7 for plot in self.plots])
        self._densities = [composition.density(tile) for tile in self.tiles]
        self._foci = [_foci(tile) for tile in self.tiles]
        self._tile_shares = _shares([_interest(tile) for tile in self.tiles])
        self._lands = [
            tile for tile, density in zip(self.tiles, self._densities, strict=True) if density > 8
        ]

    def draw(self, rng: Rng, generated: Callable[[], Scene]) -> Scene:
        """`generated` gives a generated scene, to stand real objects in."""
        while True:
            kind = rng.weighted(SHARES)
            if kind == "sparse":
                scene = self._sparse(rng, generated)
            elif kind == "district":
                scene = _altered(rng, self._district(rng, generated), DISTRICT_ALTERATIONS)
            elif kind == "tile":
                scene = _altered(rng, self._tile(rng), TILE_ALTERATIONS)
            elif kind == "plot":
                plot = self.plots[rng.choice(len(self.plots), p=self._plot_shares)]
                scene = _altered(rng, _reshaped(rng, plot), PLOT_ALTERATIONS)
            elif kind == "clump":
                clump = _reshaped(rng, rng.pick(self.clumps))
                clump = composition.thinned_to(rng, clump, rng.log_between(8, 120))
                scene = self._surrounded(rng, clump, generated, bare_chance=0.45)
            else:
                scene = self._surrounded(rng, self._houses(rng), generated, bare_chance=0.12)
            if kind == "houses" and rng.chance(0.12):
                scene = composition.thinned_to(rng, scene, rng.log_between(0.3, 2))
            if len(scene) >= MIN_POINTS:
                # A voxel takes the label of its last point.
                return scene.subset(rng.permutation(len(scene)))

    def _tile(self, rng: Rng) -> Scene:
        index = rng.choice(len(self.tiles), p=self._tile_shares)
        tile = self.tiles[index]
        half_side = rng.between(14, 22) * max(4 / self._densities[index], 1) ** 0.6
        middle = tile.points[rng.choice(self._foci[index])] + rng.uniform(-8, 8, 3)
        crop = composition.cropped(tile, middle, half_side)
        crop = composition.thinned_to(rng, crop, rng.log_between(10, 60))
        if rng.chance(0.4):  # there are few real towns, so vary their proportions
            stretch = np.array([1, 1, rng.log_between(0.8, 1.3)]) * rng.log_between(0.85, 1.2)
            crop = replace(crop, points=crop.points * stretch.astype(np.float32))
        return crop

    def _sparse(self, rng: Rng, generated: Callable[[], Scene]) -> Scene:
        """Several built-up scenes in a row, since a thin one has too few points to count."""
        density = rng.log_between(0.3, 1.5)
        parts = []
        for place in range(6):
            scene = generated() if rng.chance(0.6) else rng.pick(self._lands)
            if has_label(scene, BUILDING).any():
                part = composition.thinned_to(rng, scene, density)
                parts.append(part.displaced((250 * place, 0, 0) - scene.points[0]))
        return composition.combined(parts) if parts else generated()

    def _district(self, rng: Rng, generated: Callable[[], Scene]) -> Scene:
        """Four thin blocks of real houses on real land, with room for a hall."""
        density = rng.log_between(0.25, 1.2)
        built_share = rng.pick([0, 0.3, 1, 1])  # open fields too, or they would pass for halls
        blocks = []
        for x, y in product((0, 2 * LAND_HALF_SIDE), repeat=2):
            block = composition.bare_ground(rng, half_side=LAND_HALF_SIDE)
            if rng.chance(built_share):
                built = self._surrounded(rng, self._houses(rng), generated, bare_chance=0)
                block = composition.combined([built, composition.clear_of(block, built)])
            block = composition.thinned_to(rng, block, density)
            blocks.append(block.displaced(np.array([x, y, 0])))
        return composition.combined(blocks)

    def _houses(self, rng: Rng) -> Scene:
        streets = [rng.pick(self.streets) for _ in range(rng.count(2, 4))]
        return composition.packed(
            [
                composition.turned(street, rng.angle()).displaced(rng.uniform(-8, 8, 3) * (1, 1, 0))
                for street in streets
            ]
        )

    def _surrounded(
        self, rng: Rng, objects: Scene, generated: Callable[[], Scene], bare_chance: float
    ) -> Scene:
        if rng.chance(bare_chance):
            return objects
        kind = rng.weighted({"real": 6, "generated": 2.5, "flat": 1.5})
        if kind == "flat":
            return composition.stood_in(
                rng, objects, composition.bare_ground(rng, half_side=LAND_HALF_SIDE)
            )
        land = generated() if kind == "generated" else rng.pick(self._lands)
        land = composition.cropped(
            land, np.median(land.points[::50], axis=0), half_side=LAND_HALF_SIDE
        )
        land = composition.thinned_to(rng, land, rng.log_between(7, 20))
        if not has_label(land, GROUND).any():
            return objects
        return composition.stood_in(rng, objects, composition.levelled(land))


def _altered(rng: Rng, scene: Scene, chances: Alterations) -> Scene:
    for alter, chance in chances.items():
        if len(scene) >= MIN_POINTS and rng.chance(chance):
            scene = alter(rng, scene)
    return scene


def _shares(weights: Sequence[float]) -> np.ndarray:
    return np.array(weights) / sum(weights)


def _interest(tile: Scene) -> float:
    """Tiles with buildings, wires or bridges are drawn more often, and so are wide ones."""
    is_built = has_label(tile, BUILDING, ("wire",), ("bridge",)).any()
    return float((1 + is_built) * np.ptp(tile.points[:, 0]) ** 0.55)


def _foci(tile: Scene) -> np.ndarray:
    """Points to crop around, in which rare labels weigh more than they would by their number."""
    weights = np.bincount(tile.semantic)[tile.semantic] ** -0.7 * (tile.semantic > 0)
    return Rng(0).choice(len(tile), size=2000, p=weights / weights.sum())


def _on_the_ground(objects: Scene) -> Scene:
    """Objects whose ground was removed. A few points of walls or stems reach down to it."""
    x, y = np.median(objects.points[:, :2], axis=0)
    return objects.displaced(-np.array([x, y, np.quantile(objects.points[:, 2], 0.002) - 0.3]))


def _streets(town: Scene) -> list[Scene]:
    """The surroundings of every third house."""
    _, firsts = np.unique(town.instance, return_index=True)
    crops = (composition.cropped(town, town.points[at], HOUSES_HALF_SIDE) for at in firsts[::3])
    return [_on_the_ground(crop) for crop in crops if len(crop) > 1500]


def _reshaped(rng: Rng, trees: Scene) -> Scene:
    """There are few real trees, so stretch and bend them."""
    stretch = np.exp(rng.normal(0, (0.07, 0.07, 0.13))) * rng.log_between(0.87, 1.15)
    points = composition.turned(trees, rng.angle()).points * stretch.astype(np.float32)
    bends = waves(rng, points, wavelength=rng.between(8, 20), height=rng.between(0, 0.6))
    # Less near the ground, which has to stay smooth.
    heights = points[:, 2:] - np.quantile(points[:, 2], 0.02)
    points += bends * (heights / 8).clip(0, 1)
    points += rng.standard_normal(points.shape, dtype=np.float32) * (
        has_label(trees, TREE, ("tree", "shrub"))[:, None] * np.float32(rng.between(0, 0.15))
    )
    return replace(trees, points=points)
