"""High and low noise: single returns scattered above and below the land, with no gap between.

Looking at every point takes a sort, so only a scan whose highest or lowest point is alone gets one.
"""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from octoseg.frames.gaps import FEW_POINTS, ROW, SMALL_SHARE, Points

# Metres. Flat, so that wires and sparse ground have neighbours, and a point under the ground none.
CELL = np.array([4.0, 4.0, 1.0])
POINTS_A_COLUMN = 64  # cells grow where a scan has fewer
LEAST_GROUP = 4  # points in a cell and the 26 around it
ROUNDS = 3  # in thick noise, points keep each other company by chance
# Metres from the lowest and the highest point. The tip of a tree stands further out than a pit.
CLEARANCES = (2.0, 5.0)
KEY_BITS = 20
KEY_STEPS = 2 ** (KEY_BITS * np.arange(2, -1, -1, dtype=np.int64))
NEIGHBOUR_STEPS = np.array(list(product((-1, 0, 1), repeat=3))) @ KEY_STEPS


def has_lone_extreme(points: Points, extremes: Points) -> bool:
    """Whether the lowest or highest of (n, 3) metres is alone. See `gaps.extremes_of`."""
    if len(points) < FEW_POINTS:
        return False
    ends = zip(extremes[..., 2], (-1, 1), CLEARANCES, strict=True)
    for heights, sign, clearance in ends:
        limit = sign * (np.fmax.reduce(sign * heights) - clearance)
        is_beyond = np.greater if sign > 0 else np.less
        if is_beyond(heights, limit).all():
            continue  # so are `ROW` points, which spares most scans the next line
        outermost = points[np.flatnonzero(is_beyond(points[:, 2], limit))]
        if 0 < len(outermost) < ROW:
            offsets = outermost[:, :2] - outermost[(sign * outermost[:, 2]).argmax(), :2]
            if np.count_nonzero(np.hypot(*offsets.T) < 1.5 * CELL[0]) < LEAST_GROUP:
                return True
    return False


def are_isolated(points: Points) -> NDArray[np.bool_]:
    """Of (n, 3) finite metres. None is, where so many would be that the scan is just sparse."""
    keys = _keys(points, CELL)
    cells, counts = np.unique(keys, return_counts=True)
    columns = np.flatnonzero(np.diff(cells >> KEY_BITS, prepend=-1))
    scale = (POINTS_A_COLUMN / np.median(np.add.reduceat(counts, columns))) ** 0.5
    if scale > 1:
        keys = _keys(points, CELL * scale)
        cells, counts = np.unique(keys, return_counts=True)

    sparse = np.flatnonzero(counts < LEAST_GROUP)
    for _ in range(ROUNDS):
        totals = np.zeros(len(sparse), dtype=counts.dtype)
        for step in NEIGHBOUR_STEPS:
            wanted = cells[sparse] + step
            found = np.searchsorted(cells, wanted).clip(max=len(cells) - 1)
            totals += counts[found] * (cells[found] == wanted)
        counts[sparse[totals < LEAST_GROUP]] = 0
    is_isolated = np.isin(keys, cells[counts == 0])
    return is_isolated & (is_isolated.mean() < SMALL_SHARE)


def _keys(points: Points, cell: NDArray[np.float64]) -> NDArray[np.int64]:
    half = 2 ** (KEY_BITS - 1)
    keys = np.zeros(len(points), dtype=np.int64)
    for values, side, step in zip(points.T, cell.tolist(), KEY_STEPS, strict=True):
        keys += (np.floor(values / side).clip(1 - half, half - 2).astype(np.int64) + half) * step
    return keys
