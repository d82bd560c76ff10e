"""Average precision of the instances' axis-aligned boxes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.spatial import KDTree

from octoseg.labels.instances import Floats, Instances, Ints

LEAST_IOU = 0.25  # the lowest threshold that is scored


@dataclass(frozen=True)
class BoxMatches:
    """For each predicted box of a scene, the true box of its class that it overlaps most."""

    classes: Ints
    confidences: Floats
    truths: Ints
    ious: Floats
    true_classes: Ints  # 0 for one that is too small to score

    @classmethod
    def between(
        cls, predicted: Instances, true: Instances, points: Floats, min_size: int = 1
    ) -> "BoxMatches":
        low, high = _boxes(predicted, points)
        true_low, true_high = _boxes(true, points)
        # Boxes whose centres are further apart than this cannot reach `LEAST_IOU`.
        reach = (high - low).max(axis=1) * (1 / LEAST_IOU - 1) / 2
        near = KDTree((true_low + true_high) / 2).query_ball_point((low + high) / 2, reach, np.inf)
        prediction = np.repeat(np.arange(len(near)), list(map(len, near)))
        other = np.fromiter(chain.from_iterable(near), int)
        sides = np.minimum(high[prediction], true_high[other]) - np.maximum(
            low[prediction], true_low[other]
        )
        shared = sides.clip(0).prod(axis=1) * (predicted.classes[prediction] == true.classes[other])
        volumes = (high - low).prod(axis=1)[prediction] + (true_high - true_low).prod(axis=1)[other]
        pair_ious = shared / np.maximum(volumes - shared, 1e-30)
        order = np.lexsort((other, -pair_ious))
        best = order[np.unique(prediction[order], return_index=True)[1]]
        truths = np.zeros(len(predicted), dtype=int)
        ious = np.zeros(len(predicted))
        truths[prediction[best]] = other[best]
        ious[prediction[best]] = pair_ious[best]
        true_classes = np.where(true.sizes < min_size, 0, true.classes)
        return cls(predicted.classes, predicted.confidences, truths, ious, true_classes)


def box_average_precision(scenes: Sequence[BoxMatches], label: int, threshold: float) -> float:
    """NaN if the truth has no instance of the class."""
    true_count = sum(int((scene.true_classes == label).sum()) for scene in scenes)
    if true_count == 0:
        return float("nan")
    boxes = [
        (scene.confidences[index], scene.ious[index], (number, scene.truths[index]))
        for number, scene in enumerate(scenes)
        for index in np.flatnonzero(scene.classes == label)
        if scene.ious[index] <= threshold or scene.true_classes[scene.truths[index]]
    ]
    claimed = set()
    is_hit = []
    for _, iou, truth in sorted(boxes, key=lambda box: -box[0]):
        is_hit.append(iou > threshold and truth not in claimed)
        if is_hit[-1]:
            claimed.add(truth)
    precision = np.cumsum(is_hit) / np.arange(1, len(is_hit) + 1)
    envelope = np.maximum.accumulate(precision[::-1])[::-1]
    return float((envelope * is_hit).sum() / true_count)


def _boxes(instances: Instances, points: Floats) -> tuple[Floats, Floats]:
    members = points[instances.points[instances.owners.argsort(kind="stable")]].astype(float)
    starts = instances.sizes.cumsum() - instances.sizes
    low, high = (
        np.nan_to_num(ends.reduceat(members, starts), posinf=0, neginf=0)
        for ends in (np.fmin, np.fmax)
    )
    return low, high
