"""The S3DIS measures: coverage, precision and recall, averaged over classes."""

from collections.abc import Collection, Sequence

import numpy as np

from octoseg.labels.instances import Floats, Ints
from octoseg.metrics.overlaps import Overlaps


def coverage_summary(
    scenes: Sequence[Overlaps], classes: Collection[int], min_size: int = 1
) -> dict[str, float]:
    """mCov, mWCov, mPrec and mRec, over the classes that the truth has."""
    rows = [row for label in classes if (row := _of_class(scenes, label, min_size))]
    means = np.mean(rows, axis=0) if rows else np.full(4, np.nan)
    return dict(zip(("mCov", "mWCov", "mPrec", "mRec"), means.tolist(), strict=True))


def _of_class(scenes: Sequence[Overlaps], label: int, min_size: int) -> list[float]:
    coverages = []
    correct = 0
    predicted = 0
    true = 0
    for scene in scenes:
        is_true = scene.true_classes == label
        is_predicted = scene.predicted_classes == label
        is_fragment = scene.true_sizes < min_size  # neither it nor what finds it is scored
        is_true &= ~is_fragment
        is_predicted[scene.predictions[(scene.ious >= 0.5) & is_fragment[scene.truths]]] = False
        if is_true.any():
            covered = _best(scene.ious, scene.truths, len(is_true))[is_true]
            coverages.append(
                (covered.mean(), np.average(covered, weights=scene.true_sizes[is_true]))
            )
        correct += int(
            (_best(scene.ious, scene.predictions, len(is_predicted))[is_predicted] >= 0.5).sum()
        )
        predicted = predicted + int(is_predicted.sum())
        true = true + int(is_true.sum())
    return (
        [*np.mean(coverages, axis=0), correct / max(predicted, 1), correct / true] if true else []
    )


def _best(ious: Floats, owners: Ints, count: int) -> Floats:
    best = np.zeros(count)
    np.maximum.at(best, owners, ious)
    return best
