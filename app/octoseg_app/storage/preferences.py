"""What the window remembers from one start to the next."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import QSettings

from octoseg_app.storage.folders import user_folder

MOST_RECENT = 8


def recall[T](name: str, otherwise: T) -> T:
    return cast(T, _store().value(name, otherwise, type(otherwise)))


def remember(name: str, value: Any) -> None:
    _store().setValue(name, value)


def recent_files() -> list[list[Path]]:
    """The newest first. Each is a scan, a project or the tiles of a scene."""
    return [list(map(Path, entry.split("\n"))) for entry in recall("recent", list[str]())]


def add_recent(paths: Sequence[Path]) -> None:
    newest = [path.absolute() for path in paths]
    entries = [newest, *(entry for entry in recent_files() if entry != newest)][:MOST_RECENT]
    remember("recent", ["\n".join(map(str, entry)) for entry in entries])


def _store() -> QSettings:
    return QSettings(str(user_folder("preferences") / "window.ini"), QSettings.Format.IniFormat)
