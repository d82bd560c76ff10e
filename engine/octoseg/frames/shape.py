"""The classifier's input: how a scan looks with some direction taken as up."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from octoseg.frames.facets import Facets
from octoseg.frames.frame import rotation_to
from octoseg.frames.sampling import quantiles

SAMPLE_SIZE = 10_000
FACETS = 1500
CELLS_ACROSS = 40
COLUMNS = 8  # along each side of the plan
WALL_SLICES = 24
WALL_BANDS = 6
HEIGHT_EDGES = np.array([0.03, 0.08, 0.16, 0.26, 0.38, 0.5, 0.62, 0.74, 0.84, 0.92, 0.97])
COLUMN_EDGES = np.array([0.02, 0.06, 0.15, 0.3, 0.5, 0.8])
SLOPE_EDGES = np.sin(np.radians([3, 7, 15, 35, 55, 75, 83, 87]))
ROUGHNESS_EDGES = np.array([0.001, 0.01, 0.04, 0.3])
KIND_COUNT = 4
LEVEL, UPRIGHT, SLOPED, ROUGH = range(KIND_COUNT)

type Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Shape:
    facets: Facets  # spread evenly over the scan, however dense it is near the scanner
    spacing: float  # between the scan's points, in its own unit

    @classmethod
    def of(cls, sample: NDArray[np.floating[Any]], count: int) -> "Shape":
        """From (n, 3) finite points in random order, which stand for `count`."""
        points = sample[:SAMPLE_SIZE].astype(float)
        low, high = quantiles(points[:2000].T, 0.01, 0.99)
        points -= low
        cell = max(np.median(high - low), (high - low).max() / 20, 1e-9) / CELLS_ACROSS
        codes = np.floor(points / cell) @ [1, 1e5, 1e10]
        even = np.sort(np.unique(codes, return_index=True)[1])
        facets = Facets.at(
            points[even[np.linspace(0, len(even) - 1, min(len(even), FACETS)).astype(int)]], points
        )
        reach = facets.spreads[:, 2]
        typical = float(np.median(reach))
        is_kept = reach <= 40 * typical if typical else reach >= 0  # strays have no near neighbours
        spacing = (typical * len(points) / max(count, len(points))) ** 0.5
        return cls(Facets._make(values[is_kept] for values in facets), spacing)

    def describe(self, zenith: Floats) -> tuple[Floats, Floats]:
        """Features that no unit changes, and the logarithms of some lengths."""
        rotation = rotation_to(zenith)
        normals = rotation @ self.facets.normals.T
        rise = np.abs(normals[2])
        is_flat = self.facets.is_flat
        kinds = np.where(rise > 0.95, LEVEL, np.where(rise < 0.2, UPRIGHT, SLOPED))
        kinds[~is_flat] = ROUGH

        # Square the plan to the walls, whose normals agree when their angles are taken four times.
        walls = ((normals[0] + 1j * normals[1])[kinds == UPRIGHT] ** 4).sum()
        x, y, z = rotation @ self.facets.points.T
        plan = (x + 1j * y) * np.exp(-0.25j * np.angle(walls))
        points = np.array([plan.real, plan.imag, z])
        low, high = quantiles(points, 0.005, 0.995)
        sides = np.maximum(high - low, (high - low).max() / 1000 + 1e-12)
        shares = ((points - low[:, None]) / sides[:, None]).clip(0, 0.9999)
        height = shares[2]

        column, bottoms, tops = _columns(shares)
        is_filled = tops >= bottoms
        spans = (tops - bottoms)[is_filled]
        above = height - bottoms[column]
        below = tops[column] - height
        is_inside = (np.abs(shares[:2] - 0.5) < 0.38).all(axis=0)
        # What stands in a room: neither its walls, nor its floor or ceiling.
        is_between = (height > 0.07) & (height < 0.93)
        is_content = is_between & ~_are_on_walls(shares, kinds == UPRIGHT)
        slopes = _histogram(rise, SLOPE_EDGES, groups=is_flat, group_count=2)
        spreads = self.facets.spreads
        features = [
            _histogram(height, HEIGHT_EDGES, groups=kinds, group_count=KIND_COUNT),
            _histogram(height, HEIGHT_EDGES, groups=is_inside + 2 * is_content, group_count=4),
            _histogram(above, COLUMN_EDGES, groups=kinds, group_count=KIND_COUNT),
            _histogram(below, COLUMN_EDGES, groups=kinds, group_count=KIND_COUNT),
            slopes,
            # How much of what is nearly upright, or nearly level, is exactly so.
            np.array([slopes[1], slopes[-1]])
            / (0.05 + np.array([slopes[1:7:2], slopes[-5::2]]).sum(1)),
            _histogram(bottoms[is_filled], COLUMN_EDGES),
            _histogram(1 - tops[is_filled], COLUMN_EDGES),
            _histogram(spans, COLUMN_EDGES),
            _histogram(spreads[:, 0] / spreads[:, 1].clip(1e-30), ROUGHNESS_EDGES),
            [_unevenness(bottoms, is_filled), _unevenness(tops, is_filled), is_filled.mean()],
            [abs(walls) / ((kinds == UPRIGHT).sum() + 10), math.log(len(height)) / 4],
            np.log(sides[2] / np.sort(sides[:2])) / 2,
        ]
        levels = []
        for is_chosen in (is_between & (kinds == LEVEL), is_content & (kinds != LEVEL)):
            chosen = height[is_chosen]
            quartiles = quantiles(chosen if len(chosen) > 5 else height, 0.25, 0.5, 0.75)
            features += [quartiles, [(chosen - 0.5).sum() / (len(chosen) + 10)]]
            levels += [quartiles[1], 1 - quartiles[1]]
        heights = sides[2] * (np.array([0.99, spans.mean(), *levels]) + 0.01)
        return np.concatenate(features), np.log(
            [*heights, *np.sort(sides[:2]), self.spacing + 1e-12]
        )


def _columns(shares: Floats) -> tuple[NDArray[np.intp], Floats, Floats]:
    """Each point's column in plan, and each column's lowest and highest point."""
    cells = (shares[:2] * COLUMNS).astype(int)
    column = cells[0] * COLUMNS + cells[1]
    bottoms = np.full(COLUMNS**2, np.inf)
    tops = np.full(COLUMNS**2, -np.inf)
    np.minimum.at(bottoms, column, shares[2])
    np.maximum.at(tops, column, shares[2])
    return column, bottoms, tops


def _are_on_walls(shares: Floats, is_upright: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """A wall is a thin slice of the plan with upright facets at most heights."""
    bands = (shares[2, is_upright] * WALL_BANDS).astype(int)
    is_on_wall = np.zeros(len(is_upright), dtype=bool)
    for slices in (shares[:2] * WALL_SLICES).astype(int):
        counts = np.bincount(
            slices[is_upright] * WALL_BANDS + bands, minlength=WALL_SLICES * WALL_BANDS
        )
        is_wall = (counts.reshape(WALL_SLICES, WALL_BANDS) >= 2).sum(axis=1) >= WALL_BANDS - 2
        is_on_wall |= is_wall[slices]
    return is_on_wall


def _histogram(values: Floats, edges: Floats, groups: Any = 0, group_count: int = 1) -> Floats:
    """The roots of the shares, which give small ones a say."""
    bins = np.searchsorted(edges, values) * group_count + groups
    return np.sqrt(np.bincount(bins, minlength=(len(edges) + 1) * group_count) / len(values))


def _unevenness(heights: Floats, is_filled: NDArray[np.bool_]) -> float:
    """How far a column's height is from the mean of its neighbours'. A slope is even."""
    grid = np.where(is_filled, heights, np.nan).reshape(COLUMNS, COLUMNS)
    bends = np.abs([np.diff(grid, n=2), np.diff(grid.T, n=2)])
    bends = bends[~np.isnan(bends)]
    return float(np.sqrt(bends).mean()) if len(bends) else 0.5
