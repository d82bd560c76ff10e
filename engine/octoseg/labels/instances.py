"""Instances as sets of points."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Ints = NDArray[np.integer[Any]]
type Floats = NDArray[np.floating[Any]]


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
        ids = instance[points]
        width = int(semantic.max(initial=0)) + 1
        if ids.max(initial=0) < len(instance):  # counting is far quicker than sorting
            owners = (np.bincount(ids) > 0).cumsum()[ids] - 1
        else:
            owners = np.unique(ids, return_inverse=True)[1]
        count = int(owners.max(initial=-1)) + 1
        votes = np.bincount(owners * width + semantic[points], minlength=count * width)
        confidences = np.ones(count)
        if confidence is not None:
            confidences[owners] = confidence[points]
        return cls(owners, points, votes.reshape(count, width).argmax(axis=1), confidences)

    def __len__(self) -> int:
        return len(self.classes)

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.owners, minlength=len(self))
