"""What makes two scans the same: their coordinates, in their order."""

import hashlib
from collections.abc import Iterable

import numpy as np

from octoseg.scan.fields import Coordinate, coordinate
from octoseg.scan.scan import AXES, Scan

STEPS_A_UNIT = 1e6
# No decimal coordinate then lies on the edge of a step, where rounding errors would show.
STEP_SHIFT = 0.456789123
FARTHEST_STEP = 2.0**62
POINTS_AT_ONCE = 2**15  # so that the float64 values never leave the cache


def scan_identity(scan: Scan) -> str:
    """A hash that no header, format, scale or offset changes. Projects store it, so it is fixed."""
    return identity_of(coordinate(scan.fields, axis) for axis in AXES)


def identity_of(coordinates: Iterable[Coordinate]) -> str:
    """From all the x, then all the y and all the z, in parts of any size."""
    digest = hashlib.sha256()
    for stored, scale, offset in coordinates:
        for begin in range(0, len(stored), POINTS_AT_ONCE):
            part = stored[begin : begin + POINTS_AT_ONCE]
            with np.errstate(all="ignore"):
                steps = np.multiply(part, scale * STEPS_A_UNIT, dtype=np.float64)
            steps += offset * STEPS_A_UNIT + STEP_SHIFT
            np.floor(steps, out=steps)
            steps[~(np.abs(steps) < FARTHEST_STEP)] = -1  # NaN too
            digest.update(steps.astype(np.int64).astype("<u4").data)
    return digest.hexdigest()[:32]
