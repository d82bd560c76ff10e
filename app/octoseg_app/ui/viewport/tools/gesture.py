"""What all tools share."""

import math
from typing import ClassVar

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainterPath, QPolygonF

from octoseg.labels.indices import Indices
from octoseg_app.controllers.assembly import Controllers
from octoseg_app.controllers.context import Context
from octoseg_app.ui.viewport.canvas import Canvas
from octoseg_app.ui.viewport.orbit import Vectors
from octoseg_app.ui.viewport.tools.hit_test import points_under

Keys = Qt.KeyboardModifier
Note = tuple[str, QPointF]  # text to draw, and where
MIN_DRAG_PIXELS = 4
OTHER_VIEW = math.radians(15)  # turned this far, a second cut narrows the first


class Gesture:
    """One tool in one view. The view turns mouse and key events into these calls.

    By default a click selects an instance, and a double-click sets the camera's pivot.
    """

    shortcut: ClassVar[str]
    icon: ClassVar[str]
    advice: ClassVar[str]  # for the status bar
    cursor: ClassVar[Qt.CursorShape] = Qt.CursorShape.CrossCursor
    takes_drags: ClassVar[bool] = True  # otherwise a drag orbits, and only clicks come here

    def __init__(self, canvas: Canvas, context: Context, controllers: Controllers) -> None:
        self._canvas = canvas
        self._context = context
        self._controllers = controllers
        self._options = context.workspace.tool_options
        self._anchors: list[Vectors] = []  # in space, so that they follow the camera
        self._selected_before_click: frozenset[int] | None = None

    @property
    def path(self) -> Vectors:
        """What has been drawn so far, as (n, 2) pixels."""
        x, y, _ = self._canvas.orbit.project(np.array(self._anchors).reshape(-1, 3))
        return np.column_stack([x, y])

    def press(self, at: QPointF, keys: Keys) -> None:
        """The left button went down."""

    def drag(self, at: QPointF, keys: Keys) -> None:
        """The mouse moved with it down."""

    def release(self, at: QPointF, keys: Keys) -> None:
        """It came up again."""

    def click(self, at: QPointF, keys: Keys) -> None:
        document = self._context.document
        if document.labelling is None:
            return
        self._selected_before_click = before = document.pane.selected
        point = self._canvas.point_at(at)
        number = 0 if point is None else int(document.labelling.labels.instance[point])
        clicked = {number} - {0}
        document.select(before ^ clicked if extends(keys) else clicked)

    def double_click(self, at: QPointF, keys: Keys) -> None:
        self._take_click_back()  # its first half was not meant as one
        canvas = self._canvas
        if canvas.appearance and (point := canvas.point_at(at)) is not None:
            canvas.move_camera(canvas.orbit.about(canvas.appearance.points(np.array([point]))[0]))

    def enter(self, keys: Keys) -> None:
        """The Enter key."""

    def backspace(self) -> None:
        """The Backspace key."""

    def resize(self, factor: float) -> bool:
        """Ctrl and the wheel. False if the tool has no size, so that the view zooms."""
        return False

    def cancel(self) -> None:
        self._anchors = []

    def sketch(self, lines: QPainterPath) -> list[Note]:
        """Add what the tool shows over the view to `lines`."""
        corners = self._corners()
        lines.addPolygon(QPolygonF(corners + corners[:1]))
        return []

    def _corners(self) -> list[QPointF]:
        return [QPointF(x, y) for x, y in self.path]

    def _take_click_back(self) -> None:
        if self._selected_before_click is not None:
            self._context.document.select(self._selected_before_click)

    def _anchor(self, at: QPointF) -> Vectors:
        return self._canvas.orbit.unproject(at.x(), at.y())

    def _surface_at(self, at: QPointF) -> Vectors | None:
        point = self._canvas.point_at(at)
        return None if point is None else self._context.document.cloud.points[point]

    def _points_under(self, outline: Vectors, *, goes_through: bool = False) -> Indices:
        goes_through |= self._options.goes_through
        appearance = self._context.document.appearance
        return points_under(
            appearance,
            self._canvas.orbit,
            outline,
            on_surface_of=None if goes_through else self._canvas.drawn,
            within=appearance.selected if self._options.stays_within else (),
        )

    def _select(self, points: Indices, keys: Keys) -> None:
        selection = self._context.document.selection
        if keys & Keys.ControlModifier:
            selection.subtract(points)
        else:
            selection.add(points)

    def _select_inside_path(self, keys: Keys) -> None:
        if len(path := self.path) < 3:
            return
        selection = self._context.document.selection
        direction = self._canvas.orbit.axes[2]
        if extends(keys):
            self._select(self._points_under(path), keys)
        elif len(narrowed := self._narrowed(path, direction)):
            selection.replace(narrowed)
        else:
            selection.clear()
            selection.add(self._points_under(path))
        selection.cut_along = direction

    def _narrowed(self, outline: Vectors, direction: Vectors) -> Indices:
        """The selected points inside it, if they were cut out from another side."""
        selection = self._context.document.selection
        if selection.cut_along is None or selection.cut_along @ direction > math.cos(OTHER_VIEW):
            return selection.indices[:0]
        inside = self._points_under(outline, goes_through=True)
        return inside[selection.mask[inside]]


class Stroke(Gesture):
    """A drag from one place to another. One that is too short counts as a click."""

    def press(self, at: QPointF, keys: Keys) -> None:
        self._anchors = [self._anchor(at)]

    def drag(self, at: QPointF, keys: Keys) -> None:
        if self._anchors:  # unless it was cancelled on the way
            self._extend(self._anchor(at))

    def release(self, at: QPointF, keys: Keys) -> None:
        if not self._anchors:
            return
        if np.ptp(self.path, axis=0).max() >= MIN_DRAG_PIXELS:
            self._finish(keys)
        else:
            self.click(at, keys)
        self.cancel()

    def _extend(self, anchor: Vectors) -> None:
        self._anchors[1:] = [anchor]

    def _finish(self, keys: Keys) -> None:
        self._select_inside_path(keys)


def extends(keys: Keys) -> bool:
    """Whether they change the selection, instead of replacing it."""
    return bool(keys & (Keys.ShiftModifier | Keys.ControlModifier))
