"""The labels in a file, whoever wrote them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import OctosegError, ScanError
from octoseg.formats import asprs
from octoseg.labels.instances import Floats, Instances, Ints
from octoseg.labels.labels import (
    MAX_CLASSES,
    UNLABELLED,
    Labels,
    class_numbers,
    stored_labels,
    unnamed_class,
)
from octoseg.labels.whole_fields import instance_ids, whole_numbers
from octoseg.metrics.buildings import building_instances
from octoseg.scan.scan import Scan, plain_name

ClassGroup = tuple[str, ...]  # the classes that count as one, such as ("shrub", "tree")
VEGETATION = ("shrub", "tree")
ASPRS_GROUPS: dict[int, ClassGroup] = {
    code: names if len(names) == 1 else VEGETATION for code, names in asprs.CLASS_NAMES.items()
}


@dataclass(frozen=True)
class TruthOptions:
    instance_field: str | None = None
    semantic_field: str | None = None
    classes: Mapping[int, ClassGroup] = field(default_factory=dict)  # by the file's class numbers
    all_instances_are: str | None = None  # a class, for a file that has instances and no classes
    void: tuple[int, ...] = ()  # class numbers whose points are not scored


@dataclass(frozen=True)
class NamedLabels:
    instance: Ints  # 0 for none
    semantic: Ints  # into `groups`
    groups: list[ClassGroup]  # entry 0 is empty: anything else
    is_void: NDArray[np.bool_]
    confidence: Floats | None


def read_labels(scan: Scan, options: TruthOptions = TruthOptions()) -> NamedLabels:
    ids_field = _field(scan, options.instance_field, "instance")
    instance: Ints | None = instance_ids(scan, ids_field) if ids_field else None
    codes = _whole_numbers(scan, options.semantic_field, "semantic")
    classes = dict(options.classes)
    if classes and codes is not None and (numbers := _array_numbers(scan, options)) is not None:
        codes = numbers
    if options.all_instances_are:
        if instance is None:
            raise ScanError(f"{scan.path}: has no instance field; name it with --instance-field")
        codes = (instance > 0).astype(np.int64)
        classes = {1: (options.all_instances_are,)}
    elif codes is None or (options.semantic_field or "").lower().endswith("classification"):
        codes = _whole_numbers(scan, options.semantic_field, "classification")
        if codes is None:
            raise ScanError(f"{scan.path}: has no semantic or classification field")
        if not classes:
            classes = dict(ASPRS_GROUPS)
            instance = (
                building_instances(scan.local_points, codes) if instance is None else instance
            )
    elif not classes:
        if not scan.classes:
            raise ScanError(
                f"{scan.path}: stores no class names; give them as --classes 1=floor,2=wall"
            )
        listed = class_numbers(scan) or (None, *range(1, len(scan.classes)))
        named = zip(listed, scan.classes, strict=True)
        classes = {code: (name,) for code, name in named if code is not None}

    groups = [(), *dict.fromkeys(classes.values())]
    semantic = np.zeros(len(scan), dtype=np.int32)
    for code, group in classes.items():
        semantic[codes == code] = groups.index(group)
    void = [max(code, -1) for code in options.void]  # every "no data" reads as -1
    is_void = np.isin(codes, (0, *void) if scan.dataset else void)
    instance = np.zeros_like(semantic) if instance is None else instance * ~is_void
    confidence = scan.find("confidence")
    return NamedLabels(
        instance, semantic, groups, is_void, scan.fields[confidence] if confidence else None
    )


def named_labels(scan: Scan, options: TruthOptions) -> Labels:
    """Another tool's labels, under the names that `options` gives. The rest is unlabelled."""
    found = read_labels(scan, options)
    semantic = (found.semantic * ~found.is_void).astype(np.int32)
    instance = found.instance.astype(np.int32)
    members = Instances.of_labels(instance, semantic)
    semantic[members.points] = members.classes[members.owners]  # an instance has one class
    if not semantic.any():
        raise ScanError(f"{scan.path}: no point has one of the class numbers that were named")
    return Labels(
        instance=instance * (semantic > 0),
        semantic=semantic,
        confidence=np.ones(len(scan), np.float32),
        classes=(UNLABELLED, *map("+".join, found.groups[1:])),
    )


def parse_classes(text: str) -> dict[int, ClassGroup]:
    """From "1=floor,2=sofa+bed"."""
    classes = {}
    for entry in filter(str.strip, text.split(",")):
        match = re.fullmatch(r"\s*(-?\d+)\s*=(.+)", entry)
        if match is None:
            raise OctosegError(f"the classes: {entry!r} is not of the form NUMBER=NAME")
        classes[int(match[1])] = tuple(sorted(name.strip() for name in match[2].split("+")))
    return classes


def _array_numbers(scan: Scan, options: TruthOptions) -> Ints | None:
    """Of a SemanticKITTI or Pointcept scan, whose `semantic` field holds our indices."""
    numbering = getattr(scan.original, "numbering", None)
    is_usual = plain_name(options.semantic_field or "semantic") == "semantic"
    labels = stored_labels(scan) if numbering and is_usual else None
    return numbering.encode(labels)[0] if numbering and labels else None


def _field(scan: Scan, asked: str | None, usual: str) -> str | None:
    name = scan.find(asked or usual)
    if asked and name is None:
        raise ScanError(f"{scan.path}: has no field {asked!r}, only {', '.join(scan.fields)}")
    return name


def _whole_numbers(scan: Scan, asked: str | None, usual: str) -> Ints | None:
    name = _field(scan, asked, usual)
    return whole_numbers(scan, name) if name else None


def file_labels(scan: Scan) -> Labels | None:
    """Whatever labels a file has under the usual names."""
    semantic = scan.find("semantic") or scan.find("classification")
    return stored_labels(scan) or imported_labels(scan, scan.find("instance"), semantic)


def imported_labels(
    scan: Scan,
    instance_field: str | None,
    semantic_field: str | None,
    classes: Mapping[int, ClassGroup] | None = None,
) -> Labels | None:
    """From any whole-valued fields. With `classes`, the numbers that it leaves out are unlabelled.

    Without, classes go by their numbers, unless they are ASPRS's.
    """
    if classes:
        return named_labels(scan, TruthOptions(instance_field, semantic_field, classes))
    instance_field = instance_field and _field(scan, instance_field, usual="instance")
    semantic_field = semantic_field and _field(scan, semantic_field, usual="semantic")
    instance = (
        instance_ids(scan, instance_field) if instance_field else np.zeros(len(scan), np.int32)
    )
    codes = whole_numbers(scan, semantic_field) if semantic_field else np.zeros(len(scan), int)
    present = np.unique(codes)
    if len(present) > MAX_CLASSES:
        raise ScanError(
            f"{scan.path}: {semantic_field!r} has {len(present):,} values, too many for classes"
        )
    # As with ids, 0 is a class where "none" has a value of its own.
    names = {
        code: unnamed_class(code)
        for code in present.tolist()
        if code > 0 or (code == 0 and present[0] < 0)
    }
    if plain_name(semantic_field or "") == "classification":
        names = {code: "+".join(group) for code, group in ASPRS_GROUPS.items() if code in names}
        instance = (
            instance
            if instance_field
            else building_instances(scan.local_points, codes).astype(np.int32)
        )
    listed = [UNLABELLED, *dict.fromkeys(names.values())]
    numbers = np.array(
        [listed.index(names.get(code, UNLABELLED)) for code in present.tolist()], np.int32
    )
    semantic = numbers[np.searchsorted(present, codes)]
    if instance.any():  # an instance has one class: its commonest, or "object" if that is none
        found = Instances.of_labels(instance, semantic)
        found_classes = np.where(found.classes > 0, found.classes, len(listed))
        semantic[found.points] = found_classes[found.owners]
        listed += ["object"] * int((found.classes == 0).any())
    return (
        Labels(instance, semantic, np.ones(len(scan), np.float32), tuple(listed))
        if semantic.any()
        else None
    )
