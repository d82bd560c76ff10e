"""Which pieces of neighbouring blocks are one object, and the labels that follow from that."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from octoseg.labels.labels import Labels, count_values
from octoseg.labels.matching import shared_points
from octoseg.survey.gathering import ROW_BITS
from octoseg.survey.scratch import Scratch, Step
from octoseg.survey.segmenting import label_type

MIN_IOU = 0.5


def link_pieces(blocks: Sequence[int], scratch: Scratch) -> None:
    """An object has the class, confidence and block of its largest piece.

    Ids count from 1 by falling confidence.
    """
    facts = [scratch.facts(f"block{block}") for block in blocks]
    classes = list(dict.fromkeys(name for entry in facts for name in entry["classes"]))
    class_of = np.zeros((max(blocks) + 1, len(classes)), np.int32)
    firsts = np.zeros(max(blocks) + 1, np.intp)  # of each block's pieces, among all
    seconds: Counter[str] = Counter()
    tables = []
    boxes = []
    spans = []
    count = 0
    for block, entry in zip(blocks, facts, strict=True):
        class_of[block, : len(entry["classes"])] = list(map(classes.index, entry["classes"]))
        seconds.update(entry["report"]["seconds"])
        with scratch.load(f"block{block}") as saved:
            piece, semantic, confidence, size = saved["table"].T
            boxes.append(saved["boxes"])
            chunks = saved["chunks"]
            starts = saved["starts"].astype(np.int64)
        semantic = class_of[block, semantic.astype(int)]
        tables.append([piece + count, semantic, confidence, size, np.full(len(piece), block)])
        spans.append([np.full(len(chunks), block), chunks, starts[:-1], starts[1:]])
        firsts[block] = count
        count += len(boxes[-1])
    strides = {block: entry["stride"] for block, entry in zip(blocks, facts, strict=True)}
    object_of = _objects(scratch, strides, firsts, count)

    piece, semantic, confidence, size, owner = np.concatenate(tables, axis=1)
    objects = object_of[piece.astype(int)]
    by_size = np.argsort(-size, kind="stable")
    largest = by_size[np.unique(objects[by_size], return_index=True)[1]]
    largest = largest[np.argsort(-confidence[largest], kind="stable")]
    id_of = np.zeros(count, np.int32)
    id_of[objects[largest]] = np.arange(1, len(largest) + 1)
    scratch.save(
        "links",
        {"classes": classes, "report": facts[0]["report"] | {"seconds": seconds}},
        class_of=class_of,
        firsts=firsts,
        spans=np.concatenate(spans, axis=1).T,
        boxes=np.concatenate(boxes),
        id_of_piece=id_of[object_of],
        semantic=np.append(0, semantic[largest]).astype(np.int32),
        confidence=np.append(0, confidence[largest]).astype(np.float32),
        owner=np.append(-1, owner[largest]).astype(np.int32),
    )


def _objects(
    scratch: Scratch, strides: dict[int, int], firsts: NDArray[np.intp], count: int
) -> NDArray[Any]:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = [np.empty((0, 2), np.intp)]
    for block in strides:
        with scratch.load(f"block{block}") as saved:
            near = [int(name.removeprefix("pieces")) for name in saved if name.startswith("pieces")]
        for other in (other for other in near if other > block and other in strides):
            stride = max(strides[block], strides[other])
            links.append(_same_pieces(scratch, block, other, stride) + firsts[[block, other]])
    pairs = np.concatenate(links)
    graph = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1])


def _same_pieces(scratch: Scratch, first: int, second: int, stride: int) -> NDArray[np.intp]:
    """Pairs of the two blocks' pieces that mostly agree on the points which both have seen."""

    def seen_by(block: int, other: int) -> tuple[NDArray[Any], NDArray[Any]]:
        with scratch.load(f"block{block}") as saved:
            numbers = saved[f"numbers{other}"]
            is_common = numbers % stride == 0
            return numbers[is_common], saved[f"pieces{other}"][is_common]

    first_numbers, in_first = seen_by(first, second)
    second_numbers, in_second = seen_by(second, first)
    _, here, there = np.intersect1d(
        first_numbers, second_numbers, assume_unique=True, return_indices=True
    )
    overlaps = np.array(shared_points(in_first[here], in_second[there]), np.intp).reshape(-1, 3)
    first_ids, second_ids, shared = overlaps.T
    either = count_values(in_first)[first_ids] + count_values(in_second)[second_ids] - shared
    return overlaps[shared > MIN_IOU * either, :2]


class Links:
    """The survey's labels, a chunk of a tile at a time."""

    def __init__(self, task: Step) -> None:
        self._task = task
        facts = task.scratch.facts("links")
        self.classes = tuple(facts["classes"])
        self.report = facts["report"]
        with task.scratch.load("links") as saved:
            self.tables = dict(saved)

    def labels(self, first: int, count: int) -> Labels:
        """Of the chunk that begins with the point of that number. A point in no block has none."""
        tables = self.tables
        instance = np.zeros(count, np.int32)
        semantic = np.zeros(count, np.int32)
        confidence = np.zeros(count, np.float32)
        heights = np.full(count, np.nan, np.float32) if self._task.heights else None
        row_type = label_type(self._task.heights)
        for block, _, start, stop in tables["spans"][tables["spans"][:, 1] == first].tolist():
            rows = self._task.scratch.rows(f"labels{block}", row_type, start, stop)
            places = rows["row"] - np.int64(first % 2**ROW_BITS)
            instance[places] = tables["id_of_piece"][tables["firsts"][block] + rows["instance"]]
            semantic[places] = tables["class_of"][block][rows["semantic"]]
            confidence[places] = rows["confidence"]
            if heights is not None:
                heights[places] = rows["height_above_ground"]
        is_member = instance > 0
        labels = Labels(
            instance=instance,
            semantic=np.where(is_member, tables["semantic"][instance], semantic),
            confidence=np.where(is_member, tables["confidence"][instance], confidence),
            classes=self.classes,
        )
        labels = self._task.schema.apply(labels) if self._task.schema else labels
        return replace(labels, height_above_ground=heights)
