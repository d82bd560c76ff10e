"""The File menu's conversations: ask, then have a controller do it."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QMenu, QWidget

from octoseg.exports import is_inventory
from octoseg.inventory.options import DEFAULT_OPTIONS
from octoseg.labels.labels import Labels
from octoseg.scan.scan import describe_files
from octoseg_app.controllers.assembly import Controllers
from octoseg_app.controllers.context import Context
from octoseg_app.model.contents import Corrections
from octoseg_app.storage import drafts, preferences
from octoseg_app.ui import dialogs, forms
from octoseg_app.ui.inventory_prompts import ask_for_scope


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
        if project is None or project.is_read_only or drafts.is_draft(project.path):
            self.save_as()
        else:
            self._context.notifier.reported.emit(f"Every edit is already in {project.path}")

    def save_as(self) -> None:
        if path := self._ask("Save the project", dialogs.PROJECT_FILTERS):
            self._controllers.edit.save_as(path)

    def export(self) -> None:
        if labels := self._ask_for_labels():
            self._export(labels, "Export the labels", dialogs.EXPORT_FILTERS, ending="_labelled")

    def export_with_heights(self) -> None:
        if labels := self._ask_for_labels():
            title = "Export with heights above the ground"
            self._export(labels, title, dialogs.SCAN_FILTERS, ending="_heights", heights=True)

    def export_inventory(self) -> None:
        labels = self._ask_for_labels()
        scope = labels and ask_for_scope(self._parent, labels, self._context.document.look.clip.box)
        if not (labels and scope):
            return
        stem = "tiles" if self._context.document.cloud.scan.tiles else self._source().stem
        suggestion = self._source().with_stem(f"{stem}_inventory")
        title = "Export an inventory"
        if path := dialogs.ask_for_output(
            self._parent, title, suggestion, dialogs.INVENTORY_FILTERS
        ):
            self._controllers.inventory.export(path, labels, scope)

    def export_classified(self) -> None:
        labels = self._ask_for_labels()
        if labels and (
            choice := forms.ask_for_codes(self._parent, labels.classes[1:], self._codes)
        ):
            self._codes = choice.classification
            title = "Export with ASPRS classes"
            self._export(
                labels, title, dialogs.SCAN_FILTERS, ending="_classified", **choice._asdict()
            )

    def export_folder(self, layout: str) -> None:
        labels = self._ask_for_labels()
        if labels and (
            path := self._ask("Name a new folder", dialogs.FOLDER_FILTERS, f"_{layout}")
        ):
            self._controllers.export.export(path, labels, layout=layout)

    def import_labels(self) -> None:
        if fields := forms.ask_for_fields(self._parent, self._context.document.cloud.scan):
            self._controllers.segment.import_labels(*fields)

    def add_model(self) -> None:
        if path := dialogs.ask_for_model(self._parent):
            self._controllers.segment.add_model(path)

    def save_picture(self) -> None:
        if path := self._ask("Save a picture", {".png": "PNG (*.png)"}):
            is_saved = self._picture_source.grab().save(str(path))
            report = self._context.notifier.reported if is_saved else self._context.notifier.failed
            report.emit(f"Saved {path}" if is_saved else f"{path}: cannot be written")

    def _ask_for_labels(self) -> Labels | None:
        """Those on show, unless they lack the user's corrections."""
        document = self._context.document
        shown = self._controllers.export.shown_labels()
        if document.project is None or isinstance(document.labelling, Corrections):
            return shown
        question = "The labels on show do not have your corrections. Which are to be exported?"
        answers = {"My corrections": document.project.labels, "The labels on show": shown}
        return dialogs.ask_which(self._parent, question, answers)

    def _export(
        self, labels: Labels, title: str, filters: dict[str, str], ending: str, **options: Any
    ) -> None:
        if self._context.document.cloud.scan.tiles:
            suggestion = self._source().with_name(f"tiles{ending}")
            filters = dialogs.TILE_FILTERS | filters
            path = dialogs.ask_for_output(self._parent, title, suggestion, filters)
        else:
            path = self._ask(title, filters, ending)
        if path is None:
            return
        if is_inventory(path):
            self._controllers.inventory.export(path, labels, scope=DEFAULT_OPTIONS)
            return
        # The dialog has asked only about the file that was named.
        others = [file for file in self._controllers.export.files_in_the_way(path) if file != path]
        if not others or dialogs.confirm(
            self._parent, f"This replaces {describe_files(others)}. Go on?"
        ):
            self._controllers.export.export(path, labels, **options)

    def _ask(self, title: str, filters: dict[str, str], ending: str = "") -> Path | None:
        suggestion = self._source().with_stem(self._source().stem + ending)
        return dialogs.ask_for_output(self._parent, title, suggestion, filters)

    def _source(self) -> Path:
        """What new files are named after."""
        path = self._context.document.cloud.scan.path
        return path if path and not drafts.is_draft(path) else Path("demo.laz")

    def _locate_scan(self, project: Path) -> None:
        if scans := dialogs.ask_for_scans(self._parent, f"Where is the scan of {project.name}?"):
            self._controllers.open.open_project(project, moved_scan=scans[0])

    def _ask_for_variant(self, path: Path, variants: list[str]) -> None:
        if variant := dialogs.ask_for_variant(self._parent, variants):
            self._controllers.segment.add_model(path, variant)
