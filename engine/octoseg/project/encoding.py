"""Steps as they are kept in a project file. Changing this needs a new format version."""

import json
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from octoseg.project.state import COLUMN_TYPES, ClassEntry, Record, Step

PART_POINTS = 4_000_000  # keeps each blob far below SQLite's limit
TYPES = [np.dtype(kind).newbyteorder("<") for kind in (np.int32, *COLUMN_TYPES, *COLUMN_TYPES)]


def encode_summary(step: Step) -> str:
    return json.dumps({"records": step.records, "classes": step.classes})


def encode_points(step: Step) -> Iterator[bytes]:
    """Nine run-length coded columns: the indices' gaps, then the values before and after."""
    for part in step.parts():
        for begin in range(0, len(part.indices), PART_POINTS):
            yield _encoded(part, slice(begin, begin + PART_POINTS))


def _encoded(step: Step, part: slice) -> bytes:
    indices = step.indices[part]
    columns = [
        np.diff(indices, prepend=indices.dtype.type(0)),
        *(column[part] for side in step.values for column in side),
    ]
    pieces = []
    for column, kind in zip(columns, TYPES, strict=True):
        starts = np.flatnonzero(np.concatenate([[True], column[1:] != column[:-1]]))
        counts = np.concatenate([[len(starts)], np.diff(starts, append=len(column))])
        pieces += [counts.astype("<i4").tobytes(), column[starts].astype(kind).tobytes()]
    return zlib.compress(b"".join(pieces), 1)


def decode_step(title: str, summary: str, parts: Sequence[bytes], in_parts: bool = False) -> Step:
    """`in_parts` decodes the points only as they are wanted, so that any damage shows late."""
    listed = json.loads(summary)
    records = {
        int(n): (a and Record(*a), b and Record(*b)) for n, (a, b) in listed["records"].items()
    }
    classes = [tuple(map(ClassEntry.from_json, side)) for side in listed["classes"] or ()]
    decoded = [] if in_parts else list(map(_decoded, parts))
    return replace(
        Step.of_no_points(title),
        records=records,
        classes=(classes[0], classes[1]) if classes else None,
        later_parts=lambda: map(_decoded, parts) if in_parts else decoded,
    )


def _decoded(part: bytes) -> Step:
    data = zlib.decompress(part)
    columns = []
    at = 0
    for kind in TYPES:
        runs = int.from_bytes(data[at : at + 4], "little")
        lengths = np.frombuffer(data, "<i4", runs, at + 4)
        if lengths.sum(dtype=np.int64) > PART_POINTS:
            raise ValueError("a run is too long")
        columns.append(np.repeat(np.frombuffer(data, kind, runs, at + 4 + 4 * runs), lengths))
        at += 4 + (4 + kind.itemsize) * runs
    gaps, *values = columns
    return Step("", gaps.cumsum(dtype=np.int32), (tuple(values[:4]), tuple(values[4:])))
