"""How a project finds its scan again, and knows that it is the same."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import repeat
from pathlib import Path
from typing import Any

from octoseg.errors import ProjectError, ScanError, ScanMissingError
from octoseg.formats import tiles
from octoseg.formats.files import ON_DISK_FROM, read, write
from octoseg.formats.folders import READ_SUFFIXES
from octoseg.formats.former_reading import read_as_formerly
from octoseg.formats.identity import scan_identity
from octoseg.labels.labels import blank_labels, stored_labels
from octoseg.progress import Tick, part_of
from octoseg.project.store import SUFFIX, read_facts
from octoseg.scan.scan import LoadPreview, Scan

# One file of a project's scan: "identity", "points", "bytes", "relative" and "absolute".
# Formats 1 and 2 have the file's "sha256" in place of the identity.
Link = dict[str, Any]


def has_file(scan: Scan) -> bool:
    return all(tile.path is not None and tile.stamp is not None for tile in _files_of(scan))


def saved_beside(scan: Scan, project: Path) -> Scan:
    """For a scan that has no single file of its own, such as a demo."""
    path = project.with_name(f"{project.name}.ply")
    write(scan, stored_labels(scan) or blank_labels(len(scan)), path, overwrite_input=True)
    return read(path)


def links_to(scan: Scan, project: Path, earlier: Sequence[Link] = ()) -> list[Link]:
    """One for each of its files. `earlier` links to the same points save hashing them again."""
    return [
        _link_to(tile, project, identity=link.get("identity") or scan_identity(tile))
        for tile, link in zip(_files_of(scan), earlier or repeat({}), strict=False)
    ]


def read_linked(
    links: list[Link],
    project: Path,
    moved_to: Path | None,
    tick: Tick,
    on_preview: LoadPreview | None,
) -> Scan:
    """Of several tiles, `moved_to` is any."""
    scans = []
    for index, link in enumerate(links):
        if moved_to and len(links) == 1:
            expected = [moved_to]
            nearby: Iterable[Path] = ()
        else:
            folder = moved_to.parent if moved_to else project.resolve().parent
            expected = [folder / link["relative"], Path(link["absolute"])]
            nearby = _likely_files(link, folder)
        scans.append(
            _find_scan(
                link,
                project,
                expected,
                nearby,
                tick=part_of(tick, index / len(links), (index + 1) / len(links)),
                on_preview=None if index else on_preview,
                is_alone=len(links) == 1,
                on_disk=sum(link["points"] for link in links) > ON_DISK_FROM,
            )
        )
    return tiles.join(scans) if len(scans) > 1 else scans[0]


def projects_of(scan: Scan, folder: Path | None = None) -> list[Path]:
    """The projects in `folder`, by default the scan's, that belong to its points; newest first."""
    if not has_file(scan):
        return []
    files = _files_of(scan)
    identities: list[str] = []
    found = []
    for path in (folder or scan.paths[0].parent).glob(f"*{SUFFIX}"):
        with suppress(ProjectError, OSError, KeyError):  # damaged, or open in another window
            links = read_facts(path)["scans"]
            if [link["points"] for link in links] != list(map(len, files)):
                continue
            identities = identities or list(map(scan_identity, files))
            if all(map(_is_linked, links, files, identities)):
                found.append((path.stat().st_mtime, path))
    return [path for _, path in sorted(found, reverse=True)]


def _files_of(scan: Scan) -> tuple[Scan, ...]:
    return scan.tiles or (scan,)


def _link_to(scan: Scan, project: Path, identity: str) -> Link:
    assert scan.path is not None and scan.stamp is not None
    absolute = scan.path.resolve()
    try:
        relative = Path(os.path.relpath(absolute, project.resolve().parent))
    except ValueError:  # another drive
        relative = absolute
    return {
        "identity": identity,
        "points": len(scan),
        "bytes": scan.stamp[0],
        "relative": relative.as_posix(),
        "absolute": str(absolute),
    }


def _likely_files(link: Link, folder: Path) -> Iterator[Path]:
    """Those near `folder` with the scan's name in any format, or with its size."""
    stem = Path(link["relative"]).stem
    for pattern in ("*", "*/*"):
        for path in sorted(folder.glob(pattern)):
            is_scan = path.suffix.lower() in READ_SUFFIXES and path.is_file()
            if is_scan and (path.stem == stem or path.stat().st_size == link["bytes"]):
                yield path


def _find_scan(
    link: Link,
    project: Path,
    expected: list[Path],
    nearby: Iterable[Path],
    tick: Tick,
    on_preview: LoadPreview | None,
    is_alone: bool,
    on_disk: bool,
) -> Scan:
    problems = []
    tried = set()
    for paths in (expected, nearby):
        for path in paths:
            if path.resolve() in tried or not path.exists():
                continue
            tried.add(path.resolve())
            try:
                scan = read(
                    path, tick, on_preview=on_preview if path in expected else None, on_disk=on_disk
                )
                # Where a LAS header counted too few, 0.2.0 read only the first points. The rest
                # can follow them, unless another tile does.
                is_las = path.suffix.lower() in (".las", ".laz")
                has_gained = is_alone and is_las and len(scan) > link["points"]
                has_all = len(scan) == link["points"] or has_gained
                if has_all and _is_linked(link, scan, scan_identity(scan)):
                    return scan
                problem = f"{path}: is not the scan of {project.name}, or its points have changed"
            except ScanError as error:
                problem = str(error)
            if former := _former_scan(link, path, tick):
                return former
            if path in expected:
                problems.append(problem)
    missing = f"{project}: its scan {expected[0].name} is no longer at {expected[-1]}"
    raise ScanMissingError(problems[0] if problems else missing)


def _former_scan(link: Link, path: Path, tick: Tick) -> Scan | None:
    """If the project was made by 0.2.0, which read other points from this file."""
    with suppress(ScanError, OSError):
        if path.is_file() and path.stat().st_size == link["bytes"]:
            scan = read_as_formerly(path, count=link["points"], tick=tick)
            if len(scan) == link["points"] and _is_linked(link, scan, scan_identity(scan)):
                return scan
    return None


def _is_linked(link: Link, scan: Scan, identity: str) -> bool:
    if "identity" in link:
        return bool(link["identity"] == identity)
    if scan.path is None or not scan.path.is_file():
        return False
    with scan.path.open("rb") as stream:
        return bool(hashlib.file_digest(stream, "sha256").hexdigest() == link["sha256"])
