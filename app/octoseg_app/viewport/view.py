"""The canvas with the mouse on it: orbit, pan, zoom, pivot and picking."""

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from octoseg_app.state.pane import Pane
from octoseg_app.state.session import Session
from octoseg_app.viewport.canvas import Canvas
from octoseg_app.viewport.orbit import Orbit
from octoseg_app.viewport.overlay import Overlay

ZOOM_A_NOTCH = 1.25
PICK_PIXELS = (2, 8)  # under the cursor if anything is, else nearby
EXTENDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier


class View(Canvas):
    moved = Signal()

    def __init__(self, session: Session, pane: Pane) -> None:
        super().__init__()
        self._session, self._pane = session, pane
        self._last = QPointF()
        self._is_click = False
        self._selected_before_click: frozenset[int] = frozenset()
        self.overlay = Overlay(self, session, pane, lambda: self.orbit.metres_a_pixel)
        session.appearance_changed.connect(self._follow_session)
        self._follow_session()

    def move_camera(self, orbit: Orbit) -> None:
        self.look(orbit)
        self.moved.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.overlay.resize(event.size())

    def point_at(self, position: QPointF) -> int | None:
        """The scan's point that is drawn there."""
        for reach in PICK_PIXELS:
            drawn = self.orbit.pick(self.layer.points, position.x(), position.y(), reach)
            if drawn is not None:
                return int(self.layer.indices[drawn])
        return None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._session.pane is not self._pane:
            self._session.activate(self._pane)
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
        self.move_camera(move(step.x(), step.y()))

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
            self.move_camera(self.orbit.about(self.appearance.points(np.array([point]))[0]))

    def wheelEvent(self, event: QWheelEvent) -> None:
        at = event.position()
        self.move_camera(
            self.orbit.zoomed(ZOOM_A_NOTCH ** (event.angleDelta().y() / 120), at.x(), at.y())
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()  # VTK's own keys would quit, or switch to wireframe or stereo

    def _follow_session(self) -> None:
        self.show_appearance(self._session.appearance_of(self._pane))
        self.overlay.update()
