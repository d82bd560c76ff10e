"""The canvas with the mouse on it: the camera, clicking on instances, and the tools."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from octoseg_app.state.appearance import Appearance, ColorMode, Look
from octoseg_app.state.marking import Tool
from octoseg_app.state.pane import Pane
from octoseg_app.state.session import Session
from octoseg_app.tools.gestures import Gestures, Keys
from octoseg_app.viewport.canvas import Canvas
from octoseg_app.viewport.orbit import Orbit
from octoseg_app.viewport.overlay import Overlay
from octoseg_app.viewport.sketch import Sketch

ZOOM_A_NOTCH = 1.25
PICK_PIXELS = (2, 8)  # under the cursor if anything is, else nearby
HOVER_AFTER_MS = 90
CLICK_TOOLS = (Tool.POINTER, Tool.OBJECT)  # with which a drag still orbits
LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton


class View(Canvas):
    moved = Signal()

    def __init__(self, session: Session, pane: Pane) -> None:
        super().__init__()
        self._session, self._pane = session, pane
        self._last = QPointF()
        self._is_click = self._is_tool = False
        self._selected_before_click: frozenset[int] = frozenset()
        self.gestures = Gestures(self, session)
        self.overlay = Overlay(self, session, pane, Sketch(self, session))
        self._hover = QTimer(self, singleShot=True, interval=HOVER_AFTER_MS)
        self._hover.timeout.connect(
            lambda: session.hover(pane, self.point_at(self.gestures.cursor))
        )
        self.setMouseTracking(True)
        session.appearance_changed.connect(self._follow_session)
        session.opening.glimpsed.connect(self._follow_session)
        session.clicking.changed.connect(self.overlay.update)
        session.marking.tool_changed.connect(self._show_cursor)
        self._follow_session()

    def look(self, orbit: Orbit) -> None:
        super().look(orbit)
        self.overlay.update()

    def move_camera(self, orbit: Orbit) -> None:
        self.look(orbit)
        self.moved.emit()

    def point_at(self, position: QPointF) -> int | None:
        """The scan's point that is drawn there."""
        if self._session.opening.glimpse:
            return None
        drawn = self.orbit.pick(self.layer.points, position.x(), position.y(), PICK_PIXELS)
        return None if drawn is None else int(self.layer.indices[drawn])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.overlay.resize(event.size())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._session.pane is not self._pane:
            self._session.activate(self._pane)
        self._last, self._is_click = event.position(), event.button() == LEFT
        has_tool = self._session.marking.tool not in CLICK_TOOLS and self.appearance is not None
        has_tool &= self._session.opening.glimpse is None
        self._is_tool = self._is_click and has_tool and not event.modifiers() & Keys.AltModifier
        if self._is_tool:
            self.gestures.press(event.position(), event.modifiers())
            self.overlay.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        step = event.position() - self._last
        if self._is_tool or not event.buttons():
            self.gestures.move(event.position(), event.modifiers())
            if self._session.marking.tool != Tool.POINTER:
                self.overlay.update()
            if not event.buttons():
                self._hover.start()
        elif not self._is_click or step.manhattanLength() >= QApplication.startDragDistance() / 2:
            self._last, self._is_click = event.position(), False
            move = self.orbit.panned if event.buttons() & RIGHT else self.orbit.turned
            self.move_camera(move(step.x(), step.y()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        appearance, is_click = self.appearance, self._is_click
        if self._is_tool:
            is_click = not self.gestures.release(event.modifiers())
        self._is_click = self._is_tool = False
        if is_click and self._session.marking.tool == Tool.OBJECT:
            if (point := self.point_at(event.position())) is not None:
                self._session.select(())  # which would dim everything else
                self._session.clicking.click(point, not event.modifiers() & Keys.ControlModifier)
            return
        if not is_click or appearance is None or appearance.labelling is None:
            return
        self._selected_before_click, point = appearance.selected, self.point_at(event.position())
        clicked = (
            set() if point is None else {int(appearance.labelling.labels.instance[point])} - {0}
        )
        extends = event.modifiers() & (Keys.ShiftModifier | Keys.ControlModifier)
        self._session.select(appearance.selected ^ clicked if extends else clicked)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._last, tool = event.position(), self._session.marking.tool
        if event.button() != LEFT or self.appearance is None or tool == Tool.BRUSH:
            self.mousePressEvent(event)
        elif tool == Tool.POLYGON:
            self.gestures.close(event.modifiers())
        else:
            # Its first click was not meant.
            if tool != Tool.OBJECT:
                self._session.select(self._selected_before_click)
            elif self._session.clicking.clicks:
                self._session.clicking.take_back()
            if (point := self.point_at(event.position())) is not None:
                self.move_camera(self.orbit.about(self.appearance.points(np.array([point]))[0]))

    def wheelEvent(self, event: QWheelEvent) -> None:
        at, factor, marking = (
            event.position(),
            ZOOM_A_NOTCH ** (event.angleDelta().y() / 120),
            self._session.marking,
        )
        if marking.tool == Tool.BRUSH and event.modifiers() & Keys.ControlModifier:
            marking.brush_pixels = min(max(marking.brush_pixels * factor, 3), 300)
            self.overlay.update()
        else:
            self.move_camera(self.orbit.zoomed(factor, at.x(), at.y()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """VTK's own keys would quit, or switch to wireframe or stereo, so it gets none."""
        session, is_enter = self._session, event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and session.marking.tool == Tool.POLYGON:
            self.gestures.close(event.modifiers())
        elif is_enter and session.clicking.clicks and not session.worker.is_doing("click"):
            session.editing.new_instance()
        elif event.key() == Qt.Key.Key_Backspace and session.clicking.clicks:
            session.clicking.take_back()

    def leaveEvent(self, event: QEvent) -> None:
        self._hover.stop()
        self._session.hover(self._pane, None)

    def _show_cursor(self) -> None:
        is_pointer = self._session.marking.tool == Tool.POINTER
        self.setCursor(Qt.CursorShape.ArrowCursor if is_pointer else Qt.CursorShape.CrossCursor)

    def _follow_session(self) -> None:
        if (glimpse := self._session.opening.glimpse) and self._pane is self._session.panes[0]:
            self.show_appearance(Appearance(glimpse, Look(ColorMode.RGB)))
        else:
            self.show_appearance(self._session.appearance_of(self._pane))
        self.overlay.update()
