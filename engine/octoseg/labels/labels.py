"""Labels for a scan's points, and the fields and note that carry them in a file."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import ScanError, SchemaError
from octoseg.scan.scan import PLY_PREFIX, Scan, plain_name

UNLABELLED = "unlabelled"  # entry 0 of every class list
LABEL_FIELDS = ("instance", "semantic", "confidence")
CLASS_NUMBERS = "class_numbers"  # a remark in a file
MAX_CLASSES = 255
MAX_NAME_LENGTH = 80
MAX_UNUSED_IDS = 10_000_000  # tables are indexed by id
POINTS_AT_ONCE = 2**20


class Instance(NamedTuple):
    id: int
    semantic: int  # into `Labels.classes`
    confidence: float
    points: int


@dataclass(frozen=True, eq=False)
class Labels:
    instance: NDArray[np.int32]  # 0 for none
    semantic: NDArray[np.int32]  # into `classes`
    confidence: NDArray[np.float32]  # the instance's, or else the class's probability
    classes: tuple[str, ...]  # entry 0 is "unlabelled"
    reviewed: NDArray[np.uint8] | None = field(default=None, kw_only=True)  # from a project
    project_id: str | None = field(default=None, kw_only=True)  # of that project
    former_names: tuple[tuple[str, ...], ...] = field(default=(), kw_only=True)  # of each class
    # What a schema calls each class in a file; None for one that it lacks. Empty without a schema.
    numbers: tuple[int | None, ...] = field(default=(), kw_only=True)
    # Metres, or NaN; only for an export that asks for it.
    height_above_ground: NDArray[np.float32] | None = field(default=None, kw_only=True)

    @cached_property
    def all_names(self) -> list[tuple[str, ...]]:
        """Of each class: its name, and then those that it had before, the latest first."""
        former = self.former_names or ((),) * len(self.classes)
        return [(name, *names[::-1]) for name, names in zip(self.classes, former, strict=True)]

    @cached_property
    def instances(self) -> tuple[Instance, ...]:
        """By id."""
        return self._list_instances()

    def _list_instances(self) -> tuple[Instance, ...]:
        sizes = count_values(self.instance)
        member = np.zeros(len(sizes), dtype=np.int32)  # any one: they share class and confidence
        for begin in range(0, len(self.instance), POINTS_AT_ONCE):
            part = self.instance[begin : begin + POINTS_AT_ONCE]
            member[part] = np.arange(begin, begin + len(part), dtype=np.int32)
        ids = np.flatnonzero(sizes[1:]) + 1
        columns = ids, self.semantic[member[ids]], self.confidence[member[ids]], sizes[ids]
        return tuple(
            Instance(*row) for row in zip(*(column.tolist() for column in columns), strict=True)
        )

    def report(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        instances = [
            {"id": entry.id, "class": self.classes[entry.semantic]}
            | {"confidence": entry.confidence, "points": entry.points}
            for entry in self.instances
        ]
        return {"points": len(self.instance), "classes": list(self.classes), "instances": instances}

    def as_fields(self, prefix: str = "") -> dict[str, NDArray[Any]]:
        types = {
            "instance": np.int32,
            "semantic": np.int32,
            "confidence": np.float32,
            "reviewed": np.uint8,
            "height_above_ground": np.float32,
        }
        columns = {name: getattr(self, name) for name in types}
        return {
            prefix + name: np.asarray(values, types[name])
            for name, values in columns.items()
            if values is not None
        }

    def numbered(self, none: int) -> NDArray[np.int32]:
        """`semantic` in the schema's numbers, for a format in which `none` means unlabelled."""
        is_dropped = np.array([number is None for number in self.numbers])
        self.check_kept(is_dropped)
        if none in self.numbers:
            index = self.numbers.index(none)
            sizes = count_values(self.semantic, least=len(self.classes))
            if sizes[index] and sizes[is_dropped].any():
                raise ScanError(
                    f"this format writes {none} for the unlabelled points, so it cannot be the "
                    f"number of {self.classes[index]} too; renumber that class, or use Pointcept"
                )
        table = [none if number is None else number for number in self.numbers]
        return np.array(table, np.int32)[self.semantic]

    def check_kept(self, is_dropped: NDArray[np.bool_]) -> None:
        """A schema may leave out a model's class, but none that the user has worked on.

        Nor may it lack a file's class number, which shows that the file follows another schema.
        """
        for index in np.flatnonzero(is_dropped):
            number = number_of_unnamed(self.classes[index])
            if number is not None and (self.semantic == index).any():
                raise SchemaError(
                    f"the schema has no class of the number {number}, which these labels use; "
                    f'add one, or name "{self.classes[index]}" under a class\'s `from`'
                )
        if self.reviewed is not None and is_dropped[1:].any():
            sizes = count_values(self.semantic[self.reviewed > 0], least=len(self.classes))
            lost = [self.classes[i] for i in np.flatnonzero(is_dropped & (sizes > 0)) if i]
            if lost:
                raise SchemaError(
                    f"the schema has no class for the reviewed points of {', '.join(lost)}; "
                    "add one, or name it under a class's `from`"
                )

    def as_stored(self, prefix: str = "") -> dict[str, NDArray[Any]]:
        """The fields of a LAS or PLY file."""
        fields = self.as_fields(prefix)
        return fields | {f"{prefix}semantic": self.numbered(none=0)} if self.numbers else fields

    def only_reviewed(self) -> "Labels":
        """All else is unlabelled."""
        is_reviewed = False if self.reviewed is None else self.reviewed > 0
        return replace(
            self.subset(slice(None)),
            instance=self.instance * is_reviewed,
            semantic=self.semantic * is_reviewed,
            confidence=self.confidence * is_reviewed,
        )

    def subset(self, indices: NDArray[Any] | slice) -> "Labels":
        columns = {name: values[indices] for name, values in self.as_fields().items()}
        return Labels(
            classes=self.classes,
            project_id=self.project_id,
            former_names=self.former_names,
            numbers=self.numbers,
            **columns,
        )


def merged_report(reports: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """From those of the parts of one scan, which share their ids and classes."""
    rows: dict[int, dict[str, Any]] = {}
    for row in (row for report in reports for row in report["instances"]):
        rows.setdefault(row["id"], row | {"points": 0})["points"] += row["points"]
    points = sum(report["points"] for report in reports)
    return reports[0] | {"points": points, "instances": [rows[number] for number in sorted(rows)]}


def unnamed_class(number: int) -> str:
    """For a class of which a file gives only the number."""
    return f"class {number}"


def number_of_unnamed(name: str) -> int | None:
    found = re.fullmatch(r"class ([0-9]{1,10})", name)
    return int(found[1]) if found else None


def count_values(values: NDArray[Any], least: int = 1) -> NDArray[np.intp]:
    """`np.bincount`, without its 64-bit copy of the whole scan."""
    counts = np.zeros(max(int(values.max(initial=0)) + 1, least), np.intp)
    for begin in range(0, len(values), POINTS_AT_ONCE):
        counts += np.bincount(values[begin : begin + POINTS_AT_ONCE], minlength=len(counts))
    return counts


def blank_labels(count: int) -> Labels:
    zeros = np.zeros(count, dtype=np.int32)
    return Labels(zeros, zeros, zeros.astype(np.float32), (UNLABELLED,))


def stored_labels(scan: Scan) -> Labels | None:
    """The labels of a file that Octoseg wrote, unless another program has since broken them."""
    stored = {plain_name(name): scan.fields[name] for name in scan.own_fields}
    if not set(stored) >= set(LABEL_FIELDS):
        return None
    instance = stored["instance"]
    semantic = stored["semantic"]
    if numbers := class_numbers(scan):
        semantic = _class_indices(semantic, numbers)
    if not (0 <= semantic.min() <= semantic.max() < len(scan.classes) and instance.min() >= 0):
        return None
    if instance.max() > len(scan) + MAX_UNUSED_IDS:
        return None
    confidence = np.nan_to_num(stored["confidence"].astype(np.float32))
    reviewed = (stored["reviewed"] > 0).astype(np.uint8) if "reviewed" in stored else None
    return Labels(
        instance.astype(np.int32),
        semantic.astype(np.int32),
        confidence,
        scan.classes,
        reviewed=reviewed,
        numbers=numbers,
    )


def class_numbers(scan: Scan) -> tuple[int | None, ...]:
    """What stands for each of its classes in its `semantic` field, if that is not the index."""
    if scan.tiles and CLASS_NUMBERS not in scan.remarks:
        found = set(map(class_numbers, scan.tiles))
        return found.pop() if len(found) == 1 else (None,) * len(scan.classes)
    noted = scan.remarks.get(CLASS_NUMBERS)
    is_whole = isinstance(noted, list) and len(noted) == len(scan.classes)
    return tuple(n if isinstance(n, int) else None for n in noted or ()) if is_whole else ()


def _class_indices(values: NDArray[Any], numbers: tuple[int | None, ...]) -> NDArray[np.intp]:
    """-1 for a number that is no class's."""
    index_of = {0: 0} | {number: i for i, number in enumerate(numbers) if number is not None}
    known, indices = np.array(sorted(index_of.items())).T
    places = np.searchsorted(known, values).clip(max=len(known) - 1)
    return np.where(known[places] == values, indices[places], -1)


def may_have_labels(scan: Scan) -> bool:
    return any(scan.find(name) for name in ("instance", "semantic", "classification"))


def labelled(scan: Scan, labels: Labels) -> Scan:
    """A scan that holds these labels as if it had been read from our export."""
    columns = labels.as_fields()
    return replace(
        scan,
        fields={**scan.fields, **columns},
        classes=labels.classes,
        remarks={**scan.remarks, CLASS_NUMBERS: ()},
        own_fields=tuple(columns),
    )


def kept_fields(scan: Scan, reserved: Collection[str]) -> dict[str, str]:
    """The fields that an export carries over, each with its name there."""
    names = [name for name in scan.fields if name not in scan.own_fields]
    return {
        name: unused_name(name, [*names, *reserved]) if name in reserved else name for name in names
    }


def unused_name(name: str, taken: Collection[str]) -> str:
    prefix = PLY_PREFIX if name.startswith(PLY_PREFIX) else ""
    while name in taken:
        name = f"{prefix}original_{name.removeprefix(prefix)}"
    return name
