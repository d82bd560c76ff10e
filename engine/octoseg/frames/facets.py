"""Which way a scan's surfaces face, from a sample of its points."""

import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

NEIGHBOURS = 14

type Points = NDArray[np.floating[Any]]


def nearest(points: Points, among: Points, count: int) -> tuple[Points, NDArray[np.uint32]]:
    """Distances and indices, a row a point."""
    # SciPy takes longer to import than a first picture may, but a bare GPU server has only that.
    # On macOS pykdtree brings a second OpenMP beside torch's, which ends the process.
    use_pykdtree = sys.platform != "darwin" and find_spec("pykdtree")
    library = import_module("pykdtree.kdtree" if use_pykdtree else "scipy.spatial")
    tree = library.KDTree(np.ascontiguousarray(among))
    distances, indices = tree.query(np.ascontiguousarray(points), min(count, len(among)))
    return distances.reshape(len(points), -1), indices.reshape(len(points), -1)


class Facets(NamedTuple):
    points: Points  # (n, 3)
    normals: NDArray[np.float64]  # (n, 3), either way round
    spreads: NDArray[np.float64]  # (n, 3): the neighbours' variances, from the least to the most

    @classmethod
    def at(cls, points: Points, sample: Points) -> "Facets":
        """The planes through the neighbours that `points` have in `sample`."""
        around = sample.take(nearest(points, sample, NEIGHBOURS)[1], axis=0).astype(float)
        count = around.shape[1]
        around -= np.full((1, count), 1 / count) @ around
        spreads, axes = np.linalg.eigh(around.transpose(0, 2, 1) @ around)
        return cls(points, axes[:, :, 0], spreads.clip(0) / count)

    @property
    def is_flat(self) -> NDArray[np.bool_]:
        return self.spreads[:, 0] < 0.1 * self.spreads[:, 1]
