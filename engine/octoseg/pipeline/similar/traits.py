"""Whole objects compared by their size and colour."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from octoseg.models.features import DARK
from octoseg.pipeline.similar.likeness import box_sides

# How much objects of one kind differ at least, on a log scale.
SIZE_SPREADS = (0.25, 0.3, 0.22, 0.4)  # length, width, height and the number of voxels
COLOR_SPREADS = (0.07, 0.07, 0.4)  # red and blue against the mean, and brightness

type Traits = NDArray[np.float64]


def traits_of(
    points: NDArray[np.floating], colors: NDArray[np.number] | None, size: float
) -> Traits:
    """Of (n, 3) points, with colours from 0 to 255. Nothing finer than voxels of `size` counts."""
    voxels = len(np.unique(np.floor(points / size).astype(np.int64) @ (1, 2**20, 2**40)))
    traits = [*(box_sides(points) + size), voxels + 2]
    if colors is not None:
        red, green, blue = np.median(colors, axis=0) + DARK
        brightness = (red + green + blue) / 3
        traits += [red / brightness, blue / brightness, brightness]
    return np.log(traits)


def unlikeness(traits: Traits, examples: Sequence[Traits]) -> float:
    """From the nearest example, in spreads. Where the examples vary, a difference counts less."""
    least = np.array([*SIZE_SPREADS, *COLOR_SPREADS])[: len(traits)]
    spreads = np.hypot(least, 0.7 * np.std(examples, axis=0))
    return float(np.linalg.norm((np.array(examples) - traits) / spreads, axis=1).min())
