"""The project file: an SQLite database of steps, and where in them the project stands."""

import hashlib
import json
import secrets
import sqlite3
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from octoseg.errors import ProjectError, ProjectOpenError
from octoseg.progress import Tick, no_tick
from octoseg.project import database
from octoseg.project.database import project_errors
from octoseg.project.encoding import decode_step, encode_points, encode_summary
from octoseg.project.state import LabelState, Step
from octoseg.safe_write import replacing

SUFFIX = ".octoseg"
APPLICATION_ID = 0x4F63746F
FORMAT_VERSION = 3
SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE steps (number INTEGER PRIMARY KEY, title TEXT NOT NULL, summary TEXT NOT NULL);
CREATE TABLE parts (step INTEGER, part INTEGER, data BLOB NOT NULL, PRIMARY KEY (step, part));
"""

# Those that this process has open. It can still read them, as to teach from or export them.
_LOCKED: "WeakValueDictionary[Path, Store]" = WeakValueDictionary()


class Store:
    """Holds the file's lock until closed. `head` counts the steps that are in force."""

    def __init__(self, path: Path, read_only: bool = False) -> None:
        self.path = path.absolute()
        self.is_read_only = read_only or not database.is_writable(self.path)
        self._writing = threading.Lock()
        with project_errors(self.path):
            self._db = self._connect()
        try:
            with project_errors(self.path):
                self.facts = _current_facts(self._db, self.path)
                titles = self._db.execute("SELECT title FROM steps ORDER BY number")
                self.titles = [title for (title,) in titles]
                self.head: int = self.facts["head"]
                self._inode = self.path.stat().st_ino
        except BaseException:
            self._db.close()
            raise
        if not self.is_read_only:
            _LOCKED[self.path.resolve()] = self

    @classmethod
    def create(cls, path: Path, **facts: Any) -> "Store":
        with closing(sqlite3.connect(":memory:")) as blank:
            blank.executescript(SCHEMA)
            _put_facts(blank, {**facts, "id": _new_id(), "head": 0, "revision": 0})
            blank.commit()
            with replacing(path, ProjectError) as stream:
                stream.write(blank.serialize())
        return cls(path)

    @property
    def id(self) -> str:
        """A file manager's copy has another, since the two may go different ways."""
        return hashlib.sha256(f"{self.facts['id']} {self._inode}".encode()).hexdigest()[:32]

    def copy_to(self, path: Path) -> "Store":
        if path.exists():
            refuse_if_open(path)
            if not database.is_writable(path):
                raise ProjectError(f"{path}: is read-only; choose another name")
        with project_errors(self.path), replacing(path, ProjectError) as stream:
            stream.write(self._db.serialize())
        copy = Store(path)
        copy.facts["id"] = _new_id()
        return copy

    def step(self, number: int, in_parts: bool = False) -> Step:
        """Counting from 0."""
        with project_errors(self.path):
            title, summary = _one(
                self._db, "SELECT title, summary FROM steps WHERE number = ?", number
            )
            parts = self._db.execute(
                "SELECT data FROM parts WHERE step = ? ORDER BY part", (number,)
            )
            return decode_step(title, summary, [data for (data,) in parts], in_parts=in_parts)

    def replayed(self, tick: Tick = no_tick) -> LabelState:
        """The labels that the steps in force amount to."""
        state = LabelState(sum(link["points"] for link in self.facts["scans"]))
        for number in range(self.head):
            tick(number / self.head)
            try:
                state.apply(self.step(number, in_parts=True))
            except (IndexError, KeyError, ValueError, zlib.error) as error:
                raise ProjectError(f"{self.path}: is damaged (step {number + 1})") from error
        state.next_id = self.facts["next_id"]
        return state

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
        with self._writing:
            if _LOCKED.get(self.path.resolve()) is self:
                del _LOCKED[self.path.resolve()]
            self._db.close()

    def _connect(self) -> sqlite3.Connection:
        if not self.is_read_only:
            return database.connect_locked(self.path)
        if holder := _LOCKED.get(self.path.resolve()):
            with holder._writing:
                if _LOCKED.get(self.path.resolve()) is holder:
                    return database.copy_of(holder._db)
        return database.copy_in_memory(self.path)

    @contextmanager
    def _transaction(self, **changes: Any) -> Iterator[None]:
        """Writes all the facts, and so brings a file of an earlier format up to date."""
        if self.is_read_only:
            raise ProjectError(f"{self.path}: {database.READ_ONLY}")
        facts = self.facts | changes | {"revision": self.facts["revision"] + 1}
        with self._writing, project_errors(self.path), self._db:
            self._db.execute("BEGIN EXCLUSIVE")
            # Locks can fail, as on some network drives. Even then two writers must not mix.
            (revision,) = _one(self._db, "SELECT value FROM facts WHERE name = 'revision'")
            if json.loads(revision) != self.facts["revision"]:
                raise ProjectError(f"{self.path}: another program has changed it; open it again")
            yield
            _put_facts(self._db, facts)
            self._db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        self.facts = facts
        self.head = facts["head"]


def read_facts(path: Path) -> dict[str, Any]:
    """Without the steps, and without changing the file."""
    mode = "rw" if database.is_writable(path) else "ro"  # only a writer rolls a killed edit back
    with project_errors(path), closing(database.connect(path.absolute(), mode)) as opened:
        return _current_facts(opened, path)


def refuse_if_open(path: Path) -> None:
    try:
        read_facts(path)
    except ProjectOpenError:
        raise
    except ProjectError:  # damaged, and so open nowhere
        pass


def _current_facts(opened: sqlite3.Connection, path: Path) -> dict[str, Any]:
    """As the present format has them. Links are brought up to date once their scan is read."""
    if _one(opened, "PRAGMA application_id")[0] != APPLICATION_ID:
        raise ProjectError(f"{path}: {database.NOT_A_PROJECT}")
    (version,) = _one(opened, "PRAGMA user_version")
    if version > FORMAT_VERSION:
        raise ProjectError(f"{path}: was made by a newer Octoseg")
    rows = opened.execute("SELECT name, value FROM facts")
    facts = {name: json.loads(value) for name, value in rows}
    if version < 2:  # one scan, and no frame: that is then found as for any scan
        facts["scans"] = [facts.pop("scan")]
        facts["frame"] = None
    if version < 3:
        facts["id"] = _new_id()
    return facts


def _put_facts(opened: sqlite3.Connection, facts: dict[str, Any]) -> None:
    opened.execute("DELETE FROM facts")
    rows = [(name, json.dumps(value)) for name, value in facts.items()]
    opened.executemany("INSERT INTO facts VALUES (?, ?)", rows)


def _one(opened: sqlite3.Connection, query: str, *values: Any) -> Any:
    return opened.execute(query, values).fetchone()


def _new_id() -> str:
    return secrets.token_hex(16)
