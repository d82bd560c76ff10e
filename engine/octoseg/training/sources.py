"""The labelled scans behind a recipe's entries."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from octoseg.collection.collection import is_collection, members_of
from octoseg.errors import ModelError
from octoseg.formats.datasets import Split, stpls3d
from octoseg.formats.files import read
from octoseg.formats.folders import scans_in
from octoseg.labels.labels import Labels, labelled
from octoseg.metrics.truth import TruthOptions, imported_labels, named_labels, parse_classes
from octoseg.project.project import read_with_labels
from octoseg.project.store import SUFFIX
from octoseg.scan.scan import Scan
from octoseg.training.recipe import LabelFields
from octoseg.training.stpls3d_tiles import training_tiles

BACKGROUND = "background"


def labelled_paths(path: Path, split: Split = "all") -> list[Path]:
    """Of a collection that has been worked on, the projects with reviewed points."""
    members = [m for m in members_of(path) if m.project.exists()] if is_collection(path) else []
    if not members:
        return scans_in(path, split)
    reviewed = [m.project for m in members if (summary := m.summary()) and summary.reviewed]
    if not reviewed:
        raise ModelError(f"{path}: none of its scans has reviewed labels yet")
    return reviewed


def training_paths(entries: Sequence[str], ignore_split: bool) -> list[Path]:
    split: Split = "all" if ignore_split else "train"
    return [path.resolve() for entry in entries for path in labelled_paths(Path(entry), split)]


def validation_paths(entries: Sequence[str], training: Sequence[Path] = ()) -> list[Path]:
    paths = (p.resolve() for entry in entries for p in labelled_paths(Path(entry), "validation"))
    return [path for path in paths if path not in training]


def read_source(path: Path, fields: LabelFields | None) -> tuple[Scan, Labels | None]:
    """`fields` says where a scan's labels are. A project has its own."""
    if fields is None or path.suffix.lower() == SUFFIX:
        return read_with_labels(path)
    scan = read(path)
    options = TruthOptions(
        instance_field=fields.instance,
        semantic_field=fields.semantic,
        classes=parse_classes(fields.classes),
        all_instances_are=fields.instance_class,
    )
    labels = (
        named_labels(scan, options)
        if options.classes or options.all_instances_are
        else imported_labels(scan, fields.instance, fields.semantic)
    )
    if labels and fields.has_background:
        semantic = np.where(labels.semantic, labels.semantic, np.int32(len(labels.classes)))
        labels = replace(labels, semantic=semantic, classes=(*labels.classes, BACKGROUND))
    return scan, labels


def read_labelled(path: Path, fields: LabelFields | None = None) -> Scan:
    """A project, or another tool's labels, reads like an export of ours."""
    scan, labels = read_source(path, fields)
    return scan if labels is None else labelled(scan, labels)


def training_scans(paths: Sequence[Path], fields: LabelFields | None = None) -> Iterator[Scan]:
    for path in paths:
        scan = read_labelled(path, fields)
        yield from training_tiles(scan) if scan.dataset == "stpls3d" else [scan]


def validation_scans(paths: Sequence[Path], fields: LabelFields | None = None) -> Iterator[Scan]:
    for path in paths:
        scan = read_labelled(path, fields)
        yield from (
            stpls3d.tiles(scan, stpls3d.VALIDATION_TILE) if scan.dataset == "stpls3d" else [scan]
        )
