"""What SemanticKITTI and Pointcept have no place for: a JSON note, and a table of other fields.

Both formats hold float32, so the points of any other scan become local metres. The table keeps
its own coordinates and fields, and with it the export opens again as the scan that it was.
"""

import io
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import ScanError
from octoseg.formats.las_facts import las_remarks, no_data_of
from octoseg.formats.note import read_note, write_note
from octoseg.formats.numbering import ClassList
from octoseg.frames.frame import Units
from octoseg.labels.labels import LABEL_FIELDS, Labels, kept_fields, labelled
from octoseg.scan.scan import AXES, Scan

LONGEST_LIST = 2**16
CHECKED_POINTS = 1000
TOLERANCE = 0.01  # metres


def note_for(scan: Scan, labels: Labels, class_list: ClassList) -> bytes:
    """Either way, `classes` is indexed by class number."""
    note = json.loads(write_note(labels, scan, las_remarks(scan)))
    length = max(class_list, default=-1) + 1
    classes = list(map(class_list.get, range(length))) if length <= LONGEST_LIST else class_list
    return json.dumps(note | {"classes": classes}).encode()


def class_list_in(note: Path) -> ClassList:
    with suppress(OSError, ValueError, KeyError, TypeError):
        classes = json.loads(note.read_bytes())["classes"]
        entries = classes.items() if isinstance(classes, dict) else enumerate(classes)
        return {int(number): str(name) for number, name in entries if name}
    return {}


def float32_points(scan: Scan) -> NDArray[np.float32]:
    """The other format's points stay where they are."""
    if getattr(scan.original, "has_table", True):
        return scan.local_points
    return np.column_stack([scan.fields[axis] for axis in AXES]).astype(np.float32)


def table_columns(scan: Scan) -> dict[str, NDArray[Any]]:
    """All but PLY's lists of uneven length."""
    names = kept_fields(scan, reserved=[*LABEL_FIELDS, "reviewed"])
    columns = {new: scan.fields[old] for old, new in names.items()}
    return {name: values for name, values in columns.items() if values.dtype != object}


def table_file(columns: Mapping[str, NDArray[Any]]) -> bytes:
    """One structured array, as `.npy`."""
    kinds = [(name, values.dtype, values.shape[1:]) for name, values in columns.items()]
    table = np.empty(len(next(iter(columns.values()))), kinds)
    for name, values in columns.items():
        table[name] = values
    stream = io.BytesIO()
    np.save(stream, table)
    return stream.getvalue()


def load_array(path: Path) -> NDArray[Any]:
    try:
        return np.load(path, allow_pickle=False, max_header_size=2**20)
    except (ValueError, EOFError) as error:
        raise ScanError(f"{path.name} is damaged, or holds more than numbers ({error})") from error


def load_table(path: Path, count: int) -> dict[str, NDArray[Any]]:
    """Empty if there is none, or if points have since been added or taken away."""
    table: NDArray[Any] = load_array(path) if path.is_file() else np.empty(0)
    names = table.dtype.names if table.shape == (count,) else None
    return {name: table[name] for name in names or ()}


def scan_from(
    path: Path,
    points: NDArray[Any],
    fields: Mapping[str, NDArray[Any]],
    labels: Labels | None,
    *,
    table: Mapping[str, NDArray[Any]],
    note: Path,
    original: object,
) -> Scan:
    """From the table, unless another program has since moved or reordered the points."""
    scan = Scan(
        dict(zip(AXES, points.T, strict=True)) | dict(fields),
        len(points),
        path.absolute(),
        stated_units=Units(),
        stated_up="z",
        original=original,
    )
    if set(AXES) <= set(table) and note.is_file():
        known = read_note(note.read_bytes(), ())
        known["classes"] = ()  # the labels bring theirs
        earlier = Scan(table, len(points), scan.path, original=original, **known)
        some = slice(None, None, len(points) // CHECKED_POINTS + 1)
        if np.allclose(earlier.local_points[some], points[some], atol=TOLERANCE, equal_nan=True):
            scan = replace(earlier, no_data=no_data_of(earlier))
    return labelled(scan, labels) if labels else scan
