"""Measuring the labels on show, while the table or the view has a use for it."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal

from octoseg.inventory.options import InventoryOptions
from octoseg.labels.labels import Labels
from octoseg.project.project import Project
from octoseg.wording import counted
from octoseg_app.controllers.context import Context, Controller
from octoseg_app.jobs.inventory import ExportInventory, Measure, Refine, Refined
from octoseg_app.model.activity import Activity
from octoseg_app.model.appearance import ColorMode
from octoseg_app.model.contents import Corrections
from octoseg_app.model.survey import Ground, HeightRange, Survey

CHANGING_LABELS = Activity.OPENING | Activity.SEGMENTING | Activity.PREVIEWING | Activity.SAVING


class InventoryController(Controller):
    edit_requested = Signal(object, object)  # the arguments of `EditController.apply`

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.is_open = False  # the table
        self._asked: tuple[object, ...] = ()  # what the last measuring was of
        context.changes.labels.connect(self._outdate)
        context.changes.document.connect(self._refresh)
        context.changes.appearance.connect(self._refresh)
        self._worker.activity_changed.connect(self._refresh)

    def set_open(self, is_open: bool) -> None:
        self.is_open = is_open
        self._context.changes.survey.emit()
        self._refresh()

    def clip_heights(self, span: tuple[float, float] | None) -> None:
        """Show only what lies between these metres above the ground."""
        look = self._document.look
        heights = span and HeightRange(*span, ground=look.ground)
        self._document.change_look(clip=replace(look.clip, heights=heights))

    def cut_along(self, path: Path, id_field: str | None = None) -> None:
        self._refine(InventoryOptions(polygons=str(path), polygon_id=id_field))

    def trust_classes(self) -> None:
        self._refine(InventoryOptions(trust_classes=True))

    def export(self, path: Path, labels: Labels, scope: InventoryOptions) -> None:
        document = self._document
        source = document.survey.options
        request = ExportInventory(
            scan=document.cloud.scan,
            labels=labels,
            schema=document.project.schema if document.project else None,
            path=path,
            options=replace(scope, polygons=source.polygons, polygon_id=source.polygon_id),
        )
        report = self._notifier.reported.emit
        self._worker.submit(
            request, lambda count: report(f"Exported {counted(count, 'object')} to {path}")
        )

    def _labels(self) -> Labels | None:
        """Those on show, in a copy if an edit could change them."""
        document = self._document
        if document.project and isinstance(document.labelling, Corrections):
            return document.project.labels
        return document.labelling.labels if document.labelling else None

    def _refine(self, options: InventoryOptions) -> None:
        document = self._document
        shown = document.labelling
        if (labels := self._labels()) is None:
            return

        def take(refined: Refined) -> None:
            if document.labelling is not shown or not self._context.permissions.can_edit:
                self._notifier.hinted.emit("The labels have changed meanwhile. Please try again.")
                return
            if refined.polygons:
                document.set_survey(Survey(options=options, polygons=refined.polygons))
                self._asked = ()
            if not refined.changes.semantic.any():
                self._notifier.reported.emit(
                    "The labels stay as they are. What is reviewed never changes."
                )
                return
            remark = f"Saved: {counted(len(refined.changes.instances), 'instance')} new or changed"
            accept = partial(Project.accept, result=refined.changes)
            self.edit_requested.emit(accept, partial(self._notifier.reported.emit, remark))

        self._worker.submit(Refine(scan=document.cloud.scan, labels=labels, options=options), take)

    def _outdate(self) -> None:
        document = self._document
        if document.survey.is_current and document.labelling not in self._asked:
            document.set_survey(replace(document.survey, is_current=False))

    def _refresh(self) -> None:
        if not self._context.has_document:
            return
        document = self._document
        look = document.look
        wants_ground = look.mode == ColorMode.ABOVE_GROUND or look.clip.heights is not None
        wanted = (document, document.labelling, self.is_open)
        if self._worker.activity() & CHANGING_LABELS or not (self.is_open or wants_ground):
            if Activity.MEASURING in self._worker.activity() or wanted != self._asked:
                self._asked = ()
                self._worker.withdraw(Activity.MEASURING)  # so that a run does not wait for it
        elif wanted != self._asked:
            self._asked = wanted
            request = Measure(
                scan=document.cloud.scan,
                labels=self._labels(),
                wants_objects=self.is_open,
                survey=document.survey,
                ground=look.ground,
            )
            self._worker.submit(request, self._show)

    def _show(self, measured: tuple[Survey, Ground]) -> None:
        survey, ground = measured
        document = self._document
        document.set_survey(survey)
        if ground is not document.look.ground:
            clip = document.look.clip
            heights = clip.heights and clip.heights._replace(ground=ground)
            document.change_look(ground=ground, clip=replace(clip, heights=heights))
