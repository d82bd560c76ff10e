"""Where `segment` writes. All of it is checked before any work is done."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from octoseg.errors import OverwriteError, ScanError
from octoseg.exports import FILE_SUFFIXES
from octoseg.formats.files import check_destination
from octoseg.formats.folders import SUFFIXES, output_paths
from octoseg.project.store import SUFFIX as PROJECT_SUFFIX
from octoseg.safe_write import make_folder

MASKS_SUFFIX = ".txt"


def destinations_in(folder: Path, sources: list[Path], as_masks: bool) -> list[Path]:
    if folder.suffix.lower() in FILE_SUFFIXES and not folder.is_dir():
        raise ScanError(f"{folder}: this makes several files, so -o must name a folder")
    destinations = output_paths(sources, folder)
    if as_masks:
        destinations = [path.with_suffix(MASKS_SUFFIX) for path in destinations]
        if len(set(destinations)) < len(destinations):
            raise ScanError(f"{folder}: two scans have one name, and would share their masks")
    make_folder(folder)
    return destinations


def check_destinations(
    destinations: list[Path], sources: list[Path], as_masks: bool, overwrite: bool
) -> None:
    """With `overwrite`, an output may replace its own input, but never another's."""
    inputs = {_inode(path): path for path in sources if path.exists()}
    for source, destination in zip(sources, destinations, strict=False):
        replaced = inputs.get(_inode(destination)) if destination.exists() else None
        is_allowed = replaced is None or (overwrite and replaced == source)
        check_destination(
            destination,
            sources=() if is_allowed else [destination],
            suffixes=(MASKS_SUFFIX,) if as_masks else FILE_SUFFIXES,
        )


def check_report(path: Path, scans: list[Path], overwrite: bool) -> None:
    suffix = path.suffix.lower()
    if suffix == PROJECT_SUFFIX:
        raise ScanError(f"{path}: the report would replace a project, or pass for one")
    is_scan = path.resolve() in {scan.resolve() for scan in scans}
    if is_scan or (suffix in SUFFIXES and path.exists()):
        raise ScanError(f"{path}: the report would replace a scan")
    if path.is_dir():
        raise ScanError(f"{path}: is a folder; --report takes a file")
    if path.is_file() and not (overwrite or _is_report(path)):
        raise OverwriteError(path, "it is not a report of Octoseg's")


def _is_report(path: Path) -> bool:
    with suppress(OSError, ValueError, TypeError), path.open("rb") as stream:
        content: Any = json.load(stream) if stream.peek(1)[:1] in b"[{" else None
        entries: list[Any] = content if isinstance(content, list) else [content]
        return bool(entries) and all(
            "scan" in entry and ("error" in entry or "instances" in entry) for entry in entries
        )
    return False


def _inode(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
