"""Taking the project a step on or back. The first step starts a draft, with the labels on show."""

from collections.abc import Callable, Iterable
from pathlib import Path

from octoseg.errors import OctosegError
from octoseg.project.project import Project
from octoseg.safe_write import make_folder
from octoseg_app.controllers.context import Controller
from octoseg_app.controllers.runs import refill
from octoseg_app.jobs.writing import TakeLabels
from octoseg_app.model.contents import Corrections
from octoseg_app.storage import drafts, preferences

Edit = Callable[[Project], Iterable[int] | None]  # may give the instances to select afterwards
Then = Callable[[], None] | None  # runs once an edit has succeeded and is on show


class ProjectSteps(Controller):
    def apply(self, edit: Edit, then: Then = None) -> None:
        """Every change to the project goes through here."""
        if self._context.permissions.can_edit and self._ensure_writable():
            self._apply(edit, then)

    def undo(self) -> None:
        if project := self._document.project:
            self._step(Project.undo, remark=f"Undone: {project.undo_title}")

    def redo(self) -> None:
        if project := self._document.project:
            self._step(Project.redo, remark=f"Redone: {project.redo_title}")

    def take_offer(self) -> None:
        if self._context.permissions.can_take_offer and self._ensure_writable():
            self._take_labels_first(lambda project: (), then=None)

    def decline_offer(self) -> None:
        pane = self._document.first
        refill(self._context, pane, pane.choices, self._document.corrections)

    def save_as(self, path: Path) -> None:
        def save(project: Project) -> None:
            before = project.path
            project.save_as(path, overwrite=True)  # the dialog has asked
            preferences.add_recent([path])
            if drafts.is_draft(before) and before != project.path:
                drafts.discard(before)

        remark = f"Saved {path}. Every edit goes there as you make it."
        if self._context.permissions.can_edit:
            self._apply(save, then=lambda: self._notifier.reported.emit(remark))

    def _step(self, move: Callable[[Project], bool], remark: str) -> None:
        def step(project: Project) -> None:
            move(project)

        self.apply(step, then=lambda: self._notifier.reported.emit(remark))

    def _ensure_writable(self) -> bool:
        """A read-only project goes on in a draft, with its whole history."""
        project = self._document.project
        if project is not None and project.is_read_only:
            try:
                make_folder(drafts.folder())
                project.save_as(drafts.new_draft(project.scan))
            except OctosegError as error:
                self._notifier.failed.emit(str(error))
                return False
        return True

    def _apply(self, edit: Edit, then: Then) -> None:
        if self._document.project is None:
            self._take_labels_first(edit, then)
        else:
            self._apply_now(edit, then)

    def _take_labels_first(self, edit: Edit, then: Then) -> None:
        document = self._document

        def go_on(taken: tuple[Project, Corrections]) -> None:
            document.set_project(*taken)
            self._apply_now(edit, then)

        request = TakeLabels(
            cloud=document.cloud,
            project=document.project or drafts.new_draft(document.cloud.scan),
            shown=document.first.labelling,
            chosen_model=document.first.choices.spec.model,
            early_draft=self._context.early_draft,
        )
        self._worker.submit(request, go_on)

    def _apply_now(self, edit: Edit, then: Then) -> None:
        document = self._document
        project = document.project
        assert project is not None and document.corrections is not None
        selected: Iterable[int] = document.first.selected
        problem = ""
        try:
            if (to_select := edit(project)) is not None:
                selected = to_select
        except OctosegError as error:
            problem = str(error)
        corrections = document.corrections.edited(document.cloud, project.live_labels)
        document.set_project(project, corrections)
        document.show(document.first, corrections)
        document.select(number for number in selected if number in corrections.labels.records)
        if problem:
            self._notifier.failed.emit(problem)
            return
        self._notifier.reported.emit(f"Saved: {project.undo_title}" if project.undo_title else "")
        if then:
            then()
