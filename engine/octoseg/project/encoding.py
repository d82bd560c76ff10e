"""Steps as they are kept in a project file. Changing this needs a new format version."""

import json
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from octoseg.project.state import COLUMN_TYPES, ClassEntry, Record, Step

PART_POINTS = 4_000_000  # keeps each blob far below SQLite's limit
TYPES = [np.dtype(kind).newbyteorder("<") for kind in (np.int32, *COLUMN_TYPES, *COLUMN_TYPES)]


def encode_summary(step: Step) -> str:
    return json.dumps({"records": step.records, "classes": step.classes})


def encode_points(step: Step) -> Iterator[bytes]:
    """Nine run-length coded columns: the indices' gaps, then the values before and after."""
    for begin in range(0, len(step.indices), PART_POINTS):
        part = slice(begin, begin + PART_POINTS)
        columns = [
            np.diff(step.indices[part], prepend=0),
            *(c[part] for side in step.values for c in side),
        ]
        pieces = []
        for column, kind in zip(columns, TYPES, strict=True):
            starts = np.flatnonzero(np.concatenate([[True], column[1:] != column[:-1]]))
            counts = np.concatenate([[len(starts)], np.diff(starts, append=len(column))])
            pieces += [counts.astype("<i4").tobytes(), column[starts].astype(kind).tobytes()]
        yield zlib.compress(b"".join(pieces), 1)


def decode_step(title: str, summary: str, parts: Iterable[bytes]) -> Step:
    columns: list[list[NDArray[Any]]] = [[np.empty(0, kind)] for kind in TYPES]
    for data in map(zlib.decompress, parts):
        at = 0
        for pieces, kind in zip(columns, TYPES, strict=True):
            runs = int.from_bytes(data[at : at + 4], "little")
            lengths = np.frombuffer(data, "<i4", runs, at + 4)
            if lengths.sum(dtype=np.int64) > PART_POINTS:
                raise ValueError("a run is too long")
            pieces.append(np.repeat(np.frombuffer(data, kind, runs, at + 4 + 4 * runs), lengths))
            at += 4 + (4 + kind.itemsize) * runs
        columns[0][-1] = columns[0][-1].cumsum(dtype=np.int32)
    indices, *values = map(np.concatenate, columns)
    listed = json.loads(summary)
    records = {
        int(n): (a and Record(*a), b and Record(*b)) for n, (a, b) in listed["records"].items()
    }
    classes = [tuple(map(ClassEntry.from_json, side)) for side in listed["classes"] or ()]
    return Step(
        title,
        indices,
        (tuple(values[:4]), tuple(values[4:])),
        records,
        (classes[0], classes[1]) if classes else None,
    )
