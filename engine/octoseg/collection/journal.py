"""What an export has put in its folder, so that it can resume and spare other people's files."""

import json
import zlib
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from octoseg.errors import OverwriteError, ScanError
from octoseg.formats.provenance import BYTES_AT_ONCE, Origin
from octoseg.safe_write import cannot_be_written

JOURNAL_FILE = "octoseg-export.jsonl"
LEFT_OVER_FOLDER = ".left-over"  # hidden, so that no loader takes it for a scan


class FileRecord(NamedTuple):
    checksum: int
    size: int
    time: int  # of its last change, in nanoseconds


class JournalEntry(NamedTuple):
    name: str  # the scan's
    fingerprint: str  # of all that decides what is written
    origin: Origin
    files: dict[str, FileRecord]  # by their paths in the folder


class Journal:
    """An entry is written before its files are in place, so a killed run leaves none unknown."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._entries: dict[str, list[JournalEntry]] = defaultdict(list)
        with suppress(FileNotFoundError), (folder / JOURNAL_FILE).open("rb") as lines:
            for line in lines:
                with suppress(ValueError, TypeError, AttributeError):  # as when cut off by a kill
                    name, fingerprint, origin, files = json.loads(line)
                    records = {path: FileRecord(*record) for path, record in files.items()}
                    # Files are moved by these paths, so none may lead out of the folder.
                    if fingerprint.isalnum() and all(
                        (folder / p).resolve().is_relative_to(folder.resolve()) for p in records
                    ):
                        self._entries[name].append(
                            JournalEntry(name, fingerprint, Origin(*origin), records)
                        )

    @property
    def names(self) -> set[str]:
        return set(self._entries)

    def set_aside(self, name: str) -> bool:
        """Moves a scan's files out of the data set. They may be all that is left of it."""
        files = {path: entry for entry in self._entries[name] for path in entry.files}
        present = [path for path in files if (self._folder / path).is_file()]
        try:
            for path in present:
                target = self._folder / LEFT_OVER_FOLDER / files[path].fingerprint / path
                target.parent.mkdir(parents=True, exist_ok=True)
                (self._folder / path).replace(target)
                with suppress(OSError):
                    (self._folder / path).parent.rmdir()
        except OSError as error:
            raise ScanError(cannot_be_written(self._folder, error)) from error
        return bool(present)

    def is_current(self, name: str, fingerprint: str) -> bool:
        entries = self._entries[name]
        if not entries or entries[-1].fingerprint != fingerprint:
            return False
        files = entries[-1].files
        return all(self._is_as_recorded(path, record) for path, record in files.items())

    def install(
        self, name: str, fingerprint: str, origin: Origin, staged: Path, overwrite: bool
    ) -> None:
        """Moves the files under `staged` into the folder, in place of the scan's earlier ones."""
        files = {
            path.relative_to(staged).as_posix(): _record_of(path)
            for path in sorted(staged.rglob("*"))
            if path.is_file()
        }
        earlier = {path for entry in self._entries[name] for path in entry.files}
        for path in () if overwrite else sorted({*files, *earlier}):
            self._check_replaceable(name, path, origin)
        entry = JournalEntry(name, fingerprint, origin, files)
        try:
            with (self._folder / JOURNAL_FILE).open("a", encoding="ascii") as stream:
                stream.write(f"\n{json.dumps(entry)}")  # the last line may be cut off
            self._entries[name].append(entry)
            for path in earlier - set(files):  # as when it has gone from training to validation
                (self._folder / path).unlink(missing_ok=True)
                with suppress(OSError):
                    (self._folder / path).parent.rmdir()
            for path in files:
                (self._folder / path).parent.mkdir(parents=True, exist_ok=True)
                (staged / path).replace(self._folder / path)
        except OSError as error:
            raise ScanError(cannot_be_written(self._folder, error)) from error

    def _is_as_recorded(self, path: str, record: FileRecord) -> bool:
        with suppress(OSError):
            status = (self._folder / path).stat()
            return (status.st_size, status.st_mtime_ns) == (record.size, record.time)
        return False

    def _check_replaceable(self, name: str, path: str, origin: Origin) -> None:
        file = self._folder / path
        if not file.exists():
            return
        entries = [entry for entry in self._entries[name] if path in entry.files]
        if not entries:
            raise OverwriteError(file, "nothing shows that Octoseg made it from this input")
        checksum = _record_of(file).checksum
        maker = next((e for e in entries[::-1] if e.files[path].checksum == checksum), None)
        if maker is None:
            raise OverwriteError(file, "it has been changed since Octoseg wrote it")
        maker.origin.check_replaceable_by(origin, file)


def _record_of(path: Path) -> FileRecord:
    checksum = 0
    with path.open("rb") as stream:
        while block := stream.read(BYTES_AT_ONCE):
            checksum = zlib.crc32(block, checksum)
    status = path.stat()
    return FileRecord(checksum, status.st_size, status.st_mtime_ns)
