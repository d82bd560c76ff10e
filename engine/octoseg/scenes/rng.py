"""Seeded random choices, in the words that scene building needs."""

import math
from collections.abc import Mapping, Sequence

import numpy as np


class Rng(np.random.Generator):  # type: ignore[misc]
    def __init__(self, *seed: int) -> None:
        super().__init__(np.random.PCG64(seed))

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.random()

    def log_between(self, low: float, high: float) -> float:
        return math.exp(self.between(math.log(low), math.log(high)))

    def around(self, reach: float) -> float:
        return self.between(-reach, reach)

    def count(self, low: int, high: int) -> int:
        """From `low` to `high`, both included."""
        return low + int(self.random() * (high - low + 1))

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def angle(self) -> float:
        return self.around(math.pi)

    def pick[T](self, options: Sequence[T]) -> T:
        return options[self.count(0, len(options) - 1)]

    def weighted[T](self, weights: Mapping[T, float]) -> T:
        totals = np.cumsum(list(weights.values()))
        return list(weights)[int(np.searchsorted(totals, self.random() * totals[-1]))]
