"""The lines over a view that are measured in space: the scale bar and the grouping radius.

Their lengths are true at the pivot's depth, and everywhere in an orthographic view.
"""

import math

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainterPath, QPolygonF

from octoseg_app.model.appearance import Appearance
from octoseg_app.ui.viewport.orbit import Orbit
from octoseg_app.ui.viewport.tools.gesture import Note

SCALE_PIXELS = 130  # at most


def sketch_scale(lines: QPainterPath, orbit: Orbit) -> list[Note]:
    most = SCALE_PIXELS * orbit.metres_a_pixel
    decade = 10.0 ** math.floor(math.log10(most))
    length = max(step * decade for step in (1, 2, 5) if step * decade <= most * 1.001)
    right = orbit.width - 14
    left = right - length / orbit.metres_a_pixel
    y = orbit.height - 14
    corners = [QPointF(left, y - 5), QPointF(left, y), QPointF(right, y), QPointF(right, y - 5)]
    lines.addPolygon(QPolygonF(corners))
    return [(f"{length:g} m", QPointF(left, y - 30))]


def sketch_radius(lines: QPainterPath, orbit: Orbit, appearance: Appearance) -> list[Note]:
    """Only while points are moved to their votes."""
    if appearance.look.vote_shift and appearance.labelling and appearance.labelling.run:
        radius = appearance.labelling.run.result.settings.radius
        middle = QPointF(orbit.width / 2, orbit.height / 2)
        pixels = radius / orbit.metres_a_pixel
        lines.addEllipse(middle, pixels, pixels)
        return [(f"radius {radius:g} m", middle + QPointF(min(pixels, 120) + 8, -12))]
    return []
