"""A scan's corrected labels. Each edit is one undo step, and is on disk when it returns."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from octoseg.errors import ProjectError
from octoseg.exports import export
from octoseg.formats.files import PathLike, read
from octoseg.labels.indices import Indices, tally
from octoseg.labels.labels import Labels, stored_labels
from octoseg.labels.schema import Schema
from octoseg.labels.schema_file import schema_beside
from octoseg.progress import Tick, no_tick
from octoseg.project.edits import Edit, checked_name
from octoseg.project.history import History
from octoseg.project.state import Record
from octoseg.project.store import SUFFIX
from octoseg.project.taking import Taking
from octoseg.scan.scan import Scan

SURE = 1.0  # the confidence of what the user has made


class Project(History):
    """Points are given as indices into the scan, or as a mask. Locked points are passed over.

    Whatever an edit touches counts as reviewed, and no later result replaces it.
    """

    def accept(self, result: Labels, tick: Tick = no_tick) -> None:
        """Take a result wherever the user has not edited or accepted anything."""
        edit = Taking(self._state, result, schema=self.schema, tick=tick)
        made: Any = result
        is_run = hasattr(made, "settings")
        self._commit(
            edit,
            **(
                {"model": made.model, "method": made.method, "settings": asdict(made.settings)}
                if is_run
                else {}
            ),
        )

    def members(self, instance: int) -> Indices:
        self._edit("").record(instance, even_if_locked=True)
        return self._state.members(instance).copy()

    def add_instance(self, points: ArrayLike, class_name: str) -> int:
        """Gives the new id. A new class name adds the class."""
        edit = self._edit(f"New {class_name}")
        number = edit.new_id()
        edit.claim(number, Record(edit.class_number(class_name), SURE), [edit.free_points(points)])
        self._commit(edit)
        return number

    def add_to(self, instance: int, points: ArrayLike) -> None:
        edit = self._edit("Add points")
        self._rebuild(
            edit, int(instance), [self._state.members(instance), edit.free_points(points)]
        )
        self._commit(edit)

    def remove(self, points: ArrayLike, instance: int | None = None) -> None:
        """Take points out of their instances, or only out of this one. They become unlabelled."""
        edit = self._edit("Remove points")
        points = edit.free_points(points)
        owners = self._state.instance[points]
        points = points[owners > 0 if instance is None else owners == instance]
        if len(points) == 0:
            raise ProjectError(
                f"none of those points is in {'that' if instance else 'an'} instance"
            )
        edit.release(points)
        for number in tally(self._state.instance[points]):
            self._rebuild(
                edit,
                number,
                [np.setdiff1d(self._state.members(number), points, assume_unique=True)],
            )
        self._commit(edit)

    def paint(self, points: ArrayLike, class_name: str) -> None:
        """Give points a class and no instance, as for a floor."""
        edit = self._edit(f"Paint {class_name}")
        edit.release(edit.free_points(points), edit.class_number(class_name))
        self._commit(edit)

    def merge(self, instances: Iterable[int]) -> int:
        """Into the first, whose id and class stay."""
        edit = self._edit("Merge")
        numbers = _ids(instances)
        if len(numbers) < 2:
            raise ProjectError("merging takes at least two instances")
        for number in numbers:
            edit.record(number)
        self._rebuild(edit, numbers[0], list(map(self._state.members, numbers)))
        self._commit(edit)
        return numbers[0]

    def split(self, instance: int, points: ArrayLike) -> int:
        """Those of the points that are in the instance become a new one, whose id is returned."""
        is_taken = np.isin(self.members(instance), self._edit("").free_points(points))
        return self._divide(int(instance), is_taken.astype(int), first=0)[1]

    def split_into(self, instance: int, count: int) -> list[int]:
        """Automatically. The largest part keeps the id."""
        from octoseg.project.splitting import parts_of

        if count < 2:
            raise ProjectError("a split makes at least two parts")
        parts = parts_of(self.scan.local_points[self.members(instance)], count)
        return self._divide(int(instance), parts, first=int(np.bincount(parts).argmax()))

    def set_class(self, instances: Iterable[int], class_name: str) -> None:
        edit = self._edit(f"Change to {class_name}")
        for number in _ids(instances):
            edit.record(number)
            edit.claim(
                number, Record(edit.class_number(class_name), SURE), [self._state.members(number)]
            )
        self._commit(edit)

    def delete(self, instances: Iterable[int]) -> None:
        edit = self._edit("Delete")
        for number in _ids(instances):
            edit.record(number)
            edit.release(self._state.members(number))
        self._commit(edit)

    def approve(self, instances: Iterable[int]) -> None:
        """Accept instances as they are."""
        self._mark("Accept", instances)

    def approve_all(self, least_confidence: float = 0) -> None:
        """Accept every label as it is, classes without instances too."""
        edit = self._edit("Accept all")
        edit.approve_all(least_confidence)
        self._commit(edit)

    def lock(self, instances: Iterable[int], is_locked: bool = True) -> None:
        """Locking also accepts."""
        self._mark("Lock" if is_locked else "Unlock", instances, is_locked=is_locked)

    def add_class(self, name: str) -> None:
        edit = self._edit(f"Add the class {name}")
        edit.class_number(name)
        self._commit(edit)

    def rename_class(self, name: str, new_name: str) -> None:
        if new_name != name and new_name in self._class_names():
            raise ProjectError(f"there is already a class {new_name}")
        entry = self._state.classes[self._class_number(name)]
        if new_name != name:
            self._change_class(
                f"Rename {name}",
                name,
                name=checked_name(new_name),
                former_names=(*entry.former_names, name),
            )

    def recolor_class(self, name: str, color: str) -> None:
        if not re.fullmatch(r"#?[0-9a-fA-F]{6}", color):
            raise ProjectError(f"a colour is written like #ff8800, not {color!r}")
        self._change_class(f"Recolour {name}", name, color=color.removeprefix("#").lower())

    def export(self, path: PathLike, **options: Any) -> None:
        """See `octoseg.exports.export`. The project's own scan is never replaced."""
        options.setdefault("schema", self.schema)
        export(self.scan, self.labels, path, **options)

    def _rebuild(self, edit: Edit, number: int, points: Sequence[Indices]) -> None:
        edit.claim(number, Record(edit.record(number).semantic, SURE), points)

    def _divide(self, number: int, parts: np.ndarray, first: int) -> list[int]:
        edit = self._edit("Split")
        members = self._state.members(number)
        record = Record(edit.record(number).semantic, SURE)
        others = sorted(set(np.unique(parts).tolist()) - {first})
        if not others or not (parts == first).any():
            raise ProjectError(f"that leaves all of instance {number} in one part")
        numbers = [number, *(edit.new_id() for _ in others)]
        for part_id, part in zip(numbers, [first, *others], strict=True):
            edit.claim(part_id, record, [members[parts == part]])
        self._commit(edit)
        return numbers

    def _mark(self, title: str, instances: Iterable[int], **flags: Any) -> None:
        edit = self._edit(title)
        for number in _ids(instances):
            edit.claim(
                number,
                edit.record(number, even_if_locked=True)._replace(**flags),
                [self._state.members(number)],
            )
        self._commit(edit)

    def _class_names(self) -> list[str]:
        return [entry.name for entry in self._state.classes]

    def _class_number(self, name: str) -> int:
        if self.schema:
            raise ProjectError("a collection's classes are changed in its schema")
        if name not in self._class_names()[1:]:
            raise ProjectError(f"there is no class {name} to change")
        return self._class_names().index(name)

    def _change_class(self, title: str, class_name: str, /, **changes: Any) -> None:
        edit = self._edit(title)
        number = self._class_number(class_name)
        edit.classes[number] = edit.classes[number]._replace(**changes)
        self._commit(edit)


def read_with_labels(
    path: Path, schema: Schema | None = None, tick: Tick = no_tick
) -> tuple[Scan, Labels | None]:
    """Of a project, which is left as it is, or of a scan, which Octoseg may have labelled.

    They are in the classes of `schema`, or else of the collection that the file lies in.
    """
    labels: Labels | None
    if path.suffix.lower() == SUFFIX:
        with Project.open(path, tick=tick, read_only=True) as project:
            scan = project.scan
            labels = project.live_labels
    else:
        scan = read(path, tick)
        labels = stored_labels(scan)
    schema = schema or schema_beside(path)
    return scan, schema.apply(labels) if schema and labels else labels


def _ids(instances: Iterable[int]) -> list[int]:
    return list(dict.fromkeys(map(int, instances)))
