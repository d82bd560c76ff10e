"""Square cells over the plan of a scan's local points."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.labels.instances import Floats

POINTS_AT_ONCE = 2**17  # so that the temporaries never leave the cache
MIN_CELL_LIMIT = 2**20  # beyond this, a grid has no more cells than half its points
MARGIN = 8  # empty cells on every side


class Grid(NamedTuple):
    corner: tuple[float, float]
    cell: float  # metres
    shape: tuple[int, int]  # cells along x and y

    @classmethod
    def over(cls, points: Floats, cell: float) -> "Grid":
        """Around finite points, with larger cells where so many would be out of proportion."""
        low = np.array([points[:, 0].min(), points[:, 1].min()], dtype=float)
        size = np.array([points[:, 0].max(), points[:, 1].max()]) - low
        most = max(MIN_CELL_LIMIT, len(points) // 2)
        cell = max(cell, math.sqrt(size.prod() / most), 4 * MARGIN * size.max() / most)
        x, y = (low - MARGIN * cell).tolist()
        rows, columns = (size // cell + 2 * MARGIN + 1).astype(int).tolist()
        return cls(corner=(x, y), cell=float(cell), shape=(rows, columns))

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]

    def places(self, points: Floats) -> tuple[Floats, Floats]:
        """In cells from the corner, along x and y."""
        x, y = ((points[:, axis] - self.corner[axis]) / self.cell for axis in (0, 1))
        return x, y

    def cells_of(self, points: Floats) -> NDArray[np.intp]:
        """Flat indices. A point outside the grid gets the nearest cell."""
        x, y = self.places(points)
        rows = x.clip(0, self.shape[0] - 1).astype(np.intp)
        return rows * self.shape[1] + y.clip(0, self.shape[1] - 1).astype(np.intp)

    def occupied(self, points: Floats) -> NDArray[np.bool_]:
        is_occupied = np.zeros(self.size, dtype=bool)
        for part in parts_of(points):
            is_occupied[self.cells_of(part)] = True
        return is_occupied.reshape(self.shape)


def parts_of(values: NDArray[Any]) -> Iterator[NDArray[Any]]:
    for begin in range(0, len(values), POINTS_AT_ONCE):
        yield values[begin : begin + POINTS_AT_ONCE]


def interpolated(raster: Floats, x: Floats, y: Floats) -> Floats:
    """Bilinear, at places in cells from the corner. The values stand at the cells' centres."""
    x = np.clip(x - 0.5, 0, raster.shape[0] - 1.01)
    y = np.clip(y - 0.5, 0, raster.shape[1] - 1.01)
    rows = np.floor(x)
    columns = np.floor(y)
    x -= rows
    y -= columns
    width = raster.shape[1]
    first = rows.astype(np.intp) * width + columns.astype(np.intp)
    values = raster.ravel()
    near = values.take(first) * (1 - y) + values.take(first + 1) * y
    far = values.take(first + width) * (1 - y) + values.take(first + width + 1) * y
    return near + (far - near) * x


def spread(is_set: NDArray[np.bool_], cells: int) -> NDArray[np.bool_]:
    """A dilation by a square, over the last two axes."""
    result = is_set.copy()
    for view in (result, result.swapaxes(-1, -2)):
        done = 0
        while done < cells:
            step = min(done + 1, cells - done)
            view[..., step:] |= view[..., :-step]
            view[..., :-step] |= view[..., step:]
            done += step
    return result


def closed(is_set: NDArray[np.bool_], cells: int) -> NDArray[np.bool_]:
    """With its gaps of up to twice so many cells filled."""
    return ~spread(~spread(is_set, cells), cells)


def without_holes(is_set: NDArray[np.bool_]) -> NDArray[np.bool_]:
    # Most scans have none, and the import below takes longer than measuring a tile.
    is_enclosed = ~is_set
    for axis in (0, 1):
        is_enclosed &= np.logical_or.accumulate(is_set, axis)
        is_enclosed &= np.flip(np.logical_or.accumulate(np.flip(is_set, axis), axis), axis)
    if not is_enclosed.any():
        return is_set

    from scipy import ndimage

    regions = ndimage.label(np.pad(~is_set, 1, constant_values=True))[0]
    return regions[1:-1, 1:-1] != regions[0, 0]
