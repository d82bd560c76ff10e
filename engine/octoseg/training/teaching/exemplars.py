"""A few shapes of each taught class, kept in the model so that a later teaching can practise it.

No generator makes such objects, and without them the class would fade.
"""

import base64
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from octoseg.models.spec import ModelSpec
from octoseg.scenes.rng import Rng
from octoseg.training.pasting import Cutout

KEY = "exemplars"  # in a model's recipe
MOST_A_CLASS = 8
MOST_POINTS = 2000


def exemplars_of(spec: ModelSpec) -> list[Cutout]:
    cutouts = []
    with suppress(ValueError, TypeError):  # the header may have been written by anyone
        for class_index, text in spec.recipe.get(KEY, ()):
            points = np.frombuffer(base64.b64decode(text), "<f2").reshape(-1, 3)
            if class_index in spec.object_classes and len(points) and np.isfinite(points).all():
                cutouts.append(Cutout(points.astype(np.float32), class_index))
    return cutouts


def with_exemplars(
    history: dict[str, Any], cutouts: Sequence[Cutout], first_taught: int
) -> dict[str, Any]:
    """The recipe of a new model. Its classes from `first_taught` on are in no generator."""
    counts: Counter[int] = Counter()
    stored = []
    for points, class_index in cutouts:
        counts[class_index] += 1
        if class_index >= first_taught and counts[class_index] <= MOST_A_CLASS:
            thinned = Rng(0).permutation(points)[:MOST_POINTS].astype("<f2")
            stored.append([class_index, base64.b64encode(thinned.tobytes()).decode()])
    before = {key: value for key, value in history.get("before", {}).items() if key != KEY}
    additions = {"before": before, KEY: stored}
    return history | {key: value for key, value in additions.items() if value}
