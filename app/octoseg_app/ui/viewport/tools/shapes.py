"""The tools that select the points under a shape."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainterPath

from octoseg_app.ui.viewport.orbit import Vectors
from octoseg_app.ui.viewport.tools.gesture import Gesture, Keys, Note, Stroke

_ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)
CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
MIN_BRUSH_PIXELS = 3
MAX_BRUSH_PIXELS = 300


class Lasso(Stroke):
    shortcut = "Q"
    icon = "lasso"
    advice = "Drag around points. Shift adds, Ctrl subtracts, Alt orbits."

    def _extend(self, anchor: Vectors) -> None:
        self._anchors.append(anchor)


class Rectangle(Stroke):
    shortcut = "R"
    icon = "selection-drag"
    advice = "Drag over points. Shift adds, Ctrl subtracts, Alt orbits."

    @property
    def path(self) -> Vectors:
        ends = super().path
        if len(ends) < 2:
            return ends
        (left, top), (right, bottom) = ends
        return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])


class Polygon(Gesture):
    shortcut = "G"
    icon = "vector-polygon"
    advice = "Click the corners; Backspace takes one back, and Enter or a double-click closes."

    def press(self, at: QPointF, keys: Keys) -> None:
        self._anchors.append(self._anchor(at))

    def double_click(self, at: QPointF, keys: Keys) -> None:
        self.enter(keys)

    def enter(self, keys: Keys) -> None:
        self._select_inside_path(keys)
        self.cancel()

    def backspace(self) -> None:
        del self._anchors[-1:]

    def _corners(self) -> list[QPointF]:
        return [*super()._corners(), self._canvas.mouse] if self._anchors else []


class Brush(Gesture):
    shortcut = "B"
    icon = "brush"
    advice = "Paint over points. Ctrl subtracts, Ctrl+wheel sizes the brush."
    _last_dab = QPointF()

    def press(self, at: QPointF, keys: Keys) -> None:
        self._dab(at, keys)

    def double_click(self, at: QPointF, keys: Keys) -> None:
        self._dab(at, keys)

    def drag(self, at: QPointF, keys: Keys) -> None:
        start = self._last_dab
        dabs = int((at - start).manhattanLength() / self._options.brush_pixels * 2) + 1
        for step in range(1, dabs + 1):  # a quick stroke must leave no gaps
            self._dab(start + (at - start) * (step / dabs), keys)

    def resize(self, factor: float) -> bool:
        pixels = self._options.brush_pixels * factor
        self._options.brush_pixels = min(max(pixels, MIN_BRUSH_PIXELS), MAX_BRUSH_PIXELS)
        return True

    def sketch(self, lines: QPainterPath) -> list[Note]:
        if self._canvas.underMouse():
            pixels = self._options.brush_pixels
            lines.addEllipse(self._canvas.mouse, pixels, pixels)
        return []

    def _dab(self, at: QPointF, keys: Keys) -> None:
        """A ball around the surface under the cursor."""
        self._last_dab = at
        if (centre := self._surface_at(at)) is None:
            return
        orbit = self._canvas.orbit
        pixels = self._options.brush_pixels
        _, _, (depth,) = orbit.project(centre[None])
        points = self._points_under(CIRCLE * pixels + (at.x(), at.y()))
        distances = np.linalg.norm(self._context.document.cloud.points[points] - centre, axis=1)
        self._select(points[distances <= pixels * orbit.metres_a_pixel_at(depth)], keys)
