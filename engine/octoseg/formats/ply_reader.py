"""PLY into a `Scan`."""

import io
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from plyfile import PlyData, PlyElement, PlyListProperty, PlyParseError

from octoseg.errors import ScanError
from octoseg.formats.chunks import Rows, RowSource, fill_in_chunks
from octoseg.formats.las_facts import no_data_of
from octoseg.formats.limits import check_no_more, check_size, check_whole, rows_left
from octoseg.formats.note import read_note
from octoseg.formats.text_cells import encoding_of, open_text
from octoseg.progress import Tick, no_tick
from octoseg.scan.scan import AXES, PLY_PREFIX, LoadPreview, Scan

NOTE_PREFIX = "octoseg "
MAX_HEADER_BYTES = 2**20
FEW_ROWS = 200_000  # which are soon counted exactly
ELEMENT = re.compile(rb"^(element\s+\S+\s+)(\S+)$", re.MULTILINE)
FACE_LISTS = ("vertex_indices", "vertex_index")
MAX_LIST_LENGTH = 255  # that is read as a table


def read_ply(
    path: Path,
    tick: Tick = no_tick,
    on_preview: LoadPreview | None = None,
    only_vertices: bool = False,
) -> Scan:
    with _parsing_errors(), _opened(path) as stream:
        ply = _read_elements(stream, tick, on_preview, only_vertices)
    return _as_scan(ply, path)


@contextmanager
def open_ply(path: Path) -> Iterator[RowSource]:
    """Only a file that is one table of points: no mesh, and no lists."""
    with _parsing_errors(), path.open("rb") as stream:
        header = _read_header(stream)
        ply = _layout(header)
        counts = [int(match[2]) for match in ELEMENT.finditer(header)]
        _as_scan(ply, path)
        vertex = ply["vertex"]
        count = counts[ply.elements.index(vertex)]
        has_lists = any(is_list(vertex, entry.name) for entry in vertex.properties)
        if has_lists or any(other < 0 for other in counts) or count != sum(counts):
            raise ScanError("the file is not one table of points")

        def scan_of(rows: Rows) -> Scan:
            part = _layout(header)
            part["vertex"].data = rows
            return _as_scan(part, path)

        row_type = table_type(vertex, {}, ply.byte_order)
        fill = _row_reader(stream, ply, vertex, count, lengths={})
        left = count

        def fill_and_check(rows: Rows) -> None:
            nonlocal left
            fill(rows)
            left -= len(rows)
            if left == 0:
                check_no_more(count + rows_left(stream, ply.text, row_type.itemsize), count)

        yield RowSource(count, row_type, fill_and_check, scan_of)


@contextmanager
def _parsing_errors() -> Iterator[None]:
    try:
        yield
    except (PlyParseError, ValueError, OverflowError, TypeError, IndexError) as error:
        problem = "cut off" if "end-of-file" in str(error) else "cut off, damaged or not standard"
        raise ScanError(f"the file is {problem} ({str(error).partition(';')[0]})") from error


def _as_scan(ply: PlyData, path: Path) -> Scan:
    fields = _columns(ply, "vertex")
    if not all(axis in fields and not is_list(ply["vertex"], axis) for axis in AXES):
        raise ScanError("the file has no vertex element with x, y and z")
    lists = _columns(ply, "face")
    faces = next((lists[name] for name in FACE_LISTS if name in lists and len(lists[name])), None)
    known = read_note(_note(ply), fields, PLY_PREFIX)
    scan = Scan(fields, ply["vertex"].count, path.absolute(), faces=faces, original=ply, **known)
    return replace(scan, no_data=no_data_of(scan))


def read_ply_note(path: Path) -> str:
    with path.open("rb") as stream:
        return _note(_layout(_read_header(stream)))


def is_list(element: PlyElement, name: str) -> bool:
    return isinstance(element.ply_property(name), PlyListProperty)


def table_type(element: PlyElement, lengths: dict[str, int], byte_order: str) -> np.dtype[Any]:
    """A row as a binary file has it, if each of its lists has one length throughout."""
    kinds: list[tuple[Any, ...]] = []
    for entry in element.properties:
        if is_list(element, entry.name):
            length_type, value_type = entry.list_dtype(byte_order)
            kinds.append((length_name(entry.name), length_type))
            kinds.append((entry.name, value_type, (lengths[entry.name],)))
        else:
            kinds.append((entry.name, entry.dtype(byte_order)))
    return np.dtype(kinds)


def length_name(name: str) -> str:
    return f"length of {name}"  # no property's name has a space


def _opened(path: Path) -> BinaryIO:
    """A text editor may have saved it with another encoding or line end than PLY's."""
    with path.open("rb") as stream:
        is_plain = re.search(rb"\nformat[ \t]|format binary", stream.read(MAX_HEADER_BYTES))
    if is_plain:
        return path.open("rb")
    with open_text(path, encoding_of(path)) as text:
        return io.BytesIO(text.read().encode())


def _columns(ply: PlyData, name: str) -> dict[str, NDArray[Any]]:
    return (
        {entry.name: ply[name][entry.name] for entry in ply[name].properties} if name in ply else {}
    )


def _note(ply: PlyData) -> str:
    lines = (line for line in ply.comments if line.startswith(NOTE_PREFIX))
    return "".join(line.removeprefix(NOTE_PREFIX) for line in lines)


def _layout(header: bytes) -> PlyData:
    return PlyData.read(io.BytesIO(ELEMENT.sub(rb"\g<1>0", header)))


def _read_elements(
    stream: BinaryIO, tick: Tick, on_preview: LoadPreview | None, only_vertices: bool
) -> PlyData:
    """NumPy reads whatever is a table, many times faster than plyfile, which reads the rest."""
    header = _read_header(stream)
    ply = _layout(header)
    counts = [int(match[2]) for match in ELEMENT.finditer(header)]
    _check_counts(stream, ply, counts)

    def show(rows: Rows) -> None:
        assert on_preview is not None
        fields = {name: rows[name] for name in rows.dtype.names or ()}
        on_preview(Scan(fields, len(rows), **read_note(_note(ply), ())))

    for index, (element, count) in enumerate(zip(ply, counts, strict=True)):
        start = stream.tell()
        has_axes = all(axis in element and not is_list(element, axis) for axis in AXES)
        table = _read_table(
            stream, ply, element, count, tick, show=show if on_preview and has_axes else None
        )
        if table is None:
            stream.seek(start)
            unread = ELEMENT.sub(rb"\g<1>0", header, count=index) if index else header
            rest = PlyData.read(io.BytesIO(unread + stream.read()))
            for wanted, parsed in zip(ply.elements[index:], rest.elements[index:], strict=True):
                wanted.data = parsed.data
            break
        element.data = table
        if only_vertices and element.name == "vertex":
            break
        if not any(counts[index + 1 :]):
            check_no_more(
                count + rows_left(stream, ply.text, table.itemsize), count, _things(element)
            )
    return ply


def _read_header(stream: BinaryIO) -> bytes:
    """In the plain form that plyfile takes: ASCII, one kind of line end, and no `bool`."""
    text = stream.read(MAX_HEADER_BYTES)
    end = re.search(rb"^[ \t]*end_header[ \t]*\r?\n", text, re.MULTILINE)
    if end is None:
        raise ScanError("the file is cut off or damaged: its header has no end")
    stream.seek(end.end())
    lines = b"".join(
        line.strip() + b"\n" for line in text[: end.end()].splitlines() if line.strip()
    )
    lines = re.sub(rb"^property\s+bool\b", b"property uchar", lines, flags=re.MULTILINE)
    return lines.decode("utf-8-sig", errors="replace").encode("ascii", "backslashreplace")


def _check_counts(stream: BinaryIO, ply: PlyData, counts: list[int]) -> None:
    start = stream.tell()
    room = stream.seek(0, os.SEEK_END) - start + ply.text  # a last line may not end
    stream.seek(start)
    for element, count in zip(ply, counts, strict=True):
        if count < 0:
            raise ScanError(f"the file is damaged: its header gives {count} of {element.name}")
        empty_lists = dict.fromkeys((entry.name for entry in element.properties), 0)
        size = table_type(element, empty_lists, "<").itemsize
        least = max(2 * len(element.properties) if ply.text else size, 1)
        if not ply.text or count > FEW_ROWS:
            check_whole(room // least, count, _things(element))
        check_size(count, size)
        room -= least * count


def _read_table(
    stream: Any,
    ply: PlyData,
    element: PlyElement,
    count: int,
    tick: Tick,
    show: Callable[[Rows], None] | None,
) -> Rows | None:
    """None if its lists differ in length."""
    lengths = _first_lengths(stream, ply, element) if count else {}
    if count == 0 or lengths is None:
        return None if count else element.data
    table = np.empty(count, table_type(element, lengths, ply.byte_order))
    try:
        fill_in_chunks(table, _row_reader(stream, ply, element, count, lengths), tick, show)
    except ValueError:
        if lengths:
            return None
        raise
    return table


def _row_reader(
    stream: Any, ply: PlyData, element: PlyElement, count: int, lengths: dict[str, int]
) -> Callable[[Rows], None]:
    held = 0

    def fill(rows: Rows) -> None:
        nonlocal held
        if ply.text:
            got = _read_text(stream, rows, held)
        else:
            got = (
                stream.readinto(rows.view(np.uint8)) // rows.itemsize
                if rows.itemsize
                else len(rows)
            )
        if any((rows[:got][length_name(name)] != length).any() for name, length in lengths.items()):
            raise ValueError("not a table")
        held += got
        if got < len(rows):
            check_whole(held, count, _things(element))

    return fill


def _first_lengths(stream: BinaryIO, ply: PlyData, element: PlyElement) -> dict[str, int] | None:
    """The lengths of the lists in the row that comes next."""
    lengths: dict[str, int] = {}
    start = stream.tell()
    row = stream.read(2**16)
    at = 0
    stream.seek(start)
    for entry in element.properties:
        if not is_list(element, entry.name):
            at += 1 if ply.text else np.dtype(entry.dtype()).itemsize
            continue
        length_type, value_type = map(np.dtype, entry.list_dtype(ply.byte_order))
        length = int(row.split()[at] if ply.text else np.frombuffer(row, length_type, 1, at)[0])
        if not 0 < length <= MAX_LIST_LENGTH:
            return None
        lengths[entry.name] = length
        at += 1 + length if ply.text else length_type.itemsize + length * value_type.itemsize
    return lengths


def _read_text(stream: BinaryIO, rows: Rows, before: int) -> int:
    """Gives the number of rows that it found."""
    lines = list(islice(filter(bytes.strip, stream), len(rows)))
    try:
        if lines:
            rows[: len(lines)] = _parsed(lines, rows.dtype)
    except ValueError as error:
        raise ValueError(f"after point {before:,}: {error}" if before else error) from error
    return len(lines)


def _parsed(lines: list[bytes], kind: np.dtype[Any]) -> Rows:
    """Some programs write the user's decimal mark."""
    try:
        return np.loadtxt(lines, kind, comments=None, ndmin=1)
    except ValueError:
        with suppress(ValueError):
            with_points = [line.replace(b",", b".") for line in lines]
            return np.loadtxt(with_points, kind, comments=None, ndmin=1)
        raise


def _things(element: PlyElement) -> str:
    return "points" if element.name == "vertex" else f"{element.name}s"
