"""What is decided for the whole survey, from the little that each tile has saved of its borders."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from octoseg.labels.labels import count_values
from octoseg.labels.matching import shared_points
from octoseg.scan.scan import AXES
from octoseg.survey.scratch import Scratch
from octoseg.survey.steps import TileTask

MIN_IOU = 0.5


def median_point(tasks: Sequence[TileTask]) -> tuple[float, ...]:
    point = []
    for axis in AXES:
        values = np.empty(0)
        counts: NDArray[Any] = np.empty(0)
        for task in tasks:
            with task.borders.load(f"tile{task.number}") as saved:
                values, places = np.unique(np.append(values, saved[axis]), return_inverse=True)
                counts = np.bincount(places, weights=np.append(counts, saved[f"{axis}_counts"]))
        middle = counts.cumsum().searchsorted(counts.sum() // 2, side="right")
        point.append(float(values[middle]) if len(values) else 0.0)
    return tuple(point)


def link_pieces(tasks: Sequence[TileTask], scratch: Scratch) -> None:
    """Saves for each tile the id, class and confidence of the object that each piece is of.

    An object has those of its largest piece. Ids count from 1 by falling confidence.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    names = {task.number: scratch.facts(f"pieces{task.number}")["classes"] for task in tasks}
    classes = list(dict.fromkeys(name for listed in names.values() for name in listed))
    ranges = {}
    tables = []
    count = 0
    for task in tasks:
        with scratch.load(f"pieces{task.number}") as saved:
            table = saved["table"]
            ranges[task.number] = range(count, count + int(saved["highest"]) + 1)
        class_of = np.array([classes.index(name) for name in names[task.number]])
        table[:, 0] += count
        table[:, 1] = class_of[table[:, 1].astype(int)]
        tables.append(table)
        count = ranges[task.number].stop
    links = [
        _same_pieces(scratch, task.number, other) + (ranges[task.number][0], ranges[other][0])
        for task in tasks
        for other in task.neighbours
        if other in ranges and other > task.number
    ]
    pairs = np.concatenate([np.empty((0, 2), int), *links])
    graph = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(count, count))
    object_of = connected_components(graph, directed=False)[1]

    pieces = np.concatenate(tables)
    pieces = pieces[np.argsort(-pieces[:, 3], kind="stable")]
    largest = pieces[np.unique(object_of[pieces[:, 0].astype(int)], return_index=True)[1]]
    largest = largest[np.argsort(-largest[:, 2], kind="stable")]
    id_of = np.zeros(count, np.int32)
    id_of[object_of[largest[:, 0].astype(int)]] = np.arange(1, len(largest) + 1)
    semantic = np.append(0, largest[:, 1]).astype(np.int32)
    confidence = np.append(0, largest[:, 2]).astype(np.float32)
    for number, span in ranges.items():
        ids = id_of[object_of[span.start : span.stop]]
        scratch.save(
            f"ids{number}",
            classes,
            instance=ids,
            semantic=semantic[ids],
            confidence=confidence[ids],
        )


def _same_pieces(scratch: Scratch, first: int, second: int) -> NDArray[np.intp]:
    """Pairs of the two tiles' ids that mostly agree on the points which both have seen."""
    with scratch.load(f"pieces{first}") as ours, scratch.load(f"pieces{second}") as theirs:
        in_first = np.append(ours[f"given{second}"], ours[f"seen{second}"])
        in_second = np.append(theirs[f"seen{first}"], theirs[f"given{first}"])
    overlaps = np.array(shared_points(in_first, in_second), np.intp).reshape(-1, 3)
    first_ids, second_ids, shared = overlaps.T
    either = count_values(in_first)[first_ids] + count_values(in_second)[second_ids] - shared
    return overlaps[shared > MIN_IOU * either, :2]
