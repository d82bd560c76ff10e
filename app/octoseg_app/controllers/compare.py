"""Two panes side by side, and how their labels differ."""

from dataclasses import replace
from typing import Any, NamedTuple

from octoseg.labels.labels import Labels
from octoseg_app.controllers.context import Context, Controller
from octoseg_app.controllers.runs import is_running, refill, start_run
from octoseg_app.jobs.labels import Compare, Compared
from octoseg_app.jobs.scaling import OpenedDemo
from octoseg_app.jobs.segmenting import FreeSegmenter
from octoseg_app.model.appearance import ColorMode
from octoseg_app.model.contents import SCALING_SETTINGS, Corrections, ModelRun
from octoseg_app.model.labelling import Labelling
from octoseg_app.model.pane import Choices, Pane, Side


class _SetAside(NamedTuple):
    """What the user had before a ready-made comparison took over the first pane."""

    choices: Choices
    labelling: Labelling | None  # None if there was no finished result
    shows_cells: bool


class CompareController(Controller):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._compared: tuple[Labels, ...] = ()  # what the comparison is of, or will be
        self._set_aside: _SetAside | None = None
        context.changes.document.connect(self._forget)
        context.changes.pane_filled.connect(self._follow_panes)
        context.changes.split.connect(self._follow_panes)

    def toggle(self) -> None:
        if self._document.is_split:
            self.leave()
        else:
            self.split()

    def leave(self) -> None:
        """Back to one pane, with the result and settings that the comparison started from."""
        before = self._set_aside
        first = self._document.first
        self.keep(Side.A)
        if before:
            refill(self._context, first, before.choices, before.labelling or first.labelling)
            if before.labelling is None:
                start_run(self._context, first)

    def split(self) -> None:
        """With a copy of the first pane in the second."""
        document = self._document
        first = document.first
        if document.is_split:
            return
        refill(self._context, document.second, first.choices, first.labelling)
        document.set_split(True)
        if not first.labelling or first.labelling.is_preview or is_running(self._context, first):
            for pane in document.panes.values():
                start_run(self._context, pane)

    def keep(self, side: Side) -> None:
        """Go back to one pane, with this side's labels and choices."""
        document = self._document
        if not document.is_split:
            return
        kept = document.panes[side]
        if self._set_aside:
            document.change_look(shows_cells=self._set_aside.shows_cells)
        self._forget()
        document.set_split(False)
        if kept is not document.first:
            refill(self._context, document.first, kept.choices, kept.labelling)
            if is_running(self._context, kept):
                start_run(self._context, document.first)
        refill(self._context, document.second, document.first.choices, labelling=None)
        self._worker.submit(FreeSegmenter(side=Side.B, cache=self._context.cache))

    def naive_against_pyramid(self) -> None:
        """With the user's settings on both sides, and the grouped cells on show."""
        changes = self._document.first.spec.changes
        self._run_both(
            first={"changes": {**changes, "scaling": "naive"}},
            second={"changes": {**changes, "scaling": "pyramid"}},
        )
        self._document.change_look(shows_cells=True)

    def demonstrate(self, demo: OpenedDemo) -> None:
        """On the demo that has just opened, by the paper's rule."""
        first = self._document.first
        changes = {"pyramid_thresholds": demo.thresholds, "cap_levels": False}
        choices = first.choices.with_spec(model=demo.model, changes=changes)
        self._document.set_choices(first, choices)
        self.naive_against_pyramid()

    def method_against_method(self, first: str, second: str) -> None:
        """Each with its own scaling."""
        tuned = self._document.first.spec.changes
        changes = {name: value for name, value in tuned.items() if name not in SCALING_SETTINGS}
        self._run_both(
            first={"method": first, "changes": changes},
            second={"method": second, "changes": changes},
        )

    def old_against_taught(self) -> None:
        """Both at their own settings, as they were scored."""
        if taught := self._workspace.teaching.taught:
            if not self._document.look.is_mode_chosen:  # in the scan's colours, both look the same
                self._document.change_look(mode=ColorMode.INSTANCE)
            shared = {"method": taught.method or self._document.first.choices.spec.method}
            self._run_both(
                first={"model": taught.base, "changes": {}, **shared},
                second={"model": str(taught.path), "changes": {}, **shared},
            )

    def against_the_file(self) -> None:
        self.split()
        second = self._document.second
        self._document.set_choices(second, second.choices.for_file_labels())
        start_run(self._context, second)

    def against_corrections(self) -> None:
        """The model's own result beside what the user has made of it."""
        self._set_first_aside()
        self.split()
        document = self._document
        refill(self._context, document.second, document.first.choices, document.corrections)
        if isinstance(document.first.labelling, Corrections):
            start_run(self._context, document.first)

    def _run_both(self, first: dict[str, Any], second: dict[str, Any]) -> None:
        """Each side with these changes to the first pane's spec."""
        self._set_first_aside()
        self.split()
        choices = replace(self._document.first.choices, reads_file=False)
        for pane, changes in zip(self._document.panes.values(), (first, second), strict=True):
            wanted = choices.with_spec(**changes)
            if self._has_result(pane, wanted):
                self._document.set_choices(pane, wanted)
            else:
                refill(self._context, pane, wanted, pane.labelling)
                start_run(self._context, pane)

    def _has_result(self, pane: Pane, choices: Choices) -> bool:
        shown = self._finished(pane)
        is_same_model = replace(pane.choices.spec, changes={}) == replace(choices.spec, changes={})
        is_run = isinstance(shown, ModelRun) and shown.run.result.settings == choices.settings
        return is_same_model and is_run

    def _finished(self, pane: Pane) -> Labelling | None:
        shown = pane.labelling
        return None if not shown or shown.is_preview or is_running(self._context, pane) else shown

    def _set_first_aside(self) -> None:
        document = self._document
        self._set_aside = self._set_aside or _SetAside(
            choices=document.first.choices,
            labelling=self._finished(document.first),
            shows_cells=document.look.shows_cells,
        )

    def _forget(self) -> None:
        self._set_aside = None

    def _follow_panes(self) -> None:
        document = self._document
        first = document.first.labelling
        second = document.second.labelling
        compared = (first.labels, second.labels) if document.is_split and first and second else ()
        if compared == self._compared:
            return
        self._compared = compared
        self._worker.withdraw(Compare.activity)
        document.set_comparison(None)
        if compared and first and second and not (first.is_preview or second.is_preview):
            request = Compare(cloud=document.cloud, first=first, second=second)
            self._worker.submit(request, self._show)

    def _show(self, compared: Compared) -> None:
        self._document.recolor(self._document.second, compared.second)
        self._document.set_comparison(compared.comparison)
