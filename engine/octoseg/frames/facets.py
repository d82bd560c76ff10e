"""Which way a scan's surfaces face, from a sample of its points."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

NEIGHBOURS = 20


def nearest(
    points: NDArray[np.floating[Any]], among: NDArray[np.floating[Any]], count: int
) -> tuple[NDArray[np.floating[Any]], NDArray[np.uint32]]:
    """Distances and indices, a row a point."""
    # SciPy takes longer to import than a first picture may, but a bare GPU server has only that.
    library = import_module("pykdtree.kdtree" if find_spec("pykdtree") else "scipy.spatial")

    found = library.KDTree(np.ascontiguousarray(among)).query(
        np.ascontiguousarray(points), min(count, len(among))
    )
    distances, indices = (own.reshape(len(points), -1) for own in found)
    return distances, indices


class Facets(NamedTuple):
    points: NDArray[np.floating[Any]]  # (n, 3)
    normals: NDArray[np.float64]  # (n, 3), either way round
    is_flat: NDArray[np.bool_]

    @classmethod
    def at(cls, points: NDArray[np.floating[Any]], sample: NDArray[np.floating[Any]]) -> "Facets":
        """The planes through the neighbours that `points` have in `sample`."""
        around = sample[nearest(points, sample, NEIGHBOURS)[1]].astype(float)
        around -= around.mean(axis=1, keepdims=True)
        spreads, axes = np.linalg.eigh(around.transpose(0, 2, 1) @ around)
        return cls(points, axes[:, :, 0], spreads[:, 0] < 0.1 * spreads[:, 1])

    def are_level(self, up: int = 2, least_rise: float = 0.95) -> NDArray[np.bool_]:
        return self.is_flat & (np.abs(self.normals[:, up]) > least_rise)

    def are_upright(self, up: int = 2) -> NDArray[np.bool_]:
        return self.is_flat & (np.abs(self.normals[:, up]) < 0.2)
