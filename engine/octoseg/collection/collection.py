"""A collection: a folder with a `schema.toml`, its scans, and a project beside each."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from octoseg.errors import ProjectError, ScanError, SchemaError
from octoseg.formats.files import PathLike, read
from octoseg.formats.folders import list_scans
from octoseg.labels.labels import Labels, stored_labels
from octoseg.labels.schema import Schema
from octoseg.labels.schema_file import (
    SCHEMA_FILE,
    collection_folder,
    load_schema,
    save_schema,
    schema_beside,
)
from octoseg.progress import Tick, no_tick
from octoseg.project.project import Project
from octoseg.project.schema_steps import as_known
from octoseg.project.store import SUFFIX, read_facts
from octoseg.project.summary import Summary
from octoseg.safe_write import make_folder
from octoseg.scan.scan import Scan

State = Literal["new", "labelled", "started", "reviewed"]


@dataclass(frozen=True)
class Member:
    """One scan of a collection."""

    name: str  # no other has it
    scan: Path
    project: Path  # which may not exist yet

    def summary(self) -> Summary | None:
        """None for a scan without a project."""
        return Summary.of_file(self.project) if self.project.exists() else None

    def open(self, tick: Tick = no_tick) -> Project:
        """Its project, which is made if there is none, with any labels that the scan has."""
        if self.project.exists():
            return Project.open(self.project, tick=tick)
        scan = read(self.scan, tick)
        labels = _given_labels(scan, schema_beside(self.project))
        project = Project.create(self.project, scan)
        with ExitStack() as on_failure:
            on_failure.callback(project.close)
            if labels:
                project.accept(labels)
            on_failure.pop_all()
        return project


class ClassTotal(NamedTuple):
    points: int = 0
    reviewed: int = 0  # points
    instances: int = 0
    scans: int = 0


class Collection:
    def __init__(self, folder: PathLike, schema: Schema | None = None) -> None:
        """With `schema`, any folder of scans can be read as one."""
        self.folder = Path(folder).absolute()
        if schema is None and not is_collection(self.folder):
            raise SchemaError(f"{folder}: has no {SCHEMA_FILE}, and so is no collection")
        self.schema = schema or load_schema(self.folder)
        self.members = members_of(self.folder)

    @classmethod
    def create(cls, folder: PathLike, schema: Schema | PathLike) -> "Collection":
        """`schema` may be a file or a preset's name. Projects that are there join as they are."""
        if is_collection(Path(folder)):
            raise SchemaError(f"{folder}: already has a {SCHEMA_FILE}")
        given = schema if isinstance(schema, Schema) else load_schema(schema)
        make_folder(Path(folder))
        members_of(Path(folder))  # a folder without scans is refused before it is changed
        save_schema(Schema(given.classes), Path(folder))
        return cls(folder)

    @property
    def model(self) -> str | None:
        """The one that labels its scans; None lets each scan choose."""
        return self.schema.model_in(self.folder)

    def change_schema(self, schema: Schema) -> None:
        """To one made from `self.schema`. It is one write, and every project follows it."""
        if load_schema(self.folder) != self.schema:
            raise SchemaError(f"{self.folder / SCHEMA_FILE}: has changed; open the folder again")
        save_schema(schema, self.folder)
        self.schema = schema

    def totals(self, summaries: Iterable[Summary]) -> dict[str, ClassTotal]:
        """By class: the schema's first, then any that projects have and it lacks."""
        totals = {entry.name: ClassTotal() for entry in self.schema.classes}
        for summary in summaries:
            counts = summary.classes[1:]
            targets = self.schema.resolve([as_known(count.entry) for count in counts])
            seen = set()
            for count, target in zip(counts, targets, strict=True):
                name = target.name if target else count.entry.name
                if count.points:
                    before = totals.get(name, ClassTotal())
                    totals[name] = ClassTotal(
                        points=before.points + count.points,
                        reviewed=before.reviewed + count.reviewed,
                        instances=before.instances + count.instances,
                        scans=before.scans + (name not in seen),
                    )
                    seen.add(name)
        return totals


def _given_labels(scan: Scan, schema: Schema | None) -> Labels | None:
    """A data set's labels have no confidence. They are somebody's work, which no model replaces."""
    labels = stored_labels(scan)
    if labels is None or not labels.semantic.any():
        return None
    labels = schema.apply(labels) if schema else labels
    is_labelled = labels.semantic > 0
    if labels.reviewed is None and (labels.confidence[is_labelled] == 1).all():
        return replace(labels, reviewed=is_labelled.astype(np.uint8))
    return labels


def is_collection(path: Path) -> bool:
    return (path / SCHEMA_FILE).is_file()


def members_of(folder: Path) -> list[Member]:
    """Where room.e57 and room.laz share a name, each keeps its suffix in it."""
    scans = list_scans(folder).scans
    uses = Counter(path.stem.casefold() for path in scans)
    members = []
    for path in scans:
        name = path.name if uses[path.stem.casefold()] > 1 else path.stem
        # A project without a scan of its own keeps one as NAME.octoseg.ply.
        name = name.removesuffix(SUFFIX)
        members.append(Member(name, scan=path, project=path.with_name(name + SUFFIX)))
    return _with_earlier_projects(members)


def _with_earlier_projects(members: list[Member]) -> list[Member]:
    """A project stays its scan's if either has been given another name."""
    names = set(os.listdir(members[0].scan.parent))  # noqa: PTH208
    others = {name for name in names if name.endswith(SUFFIX)} - {m.project.name for m in members}
    project_of = {}

    @cache
    def scans_of_size() -> dict[int, list[str]]:
        by_size = defaultdict(list)
        for member in members:
            if member.project.name not in names:
                by_size[member.scan.stat().st_size].append(member.scan.name)
        return by_size

    for path in sorted(map(members[0].scan.with_name, others), key=lambda p: p.stat().st_mtime):
        with suppress(ProjectError, ValueError):  # damaged, open, or of several tiles
            (link,) = read_facts(path)["scans"]
            if link["relative"] in names:
                project_of[link["relative"]] = path
            elif len(alike := scans_of_size().get(link["bytes"], [])) == 1:
                project_of.setdefault(alike[0], path)
    return [
        replace(member, project=project_of[member.scan.name])
        if member.scan.name in project_of and member.project.name not in names
        else member
        for member in members
    ]


def member_at(path: Path) -> Member | None:
    """The one whose scan or project this is, if it lies in a collection."""
    with suppress(ScanError):
        folder = collection_folder(path)
        for member in members_of(folder) if folder else ():
            if path.absolute() in (member.scan, member.project):
                return member
    return None


def project_or_scan(path: Path) -> Path:
    """In a collection, a scan's labels are its project's."""
    member = member_at(path)
    return member.project if member and member.project.exists() else path


def state_of(summary: Summary | None) -> State:
    if summary is None or summary.is_blank:
        return "new"
    if summary.reviewed == 0:
        return "labelled"
    return "started" if summary.unreviewed else "reviewed"
