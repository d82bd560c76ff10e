"""F1 of instances, for truth that labels only some of the objects."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from octoseg.labels.instances import Ints


class Matches(NamedTuple):
    matched: int
    predicted: int
    true: int

    @classmethod
    def total(cls, scenes: Iterable["Matches"]) -> "Matches":
        return cls(*map(sum, zip(*scenes, strict=True)))

    @property
    def f1(self) -> float:
        return 2 * self.matched / max(self.predicted + self.true, 1)


def matches_on_labelled_points(predicted: Ints, true: Ints, min_size: int) -> Matches:
    """Pairs with an IoU over 0.5. Points of no true instance, and small instances, do not count."""
    is_labelled = true > 0
    ids = np.column_stack([predicted[is_labelled], true[is_labelled]]).astype(np.int64)
    predicted_sizes, true_sizes = (np.bincount(column, minlength=1) for column in ids.T)
    predicted_sizes[0] = 0
    pairs, shared = np.unique(ids, axis=0, return_counts=True)
    sizes = np.column_stack([predicted_sizes[pairs[:, 0]], true_sizes[pairs[:, 1]]])
    is_match = (2 * shared > sizes.sum(axis=1) - shared) & (sizes >= min_size).all(axis=1)
    return Matches(
        matched=int(is_match.sum()),
        predicted=int((predicted_sizes >= min_size).sum()),
        true=int((true_sizes >= min_size).sum()),
    )
