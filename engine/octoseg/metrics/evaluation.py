"""Every metric, for predicted scans against their true labels."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from octoseg.errors import ScanError
from octoseg.metrics.boxes import BoxMatches, box_average_precision
from octoseg.metrics.classes import class_ious, confusion
from octoseg.metrics.coverage import coverage_summary
from octoseg.metrics.overlaps import Instances, Ints, Overlaps
from octoseg.metrics.precision import precision_summary
from octoseg.metrics.truth import ClassGroup, FileLabels, TruthOptions, read_labels
from octoseg.scan.scan import Scan

MAX_GROUPS = 256


def evaluate(
    pairs: Iterable[tuple[Scan, Scan]], options: TruthOptions, min_size: int = 100
) -> dict[str, Any]:
    """Scores for (predicted, true) scans: by class, their mean, and pooled over all objects.

    Classes are matched by name. Instance scores cover the classes in which the truth has instances.
    """
    groups: list[ClassGroup] = [()]
    overlaps, boxes, counts = [], [], np.zeros((MAX_GROUPS, MAX_GROUPS), dtype=np.int64)
    for predicted_scan, true_scan in pairs:
        if len(predicted_scan) != len(true_scan):
            raise ScanError(
                f"{predicted_scan.path}: has {len(predicted_scan):,} points, but {true_scan.path} has {len(true_scan):,}"
            )
        predicted, true = read_labels(predicted_scan), read_labels(true_scan, options)
        groups += [group for group in true.groups if group not in groups]
        if len(groups) > MAX_GROUPS:
            raise ScanError(f"{true_scan.path}: has more than {MAX_GROUPS - 1} classes")
        predicted_classes, true_classes = _renumbered(predicted, groups), _renumbered(true, groups)
        counts += confusion(
            predicted_classes[~true.is_void], true_classes[~true.is_void], MAX_GROUPS
        )
        found = Instances.of_labels(predicted.instance, predicted_classes, predicted.confidence)
        real = Instances.of_labels(true.instance, true_classes)
        overlaps.append(Overlaps.between(found, real, true.is_void))
        boxes.append(BoxMatches.between(found, real, true_scan.local_points))

    sizes = np.concatenate([scene.true_sizes for scene in overlaps])
    objects = np.concatenate([scene.true_classes for scene in overlaps])[sizes >= min_size]
    object_classes = [label for label in np.unique(objects).tolist() if label]
    rows: dict[str, dict[str, float]] = {}
    for label, iou in enumerate(class_ious(counts)):
        if label and not np.isnan(iou):
            row = rows["+".join(groups[label])] = {"IoU": float(iou)}
            if label in object_classes:
                row |= {
                    "objects": int((objects == label).sum()),
                    **precision_summary(overlaps, [label], min_size),
                }
                row |= {
                    f"box AP{t}": box_average_precision(boxes, label, t / 100) for t in (50, 25)
                }
    return {
        "classes": rows,
        "mean": _means(list(rows.values()))
        | (coverage_summary(overlaps, object_classes) if object_classes else {}),
        "pooled": {
            "objects": int((objects > 0).sum()),
            **precision_summary(overlaps, object_classes, min_size),
        }
        if object_classes
        else {},
    }


def _renumbered(labels: FileLabels, groups: Sequence[ClassGroup]) -> Ints:
    """Each point's class as an index into `groups`, or 0 where none of them holds it."""
    holders = [
        groups.index(own)
        if own in groups
        else next((i for i, g in enumerate(groups) if set(own) <= set(g)), 0)
        for own in labels.groups
    ]
    return np.array(holders)[labels.semantic]


def _means(rows: Sequence[dict[str, float]]) -> dict[str, float]:
    names = dict.fromkeys(name for row in rows for name in row if name != "objects")
    return {name: float(np.mean([row[name] for row in rows if name in row])) for name in names}
