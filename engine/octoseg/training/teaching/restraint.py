"""Taking back the part of a teaching that the user's labels do not need.

The generated scenes that keep old classes alive also fit the weights to the generator, at the cost
of real scans. Weights part of the way back to the old model keep what both knew.
"""

import copy
from collections.abc import Sequence

import numpy as np

from octoseg.models.base import Network
from octoseg.training.examples import Example
from octoseg.training.validation import validate

SHARES = (0.5, 0.75)  # of the way from the old weights to the new
TOLERANCE = 0.03  # in the mean of IoU and AP50


def restrained(old: Network, new: Network, taught: Sequence[Example], backend: str) -> Network:
    """The blend nearest to `old` that fits the `taught` examples about as well as `new` does."""

    def fit_of(network: Network) -> float:
        scores = [own for own in validate(network, taught, backend).values() if np.isfinite(own)]
        return float(np.mean(scores or [1]))

    wanted = fit_of(new) - TOLERANCE
    blends = (blended(old, new, share) for share in SHARES)
    return next((own for own in blends if fit_of(own) >= wanted), new)


def blended(old: Network, new: Network, share: float) -> Network:
    """Layers that have gained a class stay as they were taught."""
    blend, before = copy.deepcopy(new), old.state_dict()
    for name, values in blend.state_dict().items():
        if values.is_floating_point() and values.shape == before[name].shape:
            values.lerp_(before[name], 1 - share)
    return blend
