"""A labelled scan into PLY."""

import re
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from plyfile import PlyData, PlyElement, PlyListProperty

from octoseg.errors import ScanError
from octoseg.scan.labels import (
    Labels,
    kept_fields,
    unused_name,
    write_note,
)
from octoseg.scan.ply_reader import NOTE_PREFIX
from octoseg.scan.scan import AXES, CHANNELS, PLY_PREFIX, Scan

NOTE_WIDTH = 200  # some readers refuse a long comment


def write_ply(scan: Scan, labels: Labels, stream: BinaryIO) -> None:
    """Binary, whatever the input was: it is exact, and far quicker."""
    label_columns = labels.as_fields(PLY_PREFIX)
    original = scan.original if isinstance(scan.original, PlyData) else None
    if original is None:
        columns, original = (
            _converted(scan, [*labels.as_fields(), *label_columns]),
            PlyData([], byte_order="<"),
        )
    else:
        columns = {new: scan.fields[old] for old, new in kept_fields(scan, label_columns).items()}
    columns |= label_columns
    vertices = np.empty(
        len(scan), dtype=[(name, v.dtype.newbyteorder("<")) for name, v in columns.items()]
    )
    for name, values in columns.items():
        vertices[name] = values

    before = next((element for element in original if element.name == "vertex"), None)
    lists = [p for p in (before.properties if before else ()) if isinstance(p, PlyListProperty)]
    vertex = PlyElement.describe(
        vertices,
        "vertex",
        len_types={entry.name: entry.len_dtype for entry in lists},
        val_types={entry.name: entry.val_dtype for entry in lists},
        comments=before.comments if before else [],
    )
    note = write_note(labels, scan)
    comments = [line for line in original.comments if not line.startswith(NOTE_PREFIX)]
    comments += [NOTE_PREFIX + note[at : at + NOTE_WIDTH] for at in range(0, len(note), NOTE_WIDTH)]
    elements = [vertex if element is before else element for element in original] or [vertex]
    PlyData(elements, byte_order="<", comments=comments, obj_info=original.obj_info).write(stream)


def _converted(scan: Scan, reserved: list[str]) -> dict[str, NDArray[Any]]:
    columns = {axis: scan.fields[axis] for axis in AXES}
    if scan.colors is not None:  # viewers expect 8 bits; deeper values follow as original_red...
        columns |= dict(zip(CHANNELS, scan.colors.T, strict=True))
    for old, new in kept_fields(scan, reserved).items():
        for name, values in _as_properties(new, scan.fields[old]):
            if not (name in columns and np.array_equal(columns[name], values, equal_nan=True)):
                columns[unused_name(name, [*columns, *reserved])] = values
    return columns


def _as_properties(name: str, values: NDArray[Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    """PLY has no arrays, no 64-bit integers, and only plain words for names."""
    name = re.sub(r"[^!-~]", "_", name)
    if values.ndim > 1:
        for index, column in enumerate(values.T):
            yield from _as_properties(f"{name}_{index}", column)
    elif values.dtype.kind in "iu" and values.itemsize == 8:
        if max(int(values.max()), -int(values.min())) > 2**53:
            raise ScanError(f"PLY cannot hold the 64-bit values of {name!r}; write LAS instead")
        yield name, values.astype(np.float64)
    else:
        yield name, values.astype(np.uint8) if values.dtype == bool else values
