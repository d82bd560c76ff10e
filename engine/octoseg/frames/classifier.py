"""A small network that scores a reading of a scan: this domain, in this unit, with this way up.

It runs in NumPy. `octoseg.training.frame_classifier` trains it.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from octoseg.data import RESOURCES
from octoseg.frames.shape import Shape
from octoseg.registry import DOMAINS

WEIGHTS = RESOURCES / "models" / "frames.safetensors"
LAYERS = 3
NO_DOMAIN_PRIOR = -2.0  # such scans are rarer in use than in training
CLOSE_RANGE_SPACING = 0.04  # metres, which scans of rooms and objects seldom exceed
SPARSE_ROOM_PRIOR = -3.5  # for each doubling of that spacing
# Each length is given as ramps between these logarithms of metres, so none can run out of range.
KNOTS = np.array([-6, -5, -4, -3, -2, -1, -0.4, 0.2, 0.7, 1.2, 1.7, 2.3, 3, 4, 5, 6, 7.5, 9], "f4")

type Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Classifier:
    weights: Mapping[str, Floats]
    domains: tuple[str, ...]  # the last is for scans of no domain
    levelled: tuple[str, ...]  # the domains whose ground is level, so that a slope is a tilt

    @classmethod
    def load(cls, path: Path) -> "Classifier":
        with safe_open(path, "np") as file:
            names = json.loads(file.metadata()["octoseg"])
            weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        return cls(weights, domains=tuple(names["domains"]), levelled=tuple(names["levelled"]))

    def scores(self, shape: Shape, zeniths: Floats, unit_lengths: Floats) -> Floats:
        """(zeniths, units, domains): log likelihoods, but for a constant."""
        features, lengths = map(np.array, zip(*map(shape.describe, zeniths), strict=True))
        sizes = ramps(lengths[:, None] + np.log(unit_lengths)[:, None])
        scores = forward(self.weights, features[:, None], sizes)
        scores[..., -1] += NO_DOMAIN_PRIOR
        return scores

    def sparseness_priors(self, spacings: Floats) -> Floats:
        """(spacings, domains), from metres between points: in use, a sparse scan is mostly land.

        Training thins rooms so often that water can pass for a floor, and scan lines for walls.
        """
        shares = np.where(np.isin(self.domains, self.levelled), 1, 0.5)
        shares[[name in DOMAINS and DOMAINS[name].is_seen_from_afar for name in self.domains]] = 0
        doublings = np.log2(np.maximum(spacings / CLOSE_RANGE_SPACING, 1))
        return SPARSE_ROOM_PRIOR * np.outer(doublings, shares)


@cache
def shipped_classifier() -> Classifier:
    return Classifier.load(WEIGHTS)


def ramps(log_lengths: Floats) -> Floats:
    """(..., lengths) to (..., lengths * ramps), each from -0.5 to 0.5."""
    rises = ((log_lengths[..., None] - KNOTS[:-1]) / np.diff(KNOTS)).clip(0, 1) - 0.5
    return rises.reshape(*log_lengths.shape[:-1], -1)


def forward(weights: Mapping[str, Any], features: Any, sizes: Any) -> Any:
    """For NumPy arrays and torch tensors alike."""
    hidden = features @ weights["features"] + sizes @ weights["sizes"] + weights["bias_0"]
    for layer in range(1, LAYERS):
        hidden = hidden.clip(0) @ weights[f"layer_{layer}"] + weights[f"bias_{layer}"]
    return hidden
