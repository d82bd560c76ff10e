"""Weight interpolation: taking back the part of a teaching that the user's labels do not need.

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


def nearest_interpolation(
    *, old: Network, new: Network, examples: Sequence[Example], backend: str
) -> Network:
    """The one nearest to `old` that fits the examples about as well as `new` does."""

    def fit_of(network: Network) -> float:
        scores = validate(network, examples, backend).values()
        return float(np.mean([score for score in scores if np.isfinite(score)] or [1]))

    wanted = fit_of(new) - TOLERANCE
    candidates = (interpolated(old=old, new=new, share=share) for share in SHARES)
    return next((network for network in candidates if fit_of(network) >= wanted), new)


def interpolated(*, old: Network, new: Network, share: float) -> Network:
    """Layers that have gained a class stay as they were taught."""
    network = copy.deepcopy(new)
    before = old.state_dict()
    for name, values in network.state_dict().items():
        if values.is_floating_point() and values.shape == before[name].shape:
            values.lerp_(before[name], 1 - share)
    return network
