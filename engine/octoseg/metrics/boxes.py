"""Average precision of the instances' axis-aligned boxes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from octoseg.scan.instances import Floats, Instances, Ints


@dataclass(frozen=True)
class BoxMatches:
    """For each predicted box of a scene, the true box of its class that it overlaps most."""

    classes: Ints
    confidences: Floats
    truths: Ints
    ious: Floats
    true_classes: Ints

    @classmethod
    def between(cls, predicted: Instances, true: Instances, points: Floats) -> "BoxMatches":
        true_low, true_high = _boxes(true, points)
        true_volumes = (true_high - true_low).prod(axis=1)
        truths, ious = np.zeros(len(predicted), dtype=int), np.zeros(len(predicted))
        for index, (low, high) in enumerate(zip(*_boxes(predicted, points), strict=True)):
            near = np.flatnonzero((true_low[:, 0] < high[0]) & (true_high[:, 0] > low[0]))
            near = near[true.classes[near] == predicted.classes[index]]
            if len(near):
                shared = (
                    (np.minimum(high, true_high[near]) - np.maximum(low, true_low[near]))
                    .clip(0)
                    .prod(axis=1)
                )
                own = shared / np.maximum((high - low).prod() + true_volumes[near] - shared, 1e-30)
                truths[index], ious[index] = near[own.argmax()], own.max()
        return cls(predicted.classes, predicted.confidences, truths, ious, true.classes)


def box_average_precision(scenes: Sequence[BoxMatches], label: int, threshold: float) -> float:
    """NaN if the truth has no instance of the class."""
    true_count = sum(int((scene.true_classes == label).sum()) for scene in scenes)
    if true_count == 0:
        return float("nan")
    boxes = [
        (scene.confidences[index], scene.ious[index], (number, scene.truths[index]))
        for number, scene in enumerate(scenes)
        for index in np.flatnonzero(scene.classes == label)
    ]
    claimed, is_hit = set(), []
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
    return np.fmin.reduceat(members, starts), np.fmax.reduceat(members, starts)
