"""The canvas with the mouse on it: orbit, pan, zoom, pivot and picking."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from octoseg_app.state.session import Session
from octoseg_app.viewport.canvas import Canvas
from octoseg_app.viewport.orbit import Orbit

ZOOM_A_NOTCH = 1.25
PICK_PIXELS = (2, 8)  # under the cursor if anything is, else nearby
EXTENDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier


class View(Canvas):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._last = QPointF()
        self._is_click = False
        self._selected_before_click: frozenset[int] = frozenset()
        session.appearance_changed.connect(self._follow_session)
        session.focus_requested.connect(self.frame_selection)

    def frame_all(self) -> None:
        if self.appearance is not None:
            self.look(self.orbit.framing(self.appearance.cloud.scan.sample))

    def frame_selection(self) -> None:
        appearance = self.appearance
        if appearance is None or appearance.labelling is None or not appearance.selected:
            return
        members = appearance.cloud.points[
            np.isin(appearance.labelling.labels.instance, list(appearance.selected))
        ]
        self.look(self.orbit.framing(members[:: len(members) // 50_000 + 1], margin=2))

    def point_at(self, position: QPointF) -> int | None:
        """The scan's point that is drawn there."""
        for reach in PICK_PIXELS:
            drawn = self.orbit.pick(self.layer.points, position.x(), position.y(), reach)
            if drawn is not None:
                return int(self.layer.indices[drawn])
        return None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last, self._is_click = event.position(), event.button() == Qt.MouseButton.LeftButton

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        step = event.position() - self._last
        if not event.buttons() or (
            self._is_click and step.manhattanLength() < QApplication.startDragDistance() / 2
        ):
            return
        self._last, self._is_click = event.position(), False
        move = (
            self.orbit.turned if event.buttons() == Qt.MouseButton.LeftButton else self.orbit.panned
        )
        self.look(move(step.x(), step.y()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        appearance = self.appearance
        if not self._is_click or appearance is None or appearance.labelling is None:
            return
        self._is_click, self._selected_before_click = False, appearance.selected
        point = self.point_at(event.position())
        clicked = (
            set() if point is None else {int(appearance.labelling.labels.instance[point])} - {0}
        )
        self._session.select(
            appearance.selected ^ clicked if event.modifiers() & EXTENDING else clicked
        )

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._last = event.position()
        if event.button() != Qt.MouseButton.LeftButton or self.appearance is None:
            return
        self._session.select(self._selected_before_click)  # its first click was not meant to select
        if (point := self.point_at(event.position())) is not None:
            self.look(self.orbit.about(self.appearance.cloud.points[point]))

    def wheelEvent(self, event: QWheelEvent) -> None:
        at = event.position()
        self.look(self.orbit.zoomed(ZOOM_A_NOTCH ** (event.angleDelta().y() / 120), at.x(), at.y()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()  # VTK's own keys would quit, or switch to wireframe or stereo

    def show_new_scan(self) -> None:
        assert self._session.appearance is not None
        self._selected_before_click = frozenset()
        fresh = Orbit(np.zeros(3), width=self.width(), height=self.height())
        self.orbit = fresh.framing(self._session.appearance.cloud.scan.sample)

    def _follow_session(self) -> None:
        assert self._session.appearance is not None
        self.show_appearance(self._session.appearance)
