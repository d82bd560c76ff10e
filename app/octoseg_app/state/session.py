"""The open scan, its panes and the user's choices. Panels and views listen to this."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from octoseg.errors import AmbiguousModelError
from octoseg_app.state import jobs, library
from octoseg_app.state.appearance import Appearance, ColorMode, Look
from octoseg_app.state.cloud import Cloud
from octoseg_app.state.comparing import Comparing
from octoseg_app.state.labelling import Labelling
from octoseg_app.state.pane import FILE_LABELS, Pane, Request
from octoseg_app.worker import Job, Worker


class Session(QObject):
    scan_changed = Signal()
    labels_changed = Signal()  # of the active pane, or which pane that is
    choices_changed = Signal()  # likewise
    appearance_changed = Signal()  # of either pane
    models_changed = Signal()
    variant_needed = Signal(Path, list)
    focus_requested = Signal()
    reported = Signal(str)  # a passing remark
    hinted = Signal(str)
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.worker, self._engine = Worker(), jobs.Engine()
        self.panes = Pane("A", self.worker, self._engine), Pane("B", self.worker, self._engine)
        self.pane = self.panes[0]  # the one that the panels act on
        self.comparing = Comparing(self.panes, self.worker, self._engine)
        self.look = Look()
        self.demo: str | None = None  # the generator, if the scan is a demo
        self.device_in_use = ""
        self._selected: dict[Pane, frozenset[int]] = {}
        self.worker.failed.connect(self.failed)
        self.comparing.toggled.connect(lambda: self.activate(self.panes[self.comparing.is_open]))
        self.comparing.changed.connect(self.appearance_changed)
        for pane in self.panes:
            pane.labels_changed.connect(partial(self._follow_labels, pane))
            pane.request_changed.connect(self.choices_changed)

    @property
    def cloud(self) -> Cloud | None:
        return self.panes[0].cloud

    @property
    def labelling(self) -> Labelling | None:
        return self.pane.labelling

    @property
    def appearance(self) -> Appearance | None:
        return self.appearance_of(self.pane)

    def appearance_of(self, pane: Pane) -> Appearance | None:
        if pane.cloud is None:
            return None
        differs = self.comparing.comparison.differs if self.comparing.comparison else None
        return Appearance(
            pane.cloud, self.look, pane.labelling, self._selected.get(pane, frozenset()), differs
        )

    @property
    def can_segment(self) -> bool:
        return (
            self.cloud is not None and not self.pane.is_running and not self.worker.is_doing("open")
        )

    @property
    def can_export(self) -> bool:
        """Not raw groups, nor a result that is about to be replaced."""
        return (
            self.labelling is not None
            and not self.labelling.is_preview
            and not self.pane.is_running
        )

    def open(self, path: Path) -> None:
        self._open(
            partial(self._engine.open, path),
            lambda opened: self._show(opened[0], opened[1], demo=None),
        )

    def open_demo(self, kind: str) -> None:
        def show_and_segment(cloud: Cloud) -> None:
            self._show(cloud, None, demo=kind)
            self.segment()

        self._open(partial(self._engine.make_demo, kind), show_and_segment)

    def segment(self) -> None:
        if self.can_segment:
            self.pane.run()

    def sweep(
        self, name: str, values: Sequence[Any], deliver: Callable[[list[jobs.SweepPoint]], None]
    ) -> None:
        pane = self.pane
        if pane.cloud is not None:
            work = partial(
                self._engine.sweep,
                pane.name,
                pane.cloud.scan,
                pane.choice,
                pane.request.changes,
                name,
                values,
            )
            self.worker.submit(Job("sweep", work, deliver))

    def export(self, path: Path) -> None:
        if self.cloud is not None and self.labelling is not None:
            work = partial(jobs.export, self.cloud.scan, self.labelling.labels, path)
            self.worker.submit(
                Job(
                    "export",
                    work,
                    lambda _: self.reported.emit(f"Exported to {path}"),
                    is_precious=True,
                )
            )

    def add_model(self, source: Path, variant: str | None = None) -> None:
        def take(outcome: Path | AmbiguousModelError) -> None:
            if isinstance(outcome, AmbiguousModelError):
                self.variant_needed.emit(source, list(outcome.variants))
                return
            self.models_changed.emit()
            self.pane.choose(model=str(outcome))
            self.reported.emit(f"Added the model {outcome.stem}")

        self.worker.submit(Job("model", partial(library.add_model, source, variant), take))

    def choose_device(self, device: str) -> None:
        self.pane.choose(device=device)
        self._check_device()

    def activate(self, pane: Pane) -> None:
        self.pane = pane
        for signal in (self.labels_changed, self.choices_changed, self.appearance_changed):
            signal.emit()

    def select(self, ids: Iterable[int], pane: Pane | None = None) -> None:
        pane, selected = pane or self.pane, frozenset(ids)
        if selected != self._selected.get(pane, frozenset()):
            self._selected[pane] = selected
            self.appearance_changed.emit()

    def select_none(self) -> None:
        self._selected.clear()
        self.appearance_changed.emit()

    def change_look(self, **changes: Any) -> None:
        self.look = replace(self.look, **changes)
        self.appearance_changed.emit()

    def _open(self, work: Callable[..., Any], deliver: Callable[[Any], None]) -> None:
        self.worker.cancel(spare_precious=True)
        self.worker.submit(Job("open", work, deliver))

    def _show(self, cloud: Cloud, labelling: Labelling | None, demo: str | None) -> None:
        self.comparing.keep(self.panes[0])
        pane, self.demo = self.panes[0], demo
        request = Request(
            None if demo or pane.model == FILE_LABELS else pane.request.model,
            pane.request.method,
            {},
            pane.request.device,
        )
        self.look = Look(ColorMode.HEIGHT if cloud.scan.colors is None else ColorMode.RGB)
        pane.cloud, pane.labelling = cloud, None
        self.scan_changed.emit()
        pane.reset(cloud, labelling, request)
        self.reported.emit(f"{cloud.scan.name}: {len(cloud.scan):,} points")
        if not self.device_in_use:  # also gets torch imported while the user looks around
            self._check_device()

    def _follow_labels(self, pane: Pane) -> None:
        self._selected.pop(pane, None)
        labelling = pane.labelling
        if labelling and self.look.mode in (ColorMode.RGB, ColorMode.INTENSITY, ColorMode.HEIGHT):
            self.look = replace(
                self.look,
                mode=ColorMode.INSTANCE if labelling.labels.instances else ColorMode.CLASS,
            )
        if pane is self.pane:
            self.labels_changed.emit()
        self.appearance_changed.emit()
        if pane is self.pane and labelling and labelling.run and not labelling.is_preview:
            result = labelling.run.result
            self._show_device(result.device)
            count, seconds = len(result.instances), sum(result.seconds.values())
            self.reported.emit(f"Found {count:,} instances in {seconds:.2f} s")
            if result.hint:
                self.hinted.emit(result.hint)

    def _check_device(self) -> None:
        work = partial(jobs.describe_device, self.pane.request.device)
        self.worker.submit(Job("device", work, self._show_device, is_quiet=True))
        self._show_device("")

    def _show_device(self, description: str) -> None:
        self.device_in_use = description
        self.choices_changed.emit()
