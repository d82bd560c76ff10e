"""What every reader checks before it takes memory, and how libraries' failures become ours."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from octoseg.errors import Cancelled, OctosegError, ScanError

MAX_POINTS = 2_000_000_000  # points are indexed by int32
LOCAL_BYTES = 12  # a point's local coordinates, which everything needs besides its record
INTERRUPTIONS = (KeyboardInterrupt, SystemExit, GeneratorExit)

_is_surplus_ignored = ContextVar("is_surplus_ignored", default=False)


def check_count(count: int) -> None:
    if count > MAX_POINTS:
        raise ScanError(f"its header promises {count:,} points; the limit is {MAX_POINTS:,}")


def check_size(count: int, record_bytes: int) -> None:
    check_count(count)
    needed = count * (record_bytes + LOCAL_BYTES)
    if needed > 2**28 and needed > (free := free_memory()):
        raise ScanError(
            f"its {count:,} points need {needed / 2**30:,.1f} GiB of memory, "
            f"and {free / 2**30:,.1f} GiB are free"
        )


def free_memory() -> int:
    import psutil

    return int(psutil.virtual_memory().available)


def check_whole(held: int, count: int, things: str = "points") -> None:
    if held < count:
        raise ScanError(f"the file is cut off: it holds {max(held, 0):,} of its {count:,} {things}")


def check_no_more(held: int, count: int, things: str = "points") -> None:
    if held > count and not _is_surplus_ignored.get():
        raise ScanError(
            f"the file is damaged: its header gives {count:,} {things}, but it holds {held:,}"
        )


@contextmanager
def ignoring_surplus() -> Iterator[None]:
    """Readers then stop at a count that is too low, where they would refuse the file."""
    token = _is_surplus_ignored.set(True)
    try:
        yield
    finally:
        _is_surplus_ignored.reset(token)


def check_same_layout(first: object, later: object) -> None:
    if first != later:
        raise ScanError("the fields of its parts do not convert alike; write the input's format")


def rows_left(stream: BinaryIO, is_text: bool, row_bytes: int) -> int:
    """After the last that the header counts. Zeros and blank lines are only padding."""
    if is_text:
        return sum(1 for line in stream if re.match(rb"\s*[-+.\d]", line))
    start = stream.tell()
    if not stream.read(max(row_bytes, 1)).strip(b"\0\r\n "):
        return 0
    return (stream.seek(0, os.SEEK_END) - start) // max(row_bytes, 1)


@contextmanager
def named_errors(path: Path) -> Iterator[None]:
    """Whatever goes wrong in reading a file, as a `ScanError` that begins with its name."""
    try:
        yield
    except ScanError as error:
        raise ScanError(f"{path}: {error}") from error
    except OSError as error:
        raise ScanError(f"{error.filename or path}: {error.strerror or error}") from error
    except MemoryError as error:
        raise ScanError(f"{path}: it holds more than fits in memory") from error


@contextmanager
def library_errors(problem: str = "the file is cut off or damaged") -> Iterator[None]:
    """The libraries raise many kinds of error, and lazrs panics with one that is no `Exception`."""
    try:
        yield
    except (OctosegError, Cancelled, MemoryError, OSError, *INTERRUPTIONS):
        raise
    except BaseException as error:
        raise ScanError(f"{problem} ({' '.join(str(error).split())[:200]})") from error
