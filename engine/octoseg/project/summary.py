"""How far a project has come, without reading its scan."""

from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from octoseg.errors import ProjectOpenError
from octoseg.labels.labels import count_values
from octoseg.project.state import ClassEntry, LabelState
from octoseg.project.store import Store, read_facts


class ClassCount(NamedTuple):
    entry: ClassEntry
    points: int
    reviewed: int  # points
    instances: int


class Summary(NamedTuple):
    classes: tuple[ClassCount, ...]  # the first is "unlabelled"

    @classmethod
    def of_state(cls, state: LabelState) -> "Summary":
        width = len(state.classes)
        reviewed = count_values(state.semantic[state.reviewed > 0], least=width)
        semantics = [record.semantic for record in state.records.values()]
        instances = np.bincount(np.array(semantics, int), minlength=width)
        rows = np.column_stack([state.class_sizes, reviewed, instances]).tolist()
        return cls(tuple(ClassCount(e, *row) for e, row in zip(state.classes, rows, strict=True)))

    @classmethod
    def of_file(cls, path: Path) -> "Summary":
        """From what the project noted when it was closed; after a crash, from its steps."""
        with suppress(ProjectOpenError):  # perhaps by this process, which can then replay it
            facts = read_facts(path)
            revision, rows = facts.get("summary", (None, ()))
            if revision == facts["revision"]:
                return cls(tuple(ClassCount(ClassEntry.from_json(e), *row) for e, *row in rows))
        with closing(Store(path, read_only=True)) as store:
            return cls.of_state(store.replayed())

    def as_fact(self, revision: int) -> list[Any]:
        return [revision, self.classes]

    @property
    def points(self) -> int:
        return sum(count.points for count in self.classes)

    @property
    def reviewed(self) -> int:
        return sum(count.reviewed for count in self.classes)

    @property
    def unreviewed(self) -> int:
        """Of the points that have a class."""
        return sum(count.points - count.reviewed for count in self.classes[1:])

    @property
    def reviewed_share(self) -> float:
        return self.reviewed / max(self.reviewed + self.unreviewed, 1)
