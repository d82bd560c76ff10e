"""Projects that the user has not saved under a name yet. They outlast crashes and closing."""

import secrets
from datetime import datetime
from pathlib import Path

from octoseg.project.store import SUFFIX, refuse_if_open
from octoseg.scan.scan import Scan
from octoseg_app.storage.folders import user_folder

NAME_LENGTH = 50


def folder() -> Path:
    return user_folder("drafts")


def new_draft(scan: Scan) -> Path:
    return folder() / f"{scan.name[:NAME_LENGTH]} {secrets.token_hex(4)}{SUFFIX}"


def describe_draft(draft: Path) -> str:
    scan_name = draft.stem.rpartition(" ")[0]
    return f"{scan_name}, from {datetime.fromtimestamp(draft.stat().st_mtime):%d %B %H:%M}"


def drafts() -> list[Path]:
    """The newest first."""
    return sorted(folder().glob(f"*{SUFFIX}"), key=lambda path: -path.stat().st_mtime)


def is_draft(path: Path) -> bool:
    return path.parent == folder()


def discard(draft: Path) -> None:
    """Raises `ProjectError` if another window has it open."""
    refuse_if_open(draft)
    for ending in ("", ".ply", "-journal"):
        draft.with_name(draft.name + ending).unlink(missing_ok=True)
