"""A scan made ready for drawing."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.models.catalogue import choose_model
from octoseg.scan.scan import Scan

SAMPLE_SIZE = 100_000
BLOCK_POINTS = 4000
MAX_REACH = 1e7  # metres; points further out, or not finite, are not drawn


class Blocks(NamedTuple):
    """The points by upright columns, each with a ball around it, so that tools can skip most."""

    members: list[NDArray[np.int32]]
    centres: NDArray[np.float32]
    radii: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Cloud:
    scan: Scan
    order: NDArray[np.int32]  # the points that can be drawn, shuffled: any prefix is a fair sample
    model: str  # the shipped model that suits it
    model_reason: str

    @classmethod
    def of(cls, scan: Scan) -> "Cloud":
        points = scan.local_points
        order = np.arange(len(scan), dtype=np.int32)
        if not -MAX_REACH < points.min() <= points.max() < MAX_REACH:
            order = order[(np.abs(points) < MAX_REACH).all(axis=1)]
        np.random.default_rng(0).shuffle(order)
        _ = scan.colors, scan.intensity, scan.spacing  # worked out here, off the GUI thread
        return cls(scan, order, *choose_model(scan))

    @property
    def points(self) -> NDArray[np.float32]:
        return self.scan.local_points

    @property
    def witnesses(self) -> NDArray[np.int32]:
        """A fixed sample, large enough to meet nearly every instance."""
        return self.order[: max(SAMPLE_SIZE, len(self.order) // 40)]

    @cached_property
    def blocks(self) -> Blocks:
        indices, (low, high) = np.sort(self.order), self.scan.core_box[:, :2].astype(np.float32)
        if len(indices) == 0:
            return Blocks([], np.empty((0, 3), np.float32), np.empty(0, np.float32))
        side = int((len(indices) / BLOCK_POINTS) ** 0.5) + 1
        x, y = (
            ((self.points[indices, axis] - low[axis]) * (side / max(high[axis] - low[axis], 1e-6)))
            .clip(0, side - 1)
            .astype(np.int64)
            for axis in (0, 1)
        )
        packed = np.sort((x * side + y) << 32 | indices)
        starts, indices = np.flatnonzero(np.diff(packed >> 32, prepend=-1)), packed.astype(np.int32)
        ordered = self.points.take(indices, axis=0)
        low, high = np.minimum.reduceat(ordered, starts), np.maximum.reduceat(ordered, starts)
        return Blocks(
            np.split(indices, starts[1:]), (low + high) / 2, np.linalg.norm(high - low, axis=1) / 2
        )
