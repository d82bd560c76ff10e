"""The clicks that describe one object, whose points then become the selection."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from octoseg.labels.indices import Indices
from octoseg_app.state.marking import Tool
from octoseg_app.state.pane import FILE_LABELS
from octoseg_app.worker import Job

if TYPE_CHECKING:
    from octoseg_app.state.session import Session


class Clicking(QObject):
    changed = Signal()

    def __init__(self, session: "Session") -> None:
        super().__init__()
        self._session, self._is_ready = session, False
        self.clicks: list[tuple[int, bool]] = []  # a point, and whether it is on the object
        session.marking.tool_changed.connect(self._follow_tool)
        session.scan_changed.connect(self._put_away)
        session.choices_changed.connect(lambda: setattr(self, "_is_ready", False))
        session.marking.cleared.connect(self.forget)

    def click(self, point: int, is_inside: bool) -> None:
        if is_inside or self.clicks:
            self.clicks.append((point, is_inside))
            self._ask()

    def take_back(self) -> None:
        self.clicks = self.clicks[:-1]
        self._ask() if self.clicks else self._session.marking.clear()

    def forget(self) -> None:
        if self.clicks:
            self._session.worker.cancel("click")
        self.clicks = []
        self.changed.emit()

    def _put_away(self) -> None:
        """Or it would start a run on a scan that has only just been opened."""
        if self._session.marking.tool == Tool.OBJECT:
            self._session.marking.use(Tool.POINTER)

    def _follow_tool(self) -> None:
        self.forget()
        self._is_ready = False
        if self._session.marking.tool == Tool.OBJECT:
            self._ask()  # without clicks, which gets the model run while the user aims

    def _ask(self) -> None:
        session, pane = self._session, self._session.pane
        if pane.cloud is None:
            return
        choice = pane.choice
        if choice.model == FILE_LABELS:
            choice = choice._replace(model=pane.cloud.suited_model[0])
        inside, outside = (
            [point for point, own in self.clicks if own == side] for side in (True, False)
        )
        work = partial(
            session.engine.pick,
            pane.name,
            pane.cloud.scan,
            choice,
            pane.request.changes,
            inside,
            outside,
        )
        kind = "click" if self.clicks else "prepare clicks"
        session.worker.submit(Job(kind, work, self._select, is_quiet=self._is_ready))
        self.changed.emit()

    def _select(self, outcome: tuple[Indices, str | None, tuple[str, ...]]) -> None:
        (points, name, model_classes), session = outcome, self._session
        self._is_ready, appearance = True, session.appearance
        if len(points) == 0 or appearance is None:
            return
        points = appearance.shown(points)
        if labelling := appearance.labelling:
            points, reviewed = labelling.unlocked(points), labelling.labels.reviewed
            # What the user has settled stays out, unless they are pointing at it.
            if reviewed is not None and not any(reviewed[at] for at, own in self.clicks if own):
                points = points[reviewed[points] == 0]
        session.marking.replace(points)
        # A class of the user's own stays chosen: the model cannot know better.
        if (
            name
            and len(self.clicks) == 1
            and session.editing.class_name in (*model_classes, "object")
        ):
            session.class_chosen.emit(name)
        session.reported.emit(
            f"{len(points):,} points. Click adds, Ctrl+click cuts, Backspace takes a click back, "
            f"Enter makes a new {session.editing.class_name}."
        )
