"""A scan thinned to fine cells, from which any box is cut in a time that its size alone decides."""

import copy
import math
from dataclasses import replace
from itertools import product

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from octoseg.ops.cells import Cells, gather_points, grid_corner
from octoseg.ops.morton import LAST_CELL, cell_keys, encode

SITES_A_VOXEL = 5  # along a side of the model's voxel
BLOCKS_ACROSS = 6  # a box is covered by about this many blocks a side
SPACING_NEIGHBOURS = 12
OUTWARDS = np.array([[-1], [1]])  # times a margin, it widens a box

type Indices = NDArray[np.int64]
type Box = NDArray[np.float64]  # (2, 3) metres: the lowest and the highest corner


class Sites:
    """The occupied cells of (n, 3) points, in Morton order. Those that are used must be finite."""

    def __init__(
        self,
        points: Tensor,
        voxel_size: float,
        colors: Tensor | None = None,
        is_used: Tensor | None = None,
    ) -> None:
        used = None if is_used is None else is_used.nonzero()[:, 0].int()
        if used is not None:
            points = gather_points(points, used)
        self.voxel_size = voxel_size
        self.size = voxel_size / SITES_A_VOXEL
        self._corner = grid_corner(points, self.size)
        self._colors = colors  # (n, 3) from 0 to 255
        self.cells = Cells.of_keys(cell_keys(points, self._corner, self.size))
        self.positions = self.cells.means(points)
        if used is not None:
            self.cells = replace(self.cells, order=used.index_select(0, self.cells.order))

    def __len__(self) -> int:
        return len(self.cells)

    def with_voxel_size(self, voxel_size: float) -> "Sites":
        """The same sites, for objects of another size than the model's."""
        twin = copy.copy(self)
        twin.voxel_size = voxel_size
        return twin

    def at(self, points: Tensor) -> Indices:
        """The sites of some of the points."""
        keys = cell_keys(points, self._corner, self.size)
        return np.searchsorted(self.cells.keys.numpy(), keys.numpy())

    def positions_of(self, sites: Indices) -> Tensor:
        return gather_points(self.positions, torch.from_numpy(sites).int())

    def colors_of(self, sites: Indices) -> Tensor | None:
        """(sites, 3) from 0 to 1."""
        if self._colors is None:
            return None
        return torch.from_numpy(self._colors.numpy()[self.first_points(sites)]).float() / 255

    def first_points(self, sites: Indices) -> NDArray[np.int32]:
        return self.cells.order.numpy()[self.cells.starts.numpy()[sites]]

    def points_of(self, sites: Indices) -> NDArray[np.int32]:
        return runs_of(self.cells, sites)

    def inside(self, box: Box, most: int | None = None) -> Indices:
        """The sites in a box, ascending; or an even sample of them, no more than about `most`."""
        cells = ((box - self._corner.numpy()) / self.size).clip(0, LAST_CELL).astype(np.int64)
        level = max(math.ceil(math.log2((np.ptp(cells, axis=0).max() + 1) / BLOCKS_ACROSS)), 0)
        spans = [range(low, high + 1) for low, high in (cells >> level).T]
        blocks = np.sort(encode(torch.tensor(list(product(*spans)))).numpy())
        keys = self.cells.keys.numpy()
        begins = np.searchsorted(keys, blocks << 3 * level)
        ends = np.searchsorted(keys, (blocks << 3 * level) + (8**level - 1), side="right")
        step = 1 if most is None else int((ends - begins).sum()) // most + 1
        sites = _ranges(-(-begins // step), -(-ends // step)) * step
        is_inside = np.ones(len(sites), dtype=bool)
        for along, (low, high) in zip(self.positions_of(sites).numpy().T, box.T, strict=True):
            is_inside &= (along >= np.float32(low)) & (along <= np.float32(high))
        return sites[is_inside]

    def spacing_at(self, site: int) -> float:
        """Metres between neighbouring sites there, if they lie on a surface."""
        centre = self.positions[site]
        for reach in self.voxel_size * np.array([2, 12]):
            near = self.inside(centre.numpy() + reach * OUTWARDS)
            if len(near) > SPACING_NEIGHBOURS:
                distances = (self.positions_of(near) - centre).norm(dim=1)
                radius = float(distances.kthvalue(SPACING_NEIGHBOURS + 1).values)
                return radius * math.sqrt(math.pi / SPACING_NEIGHBOURS)
        return self.voxel_size


def runs_of(cells: Cells, chosen: Indices) -> NDArray[np.int32]:
    """The items of some cells."""
    starts = cells.starts.numpy()
    return cells.order.numpy()[_ranges(starts[chosen], starts[chosen + 1])]


def _ranges(begins: NDArray[np.integer], ends: NDArray[np.integer]) -> Indices:
    """All the whole numbers of each range, joined."""
    lengths = (ends - begins).astype(np.int64)
    return np.repeat(ends - lengths.cumsum(), lengths) + np.arange(lengths.sum())
