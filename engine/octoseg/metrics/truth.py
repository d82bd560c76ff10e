"""The labels in a file, whoever wrote them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import ScanError
from octoseg.metrics.buildings import building_instances
from octoseg.scan import asprs
from octoseg.scan.instances import Floats, Ints
from octoseg.scan.labels import UNLABELLED, Labels, may_have_labels, stored_labels
from octoseg.scan.scan import Scan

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
class FileLabels:
    instance: Ints  # 0 for none
    semantic: Ints  # into `groups`
    groups: list[ClassGroup]  # entry 0 is empty: anything else
    is_void: NDArray[np.bool_]
    confidence: Floats | None


def read_labels(scan: Scan, options: TruthOptions = TruthOptions()) -> FileLabels:
    instance = _whole_numbers(scan, options.instance_field, "instance")
    codes = _whole_numbers(scan, options.semantic_field, "semantic")
    classes = dict(options.classes)
    if options.all_instances_are:
        if instance is None:
            raise ScanError(f"{scan.path}: has no instance field; name it with --instance-field")
        codes, classes = (instance > 0).astype(np.int64), {1: (options.all_instances_are,)}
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
        classes = {code: (name,) for code, name in enumerate(scan.classes) if code}

    groups = [(), *dict.fromkeys(classes.values())]
    semantic = np.zeros(len(scan), dtype=np.int32)
    for code, group in classes.items():
        semantic[codes == code] = groups.index(group)
    is_void = np.isin(codes, (0, *options.void) if scan.dataset else options.void)
    instance = np.zeros_like(semantic) if instance is None else instance * ~is_void
    confidence = scan.find("confidence")
    return FileLabels(
        instance, semantic, groups, is_void, scan.fields[confidence] if confidence else None
    )


def _whole_numbers(scan: Scan, asked: str | None, usual: str) -> Ints | None:
    name = scan.find(asked or usual)
    if name is None:
        if asked:
            raise ScanError(f"{scan.path}: has no field {asked!r}, only {', '.join(scan.fields)}")
        return None
    values = np.nan_to_num(scan.fields[name])
    if values.ndim != 1 or (values.dtype.kind == "f" and (values != np.round(values)).any()):
        raise ScanError(f"{scan.path}: the field {name!r} does not hold whole numbers")
    return values.astype(np.int64)


def file_labels(scan: Scan) -> Labels | None:
    """Whatever labels a file has, ready to show. Classes without names go by their numbers."""
    if stored := stored_labels(scan):
        return stored
    options = TruthOptions()
    if (codes := _whole_numbers(scan, None, "semantic")) is not None:
        options = TruthOptions(
            classes={code: (f"class {code}",) for code in np.unique(codes)[:255].tolist() if code}
        )
    elif scan.find("instance") and not scan.find("classification"):
        options = TruthOptions(all_instances_are="object")
    elif not may_have_labels(scan):
        return None
    found = read_labels(scan, options)
    if not (found.semantic.any() or found.instance.any()):
        return None
    ids = np.unique(np.append(found.instance.clip(0), 0), return_inverse=True)[1][:-1].astype(
        np.int32
    )
    names = (UNLABELLED, *("+".join(group) for group in found.groups[1:]))
    return Labels(ids, found.semantic.astype(np.int32), np.ones(len(scan), dtype=np.float32), names)
