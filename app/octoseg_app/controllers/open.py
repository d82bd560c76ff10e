"""Replacing the document: with a scan, a project, a demo, or the same scan in another frame."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal

from octoseg.collection.collection import is_collection, member_at
from octoseg.errors import ProjectError, ScanMissingError
from octoseg.labels.schema_file import SCHEMA_FILE, collection_folder
from octoseg.pipeline.run_spec import RunSpec
from octoseg.scan.scan import Scan, describe_files
from octoseg_app.controllers.context import Context, Controller
from octoseg_app.controllers.runs import is_running, start_run
from octoseg_app.controllers.specs import carried_spec, is_same_kind, saved_spec
from octoseg_app.jobs.opening import (
    ClearCache,
    EarlierWork,
    FindEarlierWork,
    IndexCloud,
    MakeDemo,
    Opened,
    OpenProject,
    OpenRequest,
    OpenScan,
    Reframe,
    is_project,
)
from octoseg_app.jobs.scaling import MakeScalingDemo, OpenedDemo
from octoseg_app.model.activity import Activity
from octoseg_app.model.appearance import ColorMode, Look
from octoseg_app.model.cloud import Cloud
from octoseg_app.model.contents import Corrections
from octoseg_app.model.document import Document
from octoseg_app.model.pane import Choices
from octoseg_app.model.workspace import DEFAULT_CLASS
from octoseg_app.storage import drafts, preferences


class OpenController(Controller):
    opened = Signal()
    scan_missing = Signal(Path)  # of this project
    work_found = Signal(object)  # the `EarlierWork` on the scan that was opened
    collection_found = Signal(Path, object)  # its folder, and the scan or project to start at
    closing = Signal()
    scaling_demo_opened = Signal(object)
    _previewed = Signal(int, object)  # from the worker's thread

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._attempt = 0  # tells a late preview from the current one
        self._previewed.connect(self._show_preview)
        self._worker.activity_changed.connect(self._end_preview)

    def open(self, *paths: Path) -> None:
        """A scan, a project, a collection, or tiles: several files, or a folder of them."""
        if len(paths) == 1 and is_collection(paths[0]):
            self.collection_found.emit(paths[0], None)
        elif len(paths) == 1 and paths[0].name == SCHEMA_FILE:
            self.collection_found.emit(paths[0].parent, None)
        elif len(paths) == 1 and (member := member_at(paths[0])):
            self.collection_found.emit(collection_folder(member.scan), member.scan)
        elif len(paths) == 1 and is_project(paths[0]):
            self.open_project(paths[0])
        else:
            self._open_scan(paths)

    def open_project(self, path: Path, moved_scan: Path | None = None) -> None:
        project = self._document.project if self._context.has_document else None
        if project and project.path.resolve() == path.resolve():
            return

        def show(opened: Opened | ScanMissingError) -> None:
            if isinstance(opened, ScanMissingError):
                self._notifier.failed.emit(str(opened))
                self.scan_missing.emit(path)
                return
            assert opened.project is not None
            if not drafts.is_draft(path):
                preferences.add_recent([path])
            self._show(opened, saved_spec(opened.project.settings, self._spec_for(opened.cloud)))
            if opened.project.is_read_only:
                self._notifier.hinted.emit(
                    f"{path.name} is read-only. Edits go to a copy, which Save lets you name."
                )

        request = OpenProject(
            cache=self._context.cache,
            path=path,
            moved_scan=moved_scan,
            on_preview=self._previewer(),
        )
        self._submit(request, show)

    def show_prepared(self, opened: Opened) -> None:
        """A project that was opened in the background."""
        assert opened.project is not None
        self._worker.withdraw(~Activity.OUTLASTS_DOCUMENT)
        self._show(opened, saved_spec(opened.project.settings, self._spec_for(opened.cloud)))
        self._worker.submit(ClearCache(cache=self._context.cache))

    def open_demo(self, domain: str) -> None:
        """And segment it."""

        def show(opened: Opened) -> None:
            model = None if opened.cloud.suited_model[0] == domain else domain
            self._show(opened, replace(self._spec_for(opened.cloud), model=model), demo=domain)
            start_run(self._context, self._document.first)

        self._submit(MakeDemo(cache=self._context.cache, domain=domain), show)

    def open_scaling_demo(self) -> None:
        def show(demo: OpenedDemo) -> None:
            self._show(demo, self._spec_for(demo.cloud))
            self.scaling_demo_opened.emit(demo)

        self._submit(MakeScalingDemo(cache=self._context.cache), show)

    def choose_frame(self, **changes: Any) -> None:
        """Other `units` or another `up`. Corrections stay, and a model's result is made again."""
        if not self._context.permissions.can_reframe:
            return
        document = self._document
        project = document.project
        pane = document.first
        scan = document.cloud.scan
        scan = scan.in_frame(scan.frame._replace(**changes, basis="chosen"))
        was_run = project is None and bool(pane.run or is_running(self._context, pane))
        kept = document.corrections or (None if was_run else pane.labelling)
        spec = replace(pane.choices.spec, changes={}, box=None)

        def show(opened: Opened) -> None:
            try:
                if project:
                    project.use_scan(scan)
            except ProjectError as error:
                self._notifier.failed.emit(str(error))
                return
            restored = saved_spec(project.settings, spec) if project else spec
            self._show(replace(opened, project=project), restored, demo=document.demo)
            if was_run:
                start_run(self._context, self._document.first)

        labels = kept.labels if kept else None
        self._submit(Reframe(cache=self._context.cache, scan=scan, labels=labels), show)

    def close(self) -> None:
        """End all work and let go of the project. Nothing can be done afterwards."""
        self.closing.emit()
        self._context.teaching_worker.stop()
        self._worker.stop()
        if self._context.has_document and self._document.project:
            self._document.project.close()

    def _open_scan(self, paths: Sequence[Path]) -> None:
        def show(opened: Opened) -> None:
            preferences.add_recent(paths)
            self._show(opened, self._spec_for(opened.cloud))

        request = OpenScan(cache=self._context.cache, paths=paths, on_preview=self._previewer())
        self._submit(request, show)

    def _submit[Value](self, request: OpenRequest[Value], show: Callable[[Value], None]) -> None:
        self._worker.withdraw(~Activity.OUTLASTS_DOCUMENT)
        self._worker.submit(request, show)

    def _show(self, opened: Opened, spec: RunSpec, demo: str | None = None) -> None:
        self._worker.withdraw(~(Activity.OUTLASTS_DOCUMENT | Activity.OPENING))
        if last := self._workspace.document:
            if last.project and last.project is not opened.project:
                last.project.close()
            if not is_same_kind(last, opened.cloud):  # a room's "chair" means nothing in a town
                self._workspace.choose_class(DEFAULT_CLASS)
        scan = opened.cloud.scan
        look = Look(
            mode=ColorMode.HEIGHT if scan.colors is None else ColorMode.RGB,
            point_size=preferences.recall("point size", 1.0),
        )
        document = Document(
            opened.cloud, self._context.changes, choices=Choices(spec=spec), look=look, demo=demo
        )
        if opened.project and isinstance(opened.labelling, Corrections):
            document.project = opened.project
            document.corrections = opened.labelling
        self._workspace.replace_document(document)
        document.show(document.first, opened.labelling)
        remark = f"{scan.name}: {len(scan):,} points"
        if opened.passed_over:
            remark += f". Left out, as no scan: {describe_files(opened.passed_over)}"
        self._notifier.reported.emit(remark)
        if opened.project is None:
            search = FindEarlierWork(scan=scan, drafts_folder=drafts.folder())
            self._worker.submit(search, self._offer)
        self._worker.submit(IndexCloud(cloud=opened.cloud))
        self.opened.emit()

    def _offer(self, found: EarlierWork) -> None:
        if found.projects or found.drafts:
            self.work_found.emit(found)

    def _spec_for(self, cloud: Cloud) -> RunSpec:
        return carried_spec(self._workspace.document, cloud)

    def _previewer(self) -> Callable[[Scan], None]:
        self._attempt = attempt = self._attempt + 1
        return lambda scan: self._previewed.emit(attempt, Cloud.load_preview(scan))

    def _show_preview(self, attempt: int, cloud: Cloud) -> None:
        if attempt == self._attempt and Activity.OPENING in self._worker.activity():
            self._workspace.set_load_preview(cloud)

    def _end_preview(self) -> None:
        if self._workspace.load_preview and Activity.OPENING not in self._worker.activity():
            self._workspace.set_load_preview(None)
