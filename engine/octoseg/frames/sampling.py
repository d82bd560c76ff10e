"""The part of a sample that shows a scan's shape. The unit need not be known."""

import numpy as np
from numpy.typing import NDArray

PROBES = 1000
MAX_CUTS = 12
MIXED_AXES = np.array([1, 0.6180339887, 0.4142135624])  # along which no two points of a grid meet

type Points = NDArray[np.float64]


def main_cluster(sample: Points) -> Points:
    """Of (n, 2 or 3) finite points in random order: one site, without its far strays."""
    for _ in range(MAX_CUTS):
        is_kept = _fuller_side(sample)
        if is_kept is None:
            break
        sample = sample[is_kept]
    low, high = quantiles(sample[:PROBES].T, 0.05, 0.95)
    reach = 1.5 * (high - low).max()
    columns = sample.T
    is_near = (columns >= (low - reach)[:, None]) & (columns <= (high + reach)[:, None])
    return sample if is_near.all() else sample[is_near.all(axis=0)]


def quantiles(values: Points, *shares: float) -> Points:
    """Along the last axis, a row for each share. Far quicker than NumPy's on small arrays."""
    ordered = np.sort(values)
    return ordered[..., [round(share * (ordered.shape[-1] - 1)) for share in shares]].T


def _fuller_side(sample: Points) -> NDArray[np.bool_] | None:
    """Of a gap that is wider than a site on that side."""
    probes = sample[:PROBES]
    if len(probes) < 100:
        return None
    ordered = np.sort(probes.T)
    steps = np.diff(ordered)
    # Repeats count once: scanners put every missing return at the origin.
    _, distinct = np.unique(probes @ MIXED_AXES[: probes.shape[1]], return_index=True)
    for axis in np.argsort(-steps.max(axis=1)):
        at = steps[axis].argmax()
        cut = ordered[axis, at] + steps[axis, at] / 2
        is_below = probes[:, axis] < cut
        keeps_below = 2 * np.count_nonzero(is_below[distinct]) >= len(distinct)
        side = probes[is_below == keeps_below]
        if len(side) < 20:
            continue
        # The side may hold several sites, so its nearest points to one of them give the size.
        distances = np.abs(side - side[0]).max(axis=1)
        low, high = quantiles(side.T, 0.05, 0.95)
        size = min((high - low).max(), 100 * quantiles(distances, 0.1)[0])
        if steps[axis, at] > 1.5 * size > 0:
            return (sample[:, axis] < cut) == keeps_below
    return None
