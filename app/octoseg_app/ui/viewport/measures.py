"""What was measured of the selected objects, drawn over them so that the user can check it."""

import math
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainterPath, QPolygonF

from octoseg.inventory.measurements import Measurement
from octoseg.inventory.stems import BREAST_HEIGHT
from octoseg_app.model.appearance import HEIGHT_RAMP, Appearance, ColorMode
from octoseg_app.model.document import Document
from octoseg_app.model.pane import Side
from octoseg_app.ui.viewport.orbit import Orbit
from octoseg_app.ui.viewport.tools.gesture import Note

MOST_OBJECTS = 200
CIRCLE = np.exp(2j * np.pi * np.linspace(0, 1, 49))
CORNERS = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j, -1 - 1j]) / 2

type Line = NDArray[np.float64]  # (n, 3) local points


def sketch_measures(
    lines: QPainterPath, orbit: Orbit, document: Document, side: Side
) -> list[Note]:
    survey = document.survey
    if not (survey.inventory and survey.is_current) or document.pane.side is not side:
        return []
    notes = []
    rows = filter(None, map(survey.inventory.measurements.get, sorted(document.pane.selected)))
    for row in islice(rows, MOST_OBJECTS):
        for line in lines_of(row):
            x, y, depth = orbit.project(line)
            if orbit.is_ahead(depth).all():
                lines.addPolygon(QPolygonF(list(map(QPointF, x.tolist(), y.tolist()))))
        level = row.ground + BREAST_HEIGHT if row.stems else row.top
        place = np.array([[row.x, row.y, level]])
        if len(document.pane.selected) == 1 and orbit.sees(place)[0]:
            (x,), (y,), _ = orbit.project(place)
            aside = row.dbh / 2 / orbit.metres_a_pixel if row.stems else 0
            notes.append((_describe(row), QPointF(x + aside + 12, y - 28)))
    return notes


def height_key(appearance: Appearance) -> list[tuple[str, Any]]:
    """The colours of heights above the ground, while those show."""
    ground = appearance.look.ground
    if appearance.mode != ColorMode.ABOVE_GROUND or ground is None:
        return []
    steps = range(4, -1, -1)
    return [(f"{ground.highest * step / 4:.1f} m", HEIGHT_RAMP[step * 255 // 4]) for step in steps]


def lines_of(row: Measurement) -> list[Line]:
    """A circle for each stem, or else a box; the footprint; and the height."""
    import shapely

    base = row.bottom if math.isnan(row.ground) else row.ground
    lines = []
    for stem in row.stems:
        circle = complex(stem.x, stem.y) + CIRCLE * stem.diameter / 2
        lines.append(_at_level(circle, stem.ground + BREAST_HEIGHT))
    if not row.stems:
        offsets = CORNERS.real * row.length + 1j * CORNERS.imag * row.width
        box = complex(*row.box_centre) + offsets * complex(*row.box_direction)
        lines += [_at_level(box, level) for level in (base, row.top)]
        lines += [_upright(corner, base, row.top) for corner in box[:4]]
    else:
        lines.append(_upright(complex(row.x, row.y), base, row.top))
    for ring in shapely.get_rings(shapely.get_parts(row.footprint)):
        lines.append(_at_level(shapely.get_coordinates(ring) @ [1, 1j], base))
    return lines


def _at_level(plan: NDArray[np.complex128], level: float) -> Line:
    return np.column_stack([plan.real, plan.imag, np.full(len(plan), level)])


def _upright(place: complex, low: float, high: float) -> Line:
    return np.array([[place.real, place.imag, level] for level in (low, high)])


def _describe(row: Measurement) -> str:
    size = f"DBH {100 * row.dbh:.1f} cm" if row.stems else f"{row.length:.2f} by {row.width:.2f} m"
    return size if math.isnan(row.height) else f"{size}, {row.height:.2f} m high"
