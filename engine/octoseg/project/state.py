"""A project's labels in memory, and the steps that change them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.labels.indices import Indices, distinct, grouped, tally
from octoseg.labels.labels import UNLABELLED, Instance, Labels

type Columns = tuple[NDArray[Any], ...]
COLUMN_TYPES = (
    np.int32,
    np.int32,
    np.float32,
    np.uint8,
)  # instance, semantic, confidence, reviewed


class Record(NamedTuple):
    semantic: int
    confidence: float
    is_reviewed: bool = False  # edited or accepted, so that no new result replaces it
    is_locked: bool = False


class ClassEntry(NamedTuple):
    name: str
    color: str | None = None  # rrggbb, if the user chose one
    former_names: tuple[str, ...] = ()  # so that a model's "building" lands in the user's "house"
    number: int | None = None  # in a collection's schema
    revision: int | None = None  # of that schema, when it gave this name

    @classmethod
    def from_json(cls, stored: Sequence[Any]) -> "ClassEntry":
        name, color, former_names, *in_schema = stored
        return cls(name, color, tuple(former_names), *in_schema)


@dataclass(frozen=True)
class Step:
    """Only what changed. Each pair is before and after."""

    title: str
    indices: Indices  # ascending
    values: tuple[Columns, Columns]
    records: dict[int, tuple[Record | None, Record | None]] = field(default_factory=dict)
    classes: tuple[tuple[ClassEntry, ...], tuple[ClassEntry, ...]] | None = None
    # A large step's further points, made a part at a time whenever they are wanted.
    later_parts: Callable[[], Iterable["Step"]] = tuple

    @classmethod
    def of_no_points(cls, title: str) -> "Step":
        columns = tuple(np.empty(0, kind) for kind in COLUMN_TYPES)
        return cls(title, np.empty(0, np.int32), (columns, columns))

    def parts(self) -> Iterator["Step"]:
        yield self
        yield from self.later_parts()


@dataclass(frozen=True, eq=False, kw_only=True)
class Corrected(Labels):
    """Labels that already know their instances, so that no edit has to count the whole scan."""

    records: dict[int, Record]
    sizes: dict[int, int]
    class_sizes: NDArray[np.int64]
    class_colors: tuple[str | None, ...]

    def _list_instances(self) -> tuple[Instance, ...]:
        return tuple(
            Instance(n, record.semantic, record.confidence, self.sizes[n])
            for n, record in sorted(self.records.items())
        )


class LabelState:
    def __init__(self, count: int) -> None:
        self.columns: Columns = tuple(np.zeros(count, kind) for kind in COLUMN_TYPES)
        self.instance, self.semantic, self.confidence, self.reviewed = self.columns
        self.classes: tuple[ClassEntry, ...] = (ClassEntry(UNLABELLED),)
        self.records: dict[int, Record] = {}
        self.sizes: dict[int, int] = defaultdict(int)
        self.next_id = 1  # ids are never used twice, even after an undo
        self._class_sizes = np.array([count])
        self._visitors: dict[int, list[Indices]] = defaultdict(list)  # every point that ever joined

    @property
    def class_sizes(self) -> NDArray[np.int64]:
        return self._class_sizes[: len(self.classes)]

    def members(self, number: int) -> Indices:
        """Ascending. Costs what the instance's size does, not the scan's."""
        pieces = self._visitors[number]
        points = (
            pieces[0]
            if len(pieces) == 1
            else distinct(np.concatenate([np.empty(0, np.int32), *pieces]))
        )
        pieces[:] = [points[self.instance[points] == number]]
        return pieces[0]

    def apply(self, step: Step, forward: bool = True) -> None:
        if step.classes:
            self.classes = step.classes[forward]
        for part in step.parts():
            self._move_points(part, forward)
        for number, pair in step.records.items():
            self.next_id = max(self.next_id, number + 1)
            if (record := pair[forward]) is not None:
                self.records[number] = record
            else:
                del self.records[number], self.sizes[number]
                self._visitors.pop(number, None)

    def _move_points(self, step: Step, forward: bool) -> None:
        old, new = step.values if forward else step.values[::-1]
        for column, values in zip(self.columns, new, strict=True):
            column[step.indices] = values
        width = max(len(self.classes), len(self._class_sizes))
        gained, lost = (np.bincount(side[1], minlength=width) for side in (new, old))
        self._class_sizes = (
            np.pad(self._class_sizes, (0, width - len(self._class_sizes))) + gained - lost
        )
        for number, size in tally(old[0]).items():
            self.sizes[number] -= size
        for number, points in grouped(new[0], step.indices).items():
            self.sizes[number] += len(points)
            self._visitors[number].append(points)

    def labels(self, copy: bool, project_id: str) -> Corrected:
        instance, semantic, confidence, reviewed = (
            column.copy() if copy else column.view() for column in self.columns
        )
        for array in (instance, semantic, confidence, reviewed):
            array.flags.writeable = (
                False  # a change made there would reach neither disk nor history
            )
        numbers = tuple(entry.number for entry in self.classes)
        return Corrected(
            instance,
            semantic,
            confidence,
            tuple(entry.name for entry in self.classes),
            reviewed=reviewed,
            project_id=project_id,
            former_names=tuple(entry.former_names for entry in self.classes),
            numbers=numbers if any(number is not None for number in numbers) else (),
            records=dict(self.records),
            sizes=dict(self.sizes),
            class_sizes=self.class_sizes,
            class_colors=tuple(entry.color for entry in self.classes),
        )
