"""Which way a scan's surfaces face, from a sample of its points."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

NEIGHBOURS = 20


class Facets(NamedTuple):
    points: NDArray[np.floating[Any]]  # (n, 3)
    normals: NDArray[np.float64]  # (n, 3), either way round
    is_flat: NDArray[np.bool_]

    @classmethod
    def at(cls, points: NDArray[np.floating[Any]], sample: NDArray[np.floating[Any]]) -> "Facets":
        """The planes through the neighbours that `points` have in `sample`."""
        from scipy.spatial import KDTree

        ranks = range(1, min(len(sample), NEIGHBOURS) + 1)
        tree = KDTree(sample, balanced_tree=False, compact_nodes=False)
        around = sample[tree.query(points, k=ranks)[1]].astype(float)
        around -= around.mean(axis=1, keepdims=True)
        spreads, axes = np.linalg.eigh(around.transpose(0, 2, 1) @ around)
        return cls(points, axes[:, :, 0], spreads[:, 0] < 0.1 * spreads[:, 1])

    def are_level(self, up: int = 2, least_rise: float = 0.95) -> NDArray[np.bool_]:
        return self.is_flat & (np.abs(self.normals[:, up]) > least_rise)

    def are_upright(self, up: int = 2) -> NDArray[np.bool_]:
        return self.is_flat & (np.abs(self.normals[:, up]) < 0.2)
