"""Working out the step that an edit amounts to. Nothing here changes the state."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from octoseg.errors import ProjectError
from octoseg.labels.indices import Indices, distinct, tally
from octoseg.labels.labels import MAX_CLASSES, MAX_NAME_LENGTH, UNLABELLED
from octoseg.labels.schema import Schema
from octoseg.project.state import COLUMN_TYPES, ClassEntry, Columns, LabelState, Record, Step


class Edit:
    """Collects changes, to points that are each named at most once, into one `Step`."""

    def __init__(self, state: LabelState, title: str, schema: Schema | None = None) -> None:
        self._state = state
        self._schema = schema
        self._title = title
        self.classes = list(state.classes)
        self._records: dict[int, Record] = {}
        self._pieces: list[Columns] = [
            tuple(np.empty(0, kind) for kind in (np.int32, *COLUMN_TYPES))
        ]
        self._next_id = state.next_id

    def class_number(self, name: str, by_former_name: bool = False) -> int:
        """A new name adds a class, except in a collection."""
        names = [entry.name for entry in self.classes]
        if name in names:
            return names.index(name)
        for number, known in enumerate(self.classes if by_former_name else ()):
            if name in known.former_names:
                return number
        if self._schema:
            if (entry := self._schema.taking(name)) is None:
                raise ProjectError(f"the collection's schema has no class {name}; add it there")
            return names.index(entry.name)
        if len(names) > MAX_CLASSES:
            raise ProjectError(f"a project holds at most {MAX_CLASSES} classes")
        self.classes.append(ClassEntry(checked_name(name)))
        return len(names)

    def free_points(self, points: ArrayLike) -> Indices:
        """Indices or a mask, as checked ascending indices without the locked points."""
        state = self._state
        given = np.asarray(points)
        if given.dtype == bool and given.shape == state.instance.shape:
            given = np.flatnonzero(given)
        if given.size and (
            given.dtype.kind not in "iu" or given.min() < 0 or given.max() >= len(state.instance)
        ):
            raise ProjectError(f"points must be indices from 0 to {len(state.instance) - 1:,}")
        indices = distinct(given.astype(np.int32).ravel())
        locked = [number for number, record in state.records.items() if record.is_locked]
        indices = indices[~np.isin(state.instance[indices], locked)] if locked else indices
        if len(indices) == 0:
            raise ProjectError(
                "those points are locked" if given.size else "no points are selected"
            )
        return indices

    def record(self, number: int, even_if_locked: bool = False) -> Record:
        if number not in self._state.records:
            raise ProjectError(f"there is no instance {number}")
        if self._state.records[number].is_locked and not even_if_locked:
            raise ProjectError(f"instance {number} is locked")
        return self._state.records[number]

    def new_id(self) -> int:
        self._next_id += 1
        return self._next_id - 1

    def claim(self, number: int, record: Record, points: Iterable[Indices]) -> None:
        """These points are now the user's instance `number`."""
        if record.semantic == 0:
            raise ProjectError(f"an instance needs a class other than {UNLABELLED}")
        self._records[number] = record._replace(is_reviewed=True)
        self._put(
            distinct(np.concatenate(list(points))), number, record.semantic, record.confidence, 1
        )

    def approve_all(self, least_confidence: float) -> None:
        """Every instance that is at least so sure, and every other labelled point that is."""
        state = self._state
        is_approved = (state.semantic > 0) & (state.confidence >= least_confidence)
        points = np.flatnonzero(is_approved & (state.reviewed == 0)).astype(np.int32)
        instance, semantic, confidence, _ = (column[points] for column in state.columns)
        self._put(points, instance, semantic, confidence, 1)
        for number in tally(instance):
            self._records[number] = state.records[number]._replace(is_reviewed=True)

    def release(self, points: Indices, semantic: int = 0) -> None:
        """The user says that these points are in no instance."""
        self._put(points, 0, semantic, 1, 1)

    def step(self) -> Step | None:
        """None if nothing would change."""
        pieces = self._pieces[1:] or self._pieces
        indices, *new = (
            pieces[0] if len(pieces) == 1 else map(np.concatenate, zip(*pieces, strict=True))
        )
        if len(pieces) > 1:
            order = indices.argsort(kind="stable")
            indices = indices[order]
            new = [column[order] for column in new]
        step = self._changes(indices, indices, new)
        lost, gained = (tally(side[0]) for side in step.values)
        return self._completed(step, lost, gained, has_points=len(step.indices) > 0)

    def _changes(self, indices: Indices, places: Indices | slice, new: Sequence[Any]) -> Step:
        """Of the points whose values differ from these. `places` is `indices`, or that slice."""
        old = [column[places] for column in self._state.columns]
        differs = np.zeros(len(indices), bool)
        for was_there, is_there in zip(old, new, strict=True):
            differs |= was_there != is_there
        before, after = (tuple(column[differs] for column in side) for side in (old, new))
        return Step(self._title, indices[differs], (before, after))

    def _completed(
        self, step: Step, lost: Mapping[int, int], gained: Mapping[int, int], has_points: bool
    ) -> Step | None:
        """With the changes of the records and classes, given the points that ids lose and gain."""
        state = self._state
        records: dict[int, tuple[Record | None, Record | None]] = {}
        for number in {*self._records, *lost}:
            was = state.records.get(number)
            size = state.sizes.get(number, 0) - lost.get(number, 0) + gained.get(number, 0)
            now = self._records.get(number, was) if size else None
            if now != was:
                records[number] = was, now
        classes = (
            None if tuple(self.classes) == state.classes else (state.classes, tuple(self.classes))
        )
        if not (has_points or records or classes):
            return None
        return replace(step, records=records, classes=classes)

    def _put(self, points: Indices, *values: ArrayLike) -> None:
        columns = (
            np.broadcast_to(np.asarray(v, kind), points.shape)
            for v, kind in zip(values, COLUMN_TYPES, strict=True)
        )
        self._pieces.append((points, *columns))


def checked_name(name: str) -> str:
    if not isinstance(name, str) or not name.strip() or len(name) > MAX_NAME_LENGTH:
        raise ProjectError(f"a class needs a name of 1 to {MAX_NAME_LENGTH} characters")
    return name
