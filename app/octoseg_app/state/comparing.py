"""Two panes side by side, and how their results differ."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from octoseg.labels.matching import Comparison
from octoseg_app.state import jobs
from octoseg_app.state.labelling import Labelling
from octoseg_app.state.pane import FILE_LABELS, Pane
from octoseg_app.worker import Job, Worker


class Comparing(QObject):
    toggled = Signal()
    changed = Signal()

    def __init__(self, panes: tuple[Pane, Pane], worker: Worker, engine: jobs.Engine) -> None:
        super().__init__()
        self._panes, self._worker, self._engine = panes, worker, engine
        self.is_open = False
        self.comparison: Comparison | None = None
        self._compared: tuple[object, ...] = ()  # the labels that it is of, or will be
        for pane in panes:
            pane.labels_changed.connect(self._follow_panes)

    def open(self) -> None:
        """With a copy of the first pane in the second."""
        first, second = self._panes
        if self.is_open or first.cloud is None:
            return
        self.is_open = True
        second.reset(first.cloud, first.labelling, first.request, first.defaults)
        self.toggled.emit()
        if first.labelling is None or first.labelling.is_preview or first.is_running:
            first.run()
            second.run()

    def naive_against_pyramid(self) -> None:
        """As in the paper, so without our cap on the levels."""
        changes = self._panes[0].request.changes
        self._set_up(
            {"changes": {**changes, "scaling": "naive"}},
            {"changes": {**changes, "scaling": "pyramid", "cap_levels": False}},
        )

    def softgroup_against_dyco3d(self) -> None:
        changes = {
            k: v
            for k, v in self._panes[0].request.changes.items()
            if k not in ("scaling", "cap_levels")
        }
        self._set_up(
            {"method": "softgroup", "changes": changes}, {"method": "dyco3d", "changes": changes}
        )

    def old_against_new(self, old: str, method: str | None, new: str) -> None:
        """Both at their own settings, as they were scored."""
        shared: dict[str, Any] = {"changes": {}} | ({"method": method} if method else {})
        self._set_up({"model": old, **shared}, {"model": new, **shared})

    def against_the_file(self) -> None:
        self.open()
        self._panes[1].choose(model=FILE_LABELS)

    def against_corrections(self, corrections: Labelling | None) -> None:
        """The model's own result beside what the user has made of it."""
        self.open()
        first, second = self._panes
        second.reset(first.cloud, corrections, first.request, first.defaults)
        if first.labelling and first.labelling.is_project:
            first.run()

    def keep(self, kept: Pane) -> None:
        """Go back to one pane, with this one's result and choices."""
        first, second = self._panes
        if not self.is_open:
            return
        self.is_open = False
        if kept is second:
            was_running = second.is_running
            first.reset(second.cloud, second.labelling, second.request, second.defaults)
            if was_running:
                first.run()
        second.reset(None, None, first.request)
        self._worker.submit(
            Job("forget", partial(self._engine.forget, second.name), lambda _: None, is_quiet=True)
        )
        self.toggled.emit()

    def _set_up(self, *choices: dict[str, Any]) -> None:
        self.open()
        request, defaults = self._panes[0].request, self._panes[0].defaults
        if request.model == FILE_LABELS:
            request = replace(request, model=None)
        for pane, own in zip(self._panes, choices, strict=True):
            pane.reset(pane.cloud, pane.labelling, replace(request, **own), defaults)
            pane.run()

    def _follow_panes(self) -> None:
        first, second = (pane.labelling for pane in self._panes)
        cloud = self._panes[0].cloud
        compared = (first.labels, second.labels) if self.is_open and first and second else ()
        if compared == self._compared:
            return
        self._compared, self.comparison = compared, None
        self._worker.cancel("compare")
        if compared and cloud and first and second and not (first.is_preview or second.is_preview):
            self._worker.submit(
                Job(
                    "compare",
                    partial(jobs.compare_panes, cloud, first, second),
                    self._take,
                    is_quiet=True,
                )
            )
        self.changed.emit()

    def _take(self, outcome: tuple[Comparison, Labelling]) -> None:
        self.comparison = outcome[0]
        self._panes[1].show(outcome[1])
        self.changed.emit()
