"""A scan made ready for drawing."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from octoseg.models.catalogue import choose_model
from octoseg.scan.scan import Scan

SAMPLE_SIZE = 100_000
MAX_REACH = 1e7  # metres; points further out, or not finite, are not drawn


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
