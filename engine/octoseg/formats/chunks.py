"""Filling a table of points a part at a time, with progress and previews of what has come."""

import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.progress import Tick
from octoseg.scan.scan import Scan

type Rows = NDArray[Any]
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
    for part, is_shown in parts_to_fill(len(table), tick, has_previews=bool(show)):
        if show and is_shown:
            show(table[: part.start])
        fill(table[part])


def parts_to_fill(count: int, tick: Tick, has_previews: bool) -> Iterator[tuple[slice, bool]]:
    """Each with whether it is time to show what came before it."""
    is_first_short = has_previews and count > CHUNK_POINTS
    begin = 0
    end = CHUNK_POINTS // FIRST_CHUNK_SHARE if is_first_short else CHUNK_POINTS
    next_preview = 0.0
    while begin < count:
        tick(begin / count)
        is_shown = has_previews and begin > 0 and time.monotonic() > next_preview
        yield slice(begin, min(end, count)), is_shown
        if is_shown:
            next_preview = time.monotonic() + PREVIEW_SECONDS
        begin = end
        end += CHUNK_POINTS
