"""The project file: an SQLite database of steps, and where in them the project stands."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from octoseg.errors import ProjectError
from octoseg.project.encoding import decode_step, encode_points, encode_summary
from octoseg.project.state import Step
from octoseg.safe_write import replacing

SUFFIX = ".octoseg"
APPLICATION_ID, FORMAT_VERSION = 0x4F63746F, 2
SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE steps (number INTEGER PRIMARY KEY, title TEXT NOT NULL, summary TEXT NOT NULL);
CREATE TABLE parts (step INTEGER, part INTEGER, data BLOB NOT NULL, PRIMARY KEY (step, part));
"""
CAUSES = {
    "SQLITE_BUSY": "is open in another window or program",
    "SQLITE_FULL": "cannot be written: the disk is full",
    "SQLITE_IOERR": "cannot be written: the disk is full or failing",
    "SQLITE_READONLY": "cannot be written: the file or its folder is read-only",
    "SQLITE_CANTOPEN": "cannot be opened: it is missing, or its folder is read-only",
    "SQLITE_NOTADB": "is not an Octoseg project",
}


class Store:
    """Holds the file's lock until closed. `head` counts the steps that are in force."""

    def __init__(self, path: Path, may_upgrade: bool = True) -> None:
        self.path = path.absolute()
        with self._errors():
            address = f"{self.path.as_uri()}?mode=rw"
            self._db = sqlite3.connect(
                address, timeout=0.2, isolation_level=None, check_same_thread=False, uri=True
            )
        try:
            with self._errors():
                self._db.executescript(
                    "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = FULL; "
                    "BEGIN EXCLUSIVE; COMMIT"
                )
                kind, version = (
                    self._one(f"PRAGMA {name}")[0] for name in ("application_id", "user_version")
                )
                if kind != APPLICATION_ID or version > FORMAT_VERSION:
                    cause = (
                        "was made by a newer Octoseg"
                        if kind == APPLICATION_ID
                        else CAUSES["SQLITE_NOTADB"]
                    )
                    raise ProjectError(f"{path}: {cause}")
                self.facts = {
                    name: json.loads(value)
                    for name, value in self._db.execute("SELECT name, value FROM facts")
                }
                self.titles = [
                    title
                    for (title,) in self._db.execute("SELECT title FROM steps ORDER BY number")
                ]
                self.head: int = self.facts["head"]
                if version == 1 and may_upgrade:
                    self._upgrade_from_1()
        except BaseException:
            self._db.close()
            raise

    @classmethod
    def create(cls, path: Path, **facts: Any) -> "Store":
        blank = sqlite3.connect(":memory:")
        blank.executescript(SCHEMA)
        _put_facts(blank, {**facts, "head": 0, "revision": 0})
        blank.commit()
        with replacing(path, ProjectError) as stream:
            stream.write(blank.serialize())
        blank.close()
        return cls(path)

    def copy_to(self, path: Path) -> "Store":
        if path.exists():
            refuse_if_open(path)
        with self._errors(), replacing(path, ProjectError) as stream:
            stream.write(self._db.serialize())
        return Store(path)

    def step(self, number: int) -> Step:
        """Counting from 0."""
        with self._errors():
            title, summary = self._one("SELECT title, summary FROM steps WHERE number = ?", number)
            parts = self._db.execute(
                "SELECT data FROM parts WHERE step = ? ORDER BY part", (number,)
            )
            return decode_step(title, summary, (data for (data,) in parts))

    def append(self, step: Step, **facts: Any) -> None:
        """In place of whatever could still have been redone."""
        with self._transaction(head=self.head + 1, **facts):
            self._db.execute("DELETE FROM steps WHERE number >= ?", (self.head,))
            self._db.execute("DELETE FROM parts WHERE step >= ?", (self.head,))
            self._db.execute(
                "INSERT INTO steps VALUES (?, ?, ?)", (self.head, step.title, encode_summary(step))
            )
            rows = ((self.head, part, data) for part, data in enumerate(encode_points(step)))
            self._db.executemany("INSERT INTO parts VALUES (?, ?, ?)", rows)
        self.titles[self.head - 1 :] = [step.title]

    def update(self, **facts: Any) -> None:
        with self._transaction(**facts):
            pass

    def close(self) -> None:
        self._db.close()

    def _upgrade_from_1(self) -> None:
        """Version 1 had one scan, and no frame: that is then found as for any scan."""
        with self._transaction(scans=[self.facts.pop("scan")], frame=None):
            self._db.execute("DELETE FROM facts WHERE name = 'scan'")
            self._db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    @contextmanager
    def _transaction(self, **facts: Any) -> Iterator[None]:
        facts["revision"] = self.facts["revision"] + 1
        with self._errors(), self._db:
            self._db.execute("BEGIN EXCLUSIVE")
            # Locks can fail, as on some network drives. Even then two writers must not mix.
            if (
                json.loads(self._one("SELECT value FROM facts WHERE name = 'revision'")[0])
                != self.facts["revision"]
            ):
                raise ProjectError(f"{self.path}: another program has changed it; open it again")
            yield
            _put_facts(self._db, facts)
        self.facts |= facts
        self.head = self.facts["head"]

    def _one(self, query: str, *values: Any) -> Any:
        return self._db.execute(query, values).fetchone()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError as error:
            raise ProjectError(f"{self.path}: is closed") from error
        except (sqlite3.Error, zlib.error, ValueError, KeyError, TypeError) as error:
            code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
            raise ProjectError(
                f"{self.path}: {CAUSES.get(code, f'is damaged ({error})')}"
            ) from error


def _put_facts(database: sqlite3.Connection, facts: dict[str, Any]) -> None:
    database.executemany(
        "INSERT OR REPLACE INTO facts VALUES (?, ?)",
        [(name, json.dumps(v)) for name, v in facts.items()],
    )


def refuse_if_open(path: Path) -> None:
    try:
        Store(path, may_upgrade=False).close()
    except ProjectError as error:
        if str(error).endswith(CAUSES["SQLITE_BUSY"]):
            raise
