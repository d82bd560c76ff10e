"""The open scan, its panes and the user's choices. Panels and views listen to this."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from octoseg.errors import AmbiguousModelError
from octoseg.project.project import Project
from octoseg_app.state import jobs, library, preferences
from octoseg_app.state.appearance import Appearance, ColorMode, Look
from octoseg_app.state.clicking import Clicking
from octoseg_app.state.clipping import Clip
from octoseg_app.state.cloud import Cloud
from octoseg_app.state.comparing import Comparing
from octoseg_app.state.editing import Editing
from octoseg_app.state.labelling import Labelling
from octoseg_app.state.marking import Marking
from octoseg_app.state.opening import Opening
from octoseg_app.state.pane import FILE_LABELS, Pane, Request, restored_request
from octoseg_app.state.readout import describe_point
from octoseg_app.state.review import Review
from octoseg_app.state.teaching import Teaching
from octoseg_app.worker import Job, Worker


class Session(QObject):
    scan_changed = Signal()
    labels_changed = Signal()  # of the active pane, or which pane that is
    choices_changed = Signal()  # likewise
    appearance_changed = Signal()  # of either pane
    models_changed = Signal()
    variant_needed = Signal(Path, list)
    class_chosen = Signal(str)
    hovered = Signal(str)
    focus_requested = Signal()
    reported = Signal(str)  # a passing remark
    hinted = Signal(str)
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.worker, self.engine = Worker(), jobs.Engine()
        self.panes = Pane("A", self.worker, self.engine), Pane("B", self.worker, self.engine)
        self.pane = self.panes[0]  # the one that the panels act on
        self.comparing = Comparing(self.panes, self.worker, self.engine)
        self.marking, self.editing, self.review = Marking(), Editing(self), Review(self)
        self.opening, self.look = Opening(self), Look()
        self.clicking, self.teaching = Clicking(self), Teaching(self)
        self.pane.request = Request(device=preferences.recall("device", "auto"))
        self.demo: str | None = None  # the generator, if the scan is a demo
        self.device_in_use = ""
        self._selected: dict[Pane, frozenset[int]] = {}
        self.worker.failed.connect(self.failed)
        self.comparing.toggled.connect(lambda: self.activate(self.panes[self.comparing.is_open]))
        self.comparing.changed.connect(self.appearance_changed)
        self.marking.changed.connect(self.appearance_changed)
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
        selected, marking = self._selected.get(pane, frozenset()), self.marking
        marked = marking.mask if len(marking.indices) else None
        return Appearance(
            pane.cloud, self.look, pane.labelling, selected, differs, marked, marking.revision
        )

    @property
    def selected(self) -> frozenset[int]:
        return self._selected.get(self.pane, frozenset())

    @property
    def selected_largest_first(self) -> list[int]:
        instances = self.labelling.labels.instances if self.labelling else ()
        return [
            own.id
            for own in sorted(instances, key=lambda own: -own.points)
            if own.id in self.selected
        ]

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

    def open(self, *paths: Path) -> None:
        self.opening.open(paths)

    def segment(self) -> None:
        if self.can_segment:
            self.pane.run()

    def sweep(
        self, name: str, values: Sequence[Any], deliver: Callable[[list[jobs.SweepPoint]], None]
    ) -> None:
        pane = self.pane
        if pane.cloud is not None:
            work = partial(
                self.engine.sweep,
                pane.name,
                pane.cloud.scan,
                pane.choice,
                pane.request.changes,
                name,
                values,
            )
            self.worker.submit(Job("sweep", work, deliver))

    def export(self, path: Path, **options: Any) -> None:
        if self.cloud is None or self.labelling is None:
            return
        project = self.editing.project if self.labelling.is_project else None
        work = partial(
            jobs.export,
            self.cloud.scan,
            project.labels if project else self.labelling.labels,
            path,
            options,
        )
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
        preferences.remember("device", device)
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
            if (
                self.look.isolated_ids
            ):  # so that a part just split off, or the next to review, shows
                self.look = replace(self.look, isolated_ids=self.look.isolated_ids | selected)
            self.appearance_changed.emit()

    def select_none(self) -> None:
        """First the points; with none selected, the instances."""
        if len(self.marking.indices):
            self.marking.clear()
            return
        self._selected.clear()
        self.appearance_changed.emit()

    def change_look(self, **changes: Any) -> None:
        self.look = replace(self.look, **changes)
        self.appearance_changed.emit()

    def hide_selected(self) -> None:
        hidden = self.look.hidden_ids | self.selected
        self.select(())
        self.change_look(hidden_ids=hidden)

    def toggle_isolation(self) -> None:
        self.change_look(isolated_ids=frozenset() if self.look.isolated_ids else self.selected)

    def show_everything(self) -> None:
        nothing: frozenset[Any] = frozenset()
        self.change_look(
            hidden_classes=nothing, hidden_ids=nothing, isolated_ids=nothing, clip=Clip()
        )

    def hover(self, pane: Pane, point: int | None) -> None:
        self.hovered.emit(
            ""
            if point is None or pane.cloud is None
            else describe_point(pane.cloud.scan, pane.labelling, point)
        )

    def show(
        self,
        cloud: Cloud,
        labelling: Labelling | None,
        project: Project | None = None,
        demo: str | None = None,
    ) -> None:
        self.comparing.keep(self.panes[0])
        pane, self.demo = self.panes[0], demo
        request = Request(
            None if demo or pane.model == FILE_LABELS else pane.request.model,
            pane.request.method,
            {},
            pane.request.device,
        )
        mode = ColorMode.HEIGHT if cloud.scan.colors is None else ColorMode.RGB
        self.look = Look(mode, point_size=preferences.recall("point size", 1.0))
        pane.cloud, pane.labelling = cloud, None
        self.marking.reset(len(cloud.scan))
        self.review.restart()
        self.editing.adopt(project, labelling if project else None)
        self.scan_changed.emit()
        pane.reset(
            cloud, labelling, restored_request(project.settings, request) if project else request
        )
        self.worker.submit(Job("index", lambda _: cloud.blocks, lambda _: None, is_quiet=True))
        self.reported.emit(f"{cloud.scan.name}: {len(cloud.scan):,} points")
        if not self.device_in_use:  # also gets torch imported while the user looks around
            self._check_device()

    def _follow_labels(self, pane: Pane) -> None:
        labelling = pane.labelling
        is_edit = bool(labelling and labelling.is_project and not self.comparing.is_open)
        self._selected.pop(pane, None)
        if not is_edit:  # other ids from here on
            self.look = replace(self.look, hidden_ids=frozenset(), isolated_ids=frozenset())
        if labelling and self.look.mode in (ColorMode.RGB, ColorMode.INTENSITY, ColorMode.HEIGHT):
            self.look = replace(
                self.look,
                mode=ColorMode.INSTANCE
                if labelling.labels.instances or labelling.is_project
                else ColorMode.CLASS,
            )
        if pane is self.pane:
            self.labels_changed.emit()
        self.appearance_changed.emit()
        if (
            pane is self.pane
            and labelling
            and labelling.run
            and not (labelling.is_preview or labelling.is_project)
        ):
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
