"""Which files of a folder are scans, and what their labelled copies are called."""

import os
import re
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from octoseg.errors import ScanError
from octoseg.formats import datasets, kitti, pointcept
from octoseg.formats.text_layout import check_points

SUFFIXES = (".las", ".laz", ".ply")  # that are written as well as read
NOTE_SUFFIXES = (".txt", ".csv", ".tsv")  # as likely to hold notes, or tables of other things
TEXT_SUFFIXES = (".xyz", ".pts", ".ptx", ".asc", ".xyzn", ".xyzrgb", *NOTE_SUFFIXES)
READ_SUFFIXES = (*SUFFIXES, ".e57", ".pcd", *TEXT_SUFFIXES)
OUR_FILES = (".octoseg", ".octoseg-journal", "schema.toml")
FORMATS = "LAS, LAZ, PLY, E57, PCD or text"
INVENTORY_HEADER = re.compile(rb"\bclass\W+points\W+centre_x")  # also as a spreadsheet saves it


class Listing(NamedTuple):
    scans: list[Path]
    passed_over: dict[Path, str]  # with the reason


def scans_in(path: Path, split: datasets.Split = "all") -> list[Path]:
    """The scans of a folder or the scenes of a data set, by name; or the one that `path` is."""
    return list_scans(path, split).scans


def is_folder_of_scans(path: Path) -> bool:
    """Some formats' single scans are folders too."""
    return path.is_dir() and not (datasets.dataset_of(path) or pointcept.is_pointcept(path))


def list_scans(path: Path, split: datasets.Split = "all") -> Listing:
    if not is_folder_of_scans(path):
        return Listing([path], passed_over={})
    if scenes := datasets.scenes_in(path, split) or kitti.frames_in(path):
        return Listing(scenes, passed_over={})
    # Hidden files include macOS's twins of every file, and our own temporary ones.
    names = (name for name in sorted(os.listdir(path)) if not name.startswith("."))  # noqa: PTH208
    entries = [path / name for name in names if not name.endswith(OUR_FILES)]
    reasons = {entry: _why_not_a_scan(entry) for entry in entries}
    passed_over = {entry: reason for entry, reason in reasons.items() if reason}
    if len(passed_over) == len(entries):
        notes = (entry for entry in entries if entry.suffix.lower() in NOTE_SUFFIXES)
        example = next((f" ({entry.name}: {passed_over[entry]})" for entry in notes), "")
        raise ScanError(
            f"{path}: holds no {FORMATS} scan, and no data set that Octoseg knows{example}"
        )
    return Listing([entry for entry in entries if entry not in passed_over], passed_over)


def _why_not_a_scan(path: Path) -> str | None:
    suffix = path.suffix.lower()
    if path.is_dir():
        return None if pointcept.is_pointcept(path) else "a folder"
    if suffix not in READ_SUFFIXES:
        return f"not a {FORMATS} file"
    try:
        if suffix == ".csv" and _is_inventory(path):  # whose x, y and height would pass for points
            return "an inventory"
        if suffix in NOTE_SUFFIXES:
            check_points(path)
    except ScanError as error:
        return str(error)
    except OSError as error:
        return error.strerror
    return None


def _is_inventory(path: Path) -> bool:
    with path.open("rb") as stream:
        return INVENTORY_HEADER.search(stream.readline(200)) is not None


def output_name(path: Path) -> str:
    """The name that a scan's labelled copy takes in a folder."""
    if dataset := datasets.dataset_of(path):
        return f"{dataset.scene_name(path)}.ply"
    if pointcept.is_pointcept(path):
        return f"{(path if path.is_dir() else path.parent).resolve().name}.ply"
    return path.name if path.suffix.lower() in SUFFIXES else f"{path.stem}.ply"


def output_paths(sources: Sequence[Path], folder: Path) -> list[Path]:
    """Where room.e57 and room.xyz would both become room.ply, each keeps its suffix in the name."""
    names = list(map(output_name, sources))
    uses = Counter(name.casefold() for name in names)
    names = [
        f"{source.name}.ply" if uses[name.casefold()] > 1 and name != source.name else name
        for source, name in zip(sources, names, strict=True)
    ]
    # Windows and macOS take A.laz and a.laz for one file.
    stored = names if sys.platform == "linux" else [name.casefold() for name in names]
    if repeated := [name for name, count in Counter(stored).items() if count > 1]:
        raise ScanError(
            f"{folder / repeated[0]}: two scans have this name, and one would replace the other"
        )
    return [folder / name for name in names]
