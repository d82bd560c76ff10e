"""Cutting an instance into a given number of parts."""

import numpy as np
from scipy.cluster.vq import kmeans, vq
from scipy.spatial import KDTree

from octoseg.labels.instances import Floats, Ints

SAMPLE_SIZE = 20_000
SMALLEST_PART = 0.25  # of an even share


def parts_of(points: Floats, count: int) -> Ints:
    """A part for each of (n, 3) points: along gaps where there are any, else into compact lumps."""
    from octoseg.ops import radius_components

    points = np.nan_to_num(points)
    sample = points[np.random.default_rng(0).permutation(len(points))[:SAMPLE_SIZE]]
    extent = float(np.linalg.norm(np.ptp(sample, axis=0))) or 1.0
    for radius in extent * 0.85 ** np.arange(8, 32):
        component = radius_components(sample, radius)
        sizes = np.bincount(component)
        largest = np.argsort(-sizes)[:count]
        if sizes[largest].sum() < 0.9 * len(sample):  # it has begun to crumble
            break
        if len(largest) == count and sizes[largest].min() >= SMALLEST_PART * len(sample) / count:
            is_core = np.isin(component, largest)
            return component[is_core][KDTree(sample[is_core]).query(points)[1]]
    # Objects stand side by side, so height counts for little.
    weights = np.array([1, 1, 0.3])
    return vq(
        points * weights, kmeans(sample * weights, min(count, len(sample)), iter=4, seed=0)[0]
    )[0]
