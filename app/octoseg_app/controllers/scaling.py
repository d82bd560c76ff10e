"""The pyramid's thresholds and cap, and the summary of naive against pyramid scaling."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal

from octoseg.errors import OctosegError
from octoseg.pipeline.run_spec import RunSpec
from octoseg.safe_write import replacing
from octoseg_app.controllers.context import Context, Controller
from octoseg_app.controllers.runs import MOST_POINTS_TO_SCORE, start_run
from octoseg_app.jobs.scaling import MeasureUnscaled
from octoseg_app.model.contents import ModelRun
from octoseg_app.model.pane import Pane
from octoseg_app.model.scaling import Figures, ScalingSummary, class_rows

UNUSED_WITHOUT_SCALING = ("pyramid_thresholds", "cap_levels", "naive_level")


class ScalingController(Controller):
    measured = Signal()  # the run without scaling

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._unscaled_spec: RunSpec | None = None
        self._unscaled: Figures | None = None
        context.changes.comparison.connect(self._measure_unscaled)
        context.changes.document.connect(self._forget)

    @property
    def is_comparing(self) -> bool:
        """Naive scaling on the left, and the pyramid on the right."""
        document = self._workspace.document
        if document is None or not document.is_split:
            return False
        scalings = [_scaling_of(pane) for pane in document.panes.values()]
        return scalings == ["naive", "pyramid"]

    @property
    def pane(self) -> Pane:
        """Whose thresholds the chart shows."""
        return self._document.second if self.is_comparing else self._document.pane

    def summary(self) -> ScalingSummary | None:
        """None until both sides have their results."""
        if not self.is_comparing:
            return None
        first, second = self._document.panes.values()
        if not (isinstance(first.labelling, ModelRun) and isinstance(second.labelling, ModelRun)):
            return None
        naive = first.labelling.run
        pyramid = second.labelling.run
        if (naive.result.settings.scaling, pyramid.result.settings.scaling) != ("naive", "pyramid"):
            return None
        return ScalingSummary(
            unscaled=self._unscaled,
            naive=Figures.of(naive.result, naive.seconds, first.ap50),
            pyramid=Figures.of(pyramid.result, pyramid.seconds, second.ap50),
            classes=class_rows(naive.result, pyramid.result),
            has_true_instances=self._document.cloud.has_true_instances,
        )

    def set_thresholds(self, thresholds: tuple[int, ...]) -> None:
        self._change(pyramid_thresholds=thresholds)

    def set_cap(self, is_on: bool) -> None:
        self._change(cap_levels=is_on)

    def save_table(self, path: Path) -> None:
        try:
            if summary := self.summary():
                with replacing(path) as stream:
                    stream.write(summary.as_csv())
                self._notifier.reported.emit(f"Saved {path}")
        except OctosegError as error:
            self._notifier.failed.emit(str(error))

    def _change(self, **changes: Any) -> None:
        """On both sides, as naive follows the pyramid's highest level. Alone, turns it on."""
        document = self._document
        panes = [document.second, document.first]
        if not self.is_comparing:
            panes = [document.pane]
            changes |= {} if _scaling_of(document.pane) == "pyramid" else {"scaling": "pyramid"}
        for pane in panes:
            document.set_choices(
                pane, pane.choices.with_spec(changes={**pane.spec.changes, **changes})
            )
            start_run(self._context, pane, is_live=True)

    def _forget(self) -> None:
        self._unscaled_spec = self._unscaled = None

    def _measure_unscaled(self) -> None:
        document = self._document
        if not self.is_comparing:
            self._worker.withdraw(MeasureUnscaled.activity)
            self._forget()
            return
        spec = document.second.spec
        changes = {n: value for n, value in spec.changes.items() if n not in UNUSED_WITHOUT_SCALING}
        spec = replace(spec, changes=changes | {"scaling": "none"})
        if document.comparison and spec != self._unscaled_spec:
            self._unscaled_spec = spec
            self._unscaled = None
            request = MeasureUnscaled(
                side=document.second.side,
                cache=self._context.cache,
                cloud=document.cloud,
                spec=spec,
                is_scored=len(document.cloud.scan) <= MOST_POINTS_TO_SCORE,
            )
            self._worker.submit(request, self._take_unscaled)

    def _take_unscaled(self, figures: Figures) -> None:
        self._unscaled = figures
        self.measured.emit()


def _scaling_of(pane: Pane) -> str | None:
    settings = pane.choices.settings
    return settings.scaling if settings else pane.spec.changes.get("scaling")
