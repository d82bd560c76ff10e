"""Instances as sets of points."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Instances:
    """Instances as (owner, point) pairs, so that they may overlap."""

    owners: Ints  # (pairs,), from 0
    points: Ints  # (pairs,)
    classes: Ints  # (instances,)
    confidences: Floats  # (instances,)

    @classmethod
    def of_labels(
        cls, instance: Ints, semantic: Ints, confidence: Floats | None = None
    ) -> "Instances":
        """From one id a point, 0 or less for none. An instance has its commonest class."""
        points = np.flatnonzero(instance > 0)
        _, first, owners = np.unique(instance[points], return_index=True, return_inverse=True)
        votes = np.zeros((len(first), int(semantic.max(initial=0)) + 1), dtype=np.int64)
        np.add.at(votes, (owners, semantic[points]), 1)
        confidences = np.ones(len(first)) if confidence is None else confidence[points[first]]
        return cls(owners, points, votes.argmax(axis=1), confidences)

    def __len__(self) -> int:
        return len(self.classes)

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.owners, minlength=len(self))
