"""Requests that give a scan to show: from files, a project, a generator, or another frame."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from octoseg.errors import ScanError, ScanMissingError
from octoseg.formats.files import ON_DISK_FROM, read
from octoseg.formats.folders import list_scans
from octoseg.formats.streaming import streamable_count
from octoseg.labels.labels import Labels, labelled, stored_labels
from octoseg.progress import Progress
from octoseg.project.project import Project
from octoseg.project.scan_link import projects_of
from octoseg.project.state import Corrected
from octoseg.project.store import SUFFIX
from octoseg.scan.scan import Scan, describe_files
from octoseg_app.jobs.cache import EngineCache
from octoseg_app.jobs.request import Request
from octoseg_app.model.activity import Activity
from octoseg_app.model.cloud import PREVIEW_POINTS, Cloud
from octoseg_app.model.contents import Corrections, FileLabels
from octoseg_app.model.labelling import Labelling

PREVIEW_FROM = 10 * PREVIEW_POINTS  # a smaller scan is ready about as soon
READING_SHARE = 0.8  # of the time that opening takes


@dataclass(frozen=True, eq=False, kw_only=True)
class Opened:
    cloud: Cloud
    labelling: Labelling | None
    project: Project | None = None
    passed_over: Sequence[Path] = ()  # what its folders held besides scans


@dataclass(frozen=True, eq=False, kw_only=True)
class OpenRequest[Value](Request[Value]):
    activity = Activity.OPENING
    cache: EngineCache

    def run(self, progress: Progress) -> Value:
        self.cache.clear()  # it takes more memory than the scan that it is for
        return self._open(progress)

    @abstractmethod
    def _open(self, progress: Progress) -> Value: ...


@dataclass(frozen=True, eq=False, kw_only=True)
class OpenScan(OpenRequest[Opened]):
    paths: Sequence[Path]  # one file, or tiles: several files, or folders of them
    on_preview: Callable[[Scan], None]

    def _open(self, progress: Progress) -> Opened:
        title = f"Reading {describe_files(self.paths)}"
        progress(title, 0)
        if any(map(is_project, self.paths)):
            raise ScanError("A project opens by itself, not together with other files.")
        listings = [list_scans(path) for path in self.paths]
        files = [file for listing in listings for file in listing.scans]
        scan = read(
            files,
            on_disk=sum(map(streamable_count, files)) > ON_DISK_FROM,
            tick=lambda done: progress(title, READING_SHARE * done),
            on_preview=self.on_preview,
        )
        if len(scan) > PREVIEW_FROM:
            self.on_preview(scan)
        passed_over = [path for listing in listings for path in listing.passed_over]
        return replace(prepared(scan, stored_labels(scan), progress), passed_over=passed_over)


@dataclass(frozen=True, eq=False, kw_only=True)
class OpenProject(OpenRequest[Opened | ScanMissingError]):
    """Gives the error instead of raising it, as the user can say where the scan is."""

    path: Path
    moved_scan: Path | None
    on_preview: Callable[[Scan], None]

    def _open(self, progress: Progress) -> Opened | ScanMissingError:
        title = f"Opening {self.path.name}"
        progress(title, 0)
        try:
            project = Project.open(
                self.path,
                scan=self.moved_scan,
                tick=lambda done: progress(title, READING_SHARE * done),
                on_preview=self.on_preview,
            )
        except ScanMissingError as question:
            return question
        try:
            return replace(prepared(project.scan, project.live_labels, progress), project=project)
        except BaseException:
            project.close()
            raise


@dataclass(frozen=True, eq=False, kw_only=True)
class MakeDemo(OpenRequest[Opened]):
    domain: str

    def _open(self, progress: Progress) -> Opened:
        progress("Making a demo scan", 0)
        from octoseg.scenes.generators import generate

        scan, truth = generate(self.domain)
        return prepared(labelled(scan, truth), labels=None, progress=progress)


@dataclass(frozen=True, eq=False, kw_only=True)
class Reframe(OpenRequest[Opened]):
    scan: Scan  # in its new frame
    labels: Labels | None

    def _open(self, progress: Progress) -> Opened:
        return prepared(self.scan, self.labels, progress)


@dataclass(frozen=True, eq=False, kw_only=True)
class IndexCloud(Request[None]):
    """Sorts the points into blocks while the user looks around, before a tool needs them."""

    activity = Activity.INDEXING
    is_quiet = True
    cloud: Cloud

    def run(self, progress: Progress) -> None:
        _ = self.cloud.blocks


@dataclass(frozen=True, eq=False, kw_only=True)
class ClearCache(Request[None]):
    activity = Activity.FREEING
    is_quiet = True
    cache: EngineCache

    def run(self, progress: Progress) -> None:
        self.cache.clear()


class EarlierWork(NamedTuple):
    """On one scan, the newest first."""

    projects: list[Path]  # beside it
    drafts: list[Path]


@dataclass(frozen=True, eq=False, kw_only=True)
class FindEarlierWork(Request[EarlierWork]):
    """By the scan's points, whatever its file is called."""

    activity = Activity.FINDING_WORK
    is_quiet = True
    scan: Scan
    drafts_folder: Path

    def run(self, progress: Progress) -> EarlierWork:
        return EarlierWork(
            projects=projects_of(self.scan), drafts=projects_of(self.scan, self.drafts_folder)
        )


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def prepared(scan: Scan, labels: Labels | None, progress: Progress) -> Opened:
    progress("Preparing the view", READING_SHARE)
    cloud = Cloud.of(scan)
    kind = Corrections if isinstance(labels, Corrected) else FileLabels
    return Opened(cloud=cloud, labelling=kind.of(cloud, labels) if labels else None)
