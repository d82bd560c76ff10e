"""The labelled scans behind a recipe's entries."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from octoseg.formats.datasets import Split, stpls3d
from octoseg.formats.folders import scans_in
from octoseg.labels.labels import labelled
from octoseg.project.project import read_with_labels
from octoseg.scan.scan import Scan
from octoseg.training.stpls3d_tiles import training_tiles


def training_paths(entries: Sequence[str], ignore_split: bool) -> list[Path]:
    split: Split = "all" if ignore_split else "train"
    return [path.resolve() for entry in entries for path in scans_in(Path(entry), split)]


def validation_paths(entries: Sequence[str], training: Sequence[Path] = ()) -> list[Path]:
    paths = (path.resolve() for entry in entries for path in scans_in(Path(entry), "validation"))
    return [path for path in paths if path not in training]


def read_labelled(path: Path) -> Scan:
    """A project reads like its export."""
    scan, labels = read_with_labels(path)
    return scan if labels is None else labelled(scan, labels)


def training_scans(paths: Sequence[Path]) -> Iterator[Scan]:
    for scan in map(read_labelled, paths):
        yield from training_tiles(scan) if scan.dataset == "stpls3d" else [scan]


def validation_scans(paths: Sequence[Path]) -> Iterator[Scan]:
    for scan in map(read_labelled, paths):
        yield from (
            stpls3d.tiles(scan, stpls3d.VALIDATION_TILE) if scan.dataset == "stpls3d" else [scan]
        )
