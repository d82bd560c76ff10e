"""Projects that the user has not saved under a name yet. They outlast crashes and closing."""

import secrets
from datetime import datetime
from pathlib import Path

from octoseg.project.store import SUFFIX, refuse_if_open
from octoseg.scan.scan import Scan
from octoseg_app.storage.folders import user_folder

NAME_LENGTH = 50


def new_draft(scan: Scan) -> Path:
    return user_folder("drafts") / f"{scan.name[:NAME_LENGTH]} {secrets.token_hex(4)}{SUFFIX}"


def scan_name(draft: Path) -> str:
    return draft.stem.rpartition(" ")[0]


def describe_draft(draft: Path) -> str:
    return f"{scan_name(draft)}, from {datetime.fromtimestamp(draft.stat().st_mtime):%d %B %H:%M}"


def drafts() -> list[Path]:
    """The newest first."""
    return sorted(user_folder("drafts").glob(f"*{SUFFIX}"), key=lambda path: -path.stat().st_mtime)


def draft_of(scan: Scan) -> Path | None:
    return next((draft for draft in drafts() if scan_name(draft) == scan.name[:NAME_LENGTH]), None)


def is_draft(path: Path) -> bool:
    return path.parent == user_folder("drafts")


def discard(draft: Path) -> None:
    """Raises `ProjectError` if another window has it open."""
    refuse_if_open(draft)
    for ending in ("", ".ply", "-journal"):
        draft.with_name(draft.name + ending).unlink(missing_ok=True)
