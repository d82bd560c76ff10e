"""The project behind the window, and the edits that commands make to it."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal

from octoseg.errors import OctosegError
from octoseg.labels.indices import Indices
from octoseg.progress import Progress
from octoseg.project.project import Project
from octoseg_app.state import drafts, preferences
from octoseg_app.state.labelling import Labelling
from octoseg_app.worker import Job

if TYPE_CHECKING:
    from octoseg_app.state.session import Session

Action = Callable[[Project], Iterable[int] | None]  # gives the instances to select afterwards


class Editing(QObject):
    """The first edit starts a draft project, which takes the labels on show as its first step."""

    changed = Signal()

    def __init__(self, session: "Session") -> None:
        super().__init__()
        self._session, self._pane = session, session.panes[0]
        self.project: Project | None = None
        self.labelling: Labelling | None = None  # the project's
        self.class_name = "object"  # for new instances

    @property
    def is_free(self) -> bool:
        session, shown = self._session, self._pane.labelling
        is_busy = self._pane.is_running or any(map(session.worker.is_doing, ("project", "open")))
        return session.cloud is not None and not (
            is_busy or session.comparing.is_open or (shown and shown.is_preview)
        )

    @property
    def has_offer(self) -> bool:
        """A result is on show that the project has not taken."""
        return (
            self.project is not None
            and self._pane.labelling is not None
            and not self._pane.labelling.is_project
        )

    @property
    def can_edit(self) -> bool:
        return self.is_free and not self.has_offer

    def adopt(self, project: Project | None, labelling: Labelling | None) -> None:
        if self.project is not None and self.project is not project:
            self.project.close()
        self.project, self.labelling = project, labelling
        self.changed.emit()

    def take_offer(self) -> None:
        if self.has_offer and self.is_free:
            self._take_then(lambda _: ())

    def decline_offer(self) -> None:
        self._pane.reset(self._pane.cloud, self.labelling, self._pane.request, self._pane.defaults)

    def save_as(self, path: Path) -> None:
        def save(project: Project) -> None:
            before = project.path
            project.save_as(path)
            preferences.add_recent([path])
            if drafts.is_draft(before) and before != project.path:
                drafts.discard(before)

        self.apply(
            save,
            then=lambda: self._session.reported.emit(
                f"Saved {path}. Every edit goes there as you make it."
            ),
        )

    def apply(self, action: Action, then: Callable[[], None] | None = None) -> None:
        """`then` runs once the edit has succeeded and is on show."""
        if not self.can_edit:
            return
        if self.project is None:
            self._take_then(action, then)
        else:
            self._apply_now(action, then)

    def step(self, forward: bool) -> None:
        title = self.project and (self.project.redo_title if forward else self.project.undo_title)

        def move(project: Project) -> None:
            project.redo() if forward else project.undo()

        self.apply(
            move,
            then=lambda: self._session.reported.emit(
                f"{'Redone' if forward else 'Undone'}: {title}"
            ),
        )

    def new_instance(self) -> None:
        """From the selected points."""
        name, is_clicked = self.class_name, bool(self._session.clicking.clicks)

        def add(project: Project, points: Indices) -> list[int]:
            number = project.add_instance(points, name)
            # Selecting it dims all else, which would hide the next object to click.
            return [] if is_clicked else [number]

        self.with_points(add)

    def with_points(self, action: Callable[[Project, Indices], Iterable[int] | None]) -> None:
        """On the selected points that still show, which are then unselected."""
        appearance = self._session.appearance
        points = (
            appearance.shown(self._session.marking.indices) if appearance else np.empty(0, np.int32)
        )
        self.apply(lambda project: action(project, points), then=self._session.marking.clear)

    def _apply_now(self, action: Action, then: Callable[[], None] | None) -> None:
        project, cloud, session = self.project, self._pane.cloud, self._session
        assert project and cloud and self.labelling
        selected, problem = session.selected, ""
        try:
            selected = selected if (outcome := action(project)) is None else frozenset(outcome)
        except OctosegError as error:
            problem = str(error)
        self.labelling = self.labelling.edited(cloud, labels := project.live_labels)
        self._pane.show(self.labelling)
        session.select(number for number in selected if number in labels.records)
        self.changed.emit()
        if problem:
            session.failed.emit(problem)
            return
        session.reported.emit(f"Saved: {project.undo_title}" if project.undo_title else "")
        if then:
            then()

    def _take_then(self, action: Action, then: Callable[[], None] | None = None) -> None:
        cloud, shown, known, model = (
            self._pane.cloud,
            self._pane.labelling,
            self.project,
            self._pane.request.model,
        )
        assert cloud is not None

        def take(progress: Progress) -> tuple[Project, Labelling]:
            progress("Saving", 0)
            project = known or Project.create(drafts.new_draft(cloud.scan), cloud.scan)
            if shown is not None:
                project.accept(shown.labels)
                project.remember(chosen_model=model)
            return project, Labelling.of(
                cloud, project.live_labels, shown, shown.run if shown else None
            )

        def go_on(taken: tuple[Project, Labelling]) -> None:
            self.project, self.labelling = taken
            self._apply_now(action, then)

        self._session.worker.submit(Job("project", take, go_on, is_precious=True, is_firm=True))
