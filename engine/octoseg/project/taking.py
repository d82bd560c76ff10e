"""The edit that takes a result. It may touch every point, so it goes through them in parts."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import ProjectError
from octoseg.labels.indices import tally
from octoseg.labels.labels import Labels
from octoseg.labels.matching import match, shared_points
from octoseg.labels.schema import Schema
from octoseg.progress import Tick, no_tick, part_of
from octoseg.project.edits import Edit
from octoseg.project.state import LabelState, Record, Step

TAKE_TITLE = "Take a result"
POINTS_AT_ONCE = 2**20


class Taking(Edit):
    """Fills what is not reviewed from a result, except where the result has no label."""

    def __init__(
        self, state: LabelState, result: Labels, schema: Schema | None, tick: Tick
    ) -> None:
        super().__init__(state, TAKE_TITLE, schema)
        if len(result.instance) != len(state.instance):
            raise ProjectError(f"the result is not for this scan's {len(state.instance):,} points")
        self._given = result  # so that a class which the schema leaves out still clears old labels
        self._result = result = schema.apply(result) if schema else result
        self._tick = tick
        self._numbers = np.array(
            [0, *(self.class_number(name, by_former_name=True) for name in result.classes[1:])],
            np.int32,
        )
        # By the result's ids, what their points get.
        count = result.instances[-1].id + 1 if result.instances else 1
        self._ids = np.zeros(count, np.int32)
        self._semantic = np.zeros(count, np.int32)
        self._confidence = np.zeros(count, np.float32)
        self._is_approved = np.zeros(count, np.uint8)
        self._lost: Counter[int] = Counter()
        self._gained: dict[int, int] = {}
        self._choose_ids()

    def step(self) -> Step | None:
        has_points = any(len(part.indices) for part in self._parts(no_tick))
        # Only its first use, for the disk, may be cancelled. The second changes the state.
        ticks = iter([part_of(self._tick, 0.1, 0.8)])
        step = replace(
            Step.of_no_points(TAKE_TITLE), later_parts=lambda: self._parts(next(ticks, no_tick))
        )
        return self._completed(step, self._lost, self._gained, has_points)

    def _choose_ids(self) -> None:
        """An object that was here before keeps its id, unless some lies outside the result."""
        state = self._state
        result = self._result
        remaining: Counter[int] = Counter()
        overlaps: Counter[tuple[int, int]] = Counter()
        for part, is_free in self._free_points(part_of(self._tick, 0, 0.1)):
            theirs = result.instance[part] * is_free
            remaining.update(tally(theirs))
            if result.reviewed is not None:
                self._is_approved[theirs[result.reviewed[part] > 0]] = 1
            if state.records:
                ours = state.instance[part] * is_free
                self._lost.update(tally(ours))
                overlaps.update({(a, b): shared for a, b, shared in shared_points(ours, theirs)})
        by_size = sorted(overlaps, key=lambda pair: (-overlaps[pair], pair))
        heirs = match([(*pair, overlaps[pair]) for pair in by_size])
        is_first = state.next_id == 1
        for found in result.instances:
            # What is left of one that the user's work mostly covers is only crumbs.
            if 2 * remaining[found.id] < found.points:
                continue
            heir = heirs.get(found.id)
            is_heir = heir is not None and self._lost[heir] == state.sizes[heir]
            number = found.id if is_first else heir if heir and is_heir else self.new_id()
            self._ids[found.id] = number
            self._semantic[found.id] = self._numbers[found.semantic] or self.class_number("object")
            self._confidence[found.id] = found.confidence
            self._gained[number] = remaining[found.id]
            self._records[number] = Record(
                semantic=int(self._semantic[found.id]),
                confidence=float(self._confidence[found.id]),
                is_reviewed=bool(self._is_approved[found.id]),
            )

    def _free_points(self, tick: Tick) -> Iterator[tuple[slice, NDArray[np.bool_]]]:
        count = len(self._state.instance)
        for begin in range(0, count, POINTS_AT_ONCE):
            tick(begin / count)
            part = slice(begin, min(begin + POINTS_AT_ONCE, count))
            has_label = (self._given.semantic[part] > 0) | (self._given.instance[part] > 0)
            yield part, has_label & (self._state.reviewed[part] == 0)

    def _parts(self, tick: Tick) -> Iterator[Step]:
        result = self._result
        for part, is_free in self._free_points(tick):
            theirs = result.instance[part].astype(np.intp)
            ours = self._ids.take(theirs)
            is_member = ours > 0
            semantic = self._numbers.take(result.semantic[part])
            confidence = result.confidence[part].astype(np.float32, copy=False)
            reviewed = 0 if result.reviewed is None else result.reviewed[part].astype(np.uint8)
            new = [
                ours,
                np.where(is_member, self._semantic.take(theirs), semantic),
                np.where(is_member, self._confidence.take(theirs), confidence),
                np.where(is_member, self._is_approved.take(theirs), reviewed),
            ]
            indices = np.arange(part.start, part.stop, dtype=np.int32)
            if is_free.all():
                yield self._changes(indices, part, new)
            else:
                indices = indices[is_free]
                yield self._changes(indices, indices, [column[is_free] for column in new])
