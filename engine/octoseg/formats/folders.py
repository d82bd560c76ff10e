"""Which files of a folder are scans, and what their labelled copies are called."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from octoseg.errors import ScanError
from octoseg.formats import arrays, datasets
from octoseg.formats.text_layout import find_layout

SUFFIXES = (".las", ".laz", ".ply")  # that are written as well as read
TEXT_SUFFIXES = (".xyz", ".pts", ".asc", ".xyzn", ".xyzrgb", ".txt", ".csv", ".tsv")
READ_SUFFIXES = (*SUFFIXES, ".e57", ".pcd", *TEXT_SUFFIXES)
FORMATS = "LAS, LAZ, PLY, E57, PCD or text"


def scans_in(path: Path, split: datasets.Split = "all") -> list[Path]:
    """The scans of a folder or the scenes of a data set, by name; or the one that `path` is."""
    if not path.is_dir() or datasets.layout_of(path) or arrays.is_pointcept(path):
        return [path]
    scans = datasets.scenes_in(path, split) or sorted(filter(_is_scan, path.iterdir()))
    if not scans:
        raise ScanError(f"{path}: holds no {FORMATS} scan, and no data set that Octoseg knows")
    return scans


def _is_scan(path: Path) -> bool:
    """Not a folder's notes, its tables of other things, or macOS's hidden twins of its files."""
    if path.suffix.lower() not in READ_SUFFIXES or path.name.startswith("._") or path.is_dir():
        return False
    try:
        return path.suffix.lower() not in (".txt", ".csv", ".tsv") or bool(find_layout(path))
    except (ScanError, OSError):
        return False


def output_name(path: Path) -> str:
    """The name that a scan's labelled copy takes in a folder."""
    layout = datasets.layout_of(path)
    if layout:
        return f"{layout.scene_name(path)}.ply"
    return path.name if path.suffix.lower() in SUFFIXES else f"{path.stem}.ply"


def output_paths(sources: Sequence[Path], folder: Path) -> list[Path]:
    """Where room.e57 and room.xyz would both become room.ply, each keeps its suffix in the name."""
    names = list(map(output_name, sources))
    uses = Counter(name.casefold() for name in names)
    names = [
        f"{source.name}.ply" if uses[name.casefold()] > 1 and name != source.name else name
        for source, name in zip(sources, names, strict=True)
    ]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ScanError(
            f"{folder / repeated[0]}: two scans have this name, and one would replace the other"
        )
    return [folder / name for name in names]
