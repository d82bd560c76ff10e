"""The terrain model: a surface through the ground points, carried under whatever hides them.

The surface is fitted from coarse to fine, each level to what the one before has left over, as in
multilevel B-spline approximation. So a gap takes the slope of the ground around it.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.inventory.grid import Grid, interpolated, parts_of, spread, without_holes
from octoseg.labels.instances import Floats

PASSES = 2  # of fitting, at each level
DAMPING = 0.02  # of a level's say where it has little ground to go by
TRUSTED_AREA = 400.0  # m² of unbroken ground, which few flat roofs reach
STEEPEST = 1.0  # rise over run, within unbroken ground
MAX_OFFSET = 1.5  # metres from the trusted ground, for a patch to be ground too
CHECKED_REACH = 15.0  # metres from the trusted ground, within which patches are checked
BELOW_FLOOR = 0.4  # metres that a point may lie under its own storey's floor


class Surface(NamedTuple):
    grid: Grid
    levels: NDArray[np.float32]  # of each cell's centre; NaN far from all ground

    @classmethod
    def through(cls, ground: Floats, *, cell: float, reach: float, is_sure: bool) -> "Surface":
        """Through (n, 3) points, and on for `reach` metres and over whatever they enclose.

        Unless they are sure to be ground, the feet of stems and walls are left out, and so are
        patches on roofs and in crowns.
        """
        grid = _widened(Grid.over(ground, cell), reach)
        ground = ground if is_sure else _lowest(ground, grid)
        sums = np.zeros((4, grid.size))
        for part in parts_of(ground):
            cells = grid.cells_of(part)
            np.add.at(sums[0], cells, 1.0)
            for total, values in zip(sums[1:], [*grid.places(part), part[:, 2]], strict=True):
                np.add.at(total, cells, values.astype(float))
        cells = np.flatnonzero(sums[0])
        means = (sums[1:, cells] / sums[0, cells]).astype(np.float32)
        if not is_sure:
            is_kept = _is_true_ground(grid, cells, means)
            cells = cells[is_kept]
            means = means[:, is_kept]
        levels = _fitted(means, grid.shape)
        levels[~without_holes(_near(grid, cells, reach))] = np.nan
        return cls(grid, levels)

    def under(self, points: Floats) -> Floats:
        x, y = self.grid.places(points)
        is_inside = (x >= 0) & (y >= 0) & (x <= self.grid.shape[0]) & (y <= self.grid.shape[1])
        levels = interpolated(self.levels, np.where(is_inside, x, 0), np.where(is_inside, y, 0))
        return np.where(is_inside, levels, np.nan)


class Terrain(NamedTuple):
    """In the scan's local points."""

    surfaces: tuple[Surface, ...]  # none without ground; indoors one a storey, from the lowest
    is_indoors: bool = False

    def under(self, points: Floats) -> Floats:
        """The level of the ground under (n, 3) points, or NaN."""
        levels = np.full(len(points), np.nan, dtype=points.dtype)
        for surface in self.surfaces:
            storey = surface.under(points)
            is_taken = np.isnan(levels) | (storey < points[:, 2] + BELOW_FLOOR)
            levels = np.where(is_taken, storey, levels)
        return levels

    def heights(self, points: Floats) -> NDArray[np.float32]:
        """Metres above the ground, or NaN."""
        parts = [part[:, 2] - self.under(part) for part in parts_of(points)]
        return np.concatenate([np.zeros(0), *parts], dtype=np.float32)


def _widened(grid: Grid, reach: float) -> Grid:
    cells = math.ceil(reach / grid.cell)
    x, y = (start - cells * grid.cell for start in grid.corner)
    rows, columns = (count + 2 * cells for count in grid.shape)
    return grid._replace(corner=(x, y), shape=(rows, columns))


def _lowest(points: Floats, grid: Grid) -> Floats:
    """Of each cell."""
    cells = np.concatenate([grid.cells_of(part) for part in parts_of(points)])
    lowest = np.full(grid.size, np.inf, dtype=points.dtype)
    np.minimum.at(lowest, cells, points[:, 2])
    return points[points[:, 2] == lowest[cells]]


def _near(grid: Grid, cells: NDArray[np.intp], reach: float) -> NDArray[np.bool_]:
    is_ground = np.zeros(grid.shape, dtype=bool)
    is_ground.ravel()[cells] = True
    return spread(is_ground, max(math.ceil(reach / grid.cell), 3))


def _fitted(samples: Floats, shape: tuple[int, int]) -> NDArray[np.float32]:
    """A raster through (3, n) samples, x and y in cells and then the level; at most one a cell."""
    x, y, z = samples
    if min(shape) <= 4:
        return _plane(samples, shape)
    coarse_shape = ((shape[0] + 1) // 2 + 1, (shape[1] + 1) // 2 + 1)
    # The coarser raster begins one of our cells earlier, so that it surrounds this one.
    coarse = _fitted(_pooled(np.array([(x + 1) / 2, (y + 1) / 2, z]), coarse_shape), coarse_shape)
    levels = np.ascontiguousarray(_doubled(_doubled(coarse).T).T[: shape[0], : shape[1]])
    cells = x.astype(np.intp) * shape[1] + y.astype(np.intp)
    residuals = np.zeros(shape, dtype=np.float32)
    residuals.ravel()[cells] = 1
    weights = _blurred(residuals) + DAMPING
    for _ in range(PASSES):
        residuals.ravel()[cells] = z - interpolated(levels, x, y)
        levels += _blurred(residuals) / weights
    return levels


def _plane(samples: Floats, shape: tuple[int, int]) -> NDArray[np.float32]:
    """Level in any direction in which the samples do not spread."""
    middle = samples.mean(axis=1)
    offsets = (samples.T - middle).astype(float)
    plan = offsets[:, :2]
    slope = np.linalg.solve(plan.T @ plan + DAMPING * np.eye(2), plan.T @ offsets[:, 2])
    centres = np.moveaxis(np.indices(shape), 0, -1) + 0.5
    return ((centres - middle[:2]) @ slope + middle[2]).astype(np.float32)


def _pooled(samples: Floats, shape: tuple[int, int]) -> Floats:
    cells = samples[0].astype(np.intp) * shape[1] + samples[1].astype(np.intp)
    counts = np.bincount(cells)
    used = np.flatnonzero(counts)
    return np.array([np.bincount(cells, row)[used] / counts[used] for row in samples], np.float32)


def _doubled(raster: Floats) -> Floats:
    """Twice the rows, between the centres of the first and the last."""
    doubled = np.empty((2 * len(raster) - 2, raster.shape[1]), dtype=raster.dtype)
    doubled[0::2] = 0.75 * raster[:-1] + 0.25 * raster[1:]
    doubled[1::2] = 0.25 * raster[:-1] + 0.75 * raster[1:]
    return doubled


def _blurred(raster: Floats) -> Floats:
    padded = np.pad(raster, 1)
    rows = padded[:-2] + 2 * padded[1:-1] + padded[2:]
    return (rows[:, :-2] + 2 * rows[:, 1:-1] + rows[:, 2:]) / 16


def _is_true_ground(grid: Grid, cells: NDArray[np.intp], means: Floats) -> NDArray[np.bool_]:
    """Large unbroken stretches are, and the patches that lie level with them."""
    from scipy import ndimage

    raster = np.full(grid.size, np.nan, dtype=np.float32)
    raster[cells] = means[2]
    is_unbroken = np.isfinite(raster)
    for step in (1, -1, grid.shape[1], -grid.shape[1]):
        is_step = np.abs(raster[cells + step] - means[2]) > STEEPEST * grid.cell + 0.3
        is_unbroken[cells[is_step]] = False
    patches = ndimage.label(is_unbroken.reshape(grid.shape))[0].ravel()[cells]
    sizes = np.bincount(patches)
    is_large = (sizes * grid.cell**2 > TRUSTED_AREA) | (sizes > len(cells) / 2)
    is_trusted = is_large[patches] & (patches > 0)
    if is_trusted.all() or not is_trusted.any():
        return np.ones(len(cells), dtype=bool)
    coarse_shape = (grid.shape[0] // 4 + 1, grid.shape[1] // 4 + 1)
    x, y, z = means / np.array([[4], [4], [1]], dtype=np.float32)
    trusted = _fitted(_pooled(np.array([x, y, z])[:, is_trusted], coarse_shape), coarse_shape)
    is_checked = _near(grid, cells[is_trusted], CHECKED_REACH).ravel()[cells]
    return is_trusted | ~is_checked | (np.abs(z - interpolated(trusted, x, y)) < MAX_OFFSET)
