"""Opening a project's SQLite file, with its lock or as a read-only copy."""

import os
import sqlite3
import stat
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from urllib.parse import quote

from octoseg.errors import ProjectError, ProjectOpenError

LOCK_WAIT_SECONDS = 0.2
READ_ONLY = "is read-only; save it under another name to change it"
NOT_A_PROJECT = "is not an Octoseg project"
CAUSES = {
    "SQLITE_FULL": "cannot be written: the disk is full",
    "SQLITE_IOERR": "cannot be written: the disk is full or failing",
    "SQLITE_READONLY": "cannot be written: the file or its folder is read-only",
    "SQLITE_CANTOPEN": "cannot be opened: it is missing, or may not be read",
    "SQLITE_NOTADB": NOT_A_PROJECT,
}


def sqlite_uri(path: PurePath, mode: str) -> str:
    """Not `as_uri`: SQLite refuses a host name there, so a network path follows an empty one."""
    text = path.as_posix()
    rooted = text if text.startswith("/") else f"/{text}"
    return f"file://{quote(os.fsencode(rooted), safe='/:')}?mode={mode}"


def is_writable(path: Path) -> bool:
    """The folder counts too, for the journal. So does the mark, which does not bind root."""
    is_marked = path.exists() and not path.stat().st_mode & stat.S_IWRITE
    return not is_marked and all(os.access(entry, os.W_OK) for entry in (path, path.parent))


def connect(path: Path, mode: str) -> sqlite3.Connection:
    # SQLite keeps a process's lock for as long as any of its connections needs it. A plain
    # `open` and `close` of the file would drop it, so only SQLite may touch a project.
    return sqlite3.connect(
        sqlite_uri(path, mode),
        timeout=LOCK_WAIT_SECONDS,
        isolation_level=None,
        check_same_thread=False,
        uri=True,
    )


def connect_locked(path: Path) -> sqlite3.Connection:
    database = connect(path, "rw")
    try:
        database.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = FULL; BEGIN EXCLUSIVE; COMMIT"
        )
    except BaseException:
        database.close()
        raise
    return database


def copy_in_memory(path: Path) -> sqlite3.Connection:
    """It takes no lock, and can be upgraded without changing the file."""
    # A writable file may have the journal of a killed edit, which only a writer can roll back.
    with closing(connect(path, "rw" if is_writable(path) else "ro")) as source:
        source.executescript("BEGIN; SELECT count(*) FROM sqlite_schema")  # `backup` would wait
        return copy_of(source)


def copy_of(source: sqlite3.Connection) -> sqlite3.Connection:
    copy = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    source.backup(copy)
    return copy


@contextmanager
def project_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.ProgrammingError as error:
        raise ProjectError(f"{path}: is closed") from error
    except (sqlite3.Error, zlib.error, ValueError, KeyError, TypeError) as error:
        code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
        if code == "SQLITE_BUSY":
            raise ProjectOpenError(f"{path}: is open in another window or program") from error
        raise ProjectError(f"{path}: {CAUSES.get(code, f'is damaged ({error})')}") from error
