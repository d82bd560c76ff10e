"""The lines over a view that are measured in space: the tool's path, the scale and the radius."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainterPath, QPolygonF

from octoseg_app.state.labelling import Labelling
from octoseg_app.state.marking import Tool
from octoseg_app.state.session import Session

if TYPE_CHECKING:
    from octoseg_app.viewport.view import View

Note = tuple[str, QPointF]
SCALE_PIXELS = 130  # at most


class Sketch:
    """Lengths are true at the pivot's depth, and everywhere in an orthographic view."""

    def __init__(self, view: "View", session: Session) -> None:
        self._view, self._session = view, session

    def draw(self) -> tuple[QPainterPath, list[Note]]:
        lines = QPainterPath()
        return lines, [*self._scale(lines), *self._radius(lines), *self._gesture(lines)]

    def clicks(self) -> Iterator[tuple[QPointF, bool]]:
        cloud, orbit = self._session.cloud, self._view.orbit
        for point, is_inside in self._session.clicking.clicks:
            assert cloud is not None
            (x,), (y,), depth = orbit.project(cloud.points[[point]])
            if orbit.is_ahead(depth)[0]:
                yield QPointF(x, y), is_inside

    def _scale(self, lines: QPainterPath) -> Iterator[Note]:
        view = self._view
        most = SCALE_PIXELS * view.orbit.metres_a_pixel
        decade = 10.0 ** math.floor(math.log10(most))
        length = max(step * decade for step in (1, 2, 5) if step * decade <= most * 1.001)
        right, y = view.width() - 14, view.height() - 14
        left = right - length / view.orbit.metres_a_pixel
        lines.addPolygon(
            QPolygonF(
                [QPointF(left, y - 5), QPointF(left, y), QPointF(right, y), QPointF(right, y - 5)]
            )
        )
        yield f"{length:g} m", QPointF(left, y - 30)

    def _radius(self, lines: QPainterPath) -> Iterator[Note]:
        view, labelling = self._view, self._view.appearance and self._view.appearance.labelling
        if self._session.look.vote_shift and isinstance(labelling, Labelling) and labelling.run:
            radius, middle = labelling.run.result.settings.radius, QPointF(view.rect().center())
            pixels = radius / view.orbit.metres_a_pixel
            lines.addEllipse(middle, pixels, pixels)
            yield f"radius {radius:g} m", middle + QPointF(min(pixels, 120) + 8, -12)

    def _gesture(self, lines: QPainterPath) -> Iterator[Note]:
        gestures, marking = self._view.gestures, self._session.marking
        corners = [QPointF(x, y) for x, y in gestures.path]
        if marking.tool == Tool.BRUSH and self._view.underMouse():
            lines.addEllipse(gestures.cursor, marking.brush_pixels, marking.brush_pixels)
        if corners and (marking.tool == Tool.POLYGON or len(corners) == 1):
            corners.append(gestures.cursor)
        lines.addPolygon(QPolygonF(corners + corners[:1]))
        if (step := gestures.measured) is not None:
            for corner in corners:
                lines.addEllipse(corner, 3, 3)
            across = math.hypot(step[0], step[1])
            yield (
                f"{math.hypot(across, step[2]):.3f} m ({across:.3f} across, {abs(step[2]):.3f} up)",
                corners[1] + QPointF(10, 4),
            )
