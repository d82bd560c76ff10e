"""Sets of points, as their indices in a scan."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Indices = NDArray[np.int32]


def distinct(indices: Indices) -> Indices:
    """`np.unique`, which is many times slower."""
    ordered = np.sort(indices)
    return ordered[np.diff(ordered, prepend=-1) != 0]


def tally(owners: NDArray[Any]) -> dict[int, int]:
    """How often each id above 0 occurs."""
    counts = np.bincount(owners[owners > 0])
    present = counts.nonzero()[0]
    return dict(zip(present.tolist(), counts[present].tolist(), strict=True))


def grouped(owners: NDArray[Any], indices: Indices) -> dict[int, Indices]:
    """The ascending `indices` of each id above 0."""
    sizes = tally(owners)
    is_member = owners > 0
    members = indices[is_member]
    if len(sizes) > 1:
        members = np.sort(owners[is_member].astype(np.int64) << 32 | members).astype(np.int32)
    return dict(
        zip(sizes, np.split(members, np.cumsum(list(sizes.values()), dtype=int)[:-1]), strict=False)
    )
