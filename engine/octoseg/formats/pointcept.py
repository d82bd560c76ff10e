"""Pointcept: a folder of NumPy arrays, in which classes and instances count from 0."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import ScanError
from octoseg.formats import side_files
from octoseg.formats.datasets import scannet
from octoseg.formats.numbering import Numbering, decode
from octoseg.labels.labels import UNLABELLED, Labels
from octoseg.scan.colors import CHANNELS
from octoseg.scan.scan import Scan

POINTS_FILE = "coord.npy"
NOTE_FILE = "octoseg.json"
TABLE_FILE = "octoseg_fields.npy"
FIRST_NUMBER = 0
CLASS_ARRAYS = ("segment", "segment20", "segment200")  # the first that is there is read
LABEL_ARRAYS = ("confidence", "reviewed")
FIELD_NAMES = {"color": CHANNELS, "normal": ("nx", "ny", "nz"), "strength": ("intensity",)}

type Arrays = dict[str, NDArray[Any]]


class PointceptOriginal(NamedTuple):
    arrays: Arrays  # all of the folder's, as they were
    class_array: str
    numbering: Numbering
    has_table: bool


def is_pointcept(path: Path) -> bool:
    return path.name == POINTS_FILE or (path / POINTS_FILE).is_file()


def read_pointcept(path: Path) -> Scan:
    folder = path if path.is_dir() else path.parent
    files = (file for file in sorted(folder.glob("[!.]*.npy")) if file.name != TABLE_FILE)
    arrays = {file.stem: side_files.load_array(file) for file in files}
    points = arrays["coord"]
    if points.ndim != 2 or points.shape[1] != 3 or points.dtype.kind not in "iuf":
        raise ScanError(f"{POINTS_FILE} is {points.shape}, not three numbers a point")
    class_array = next((name for name in CLASS_ARRAYS if name in arrays), CLASS_ARRAYS[0])
    label_names = (class_array, "instance", *LABEL_ARRAYS)
    columns = {name: _column(arrays, name) for name in label_names if name in arrays}

    class_list = side_files.class_list_in(folder / NOTE_FILE)
    if class_list.get(0) == UNLABELLED:  # 0.2.0's list was one ahead of its array
        class_list = {number - 1: name for number, name in class_list.items()}
    if class_array == "segment20":
        class_list = class_list or dict(enumerate(scannet.CLASSES))
    none = np.full(len(points), -1)
    labels, numbering = decode(
        semantic=columns.get(class_array, none),
        instance=columns.get("instance", none),
        class_list=class_list,
        first=FIRST_NUMBER,
    )
    extras: dict[str, Any] = {name: columns[name] for name in LABEL_ARRAYS if name in columns}
    table = side_files.load_table(folder / TABLE_FILE, len(points))
    return side_files.scan_from(
        folder,
        points,
        _fields({name: v for name, v in arrays.items() if name not in columns}, len(points)),
        replace(labels, **extras) if columns else None,
        table=table,
        note=folder / NOTE_FILE,
        original=PointceptOriginal(arrays, class_array, numbering, has_table=bool(table)),
    )


def write_pointcept(scan: Scan, labels: Labels, folder: Path) -> None:
    original = scan.original if isinstance(scan.original, PointceptOriginal) else None
    numbering = numbering_of(scan)
    semantic, instance, class_list = numbering.encode(labels)
    arrays = dict(original.arrays) if original else _converted(scan)
    # Labels that are not the file's must not pass for those of a benchmark.
    class_array = original.class_array if original and numbering.knows(labels) else "segment"
    written = {class_array: semantic, "instance": instance}
    written |= {name: v for name, v in labels.as_fields().items() if name in LABEL_ARRAYS}
    # An array that the folder lacked is added only if it says something.
    implied = {class_array: -1, "instance": -1, "confidence": 1, "reviewed": 0}
    is_labelled = labels.semantic > 0
    for name, values in written.items():
        if name in arrays:
            arrays[name] = _like(values, arrays[name])
        elif original is None or (values[is_labelled] != implied[name]).any():
            arrays[name] = values
    for name, values in arrays.items():
        np.save(folder / f"{name}.npy", values)
    if original is None or original.has_table:
        (folder / TABLE_FILE).write_bytes(side_files.table_file(side_files.table_columns(scan)))
    (folder / NOTE_FILE).write_bytes(side_files.note_for(scan, labels, class_list))


def numbering_of(scan: Scan) -> Numbering:
    is_pointcepts = isinstance(scan.original, PointceptOriginal)
    return scan.original.numbering if is_pointcepts else Numbering.blank(FIRST_NUMBER)


def _column(arrays: Arrays, name: str) -> NDArray[Any]:
    """ScanNet++ has up to three labels a point, of which the first is its main one."""
    count = len(arrays["coord"])
    values = arrays[name]
    if values.ndim == 2 and len(values) == count and values.size:
        return values[:, 0]
    if values.size != count:
        raise ScanError(f"{name}.npy has {values.size:,} values for {count:,} points")
    return values.reshape(count)


def _fields(arrays: Arrays, count: int) -> Arrays:
    """Those with a value or a row of values for each point."""
    fields: Arrays = {}
    for name, values in arrays.items():
        if name == "coord" or values.shape[:1] != (count,) or values.dtype.kind not in "biuf":
            continue
        columns = values.reshape(count, -1).T if count else values
        if len(columns) == len(FIELD_NAMES.get(name, ())):
            fields |= dict(zip(FIELD_NAMES[name], columns, strict=True))
        else:
            fields[name] = columns[0] if len(columns) == 1 else columns.T
    return fields


def _converted(scan: Scan) -> Arrays:
    colors = np.zeros((len(scan), 3), np.uint8) if scan.colors is None else scan.colors
    return {"coord": side_files.float32_points(scan), "color": colors}


def _like(values: NDArray[Any], before: NDArray[Any]) -> NDArray[Any]:
    """In the shape and, if it holds them, the type of the file's array, with its "none"."""
    if before.size > values.size:  # a point's further labels stay
        values = np.column_stack([values, before[:, 1:]])
    values = values.reshape(before.shape)
    values = np.where((values < 0) & (before < 0), before, values)
    narrowed = values.astype(before.dtype)
    return narrowed if (narrowed == values).all() else values
