"""A labelled scan into PLY."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from plyfile import PlyData, PlyElement, PlyListProperty, PlyProperty

from octoseg.errors import ScanError
from octoseg.formats import provenance
from octoseg.formats.las_facts import las_remarks
from octoseg.formats.limits import check_same_layout
from octoseg.formats.note import write_note
from octoseg.formats.ply_reader import NOTE_PREFIX, is_list, length_name, table_type
from octoseg.labels.labels import Labels, kept_fields, unused_name
from octoseg.progress import Tick, no_tick, part_of
from octoseg.scan.colors import CHANNELS
from octoseg.scan.scan import AXES, PLY_PREFIX, Scan

NOTE_WIDTH = 200  # some readers refuse a long comment
ROWS_AT_ONCE = 2**16

type Columns = dict[str, NDArray[Any]]


def write_ply(
    parts: Iterable[tuple[Scan, Labels]],
    stream: BinaryIO,
    *,
    count: int,
    remarks: dict[str, Any],
    origin: provenance.Origin,
    tick: Tick,
) -> None:
    """Binary, whatever the input was: it is exact, and far quicker.

    The arguments are as `files.write_parts` describes them.
    """
    layouts = ((scan, labels, *_layout(scan, labels)) for scan, labels in parts)
    scan, labels, columns, names = first = next(layouts)
    original = scan.original if isinstance(scan.original, PlyData) else PlyData([])
    before = next((element for element in original if element.name == "vertex"), None)
    lists = {
        entry.name: entry
        for entry in (before.properties if before else ())
        if isinstance(entry, PlyListProperty)
    }
    properties = [lists.get(name) or _property(name, values) for name, values in columns.items()]
    vertex = PlyElement("vertex", properties, count, before.comments if before else [])
    note = write_note(labels, scan, remarks | las_remarks(scan), names=names)
    ours = (NOTE_PREFIX, provenance.PREFIX)
    comments = [line for line in original.comments if not line.startswith(ours)]
    comments.append(origin.line)
    comments += [NOTE_PREFIX + note[at : at + NOTE_WIDTH] for at in range(0, len(note), NOTE_WIDTH)]
    elements = [vertex if element is before else element for element in original] or [vertex]
    ply = PlyData(elements, byte_order="<", comments=comments, obj_info=original.obj_info)
    stream.write(f"{ply.header}\n".encode("ascii"))
    for element in elements:
        if element is not vertex:
            rows = {entry.name: element[entry.name] for entry in element.properties}
            _write_rows(element, rows, element.count, stream, no_tick)
            continue
        done = 0
        for _, labels, columns, part_names in chain([first], layouts):
            check_same_layout(names, part_names)
            size = len(labels.instance)
            part_tick = part_of(tick, done / count, (done + size) / count)
            _write_rows(vertex, columns, size, stream, part_tick)
            done += size


def _layout(scan: Scan, labels: Labels) -> tuple[Columns, dict[str, list[str]]]:
    """Also the properties that each field became."""
    label_columns = labels.as_stored(PLY_PREFIX)
    if isinstance(scan.original, PlyData):
        kept = kept_fields(scan, label_columns)
        columns = {new: scan.fields[old] for old, new in kept.items()}
        names = {old: [new] for old, new in kept.items()}
    else:
        columns, names = _converted(scan, [*labels.as_fields(), *label_columns])
    return columns | label_columns, names


def _property(name: str, values: NDArray[Any]) -> PlyProperty:
    if values.dtype == object:
        return PlyListProperty(name, "u4", values[0].dtype.str[1:])
    return PlyProperty(name, values.dtype.str[1:])


def _write_rows(
    element: PlyElement, columns: Columns, count: int, stream: BinaryIO, tick: Tick
) -> None:
    """In runs whose lists have the same lengths. plyfile would write a mesh face by face."""
    lists = [name for name in columns if is_list(element, name)]
    is_first = np.zeros(count, dtype=bool)
    is_first[::ROWS_AT_ONCE] = True
    for name in lists:
        if columns[name].dtype == object:
            is_first[1:] |= np.diff(list(map(len, columns[name]))) != 0
    starts = np.flatnonzero(is_first).tolist()
    for begin, end in pairwise([*starts, count]):
        tick(begin / count)
        lengths = {name: len(columns[name][begin]) for name in lists}
        rows = np.empty(end - begin, table_type(element, lengths, "<"))
        for name, values in columns.items():
            part = values[begin:end]
            rows[name] = np.stack(list(part)) if part.dtype == object else part
        for name, length in lengths.items():
            rows[length_name(name)] = length
        stream.write(rows.view(np.uint8).data)


def _converted(scan: Scan, reserved: list[str]) -> tuple[Columns, dict[str, list[str]]]:
    columns = {axis: scan.fields[axis] for axis in AXES}
    carried = {old: new for old, new in kept_fields(scan, reserved).items() if old not in AXES}
    if scan.colors is not None:  # viewers expect 8 bits; deeper values follow as original_red...
        columns |= dict(zip(CHANNELS, scan.colors.T, strict=True))
    names: dict[str, list[str]] = {old: [] for old in carried}
    for old, new in carried.items():
        for name, values in _as_properties(new, scan.fields[old]):
            if not (name in columns and np.array_equal(columns[name], values, equal_nan=True)):
                name = unused_name(name, [*columns, *reserved])
                columns[name] = values
            names[old].append(name)
    return columns, names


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
