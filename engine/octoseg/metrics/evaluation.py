"""Every metric, for predicted scans against their true labels."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from octoseg.errors import ScanError
from octoseg.labels.instances import Instances, Ints
from octoseg.labels.labels import Labels
from octoseg.metrics.boxes import BoxMatches, box_average_precision
from octoseg.metrics.classes import class_ious, confusion
from octoseg.metrics.coverage import coverage_summary
from octoseg.metrics.overlaps import Overlaps
from octoseg.metrics.precision import precision_summary
from octoseg.metrics.truth import ClassGroup, NamedLabels, TruthOptions, read_labels
from octoseg.scan.scan import Scan

MAX_GROUPS = 256
MIN_SIZES = {"stpls3d": 10}  # points; the other benchmarks' is 100


class Prediction(NamedTuple):
    labels: NamedLabels
    masks: Instances | None = None  # scored in place of the labels' instances, where they can be

    @classmethod
    def of(cls, labels: Labels, masks: Instances | None = None) -> "Prediction":
        groups = [(), *((name,) for name in labels.classes[1:])]
        nothing_void = np.zeros(len(labels.instance), dtype=bool)
        return cls(
            NamedLabels(labels.instance, labels.semantic, groups, nothing_void, labels.confidence),
            masks,
        )


def evaluate(
    pairs: Iterable[tuple[Prediction, Scan]], options: TruthOptions, min_size: int | None = None
) -> dict[str, Any]:
    """Scores of predictions against true scans: by class, their mean, and pooled over all objects.

    Classes are matched by name. Instance scores cover the classes in which the truth has instances.
    """
    groups: list[ClassGroup] = [()]
    overlaps = []
    panoptic_overlaps = []
    boxes = []
    counts = np.zeros((MAX_GROUPS, MAX_GROUPS), dtype=np.int64)
    for (predicted, masks), scan in pairs:
        if len(predicted.instance) != len(scan):
            raise ScanError(
                f"{scan.path}: has {len(scan):,} points, the prediction {len(predicted.instance):,}"
            )
        true = read_labels(scan, options)
        min_size = min_size or MIN_SIZES.get(scan.dataset or "", 100)
        groups += [group for group in true.groups if group not in groups]
        if len(groups) > MAX_GROUPS:
            raise ScanError(f"{scan.path}: has more than {MAX_GROUPS - 1} classes")
        renumbered = _renumbering(predicted, groups)
        predicted_classes = renumbered[predicted.semantic]
        true_classes = _renumbering(true, groups)[true.semantic]
        counts += confusion(
            predicted_classes[~true.is_void], true_classes[~true.is_void], MAX_GROUPS
        )

        panoptic = Instances.of_labels(predicted.instance, predicted_classes, predicted.confidence)
        found = panoptic if masks is None else replace(masks, classes=renumbered[masks.classes])
        real = Instances.of_labels(true.instance, true_classes)
        # The public benchmarks excuse whatever lies on no true instance.
        is_void = true.instance == 0 if scan.dataset else true.is_void
        overlaps.append(Overlaps.between(found, real, is_void))
        panoptic_overlaps.append(
            overlaps[-1] if masks is None else Overlaps.between(panoptic, real, is_void)
        )
        least = 1 if scan.dataset else min_size  # the papers leave none out, except for AP
        boxes.append(BoxMatches.between(found, real, scan.local_points, least))
    if min_size is None or not overlaps:
        raise ScanError("there is no scan to score")

    sizes = np.concatenate([scene.true_sizes for scene in overlaps])
    objects = np.concatenate([scene.true_classes for scene in overlaps])[sizes >= min_size]
    object_classes = [label for label in np.unique(objects).tolist() if label]
    rows: dict[str, dict[str, float]] = {}
    for label, iou in enumerate(class_ious(counts)):
        if label and not np.isnan(iou):
            row = {"IoU": float(iou)}
            rows["+".join(groups[label])] = row
            if label in object_classes:
                row |= {
                    "objects": int((objects == label).sum()),
                    **precision_summary(overlaps, [label], min_size),
                }
                row |= {
                    f"box AP{t}": box_average_precision(boxes, label, t / 100) for t in (50, 25)
                }
    mean = _means(list(rows.values()))
    pooled: dict[str, float] = {}
    if object_classes:
        mean |= coverage_summary(panoptic_overlaps, object_classes, least)
        pooled["objects"] = int((objects > 0).sum())
        pooled |= precision_summary(overlaps, object_classes, min_size)
    return {"classes": rows, "mean": mean, "pooled": pooled}


def _renumbering(labels: NamedLabels, groups: Sequence[ClassGroup]) -> Ints:
    """Each of a file's classes as an index into `groups`, or 0 where none of them holds it."""
    holders = [
        groups.index(group)
        if group in groups
        else next((i for i, g in enumerate(groups) if set(group) <= set(g)), 0)
        for group in labels.groups
    ]
    return np.array(holders)


def _means(rows: Sequence[dict[str, float]]) -> dict[str, float]:
    names = dict.fromkeys(name for row in rows for name in row if name != "objects")
    return {name: float(np.mean([row[name] for row in rows if name in row])) for name in names}
