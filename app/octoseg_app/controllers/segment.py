"""Choosing what the active pane runs, running it, and tuning it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal

from octoseg.errors import AmbiguousModelError
from octoseg.settings import SETTING_METADATA, Settings
from octoseg.wording import counted
from octoseg_app.controllers.context import Context, Controller
from octoseg_app.controllers.runs import MOST_POINTS_TO_SCORE, is_running, may_run_model, start_run
from octoseg_app.jobs.labels import ImportLabels, Score
from octoseg_app.jobs.models import AddModel
from octoseg_app.jobs.segmenting import DescribeDevice, Explain, Sweep, SweepPoint
from octoseg_app.model.contents import ModelRun
from octoseg_app.model.pane import Choices, Pane
from octoseg_app.storage import library, preferences

AFTER_ONE_ROTATION = {"consensus", "devoxelize"}
LATE_STAGES = {"flatten", *AFTER_ONE_ROTATION}  # too quick to need a preview
QUICK_SECONDS = 1.0  # if refining took less, a preview would only delay the result


class SegmentController(Controller):
    variant_needed = Signal(Path, list)  # to add this model

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        context.changes.pane_filled.connect(self._follow_result)

    def run(self) -> None:
        if self._context.permissions.can_segment:
            start_run(self._context, self._document.pane)

    def ensure_run(self) -> None:
        """Tuning and explaining need one. Labels that came without it stay on show."""
        document = self._document
        pane = document.pane
        if pane.run or pane.choices.reads_file or not self._context.permissions.can_segment:
            return
        if pane.labelling is None:
            self.run()
        elif Explain.activity not in self._context.activity and may_run_model(self._context):

            def attach(made: ModelRun) -> None:
                if pane.labelling and not pane.run:
                    document.attach_run(pane, made.run)

            request = Explain(
                side=pane.side,
                cache=self._context.cache,
                cloud=document.cloud,
                spec=pane.spec,
                earlier=None,
            )
            self._worker.submit(request, attach)

    def choose_model(self, model: str | None) -> None:
        """None for whichever suits the scan."""
        pane = self._document.pane
        spec = replace(pane.choices.spec, model=model)
        if (model or pane.suited_model) == pane.model:
            self._choose(Choices(spec=spec, defaults=pane.choices.defaults))
        else:  # one model's lengths and sizes mean nothing to another
            self._choose(Choices(spec=replace(spec, changes={})))

    def choose_file_labels(self) -> None:
        self._choose(self._document.pane.choices.for_file_labels())

    def choose_method(self, method: str) -> None:
        self._choose(self._document.pane.choices.with_spec(method=method))

    def choose_box(self, box: tuple[float, ...] | None) -> None:
        """Limit the run to it."""
        self._choose(self._document.pane.choices.with_spec(box=box))

    def choose_device(self, device: str) -> None:
        preferences.remember("device", device)
        self._choose(self._document.pane.choices.with_spec(device=device))
        self._check_device()

    def tune(self, changes: Mapping[str, Any]) -> None:
        """Replace all the changed settings, and regroup. Raises `SettingsError` for a bad value."""
        pane = self._document.pane
        defaults = pane.choices.defaults
        before = pane.choices.settings
        if defaults is None or before is None:
            return
        after = defaults.changed(changes)
        kept = _differences(after, defaults)
        self._document.set_choices(pane, pane.choices.with_spec(changes=kept))
        if stages := {SETTING_METADATA[name].stage for name in _differences(after, before)}:
            is_slow = pane.run is None or pane.run.seconds.get("refine", 1) > QUICK_SECONDS
            start_run(
                self._context,
                pane,
                is_live=True,
                with_preview=is_slow and not stages <= LATE_STAGES,
                with_first_rotation=not stages <= AFTER_ONE_ROTATION,
            )

    def set(self, setting: str, value: Any) -> None:
        self.tune({**self._document.pane.spec.changes, setting: value})

    def sweep(
        self, setting: str, values: Sequence[Any], deliver: Callable[[list[SweepPoint]], None]
    ) -> None:
        pane = self._document.pane
        request = Sweep(
            side=pane.side,
            cache=self._context.cache,
            cloud=self._document.cloud,
            spec=pane.spec,
            setting=setting,
            values=values,
        )
        self._worker.withdraw(Sweep.activity)  # the other pane's too, as they share one plot
        self._worker.submit(request, deliver)

    def import_labels(
        self, instance_field: str | None, semantic_field: str | None, classes: str = ""
    ) -> None:
        document = self._document
        request = ImportLabels(
            side=document.pane.side,
            cloud=document.cloud,
            instance_field=instance_field,
            semantic_field=semantic_field,
            classes=classes,
        )
        self._worker.submit(request, partial(document.show, document.pane))

    def add_model(self, source: Path, variant: str | None = None) -> None:
        """Copy it to the library, and choose it."""

        def take(added: Path | AmbiguousModelError) -> None:
            if isinstance(added, AmbiguousModelError):
                self.variant_needed.emit(source, list(added.variants))
                return
            self._context.changes.models.emit()
            if self._context.has_document:
                self.choose_model(str(added))
            self._notifier.reported.emit(f"Added the model {added.stem}")

        request = AddModel(source=source, variant=variant, library=library.folder())
        self._worker.submit(request, take)

    def find_device(self) -> None:
        """If it is not known yet. This also gets torch imported while the user looks around."""
        if not self._workspace.device_in_use:
            self._check_device()

    def _check_device(self) -> None:
        self._workspace.set_device_in_use("")
        request = DescribeDevice(device=self._document.pane.spec.device)
        self._worker.submit(request, self._workspace.set_device_in_use)

    def _choose(self, choices: Choices) -> None:
        """Labels on show, or on their way, give way to those of the new choices."""
        pane = self._document.pane
        self._document.set_choices(pane, choices)
        if pane.labelling or is_running(self._context, pane) or choices.reads_file:
            start_run(self._context, pane)

    def _follow_result(self, pane: Pane) -> None:
        shown = pane.labelling
        if isinstance(shown, ModelRun) and not shown.is_preview:
            if pane is self._document.pane:
                self._report(shown)
            if pane.ap50 is None and not is_running(self._context, pane):
                self._score(pane, shown)

    def _report(self, shown: ModelRun) -> None:
        result = shown.run.result
        self._workspace.set_device_in_use(result.device)
        seconds = sum(result.seconds.values())
        self._notifier.reported.emit(
            f"Found {counted(len(result.instances), 'instance')} in {seconds:.2f} s"
        )
        if result.hint:
            self._notifier.hinted.emit(result.hint)

    def _score(self, pane: Pane, shown: ModelRun) -> None:
        scan = self._document.cloud.scan
        if len(scan) <= MOST_POINTS_TO_SCORE:
            request = Score(
                side=pane.side, cache=self._context.cache, scan=scan, labels=shown.labels
            )
            self._worker.submit(request, partial(self._document.set_score, pane))


def _differences(settings: Settings, other: Settings) -> dict[str, Any]:
    return {
        name: getattr(settings, name)
        for name in SETTING_METADATA
        if getattr(settings, name) != getattr(other, name)
    }
