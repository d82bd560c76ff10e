"""Filling a table of points a part at a time, with progress and previews of what has come."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.progress import Tick
from octoseg.scan.scan import Scan

Rows = NDArray[Any]
ScanOfRows = Callable[[Rows], Scan]
CHUNK_POINTS = 1_000_000
FIRST_CHUNK_SHARE = 5  # the first is this much smaller, for an early first picture
PREVIEW_SECONDS = 1.5


class RowSource(NamedTuple):
    """An open file whose points are a table."""

    count: int  # type: ignore[assignment]
    row_type: np.dtype[Any]
    fill: Callable[[Rows], None]  # with the rows that come next
    scan_of: ScanOfRows


def fill_in_chunks(
    table: Rows, fill: Callable[[Rows], None], tick: Tick, show: Callable[[Rows], None] | None
) -> None:
    first = (
        CHUNK_POINTS // FIRST_CHUNK_SHARE if show and len(table) > CHUNK_POINTS else CHUNK_POINTS
    )
    begin = 0
    end = first
    next_preview = 0.0
    while begin < len(table):
        tick(begin / len(table))
        if show and begin and time.monotonic() > next_preview:
            show(table[:begin])
            next_preview = time.monotonic() + PREVIEW_SECONDS
        fill(table[begin:end])
        begin = end
        end += CHUNK_POINTS
