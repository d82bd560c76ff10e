"""A scan made ready for drawing."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from octoseg.models.catalogue import choose_model
from octoseg.scan.scan import Scan

SAMPLE_SIZE = 30_000
MAX_REACH = 1e7  # metres; points further out, or not finite, are not drawn


@dataclass(frozen=True, eq=False)
class Cloud:
    scan: Scan
    order: NDArray[np.int32]  # the points that can be drawn, shuffled: any prefix is a fair sample
    box: NDArray[np.float64]  # (2, 3), without the strays
    spacing: float  # typical metres between neighbouring points
    model: str  # the shipped model that suits it
    model_reason: str

    @classmethod
    def of(cls, scan: Scan) -> "Cloud":
        points = scan.local_points
        order = np.arange(len(scan), dtype=np.int32)
        if not -MAX_REACH < points.min() <= points.max() < MAX_REACH:
            order = order[(np.abs(points) < MAX_REACH).all(axis=1)]
        np.random.default_rng(0).shuffle(order)
        sample = points[order[:SAMPLE_SIZE]] if len(order) else np.zeros((1, 3))
        box = np.quantile(sample, [0.001, 0.999], axis=0, method="nearest").astype(float)
        # On a surface, a point's fourth neighbour is about one mean spacing away.
        fourth = KDTree(sample).query(sample[:2000], k=[min(5, len(sample))])[0]
        spacing = float(np.median(fourth)) * (len(sample) / max(len(order), 1)) ** 0.5
        _ = scan.colors, scan.intensity  # worked out here, off the GUI thread
        return cls(scan, order, box, spacing, *choose_model(scan))

    @property
    def points(self) -> NDArray[np.float32]:
        return self.scan.local_points

    @property
    def sample(self) -> NDArray[np.int32]:
        return self.order[:SAMPLE_SIZE]
