"""Whether colour or intensity helps to tell some examples from their surroundings."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from octoseg.models.base import Network
from octoseg.pipeline.similar.likeness import Described, likeness
from octoseg.training.teaching.specialists.surroundings import APPEARANCES, Surroundings

MOST_SCANS = 6
RECALL = 0.6  # of the held-back voxels, at which false alarms are counted
HARMLESS_ALARMS = 0.25  # for each voxel of the examples


def helpful_appearance(
    parts: Sequence[Surroundings], backbone: Network, *, size: float, backend: str, gain: float
) -> str | None:
    """The input feature, if any, that leaves at most 1 / `gain` of the false alarms.

    A quick classifier is fitted to each half of the examples, and tried on the other half.
    """
    features = [name for name in APPEARANCES if all(name in part.appearances for part in parts)]
    if not features:
        return None
    alarms: dict[str | None, float] = defaultdict(float)
    for part in islice(filter(lambda part: part.crop.scene.instance.any(), parts), MOST_SCANS):
        scene = part.crop.scene
        described = Described.of(torch.from_numpy(scene.points), backbone, size, backend)
        firsts = described.voxelized.cells.first_items.numpy()
        instance = scene.instance[firsts]
        ids = np.unique(instance[instance > 0])
        # One example alone is tried on itself.
        halves = [ids[0::2], ids[1::2]] if len(ids) > 1 else [ids, ids]
        folds = [torch.from_numpy(np.isin(instance, half)) for half in halves]
        is_other = torch.from_numpy(scene.semantic[firsts] == 1)
        if not (folds[0].any() and is_other.any()):
            continue
        for feature in (None, *features):
            colors = torch.from_numpy(part.appearances[feature]) if feature else None
            descriptions = described.with_colors(colors, feature or "")
            alarms[feature] += _false_alarms(descriptions, folds, is_other)
    best = min(features, key=lambda feature: alarms[feature])
    return best if 0 < alarms[best] * gain < alarms[None] else None


def _false_alarms(descriptions: Tensor, folds: list[Tensor], is_other: Tensor) -> float:
    count = HARMLESS_ALARMS * sum(int(fold.sum()) for fold in folds)
    for fitted, held_back in (folds, folds[::-1]):
        scores = likeness(descriptions, is_example=fitted, is_other=is_other)
        count += int((scores[is_other] > scores[held_back].quantile(1 - RECALL)).sum())
    return count
