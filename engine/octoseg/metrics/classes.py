"""Scores of the classes alone."""

import numpy as np

from octoseg.labels.instances import Floats, Ints


def confusion(predicted: Ints, true: Ints, class_count: int) -> Ints:
    """Counts of points, a row a true class."""
    pairs = true.astype(np.int64) * class_count + predicted
    return np.bincount(pairs, minlength=class_count**2).reshape(class_count, class_count)


def class_ious(counts: Ints) -> Floats:
    """From a `confusion`. NaN for a class that the truth lacks."""
    true = counts.sum(axis=1)
    hits = counts.diagonal()
    return np.where(true > 0, hits / np.maximum(true + counts.sum(axis=0) - hits, 1), np.nan)
