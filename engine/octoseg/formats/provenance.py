"""Whether a file may be replaced: Octoseg made it from the same input, and it is untouched.

Each labelled scan carries one line in its header: "octoseg-origin", the identity of its points,
the source of any corrections in it, and a checksum of the whole file with that checksum as zeros.
"""

import hashlib
import json
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from octoseg.errors import OverwriteError
from octoseg.formats.identity import scan_identity
from octoseg.labels.labels import Labels
from octoseg.scan.scan import Scan

PREFIX = "octoseg-origin "
LINE = re.compile(PREFIX.encode() + rb"([0-9a-f]{32}) (\w+) ([0-9a-f]{8})")
BLANK_CHECKSUM = "00000000"
NO_CORRECTIONS = "none"
UNKNOWN_PROJECT = "unknown"
HEADER_BYTES = 2**22  # that are searched for the line
BYTES_AT_ONCE = 2**20


class Origin(NamedTuple):
    scan: str  # the identity of the points
    corrections: str  # the id of the project that they came from, or one of the two words above

    @classmethod
    def of(cls, scan: Scan, labels: Labels) -> "Origin":
        is_corrected = labels.reviewed is not None and labels.reviewed.any()
        corrections = (labels.project_id or UNKNOWN_PROJECT) if is_corrected else NO_CORRECTIONS
        return cls(scan_identity(scan), corrections)

    def check_replaceable_by(self, new: "Origin", path: Path) -> None:
        """A project may replace its own earlier export, whose corrections it still holds."""
        if self.scan != new.scan:
            raise OverwriteError(path, "it was made from another scan")
        is_same_project = self.corrections == new.corrections != UNKNOWN_PROJECT
        if self.corrections != NO_CORRECTIONS and not is_same_project:
            raise OverwriteError(path, "it holds corrections")

    @property
    def line(self) -> str:
        """For the header. `add_checksum` completes it."""
        return f"{PREFIX}{self.scan} {self.corrections} {BLANK_CHECKSUM}"


def fingerprint_of(facts: Any) -> str:
    """A short hash of plain values, by which a rerun knows what it has already made."""
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:24]


def add_checksum(stream: BinaryIO) -> None:
    """To a file that has been written to its end."""
    if line := _find_line(stream):
        checksum = _checksum(stream, line)
        stream.seek(line.start(3))
        stream.write(checksum)


def check_replaceable(
    path: Path, identity: Callable[[], str], project_id: str | None = None
) -> None:
    """`identity` gives that of the points to be written, and is called only if there is a file."""
    if not path.is_file():
        return
    try:
        with path.open("rb") as stream:
            line = _find_line(stream)
            is_as_written = _has_its_checksum(stream, line)
    except OSError as error:
        raise OverwriteError(path, f"it cannot be read ({error.strerror})") from error
    if line is None:
        raise OverwriteError(path, "nothing in it shows that Octoseg made it from this input")
    origin = Origin(line[1].decode(), line[2].decode())
    origin.check_replaceable_by(Origin(identity(), project_id or NO_CORRECTIONS), path)
    if not is_as_written:
        raise OverwriteError(path, "it has been changed since Octoseg wrote it")


def is_untouched(path: Path) -> bool:
    """Whether it is byte for byte as Octoseg wrote it."""
    with path.open("rb") as stream:
        return _has_its_checksum(stream, _find_line(stream))


def _has_its_checksum(stream: BinaryIO, line: re.Match[bytes] | None) -> bool:
    return line is not None and line[3] == _checksum(stream, line)


def _find_line(stream: BinaryIO) -> re.Match[bytes] | None:
    stream.seek(0)
    return LINE.search(stream.read(HEADER_BYTES))


def _checksum(stream: BinaryIO, line: re.Match[bytes]) -> bytes:
    checksum = zlib.crc32(line.string[: line.start(3)] + BLANK_CHECKSUM.encode())
    stream.seek(line.end(3))
    while block := stream.read(BYTES_AT_ONCE):
        checksum = zlib.crc32(block, checksum)
    return f"{checksum:08x}".encode()
