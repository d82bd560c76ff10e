"""PLY into a `Scan`."""

import io
import os
import re
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from plyfile import PlyData, PlyParseError

from octoseg.errors import ScanError
from octoseg.progress import Tick, no_tick
from octoseg.scan.labels import read_note
from octoseg.scan.scan import AXES, PLY_PREFIX, Scan

NOTE_PREFIX = "octoseg "
MAX_HEADER_BYTES = 2**20
TEXT_ROWS_AT_ONCE = 200_000
ELEMENT = re.compile(rb"^(element\s+\S+\s+)(\d+)$", re.MULTILINE)


def read_ply(path: Path, tick: Tick = no_tick, only_vertices: bool = False) -> Scan:
    try:
        with path.open("rb") as stream:
            ply = _read_elements(stream, tick, only_vertices)
    except (PlyParseError, ValueError, OverflowError) as error:
        problem = "cut off" if "end-of-file" in str(error) else "damaged, or not standard PLY"
        raise ScanError(f"the file is {problem} ({str(error).partition(';')[0]})") from error
    names = ply["vertex"].data.dtype.names if "vertex" in ply else ()
    if not all(axis in names and ply["vertex"][axis].dtype != object for axis in AXES):
        raise ScanError("the file has no vertex element with x, y and z")
    fields = {name: ply["vertex"][name] for name in names}
    notes = (line for line in ply.comments if line.startswith(NOTE_PREFIX))
    known = read_note("".join(line.removeprefix(NOTE_PREFIX) for line in notes), fields, PLY_PREFIX)
    return Scan(fields, ply["vertex"].count, path.absolute(), original=ply, **known)


def _read_elements(stream: BinaryIO, tick: Tick, only_vertices: bool) -> PlyData:
    """NumPy reads the vertices, many times faster; plyfile reads the file as if it had none."""
    header = _read_header(stream)
    layout = PlyData.read(io.BytesIO(ELEMENT.sub(rb"\g<1>0", header)))
    first = ELEMENT.search(header)
    kinds = layout.elements[0].dtype(layout.byte_order) if first else None
    if first is None or kinds is None or kinds.hasobject or layout.elements[0].name != "vertex":
        return PlyData.read(io.BytesIO(header + stream.read()))
    vertices = _read_vertices(stream, kinds, int(first[2]), layout.text, tick)
    if not only_vertices:
        layout = PlyData.read(io.BytesIO(ELEMENT.sub(rb"\g<1>0", header, count=1) + stream.read()))
    layout["vertex"].data = vertices
    return layout


def _read_header(stream: BinaryIO) -> bytes:
    """In the plain form that plyfile takes: ASCII, with one kind of line end."""
    text = stream.read(MAX_HEADER_BYTES)
    end = re.search(rb"^end_header[ \t]*\r?\n", text, re.MULTILINE)
    if end is None:
        raise ScanError("the file is cut off or damaged: its header has no end")
    stream.seek(end.end())
    lines = b"".join(
        line.strip() + b"\n" for line in text[: end.end()].splitlines() if line.strip()
    )
    return lines.decode(errors="replace").encode("ascii", "backslashreplace")


def _read_vertices(
    stream: BinaryIO, kinds: np.dtype[Any], count: int, is_text: bool, tick: Tick
) -> NDArray[Any]:
    if is_text:
        chunks, held, rows = [np.empty(0, kinds)], 0, filter(bytes.strip, stream)
        while lines := list(islice(rows, min(TEXT_ROWS_AT_ONCE, count - held))):
            tick(held / count)
            try:
                chunks.append(np.loadtxt(lines, kinds, comments=None, ndmin=1))
            except ValueError as error:
                raise ValueError(f"after point {held:,}: {error}" if held else error) from error
            held += len(lines)
        vertices = np.concatenate(chunks)
    else:
        held = min(
            count, (os.fstat(stream.fileno()).st_size - stream.tell()) // max(kinds.itemsize, 1)
        )
        vertices = np.fromfile(stream, kinds, count if held == count else 0)
    if held < count:
        raise ScanError(f"the file is cut off: it holds {held:,} of its {count:,} points")
    return vertices
