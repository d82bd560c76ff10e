"""Average precision on the check rooms, pooled over their objects."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from octoseg.labels.instances import Instances
from octoseg.metrics.overlaps import Overlaps
from octoseg.metrics.precision import average_precision
from octoseg.scenes.shapes import turn
from tests.benchmarks.rooms.labels import UNKNOWN, VOID

FURNITURE = ("chair", "table", "sofa", "bed", "cabinet")
FITTINGS = (
    "door",
    "window",
    "counter",
    "curtain",
    "screen",
    "appliance",
    "toilet",
    "sink",
    "bathtub",
)
CLASSES = (*FURNITURE, *FITTINGS, "object")
SCORED_AS = {"shelf": "cabinet"}
POOLS = {"furniture": FURNITURE, "fittings": FITTINGS} | {name: (name,) for name in CLASSES}
ANY = "any object"
MIN_SIZE = 100  # scored points: 20 cm by 20 cm of surface
HEADING_STEP = 1.0  # radians; not the angle of the consensus, whose runs it would repeat


class Score(NamedTuple):
    objects: int
    ap50: float
    ap25: float


class RoomOverlaps(NamedTuple):
    by_class: Overlaps
    classless: Overlaps


def score_rooms(rooms, segment, headings=3):
    """A `Score` for ANY and each of POOLS that has objects, as a mean over headings about z.

    `segment` takes a scan and returns its `Labels`. The first is the scan's own.
    """
    matrices = [turn(index * HEADING_STEP) for index in range(headings)]
    return mean_scores([score_transformed(rooms, segment, matrix) for matrix in matrices])


def score_transformed(rooms, segment, matrix):
    return pooled_scores([overlaps(room, segment(room.transformed(matrix))) for room in rooms])


def mean_scores(runs):
    return {
        name: Score(
            objects=score.objects,
            ap50=float(np.mean([run[name].ap50 for run in runs])),
            ap25=float(np.mean([run[name].ap25 for run in runs])),
        )
        for name, score in runs[0].items()
    }


def overlaps(room, labels):
    """All that the scores need of one result. Classes are matched by name."""
    scored = room.scored
    predicted = Instances.of_labels(
        labels.instance[scored], labels.semantic[scored], labels.confidence[scored]
    )
    predicted = replace(predicted, classes=_class_numbers(labels.classes)[predicted.classes])
    instance = room.instance[scored]
    ids = instance.clip(min=0)
    true = Instances.of_labels(instance, _class_numbers(("", *room.classes))[ids])
    is_void = instance == VOID
    is_unknown = np.array([False, *(name == UNKNOWN for name in room.classes)])[ids]
    return RoomOverlaps(
        by_class=_without_void(predicted, true, is_void=is_void | is_unknown),
        classless=_without_void(_classless(predicted), _classless(true), is_void=is_void),
    )


def pooled_scores(rooms_overlaps):
    by_class = [room.by_class for room in rooms_overlaps]
    scores = {ANY: _score([room.classless for room in rooms_overlaps], classes=[0])}
    for name, members in POOLS.items():
        scores[name] = _score(by_class, classes=_class_numbers(members).tolist())
    return {name: score for name, score in scores.items() if score.objects}


def table(scores):
    rows = [
        f"{name:12}{score.objects:8}{score.ap50:7.3f}{score.ap25:7.3f}"
        for name, score in scores.items()
    ]
    return "\n".join([f"{'objects':>20}{'AP50':>7}{'AP25':>7}", *rows])


def _class_numbers(names):
    """0 for a name that is none of CLASSES."""
    numbers = {name: number for number, name in enumerate(CLASSES, start=1)}
    return np.array([numbers.get(SCORED_AS.get(name, name), 0) for name in names])


def _classless(instances):
    return replace(instances, classes=np.zeros_like(instances.classes))


def _without_void(predicted, true, is_void):
    """Void points are left out of each IoU. The void share of a prediction still excuses it."""
    found = Overlaps.between(predicted, true, is_void)
    sizes = found.predicted_sizes - found.void_shared.astype(int)
    void_share = found.void_shared / found.predicted_sizes
    return replace(found, predicted_sizes=sizes, void_shared=void_share * sizes)


def _score(scenes, classes):
    sizes = np.concatenate(
        [scene.true_sizes[np.isin(scene.true_classes, classes)] for scene in scenes]
    )
    return Score(
        objects=int((sizes >= MIN_SIZE).sum()),
        ap50=average_precision(scenes, classes, threshold=0.5, min_size=MIN_SIZE),
        ap25=average_precision(scenes, classes, threshold=0.25, min_size=MIN_SIZE),
    )
