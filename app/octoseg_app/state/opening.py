"""Getting a scan into the session: files, projects, demos, and the same scan in another frame."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import QObject, Qt, Signal

from octoseg.errors import ProjectError, ScanError, ScanMissingError
from octoseg.formats.files import read
from octoseg.formats.folders import scans_in
from octoseg.frames.frame import Frame
from octoseg.labels.labels import Labels, labelled, stored_labels
from octoseg.progress import Progress
from octoseg.project.project import Project
from octoseg.project.store import SUFFIX
from octoseg.scan.scan import LoadPreview, Scan
from octoseg_app.state import drafts, preferences
from octoseg_app.state.cloud import GLIMPSE_POINTS, Cloud
from octoseg_app.state.labelling import Labelling
from octoseg_app.worker import Job

if TYPE_CHECKING:
    from octoseg_app.state.session import Session

GLIMPSE_FROM = 10 * GLIMPSE_POINTS  # a smaller scan is ready about as soon


class Opened(NamedTuple):
    cloud: Cloud
    labelling: Labelling | None
    project: Project | None = None


class Opening(QObject):
    glimpsed = Signal()
    scan_missing = Signal(Path)  # of this project
    draft_found = Signal(Path)
    _caught = Signal(int, object)

    def __init__(self, session: "Session") -> None:
        super().__init__()
        self._session, self._attempt = session, 0
        self.glimpse: Cloud | None = None  # of what is being opened; the open scan stays till then
        self._caught.connect(self._show_glimpse, Qt.ConnectionType.QueuedConnection)
        session.worker.busy_changed.connect(self._end_glimpse)

    def open(self, paths: Sequence[Path], moved_scan: Path | None = None) -> None:
        """A scan, a project, or tiles: several files, or a folder of them."""
        session, project = self._session, self._session.editing.project

        def show(opened: Opened | ScanMissingError) -> None:
            if isinstance(opened, ScanMissingError):
                session.failed.emit(str(opened))
                self.scan_missing.emit(paths[0])
                return
            if not drafts.is_draft(paths[0]):
                preferences.add_recent(paths)
            self.glimpse = None
            session.show(*opened)
            if not opened.project and (draft := drafts.draft_of(opened.cloud.scan)):
                self.draft_found.emit(draft)

        if len(paths) > 1 or paths[0].suffix.lower() != SUFFIX:
            self._submit(partial(_open_scan, paths), show)
        elif not (project and project.path.resolve() == paths[0].resolve()):
            self._submit(partial(_open_project, paths[0], moved_scan), show)

    def open_demo(self, kind: str) -> None:
        def show_and_segment(opened: Opened) -> None:
            self._session.show(opened.cloud, None, demo=kind)
            self._session.segment()

        self._submit(partial(_make_demo, kind), show_and_segment)

    def choose_frame(self, **changes: Any) -> None:
        """Other `units` or another `up`. Corrections stay, and a model's result is made again."""
        session = self._session
        if session.cloud is None or session.worker.is_doing("project"):
            return
        project, pane, demo = session.editing.project, session.panes[0], session.demo
        frame: Frame = session.cloud.scan.frame._replace(**changes, basis="chosen")
        scan, shown = session.cloud.scan.in_frame(frame), pane.labelling
        was_run = project is None and bool(pane.shown_run or pane.is_running)
        labels = project.live_labels if project else shown.labels if shown and not was_run else None

        def show(opened: Opened) -> None:
            try:
                if project:
                    project.use_scan(scan)
            except ProjectError as error:
                session.failed.emit(str(error))
                return
            pane.request = replace(pane.request, box=None)
            session.show(opened.cloud, opened.labelling, project, demo)
            if was_run:
                session.segment()

        self._submit(lambda _, progress: _prepared(scan, labels, progress), show)

    def _submit(
        self, work: Callable[[LoadPreview, Progress], Any], deliver: Callable[[Any], None]
    ) -> None:
        self._attempt = attempt = self._attempt + 1
        engine = self._session.engine

        def glimpse(scan: Scan) -> None:
            self._caught.emit(attempt, Cloud.glimpse_of(scan))

        def work_afresh(progress: Progress) -> Any:
            engine.forget_all()  # its caches take more memory than the scan that they are for
            return work(glimpse, progress)

        self._session.worker.cancel(spare_precious=True)
        self._session.worker.submit(Job("open", work_afresh, deliver))

    def _show_glimpse(self, attempt: int, cloud: Cloud) -> None:
        if attempt == self._attempt and self._session.worker.is_doing("open"):
            self.glimpse = cloud
            self.glimpsed.emit()

    def _end_glimpse(self) -> None:
        if self.glimpse and not self._session.worker.is_doing("open"):
            self.glimpse = None
            self.glimpsed.emit()


def _open_scan(paths: Sequence[Path], glimpse: LoadPreview, progress: Progress) -> Opened:
    title = f"Reading {preferences.describe_files(paths)}"
    progress(title, 0)
    if any(path.suffix.lower() == SUFFIX for path in paths):
        raise ScanError("A project opens by itself, not together with other files.")
    files = [own for path in paths for own in scans_in(path)]
    scan = read(files, lambda done: progress(title, 0.8 * done), on_preview=glimpse)
    if len(scan) > GLIMPSE_FROM:
        glimpse(scan)
    return _prepared(scan, stored_labels(scan), progress)


def _open_project(
    path: Path, scan: Path | None, glimpse: LoadPreview, progress: Progress
) -> Opened | ScanMissingError:
    title = f"Opening {path.name}"
    progress(title, 0)
    try:
        project = Project.open(path, scan, lambda done: progress(title, 0.8 * done), glimpse)
    except ScanMissingError as question:
        return question
    try:
        return _prepared(project.scan, project.live_labels, progress)._replace(project=project)
    except BaseException:
        project.close()
        raise


def _make_demo(kind: str, glimpse: LoadPreview, progress: Progress) -> Opened:
    progress("Making a demo scan", 0)
    from octoseg.scenes.generators import generate

    return _prepared(labelled(*generate(kind)), None, progress)


def _prepared(scan: Scan, labels: Labels | None, progress: Progress) -> Opened:
    progress("Preparing the view", 0.8)
    cloud = Cloud.of(scan)
    return Opened(cloud, Labelling.of(cloud, labels) if labels else None)
