"""The File menu's conversations: ask, then have a controller do it."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from octoseg.scan.scan import describe_files
from octoseg_app.controllers.assembly import Controllers
from octoseg_app.controllers.context import Context
from octoseg_app.storage import drafts, preferences
from octoseg_app.ui import dialogs, forms


class FilePrompts:
    def __init__(
        self, parent: QWidget, context: Context, controllers: Controllers, picture_source: QWidget
    ) -> None:
        self._parent = parent
        self._context = context
        self._controllers = controllers
        self._picture_source = picture_source
        self._codes: dict[str, int] = {}
        controllers.open.scan_missing.connect(self._locate_scan)
        controllers.segment.variant_needed.connect(self._ask_for_variant)

    def open(self) -> None:
        if paths := dialogs.ask_for_scans(self._parent):
            self._controllers.open.open(*paths)

    def list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for paths in preferences.recent_files():
            title = f"{describe_files(paths)}  ({paths[0].parent.name})"
            menu.addAction(title.replace("&", "&&"), partial(self._controllers.open.open, *paths))
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)

    def save(self) -> None:
        project = self._context.document.project
        if project is None or drafts.is_draft(project.path):
            self.save_as()
        else:
            self._context.notifier.reported.emit(f"Every edit is already in {project.path}")

    def save_as(self) -> None:
        if path := self._ask("Save the project", "", dialogs.PROJECT_FILTERS):
            self._controllers.edit.save_as(path)

    def export(self) -> None:
        if path := self._ask_for_export("Export the labels", "_labelled", dialogs.EXPORT_FILTERS):
            self._controllers.export.export(path)

    def export_classified(self) -> None:
        labelling = self._context.document.labelling
        if labelling and (
            answer := forms.ask_for_codes(self._parent, labelling.labels.classes[1:], self._codes)
        ):
            self._codes = answer[0]
            if path := self._ask_for_export(
                "Export with ASPRS classes", "_classified", dialogs.SCAN_FILTERS
            ):
                self._controllers.export.export(
                    path, classification=answer[0], keep_ground=answer[1]
                )

    def export_folder(self, layout: str) -> None:
        if path := self._ask("Name a new folder", f"_{layout}", {"": "A new folder (*)"}):
            self._controllers.export.export(path, layout=layout)

    def import_labels(self) -> None:
        if self._context.document.cloud and (
            fields := forms.ask_for_fields(self._parent, self._context.document.cloud.scan)
        ):
            self._controllers.segment.import_labels(*fields)

    def add_model(self) -> None:
        if path := dialogs.ask_for_model(self._parent):
            self._controllers.segment.add_model(path)

    def save_picture(self) -> None:
        if path := self._ask("Save a picture", "", {".png": "PNG (*.png)"}):
            is_saved = self._picture_source.grab().save(str(path))
            report = self._context.notifier.reported if is_saved else self._context.notifier.failed
            report.emit(f"Saved {path}" if is_saved else f"{path}: cannot be written")

    def _ask_for_export(self, title: str, ending: str, filters: dict[str, str]) -> Path | None:
        scan = self._context.document.cloud.scan if self._context.document.cloud else None
        if scan is None or not scan.tiles:
            return self._ask(title, ending, filters)
        assert scan.path is not None
        suggestion = scan.path.with_name(f"tiles{ending}")
        path = dialogs.ask_for_output(
            self._parent, title, suggestion, dialogs.TILE_FILTERS | filters
        )
        is_used = path is not None and path.is_dir() and any(path.iterdir())
        question = "That folder is not empty. Replace any files that have the tiles' names?"
        return None if is_used and not dialogs.confirm(self._parent, question) else path

    def _ask(self, title: str, ending: str, filters: dict[str, str]) -> Path | None:
        cloud = self._context.document.cloud
        source = (
            cloud.scan.path
            if cloud and cloud.scan.path and not drafts.is_draft(cloud.scan.path)
            else Path("demo.laz")
        )
        return dialogs.ask_for_output(
            self._parent, title, source.with_stem(source.stem + ending), filters
        )

    def _locate_scan(self, project: Path) -> None:
        if scans := dialogs.ask_for_scans(self._parent, f"Where is the scan of {project.name}?"):
            self._controllers.open.open_project(project, moved_scan=scans[0])

    def _ask_for_variant(self, path: Path, variants: list[str]) -> None:
        if variant := dialogs.ask_for_variant(self._parent, variants):
            self._controllers.segment.add_model(path, variant)
