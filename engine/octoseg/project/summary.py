"""How far a project has come, without reading its scan."""

from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from octoseg.errors import ProjectOpenError
from octoseg.labels.labels import count_values
from octoseg.project.state import ClassEntry, LabelState
from octoseg.project.store import Store, read_facts
from octoseg.project.taking import TAKE_TITLE


class ClassCount(NamedTuple):
    entry: ClassEntry
    points: int
    reviewed: int  # points
    instances: int


class Summary(NamedTuple):
    classes: tuple[ClassCount, ...]  # the first is "unlabelled"
    has_result: bool  # without one, nothing has looked at the unlabelled points

    @classmethod
    def of_state(cls, state: LabelState, store: Store) -> "Summary":
        width = len(state.classes)
        reviewed = count_values(state.semantic[state.reviewed > 0], least=width)
        semantics = [record.semantic for record in state.records.values()]
        instances = np.bincount(np.array(semantics, int), minlength=width)
        rows = np.column_stack([state.class_sizes, reviewed, instances]).tolist()
        counts = (ClassCount(e, *row) for e, row in zip(state.classes, rows, strict=True))
        return cls(tuple(counts), has_result=TAKE_TITLE in store.titles[: store.head])

    @classmethod
    def of_file(cls, path: Path) -> "Summary":
        """From what the project noted when it was closed; after a crash, from its steps."""
        with suppress(ProjectOpenError):  # perhaps by this process, which can then replay it
            facts = read_facts(path)
            revision, rows, has_result = facts.get("progress", (None, (), False))
            if revision == facts["revision"]:
                counts = (ClassCount(ClassEntry.from_json(e), *row) for e, *row in rows)
                return cls(tuple(counts), has_result)
        with closing(Store(path, read_only=True)) as store:
            return cls.of_state(store.replayed(), store)

    def as_fact(self, revision: int) -> list[Any]:
        return [revision, self.classes, self.has_result]

    @property
    def points(self) -> int:
        return sum(count.points for count in self.classes)

    @property
    def reviewed(self) -> int:
        return sum(count.reviewed for count in self.classes)

    @property
    def unreviewed(self) -> int:
        """What a result has left without a class does not count."""
        counts = self.classes[1:] if self.has_result else self.classes
        return sum(count.points - count.reviewed for count in counts)

    @property
    def is_blank(self) -> bool:
        return self.reviewed == 0 and self.points == self.classes[0].points

    @property
    def reviewed_share(self) -> float:
        return self.reviewed / max(self.reviewed + self.unreviewed, 1)
