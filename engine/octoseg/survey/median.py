"""A survey's median point, which puts its voxels where they would be if it were read whole."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from octoseg.labels.instances import Floats
from octoseg.scan.scan import AXES
from octoseg.survey.scratch import Step
from octoseg.survey.spool import Columns, Spool

STANDARD_ERRORS = 5


def median_point(tiles: Sequence[Step], sample: Columns) -> NDArray[np.float64]:
    """Exact, and without noise."""
    medians = {axis: Median(sample[axis][sample["withheld"] == 0]) for axis in AXES}
    for tile in tiles:
        spool = Spool.of(tile.scratch, tile.number)
        for _, points in spool.read():
            is_used = points["withheld"] == 0
            for axis, median in medians.items():
                values = spool.values(points, axis)
                median.add(values[is_used & np.isfinite(values)])
    return np.array([median.value() for median in medians.values()])


class Median:
    """A random sample brackets it, so that all values beyond count as the bracket's ends."""

    def __init__(self, sample: Floats) -> None:
        sample = np.append(sample[np.isfinite(sample)], 0.0)
        reach = min(STANDARD_ERRORS / 2 / math.sqrt(len(sample)), 0.5)
        self._ends = np.quantile(sample, [0.5 - reach, 0.5 + reach], method="nearest")
        self._values = [self._ends]
        self._counts = [np.zeros(2, np.int64)]

    def add(self, values: Floats) -> None:
        is_above = values > self._ends[0]
        inside = values[is_above & (values < self._ends[1])]
        above = np.count_nonzero(is_above)
        self._counts[0] += len(values) - above, above - len(inside)
        distinct, counts = np.unique(inside, return_counts=True)
        self._values.append(distinct)
        self._counts.append(counts)

    def value(self) -> float:
        values = np.concatenate(self._values)
        order = values.argsort()
        up_to = np.concatenate(self._counts)[order].cumsum()
        middle = up_to.searchsorted(up_to[-1] // 2, side="right")
        return float(values[order[min(middle, len(order) - 1)]])
