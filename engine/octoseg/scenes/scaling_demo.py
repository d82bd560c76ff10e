"""A scene in which pyramid scaling matters: one large class beside many small objects."""

from itertools import product
from typing import NamedTuple

import numpy as np

from octoseg.labels.labels import Labels
from octoseg.scan.scan import Scan
from octoseg.scenes.generators import generate, preset_of

DOMAIN = "aerial"
LARGE_CLASS = "building"
SIDE = 56.0  # metres of the generated suburb, so that a fine cell is some pixels wide
ENOUGH_RATIO = 2.5  # of the large class's voxels to the next one's
THRESHOLDS = 3


class ScalingDemo(NamedTuple):
    scan: Scan
    truth: Labels
    thresholds: tuple[int, ...]  # all between the large class and the others


def scaling_demo() -> ScalingDemo:
    """The square of the demo suburb with the most objects, among those that buildings dominate."""
    scan, truth = generate(DOMAIN)
    points = scan.local_points
    voxels = np.floor((points - points.min(axis=0)) / preset_of(DOMAIN).voxel_size).astype(np.int64)
    _, one_a_voxel = np.unique(voxels @ (1, 2**20, 2**40), return_index=True)
    one_a_voxel = one_a_voxel[truth.instance[one_a_voxel] > 0]
    large = truth.classes.index(LARGE_CLASS)

    def inside(corner: tuple[float, ...], plan: np.ndarray) -> np.ndarray:
        return np.all((plan >= corner) & (plan < np.add(corner, SIDE)), axis=1)

    def survey(corner: tuple[float, ...]) -> tuple[float, int, int, int]:
        members = one_a_voxel[inside(corner, points[one_a_voxel, :2])]
        sizes = np.bincount(truth.semantic[members], minlength=len(truth.classes)) + 1
        second = int(np.delete(sizes, large).max())
        objects = len(np.unique(truth.instance[members]))
        return min(sizes[large] / second, ENOUGH_RATIO), objects, second, int(sizes[large])

    starts = (np.linspace(low, high - SIDE, 8) for low, high in scan.core_box[:, :2].T)
    corner = max(product(*starts), key=survey)
    *_, second, largest = survey(corner)
    steps = np.geomspace(second, largest, THRESHOLDS + 2)[1:-1]
    kept = np.flatnonzero(inside(corner, points[:, :2]))
    thresholds = tuple(sorted({int(float(f"{step:.2g}")) for step in steps}))
    return ScalingDemo(Scan.of_points(points[kept]), truth.subset(kept), thresholds)
