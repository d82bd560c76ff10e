"""Going through a collection's scans, with the next one made ready in the background."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal

from octoseg.labels.checks import Suspect
from octoseg.pipeline.run_spec import RunSpec
from octoseg.project.summary import Summary
from octoseg_app.controllers.context import Context, Controller
from octoseg_app.jobs.collection import (
    CheckInstances,
    ListCollection,
    Listed,
    PrepareMember,
    Ready,
    Summarize,
)
from octoseg_app.model.activity import Activity
from octoseg_app.model.collection import OpenCollection
from octoseg_app.storage import preferences

LOOK_AHEAD_DELAY = 0.25  # seconds
SUMMARIES_AT_ONCE = 200  # so that a scan which the user waits for is never far back in the queue


class CollectionController(Controller):
    ready = Signal(object)  # an `Opened` to show

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._background = context.collection_worker
        self._changed = context.changes.collection
        self._preparing: int | None = None
        self._ahead: tuple[int, Ready] | None = None  # holds its project's lock
        context.changes.document.connect(self._follow_document)

    def open(self, folder: Path, chosen: Path | None = None) -> None:
        def show(listed: Listed) -> None:
            preferences.add_recent([folder])
            self.forget_prepared()
            self._workspace.set_collection(OpenCollection(collection=listed.collection))
            self.go_to(listed.first)
            self.refresh_summaries()

        self._worker.submit(ListCollection(folder=folder, chosen=chosen), show)

    def step(self, step: int) -> None:
        index = self._open.neighbour(step)
        if index is None:
            self._notifier.reported.emit(f"This is the {'last' if step > 0 else 'first'} scan.")
        else:
            self.go_to(index)

    def go_to(self, index: int) -> None:
        if not self._context.permissions.can_change_scan:
            return
        state = self._open
        project = self._document.project if self._context.has_document else None
        state.wanted = index
        if project and project.path == state.members[index].project:
            self._arrive(index)
        elif self._ahead and self._ahead[0] == index:
            self._show(*self._ahead)
        else:
            self._notifier.reported.emit(f"Reading and labelling {state.members[index].name}…")
            self._changed.emit()
            self._prepare(index)

    def check(self) -> None:
        state = self._open
        project = self._document.project
        assert project is not None

        def show(findings: list[Suspect]) -> None:
            state.findings = findings
            self._changed.emit()

        self._worker.submit(CheckInstances(scan=project.scan, labels=project.labels), show)

    def count_current(self) -> None:
        """After edits."""
        state = self._workspace.collection
        if state and state.current is not None and self._context.permissions.can_change_scan:
            assert self._document.project is not None
            state.summaries[state.current] = self._document.project.summary
            self._changed.emit()

    def refresh_summaries(self) -> None:
        self._summarize(self._open, start=0)

    def forget_prepared(self) -> None:
        """It is out of date, or in the way."""
        self._background.withdraw(Activity.OPENING)
        self._preparing = None
        if self._ahead and (opened := self._ahead[1].opened) and opened.project:
            opened.project.close()
        self._ahead = None

    def prepare_next(self) -> None:
        state = self._workspace.collection
        if state and state.wanted is None and (following := state.neighbour(1)) is not None:
            self._prepare(following, delay=LOOK_AHEAD_DELAY)

    def close(self) -> None:
        self._background.stop()
        self.forget_prepared()

    @property
    def _open(self) -> OpenCollection:
        assert self._workspace.collection is not None, "no collection is open"
        return self._workspace.collection

    def _prepare(self, index: int, delay: float = 0.0) -> None:
        if index == self._preparing or (self._ahead and self._ahead[0] == index):
            return
        self.forget_prepared()
        self._preparing = index
        state = self._open
        spec = RunSpec(model=state.collection.model, device=preferences.recall("device", "auto"))
        request = PrepareMember(member=state.members[index], spec=spec, delay=delay)
        self._background.submit(request, partial(self._receive, index))

    def _receive(self, index: int, ready: Ready) -> None:
        self._preparing = None
        self._ahead = (index, ready)
        if ready.opened and ready.opened.project:
            self._open.summaries[index] = ready.opened.project.summary
        if self._open.wanted == index and self._context.permissions.can_change_scan:
            self._show(index, ready)
        self._changed.emit()

    def _show(self, index: int, ready: Ready) -> None:
        self._ahead = None
        if ready.opened is None:
            self._notifier.failed.emit(ready.problem)
            return
        self.count_current()
        self._open.current = None
        self.ready.emit(ready.opened)
        if ready.problem:
            self._notifier.hinted.emit(ready.problem)
        self._arrive(index)

    def _arrive(self, index: int) -> None:
        state = self._open
        state.current = index
        state.wanted = None
        state.findings = None
        self._changed.emit()
        self.prepare_next()

    def _summarize(self, state: OpenCollection, start: int) -> None:
        end = min(start + SUMMARIES_AT_ONCE, len(state.members))

        def take(summaries: dict[int, Summary | None]) -> None:
            if state is self._workspace.collection:
                state.summaries |= summaries
                self._changed.emit()
                if end < len(state.members):
                    self._summarize(state, start=end)

        self._background.submit(Summarize(members=state.members, indices=range(start, end)), take)

    def _follow_document(self) -> None:
        """Opening anything else leaves the collection."""
        state = self._workspace.collection
        project = self._document.project
        if state and not (project and project.path in (m.project for m in state.members)):
            self.forget_prepared()
            self._workspace.set_collection(None)
