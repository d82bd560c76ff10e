"""Mask average precision, as the ScanNet benchmark and the SoftGroup authors compute it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from octoseg.labels.instances import Instances
from octoseg.labels.labels import UNLABELLED, Labels
from octoseg.metrics.overlaps import Overlaps

AP_THRESHOLDS = tuple(np.arange(0.5, 0.925, 0.05))


def average_precision(
    scenes: Sequence[Overlaps], classes: Collection[int], threshold: float, min_size: int = 100
) -> float:
    """AP at one IoU threshold over the objects of `classes` together. NaN if there are none."""
    outcomes: list[tuple[float, bool]] = []
    true_count = 0
    for scene in scenes:
        outcomes += _match(scene, list(classes), threshold, min_size)
        true_count += int(
            (np.isin(scene.true_classes, list(classes)) & (scene.true_sizes >= min_size)).sum()
        )
    if true_count == 0 or not outcomes:
        return 0.0 if true_count else float("nan")
    confidences, is_hit = np.array(sorted(outcomes, reverse=True)).T
    ends = np.flatnonzero(np.diff(confidences, append=-np.inf))  # the last of each confidence
    hits = is_hit.cumsum()[ends]
    return float(np.trapezoid([1, *hits / (ends + 1)], [0, *hits / true_count]))


def precision_summary(
    scenes: Sequence[Overlaps], classes: Collection[int], min_size: int = 100
) -> dict[str, float]:
    """AP, AP50 and AP25."""
    strict = [
        average_precision(scenes, classes, threshold, min_size) for threshold in AP_THRESHOLDS
    ]
    loose = average_precision(scenes, classes, 0.25, min_size)
    return {"AP": float(np.mean(strict)), "AP50": strict[0], "AP25": loose}


def _match(
    scene: Overlaps, classes: list[int], threshold: float, min_size: int
) -> list[tuple[float, bool]]:
    """The confidence of each counted prediction, and whether it is a hit."""
    is_counted = np.isin(scene.predicted_classes, classes) & (scene.predicted_sizes >= min_size)
    is_close = (scene.ious > threshold) & is_counted[scene.predictions]
    is_small = scene.true_sizes[scene.truths] < min_size

    best: dict[int, float] = {}
    consumed: set[int] = set()
    misses = []
    for truth, prediction in np.column_stack([scene.truths, scene.predictions])[
        is_close & ~is_small
    ].tolist():
        confidence = float(scene.confidences[prediction])
        if prediction in consumed:
            continue
        if truth in best:
            misses.append(min(best[truth], confidence))
            best[truth] = max(best[truth], confidence)
        else:
            best[truth] = confidence
            consumed.add(prediction)

    excused = scene.void_shared + np.bincount(
        scene.predictions, scene.shared * is_small, len(is_counted)
    )
    is_false = is_counted & (excused <= threshold * scene.predicted_sizes)
    is_false[scene.predictions[is_close]] = False
    misses += scene.confidences[is_false].tolist()
    return [(confidence, True) for confidence in best.values()] + [
        (confidence, False) for confidence in misses
    ]


def pooled_ap50(pairs: Iterable[tuple[Labels, Labels]], min_size: int = 100) -> float:
    """Of (predicted, true) labels, over the classes in which the truth has instances.

    Classes are matched by name. Where the two share no name, they are ignored.
    """
    scenes = []
    numbers = {UNLABELLED: 0}
    for predicted, true in pairs:
        is_named_alike = bool(set(predicted.classes[1:]) & set(true.classes))
        sides = []
        for labels in (predicted, true):
            table = np.array(
                [numbers.setdefault(name, len(numbers)) * is_named_alike for name in labels.classes]
            )
            instances = Instances.of_labels(labels.instance, labels.semantic, labels.confidence)
            sides.append(replace(instances, classes=table[instances.classes]))
        scenes.append(
            Overlaps.between(sides[0], sides[1], np.zeros(len(true.instance), dtype=bool))
        )
    classes = {label for scene in scenes for label in scene.true_classes.tolist()}
    return average_precision(scenes, classes, 0.5, min_size)
