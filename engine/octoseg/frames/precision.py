"""World coordinates that were rounded to float32, which leaves the points in stripes."""

import numpy as np
from numpy.typing import NDArray

from octoseg.frames.frame import Frame
from octoseg.frames.sampling import main_cluster, quantiles


def rounding_step(sample: NDArray[np.float64], frame: Frame, count: int, is_float32: bool) -> float:
    """Metres between the stripes, or 0 if they are too fine to show among `count` points.

    `sample` is (n, 3), in the file's own coordinates. A copy in a finer format keeps the stripes.
    """
    sample = main_cluster(sample)
    position = sample[0]
    matrix = frame.matrix_at(position)
    steps = np.spacing(np.abs(position).astype(np.float32)).astype(float)
    is_rounded = (np.abs(sample - sample.astype(np.float32)) <= 0.02 * steps).all(axis=0)
    is_rounded &= (sample != position).any(axis=0) | is_float32
    step = float((steps * is_rounded * np.linalg.norm(matrix, axis=0)).max())
    low, high = quantiles(matrix[:2] @ (sample - position).T, 0.01, 0.99)
    spacing = float(np.prod(high - low) / max(count, 1)) ** 0.5
    # The points of a raster lie on round numbers too, but no closer than its cells.
    return step if step > spacing * (0.5 if is_float32 else 1.2) else 0.0
