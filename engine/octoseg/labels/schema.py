"""A schema: the user's classes, each with a fixed number, and the model's that become it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from octoseg.errors import SchemaError
from octoseg.labels.labels import (
    MAX_CLASSES,
    MAX_NAME_LENGTH,
    UNLABELLED,
    Labels,
    number_of_unnamed,
)
from octoseg.registry import shipped_models

MAX_NUMBER = 1_000_000_000  # within int32, and below what other tools write for "no data"
REMOVED = ""  # in place of a new name


@dataclass(frozen=True, kw_only=True)
class SchemaClass:
    name: str
    id: int  # every export writes this number
    sources: tuple[str, ...] | None = None  # the model's classes that become it, besides its name
    instances: bool = True
    color: str | None = None  # rrggbb
    key: str | None = None


class KnownClass(NamedTuple):
    """A class as a project last saw it. Without a revision, it has never been in a schema."""

    names: tuple[str, ...]  # its name, and then any that it had before
    number: int | None = None
    revision: int | None = None


@dataclass(frozen=True)
class Schema:
    """Projects follow `renames` when they are read, so changing a class writes only the schema."""

    classes: tuple[SchemaClass, ...]
    renames: tuple[Mapping[str, str], ...] = ()  # each from old names to new, the oldest first
    model: str | None = None  # that labels the collection's new scans

    def __post_init__(self) -> None:
        if not 0 < len(self.classes) <= MAX_CLASSES:
            raise SchemaError(f"a schema needs 1 to {MAX_CLASSES} classes, each under [[class]]")
        owners: dict[tuple[str, Any], int] = {}
        for index, entry in enumerate(self.classes):
            if fault := _fault_of(entry):
                raise SchemaError(f"{describe_entry(index, entry.name)}: {fault}")
            claims = [("name", entry.name), ("id", entry.id)]
            claims += [("key", entry.key.upper())] if entry.key else []
            claims += [("from", source) for source in entry.sources or ()]
            for claim in claims:
                first = owners.setdefault(claim, index)
                if first != index:
                    raise SchemaError(
                        f"{describe_entry(index, entry.name)}: {claim[0]} {claim[1]!r} is taken by "
                        f"{describe_entry(first, self.classes[first].name)}"
                    )

    @property
    def revision(self) -> int:
        return len(self.renames)

    def model_in(self, folder: Path) -> str | None:
        """A file's path is relative to the collection."""
        is_file = self.model is not None and self.model not in shipped_models()
        return str(folder / str(self.model)) if is_file else self.model

    def named(self, name: str) -> SchemaClass | None:
        return next((entry for entry in self.classes if entry.name == name), None)

    def taking(self, name: str) -> SchemaClass | None:
        """The class that a model's or a file's class becomes.

        A taught model uses the schema's own names, and a file without names its numbers.
        """
        taker = next((entry for entry in self.classes if name in (entry.sources or ())), None)
        namesake = self.named(name)
        if namesake and namesake.sources is None and any(name in r for r in self.renames):
            return namesake  # it has come back since a renaming left its name under `from`
        if found := taker or (namesake if namesake and namesake.sources != () else None):
            return found
        number = number_of_unnamed(name)
        return next((entry for entry in self.classes if entry.id == number), None)

    def resolve(self, known: Sequence[KnownClass]) -> list[SchemaClass | None]:
        """What each of a project's classes is now."""
        names = [self._current_name(entry) for entry in known]
        # A name that was changed by hand is in no record, but its number is the same.
        unclaimed = {entry.id: entry for entry in self.classes if entry.name not in names}
        resolved = []
        for entry, name in zip(known, names, strict=True):
            found = None if name is None else self.named(name)
            if found is None and name and entry.number is not None:
                found = unclaimed.get(entry.number)
            if found is None and name != REMOVED:
                found = next(filter(None, map(self.taking, [name or "", *entry.names])), None)
            resolved.append(found)
        return resolved

    def apply(self, labels: Labels) -> Labels:
        """In these classes, with their numbers. What no class takes is unlabelled."""
        revision = self.revision if labels.numbers else None  # they are in a schema's terms
        targets = self.resolve([KnownClass(names, revision=revision) for names in labels.all_names])
        index_of = np.array([self.classes.index(t) + 1 if t else 0 for t in targets], np.int32)
        index_of[0] = 0
        semantic = index_of[labels.semantic]
        labels.check_kept(is_dropped=index_of == 0)
        has_instances = np.array([False, *(entry.instances for entry in self.classes)])
        return Labels(
            instance=labels.instance * has_instances[semantic],
            semantic=semantic,
            confidence=labels.confidence * (semantic > 0),
            classes=(UNLABELLED, *(entry.name for entry in self.classes)),
            reviewed=labels.reviewed,
            project_id=labels.project_id,
            former_names=((), *(entry.sources or () for entry in self.classes)),
            numbers=(None, *(entry.id for entry in self.classes)),
        )

    def edited(self, classes: Sequence[SchemaClass], renames: Mapping[str, str]) -> "Schema":
        """With these classes. `renames` says where the labels of old ones go; two may go to one."""
        names = {entry.name for entry in classes}
        removed = {entry.name: REMOVED for entry in self.classes if entry.name not in names}
        change = {old: new for old, new in (removed | dict(renames)).items() if old != new}
        return replace(
            self, classes=tuple(classes), renames=self.renames + (change,) * bool(change)
        )

    def renamed(self, name: str, new_name: str) -> "Schema":
        """To a name that it already has, this merges the two."""
        old = self._required(name)
        target = self.named(new_name)
        if target is old:
            return self
        inherited = [*(target.sources or () if target else ()), *(old.sources or ())]
        inherited += [name] if self.taking(name) is old else []
        merged = replace(target or old, name=new_name, sources=tuple(dict.fromkeys(inherited)))
        kept = [entry for entry in self.classes if entry is not old or target is None]
        classes = [merged if entry in (old, target) else entry for entry in kept]
        return self.edited(classes, renames={name: new_name})

    def changed(self, name: str, **changes: Any) -> "Schema":
        """Anything but the name, such as `id` or `color`."""
        old = self._required(name)
        classes = [replace(entry, **changes) if entry is old else entry for entry in self.classes]
        return self.edited(classes, renames={})

    def _required(self, name: str) -> SchemaClass:
        if (entry := self.named(name)) is None:
            raise SchemaError(f"the schema has no class {name}")
        return entry

    def _current_name(self, known: KnownClass) -> str | None:
        if known.revision is None:
            return None
        name = known.names[0]
        for change in self.renames[known.revision :]:
            name = change.get(name, name)
        return name


def describe_entry(index: int, name: object) -> str:
    return f"class {index + 1}" + (f" ({name!r})" if isinstance(name, str) else "")


def _fault_of(entry: SchemaClass) -> str | None:
    if not entry.name.strip() or len(entry.name) > MAX_NAME_LENGTH or entry.name == UNLABELLED:
        return f"its name must have 1 to {MAX_NAME_LENGTH} characters, and not be {UNLABELLED!r}"
    if not 0 <= entry.id <= MAX_NUMBER:
        return f"its id must be from 0 to {MAX_NUMBER:,}"
    if entry.color is not None and not re.fullmatch(r"[0-9a-f]{6}", entry.color):
        return 'its color must be written like "#f2c14e"'
    if entry.key is not None and (len(entry.key) != 1 or not entry.key.isalnum()):
        return "its key must be one letter or digit"
    return None
