"""The open scan, its labels and the user's choices. Panels and the view listen to this."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from octoseg.errors import AmbiguousModelError
from octoseg.models.catalogue import TRAINED
from octoseg_app.state import jobs, library
from octoseg_app.state.appearance import Appearance, ColorMode, Labelling
from octoseg_app.state.cloud import Cloud
from octoseg_app.worker import Job, Worker

if TYPE_CHECKING:
    from octoseg.pipeline.result import Result

HIDDEN_AT_FIRST = ("ceiling",)  # it would hide the whole room


class Session(QObject):
    scan_changed = Signal()
    labels_changed = Signal()
    appearance_changed = Signal()
    choices_changed = Signal()
    models_changed = Signal()
    variant_needed = Signal(Path, list)
    focus_requested = Signal()
    reported = Signal(str)  # a passing remark
    hinted = Signal(str)
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.appearance: Appearance | None = None
        self.model: str | None = None  # None: whichever suits the scan
        self.method = "softgroup"
        self.device = "auto"
        self.device_in_use = ""
        self.worker = Worker()
        self.worker.failed.connect(self.failed)
        self._engine = jobs.Engine()

    @property
    def labelling(self) -> Labelling | None:
        return self.appearance.labelling if self.appearance else None

    @property
    def model_in_use(self) -> str:
        return self.model or (self.appearance.cloud.model if self.appearance else "")

    @property
    def has_methods(self) -> bool:
        """A model file has only its own, and the generic model none."""
        return self.model_in_use in TRAINED

    @property
    def can_segment(self) -> bool:
        return self.appearance is not None and not any(
            map(self.worker.is_doing, ("open", "segment"))
        )

    def open(self, path: Path) -> None:
        self.worker.cancel("segment")
        self.worker.submit(
            Job("open", partial(self._engine.open, path), lambda opened: self._show(*opened))
        )

    def open_demo(self, kind: str) -> None:
        def show_and_segment(cloud: Cloud) -> None:
            self.model = None
            self._show(cloud, None)
            self.segment()

        self.worker.cancel("segment")
        self.worker.submit(Job("open", partial(self._engine.make_demo, kind), show_and_segment))

    def segment(self) -> None:
        if self.appearance is None or not self.can_segment:
            return
        choice = jobs.Choice(
            self.model_in_use, self.method if self.has_methods else None, self.device
        )
        work = partial(self._engine.segment, self.appearance.cloud, choice)
        self.worker.submit(Job("segment", work, lambda found: self._take_result(*found)))

    def export(self, path: Path) -> None:
        if self.appearance is None or self.labelling is None:
            return
        work = partial(jobs.export, self.appearance.cloud.scan, self.labelling.labels, path)
        self.worker.submit(
            Job(
                "export",
                work,
                lambda _: self.reported.emit(f"Exported to {path}"),
                is_precious=True,
            )
        )

    def choose_model(self, model: str | None) -> None:
        self.model = model
        self.choices_changed.emit()

    def choose_method(self, method: str) -> None:
        self.method = method
        self.choices_changed.emit()

    def add_model(self, source: Path, variant: str | None = None) -> None:
        def take(outcome: Path | AmbiguousModelError) -> None:
            if isinstance(outcome, AmbiguousModelError):
                self.variant_needed.emit(source, list(outcome.variants))
                return
            self.models_changed.emit()
            self.choose_model(str(outcome))
            self.reported.emit(f"Added the model {outcome.stem}")

        self.worker.submit(Job("model", partial(library.add_model, source, variant), take))

    def choose_device(self, device: str) -> None:
        self.device = device
        self._show_device("")
        self.worker.submit(
            Job("device", partial(jobs.describe_device, device), self._show_device, is_quiet=True)
        )

    def color_by(self, mode: ColorMode) -> None:
        if self.appearance is not None and self.appearance.offers(mode):
            self._change(mode=mode)

    def select(self, ids: Iterable[int]) -> None:
        selected = frozenset(ids)
        if self.appearance is not None and selected != self.appearance.selected:
            self._change(selected=selected)

    def show_class(self, semantic: int, is_shown: bool) -> None:
        if self.appearance is not None:
            hidden = self.appearance.hidden_classes
            self._change(hidden_classes=hidden - {semantic} if is_shown else hidden | {semantic})

    def _change(self, **changes: Any) -> None:
        assert self.appearance is not None
        self.appearance = replace(self.appearance, **changes)
        self.appearance_changed.emit()

    def _show(self, cloud: Cloud, labelling: Labelling | None) -> None:
        self.appearance = Appearance(
            cloud, ColorMode.HEIGHT if cloud.scan.colors is None else ColorMode.RGB
        )
        self.scan_changed.emit()
        self._label(labelling)
        self.choices_changed.emit()
        self.reported.emit(f"{cloud.scan.name}: {len(cloud.scan):,} points")
        if not self.device_in_use:  # also gets torch imported while the user looks around
            self.choose_device(self.device)

    def _label(self, labelling: Labelling | None) -> None:
        assert self.appearance is not None
        if labelling is not None:
            classes = labelling.labels.classes
            hidden = frozenset(
                index for index, name in enumerate(classes) if name in HIDDEN_AT_FIRST
            )
            mode = ColorMode.INSTANCE if labelling.labels.instances else ColorMode.CLASS
            self.appearance = Appearance(self.appearance.cloud, mode, labelling, hidden)
        self.labels_changed.emit()
        self.appearance_changed.emit()

    def _take_result(self, result: "Result", labelling: Labelling) -> None:
        self._label(labelling)
        self._show_device(result.device)
        seconds = sum(result.seconds.values())
        self.reported.emit(
            f"The {result.model} model found {len(result.instances):,} instances in {seconds:.2f} s"
        )
        if result.hint:
            self.hinted.emit(result.hint)

    def _show_device(self, description: str) -> None:
        self.device_in_use = description
        self.choices_changed.emit()
