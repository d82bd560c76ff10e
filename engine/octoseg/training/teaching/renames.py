"""Which of the user's classes are only new names for the model's."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from octoseg.models.spec import ClassSpec, ModelSpec
from octoseg.training.teaching.crops import HALF_SIDE, PseudoLabelled
from octoseg.training.teaching.instance_sizes import InstanceSize

SAME_CLASS_SHARE = 0.7  # of each in the other, for a class to be only another's new name
SAME_CLASS_SIZES = 4.0  # how much their objects' sizes may differ


def is_group(name: str, spec: ModelSpec) -> bool:
    """As ASPRS's vegetation is "shrub+tree"."""
    return "+" in name and set(name.split("+")) <= set(spec.class_names)


def find_renames(
    samples: Sequence[PseudoLabelled], base: ModelSpec, sizes: dict[str, list[InstanceSize]]
) -> dict[str, str]:
    """Old to new: the user's class is nearly all of one of the model's, and the reverse."""
    listed = dict.fromkeys(name for crop, _ in samples for name in crop.classes)
    reviewed: Counter[str] = Counter()
    for crop, _ in samples:
        counts = np.bincount(crop.scene.semantic[crop.is_truth])
        reviewed.update(dict(zip(crop.classes, counts, strict=False)))
    renames: dict[str, str] = {}
    for name in listed:
        if name in base.class_names or is_group(name, base):
            continue
        # A class that was renamed as a whole need not have been reviewed.
        inside, around = _overlaps(
            samples, name, only_truth=bool(reviewed[name]), voxel_size=base.voxel_size
        )
        index = inside[1:].argmax() + 1
        old = base.classes[index - 1]
        if (
            inside[index] > SAME_CLASS_SHARE * max(inside.sum(), around[index])
            and (old.is_object == bool(sizes[name]) if reviewed[name] else old.name not in listed)
            and _is_of_like_size(old, sizes[name])
            and reviewed[old.name] <= reviewed[name] / 50
        ):
            renames.setdefault(old.name, name)
    return renames


def _is_of_like_size(old: ClassSpec, sizes: list[InstanceSize]) -> bool:
    if not sizes or not old.mean_voxels:
        return True
    voxels = [size.voxels for size in sizes]
    # Fragments would drag a plain mean down, and a few giants would lift a weighted one.
    low = np.mean(voxels) / SAME_CLASS_SIZES
    high = np.average(voxels, weights=voxels) * SAME_CLASS_SIZES
    return bool(low <= old.mean_voxels <= high)


def _overlaps(
    samples: Sequence[PseudoLabelled], name: str, *, only_truth: bool, voxel_size: float
) -> np.ndarray:
    """By the model's classes: the points that are the user's `name`, and all around those."""
    counts = np.zeros((2, len(samples[0].pseudo_labels.classes)))
    for _, of_source in groupby(samples, key=lambda sample: sample.crop.source):
        parts = []
        for crop, pseudo in of_source:
            is_named = crop.scene.semantic == (*crop.classes, name).index(name)
            is_named &= crop.is_truth | (not only_truth)
            parts.append(((crop.scene.points + crop.middle)[:, :2], is_named, pseudo.semantic))
        plan, is_named, predicted = map(np.concatenate, zip(*parts, strict=True))
        if is_named.any():
            low = plan[is_named].min(axis=0)
            high = plan[is_named].max(axis=0)
            reach = np.maximum((high - low) / 2, HALF_SIDE * voxel_size)
            is_around = (np.abs(plan - (low + high) / 2) <= reach).all(axis=1)
            counts[0] += np.bincount(predicted[is_named], minlength=counts.shape[1])
            counts[1] += np.bincount(predicted[is_around], minlength=counts.shape[1])
    return counts
