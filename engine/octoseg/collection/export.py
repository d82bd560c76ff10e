"""A whole collection as a data set, in one folder."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Literal, NamedTuple

from octoseg.collection.collection import Collection, Member
from octoseg.collection.journal import LEFT_OVER_FOLDER, Journal
from octoseg.collection.layouts import LAYOUTS, TRAIN, VALIDATION, write_member
from octoseg.errors import OctosegError, ScanError
from octoseg.formats.files import has_labels
from octoseg.formats.provenance import NO_CORRECTIONS, UNKNOWN_PROJECT, Origin, fingerprint_of
from octoseg.progress import Progress, no_progress
from octoseg.project.project import read_with_labels
from octoseg.safe_write import make_folder, remove_leftovers, staging_folder

CLASSES_FILE = "classes.json"
SET_ASIDE = f"moved to {LEFT_OVER_FOLDER}"


@dataclass(frozen=True, kw_only=True)
class DatasetOptions:
    layout: str = "laz"
    validation: float = 0.0  # the share of the scans
    reviewed_only: bool = False  # all else is unlabelled
    overwrite: bool = False


class Exported(NamedTuple):
    name: str  # the scan's
    status: str  # "written", "already done", "no labels", "failed" or `SET_ASIDE`
    error: str = ""


def export_collection(
    collection: Collection, folder: Path, options: DatasetOptions, progress: Progress = no_progress
) -> Iterator[Exported]:
    """Scan by scan. Those that are in the folder as they would be written are skipped.

    What an earlier export wrote of other scans is moved aside, since its numbers may differ.
    """
    if options.layout not in LAYOUTS:
        raise ScanError(f"unknown layout {options.layout!r}; choose from {', '.join(LAYOUTS)}")
    if folder.resolve() == collection.folder.resolve():
        raise ScanError(f"{folder}: this is the collection; export it to another folder")
    make_folder(folder)
    remove_leftovers(folder)
    journal = Journal(folder)
    _write_classes(collection, folder, journal, overwrite=options.overwrite)
    members = collection.members
    splits = split_of([m.name for m in members if _may_have_labels(m, options)], options.validation)
    wanted = {CLASSES_FILE, *(member.name for member in members)}
    for name in sorted(journal.names - wanted):
        if journal.set_aside(name):
            yield Exported(name, SET_ASIDE)
    for index, member in enumerate(members):
        progress(member.name, index / len(members))
        try:
            split = splits.get(member.name)
            status = _export(collection, member, folder, journal, options, split)
            is_gone = status == "no labels" and journal.set_aside(member.name)
            yield Exported(member.name, SET_ASIDE if is_gone else status)
        except OctosegError as error:
            named = str(error) if member.name in str(error) else f"{member.scan}: {error}"
            yield Exported(member.name, "failed", named)


def split_of(names: list[str], validation: float) -> dict[str, str]:
    """By a hash of the name, so it is the same on every machine, and a new scan moves few."""
    if not validation:
        return dict.fromkeys(names, "")
    ranked = sorted(names, key=lambda name: hashlib.sha256(name.encode()).digest())
    count = min(max(round(validation * len(names)), 1), len(names) - 1)
    return {name: VALIDATION if rank < count else TRAIN for rank, name in enumerate(ranked)}


def _may_have_labels(member: Member, options: DatasetOptions) -> bool:
    """Without reading the scan."""
    try:
        summary = member.summary()
        if summary is None:
            return has_labels(member.scan)
    except OctosegError:  # its export will say what is wrong
        return True
    return summary.reviewed > 0 if options.reviewed_only else not summary.is_blank


def _export(
    collection: Collection,
    member: Member,
    folder: Path,
    journal: Journal,
    options: DatasetOptions,
    split: str | None,
) -> Literal["written", "already done", "no labels"]:
    if split is None:
        return "no labels"
    sources = [path for path in (member.scan, member.project) if path.exists()]
    facts = [
        version("octoseg"),
        [(path.stat().st_size, path.stat().st_mtime_ns) for path in sources],
        str(member.scan),
        repr(replace(collection.schema, model=None)),
        [options.layout, options.reviewed_only, split],
    ]
    fingerprint = fingerprint_of(facts)
    if journal.is_current(member.name, fingerprint):
        return "already done"
    scan, labels = read_with_labels(sources[-1], schema=collection.schema)
    if labels is not None and options.reviewed_only:
        labels = labels.only_reviewed()
    if labels is None or not labels.semantic.any():
        return "no labels"
    with staging_folder(folder) as staged:
        write_member(scan, labels, staged, name=member.name, layout=options.layout, split=split)
        origin = Origin.of(scan, labels)
        if origin.corrections == UNKNOWN_PROJECT:  # they are in the scan's file, and stay there
            origin = origin._replace(corrections=NO_CORRECTIONS)
        journal.install(member.name, fingerprint, origin, staged, overwrite=options.overwrite)
    return "written"


def _write_classes(collection: Collection, folder: Path, journal: Journal, overwrite: bool) -> None:
    classes = [
        {"name": entry.name, "id": entry.id, "instances": entry.instances}
        for entry in collection.schema.classes
    ]
    fingerprint = fingerprint_of(classes)
    if not journal.is_current(CLASSES_FILE, fingerprint):
        with staging_folder(folder) as staged:
            (staged / CLASSES_FILE).write_text(json.dumps(classes, indent=1))
            origin = Origin(scan="", corrections=NO_CORRECTIONS)
            journal.install(CLASSES_FILE, fingerprint, origin, staged, overwrite=overwrite)
