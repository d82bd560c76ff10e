"""One pane's canvas with the mouse on it. It moves the camera, and hands the rest to the tool."""

from PySide6.QtCore import QEvent, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from octoseg_app.controllers.assembly import Controllers
from octoseg_app.controllers.context import Context
from octoseg_app.model.appearance import Appearance, ColorMode, Look
from octoseg_app.model.pane import Side
from octoseg_app.model.readout import describe_point
from octoseg_app.ui.viewport.canvas import Canvas
from octoseg_app.ui.viewport.orbit import Orbit
from octoseg_app.ui.viewport.overlay import Overlay
from octoseg_app.ui.viewport.tools.gesture import Keys
from octoseg_app.ui.viewport.tools.registry import GESTURES

ZOOM_A_NOTCH = 1.25
HOVER_AFTER_MS = 90
LEFT = Qt.MouseButton.LeftButton
RIGHT = Qt.MouseButton.RightButton


class View(Canvas):
    hovered = Signal(str)  # a description of the point under the mouse, or nothing

    def __init__(self, context: Context, controllers: Controllers, side: Side) -> None:
        super().__init__()
        self._context = context
        self._controllers = controllers
        self._side = side
        self._dragged_from = QPointF()
        self._is_click = False  # the left button is down, and has not moved far
        self._is_tool_drag = False
        self._hovered_point: int | None = None
        self.overlay = Overlay(
            self, context, side, sketch_tool=lambda lines: self.gesture.sketch(lines)
        )
        self._hover = QTimer(self, singleShot=True, interval=HOVER_AFTER_MS)
        self._hover.timeout.connect(lambda: self.hover(self.point_at(self.mouse)))
        self.setMouseTracking(True)
        context.changes.appearance.connect(self._refresh)
        context.changes.load_preview.connect(self._refresh)
        context.changes.tool.connect(self._take_up_tool)
        context.changes.document.connect(self._take_up_tool)
        self._take_up_tool()
        self._refresh()

    def look(self, orbit: Orbit) -> None:
        super().look(orbit)
        self.overlay.update()

    def hover(self, point: int | None) -> None:
        self._hovered_point = point
        if point is None or self.appearance is None or not self._shows_document:
            self.hovered.emit("")
        else:
            scan = self.appearance.cloud.scan
            self.hovered.emit(describe_point(scan, self.appearance.labelling, point))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.overlay.resize(event.size())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._take_button(event)
        if self._is_tool_drag:
            self.gesture.press(event.position(), event.modifiers())
            self.overlay.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._take_button(event)
        if self._is_click:
            self._is_click = False
            self.gesture.double_click(event.position(), event.modifiers())
            self.overlay.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mouse = event.position()
        step = self.mouse - self._dragged_from
        if self._is_tool_drag:
            self.gesture.drag(self.mouse, event.modifiers())
        elif not event.buttons():
            self._hover.start()
        elif not self._is_click or step.manhattanLength() >= QApplication.startDragDistance() / 2:
            self._dragged_from = self.mouse
            self._is_click = False
            move = self.orbit.panned if event.buttons() & RIGHT else self.orbit.turned
            self.move_camera(move(step.x(), step.y()))
        if self.gesture.takes_drags:
            self.overlay.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._is_tool_drag:
            self.gesture.release(event.position(), event.modifiers())
            self.overlay.update()
        elif self._is_click and self._shows_document:
            self.gesture.click(event.position(), event.modifiers())
        self._is_click = self._is_tool_drag = False

    def wheelEvent(self, event: QWheelEvent) -> None:
        factor = ZOOM_A_NOTCH ** (event.angleDelta().y() / 120)
        if event.modifiers() & Keys.ControlModifier and self.gesture.resize(factor):
            self.overlay.update()
        else:
            self.move_camera(self.orbit.zoomed(factor, event.position().x(), event.position().y()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """VTK's own keys would quit, or switch to wireframe or stereo, so it gets none."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.gesture.enter(event.modifiers())
            self.overlay.update()
        elif event.key() == Qt.Key.Key_Backspace:
            self.gesture.backspace()
            self.overlay.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._hover.stop()
        self.hover(None)

    @property
    def _shows_document(self) -> bool:
        return self._context.has_document and self._context.workspace.load_preview is None

    def _take_button(self, event: QMouseEvent) -> None:
        """Decide whether the camera or the tool gets what follows."""
        if self._shows_document and self._context.document.pane.side is not self._side:
            self._context.document.activate(self._context.document.panes[self._side])
        self.mouse = self._dragged_from = event.position()
        self._is_click = event.button() == LEFT and self._shows_document
        is_orbit = bool(event.modifiers() & Keys.AltModifier) or not self.gesture.takes_drags
        self._is_tool_drag = self._is_click and not is_orbit

    def _take_up_tool(self) -> None:
        self.gesture = GESTURES[self._context.workspace.tool](
            self, self._context, self._controllers
        )
        self._is_tool_drag = False
        self.setCursor(self.gesture.cursor)
        self.overlay.update()

    def _refresh(self) -> None:
        document = self._context.workspace.document
        preview = self._context.workspace.load_preview
        before = self.appearance
        if preview and self._side is Side.A:
            self.show_appearance(Appearance(cloud=preview, look=Look(mode=ColorMode.RGB)))
        elif document and (document.is_split or self._side is Side.A):
            self.show_appearance(document.appearance_of(document.panes[self._side]))
        else:
            self.show_appearance(None)
        self._follow_hovered(before)
        self.overlay.update()

    def _follow_hovered(self, before: Appearance | None) -> None:
        """An edit or another scan may come while the mouse rests."""
        now = self.appearance
        if self._hovered_point is None or before is None:
            return
        if now is None or now.cloud is not before.cloud:
            self.hover(None)
        elif now.labelling is not before.labelling:
            self.hover(self._hovered_point)
