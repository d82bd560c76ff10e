"""Stepping through the instances that nobody has looked at, the most doubtful first."""

from typing import TYPE_CHECKING

from octoseg.project.project import Project

if TYPE_CHECKING:
    from octoseg_app.state.session import Session


class Review:
    def __init__(self, session: "Session") -> None:
        self._session = session
        self._at: tuple[float, int] | None = None  # remembered, since an edit changes a confidence

    def waiting(self) -> list[tuple[float, int]]:
        """The confidence and id of each that is neither reviewed nor of a hidden class."""
        labelling, hidden = self._session.labelling, self._session.look.hidden_classes
        if labelling is None:
            return []
        labels, reviewed = labelling.labels, labelling.reviewed_ids
        return sorted(
            (own.confidence, own.id)
            for own in labels.instances
            if own.id not in reviewed and labels.classes[own.semantic] not in hidden
        )

    def step(self, forward: bool = True) -> None:
        following = self._following(forward)
        self._session.select(following)
        self._session.focus_requested.emit()
        if not following:
            self._session.reported.emit("Every instance is reviewed.")

    def accept(self) -> None:
        """The selected instances, and on to the next."""
        selected = self._session.selected

        def approve(project: Project) -> None:
            project.approve(selected)

        self._session.editing.apply(approve, then=self.step) if selected else self.step()

    def _following(self, forward: bool) -> list[int]:
        waiting = self.waiting()[:: 1 if forward else -1]
        beyond = [
            place
            for place in waiting
            if self._at and place != self._at and (place > self._at) == forward
        ]
        self._at = next(iter(beyond or waiting), None)
        return [self._at[1]] if self._at else []

    def restart(self) -> None:
        self._at = None
