"""What is done to a whole collection: changing its classes, labelling it again, exporting it."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Signal

from octoseg.collection.collection import Collection
from octoseg.collection.export import DatasetOptions
from octoseg.errors import OctosegError
from octoseg.labels.schema import Schema
from octoseg_app.controllers.context import Controller
from octoseg_app.jobs.collection import ExportCollection, ExportTally, LabelOpenScan, LabelOthers
from octoseg_app.model.contents import Corrections


class DatasetController(Controller):
    created = Signal(Path)  # a collection, in this folder
    changing = Signal()  # projects other than the open one are about to be out of date
    changed = Signal()

    def create(self, folder: Path, schema: Schema) -> None:
        try:
            Collection.create(folder, schema)
        except OctosegError as error:
            self._notifier.failed.emit(str(error))
            return
        self.created.emit(folder)

    def change_schema(self, schema: Schema) -> None:
        document = self._document
        project = document.project
        assert project is not None and document.corrections is not None
        self.changing.emit()
        try:
            self._collection.change_schema(schema)
            project.reload_schema()
        except OctosegError as error:
            self._notifier.failed.emit(str(error))
            return
        self._show(document.corrections.edited(document.cloud, project.live_labels))
        self._notifier.reported.emit("Every project of the collection now has these classes.")
        self.changed.emit()

    def label_again(self) -> None:
        """With the model on show, which also becomes the one for new scans."""
        document = self._document
        project = document.project
        assert project is not None
        collection = self._collection
        chosen = document.first.choices.spec
        spec = replace(document.first.spec, model=chosen.model, box=None)

        def go_on(labelled: tuple[str | None, Corrections]) -> None:
            model, corrections = labelled
            self._show(corrections)
            try:
                collection.change_schema(replace(collection.schema, model=model))
            except OctosegError as error:
                self._notifier.failed.emit(str(error))
                return
            others = [member for member in collection.members if member.project != project.path]
            request = LabelOthers(
                collection=collection, members=others, spec=replace(spec, model=collection.model)
            )
            self._worker.submit(request, self._report_labelling)

        self.changing.emit()
        request = LabelOpenScan(
            folder=collection.folder,
            project=project,
            cloud=document.cloud,
            shown=document.corrections,
            spec=spec,
        )
        self._worker.submit(request, go_on)

    def export(self, folder: Path, options: DatasetOptions) -> None:
        def report(tally: ExportTally) -> None:
            counts = ", ".join(f"{count:,} {status}" for status, count in tally.statuses.items())
            if tally.first_error:
                self._notifier.failed.emit(f"{counts}. {tally.first_error}")
            else:
                self._notifier.hinted.emit(f"Exported to {folder}: {counts}")

        request = ExportCollection(collection=self._collection, folder=folder, options=options)
        self._worker.submit(request, report)

    @property
    def _collection(self) -> Collection:
        assert self._workspace.collection is not None, "no collection is open"
        return self._workspace.collection.collection

    def _show(self, corrections: Corrections) -> None:
        document = self._document
        assert document.project is not None
        document.set_project(document.project, corrections)
        document.show(document.first, corrections)

    def _report_labelling(self, faults: list[str]) -> None:
        if failed := list(filter(None, faults)):
            self._notifier.failed.emit(f"{len(failed):,} scans were not labelled. {failed[0]}")
        else:
            self._notifier.reported.emit(f"Labelled this scan and {len(faults):,} more again.")
        self.changed.emit()
