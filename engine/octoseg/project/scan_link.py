"""How a project finds its scan again, and knows that it is the same."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from octoseg.errors import ProjectError, ScanMissingError
from octoseg.formats.files import read, write
from octoseg.formats.folders import READ_SUFFIXES
from octoseg.labels.labels import blank_labels, stored_labels
from octoseg.scan.scan import Scan

Link = dict[str, Any]


def has_file(scan: Scan) -> bool:
    return all(own.path is not None and own.stamp is not None for own in scan.tiles or (scan,))


def saved_beside(scan: Scan, project: Path) -> Scan:
    """For a scan that has no single file of its own, such as a demo."""
    path = project.with_name(f"{project.name}.ply")
    write(scan, stored_labels(scan) or blank_labels(len(scan)), path, overwrite_input=True)
    return read(path)


def links_to(scan: Scan, project: Path) -> list[Link]:
    """One for each of its files."""
    return [_link_to(own, project) for own in scan.tiles or (scan,)]


def _link_to(scan: Scan, project: Path) -> Link:
    assert scan.path is not None
    try:
        digest, status = _digest(scan.path), scan.path.stat()
    except OSError as error:
        raise ProjectError(f"{scan.path}: {error.strerror}") from error
    if (status.st_size, status.st_mtime_ns) != scan.stamp:
        raise ProjectError(f"{scan.path}: has changed since it was opened; open it again")
    link = {"sha256": digest, "bytes": status.st_size, "points": len(scan)}
    return _relinked(link, scan.path, project)


def relinked(links: list[Link], scans: list[Path], project: Path) -> list[Link]:
    return [_relinked(link, scan, project) for link, scan in zip(links, scans, strict=True)]


def find_scans(links: list[Link], project: Path, told: Path | None) -> list[Path]:
    """Of several tiles, the user need only point to one."""
    if told and len(links) > 1:
        return [_find_scan(link, project, None, told.parent) for link in links]
    return [_find_scan(link, project, told, project.resolve().parent) for link in links]


def _relinked(link: Link, scan: Path, project: Path) -> Link:
    absolute = scan.resolve()
    try:
        relative = Path(os.path.relpath(absolute, project.resolve().parent))
    except ValueError:  # another drive
        relative = absolute
    return link | {"relative": relative.as_posix(), "absolute": str(absolute)}


def _find_scan(link: Link, project: Path, told: Path | None, folder: Path) -> Path:
    """Where the user says; or where it was; or any file of its content near `folder`."""
    expected = [told] if told else [folder / link["relative"], Path(link["absolute"])]
    for path in expected:
        if _is_same(path, link):
            return path
    for pattern in () if told else ("*", "*/*"):
        for path in folder.glob(pattern):
            if path.suffix.lower() in READ_SUFFIXES and _is_same(path, link):
                return path
    if changed := next((path for path in expected if path.is_file()), None):
        raise ScanMissingError(
            f"{changed}: is not the scan that {project.name} was made for, or has changed"
        )
    raise ScanMissingError(f"{project}: its scan {expected[0].name} is no longer at {expected[-1]}")


def _is_same(path: Path, link: Link) -> bool:
    with suppress(OSError):
        return path.stat().st_size == link["bytes"] and _digest(path) == link["sha256"]
    return False


def _digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
