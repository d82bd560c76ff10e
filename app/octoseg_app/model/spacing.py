"""How far apart the points are around each one: near a scanner they are much denser."""

import numpy as np
from numpy.typing import NDArray

from octoseg.frames.facets import nearest
from octoseg_app.model.cloud import POINTS_AT_ONCE, SAMPLE_SIZE, Cloud

LEAST = 0.5  # times the scan's typical spacing
MOST = 1.8
FACTORS = np.geomspace(LEAST, MOST, 256, dtype=np.float32)
CELL_SPACINGS = 4  # of the sample, so that a cell on a surface holds some of it
SLOT_BITS = 21
PRIMES = np.array([73856093, 19349663, 83492791], np.uint32)


def local_spacings(cloud: Cloud) -> NDArray[np.uint8] | None:
    """An index into `FACTORS` for each point. None for a mesh, whose filling is even."""
    sample = cloud.points[cloud.order[:SAMPLE_SIZE]]
    if len(cloud.scan.filling.points) or len(sample) < 100:
        return None
    fourth = nearest(sample, sample, 5)[0][:, -1]
    typical = float(np.median(fourth))
    if typical == 0:
        return None
    cell = CELL_SPACINGS * typical
    slots = _slots(sample, cell)
    codes = np.searchsorted(FACTORS[:-1], fourth / typical)
    counts = np.bincount(slots, minlength=2**SLOT_BITS)
    sums = np.bincount(slots, weights=codes, minlength=2**SLOT_BITS)
    unseen = np.searchsorted(FACTORS, 1.3)  # a cell that the sample missed is sparse, or an edge
    table = np.where(counts > 0, sums / np.maximum(counts, 1), unseen).astype(np.uint8)
    starts = range(0, len(cloud.points), POINTS_AT_ONCE)
    return np.concatenate(
        [table[_slots(cloud.points[start : start + POINTS_AT_ONCE], cell)] for start in starts]
    )


def _slots(points: NDArray[np.float32], cell: float) -> NDArray[np.uint32]:
    """A hash of each point's cell."""
    with np.errstate(invalid="ignore"):
        x, y, z = (np.floor(points / cell).astype(np.int32).view(np.uint32) * PRIMES).T
    return (x ^ y ^ z) % 2**SLOT_BITS
