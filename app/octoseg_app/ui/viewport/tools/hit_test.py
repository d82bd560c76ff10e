"""Which of all the scan's points, drawn or not, lie under a shape on the screen."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage, QPainter, QPolygonF

from octoseg.labels.indices import Indices
from octoseg_app.model.appearance import Appearance
from octoseg_app.ui.viewport.detail import blocks_in_view
from octoseg_app.ui.viewport.drawn import DrawnFrame
from octoseg_app.ui.viewport.orbit import Orbit, Vectors


def points_under(
    appearance: Appearance,
    orbit: Orbit,
    outline: Vectors,
    *,
    on_surface_of: DrawnFrame | None,
    within: Collection[int] = (),
) -> Indices:
    """`outline` is (corners, 2) pixels. Never hidden, clipped or locked points."""
    low = np.maximum(np.floor(outline.min(axis=0)), 0).astype(int)
    high = np.minimum(np.ceil(outline.max(axis=0)), (orbit.width, orbit.height)).astype(int)
    if (high <= low).any():
        return np.empty(0, dtype=np.int32)
    blocks = appearance.cloud.blocks
    indices = appearance.shown(blocks.members_of(blocks_in_view(blocks, orbit, low, high)))
    x, y, depth = orbit.project(appearance.cloud.points.take(indices, axis=0))
    is_in_box = (x >= low[0]) & (x < high[0]) & (y >= low[1]) & (y < high[1])
    near = np.flatnonzero(orbit.is_ahead(depth) & is_in_box)
    width, height = (high - low).tolist()
    rows = y[near].astype(np.int32) - low[1]
    columns = x[near].astype(np.int32) - low[0]
    inside = near[_filled(outline - low, width, height)[rows, columns]]
    indices = indices[inside]
    if on_surface_of and len(inside):
        discs = appearance.discs(indices)
        indices = indices[on_surface_of.shows(x[inside], y[inside], depth[inside], discs)]
    labelling = appearance.labelling
    if labelling is None:
        return indices
    indices = labelling.unlocked(indices)
    return indices[np.isin(labelling.labels.instance[indices], list(within))] if within else indices


def _filled(outline: Vectors, width: int, height: int) -> NDArray[np.bool_]:
    image = QImage(width, height, QImage.Format.Format_Grayscale8)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(Qt.GlobalColor.white)
        painter.drawPolygon(QPolygonF([QPointF(x, y) for x, y in outline]), Qt.FillRule.WindingFill)
    return np.array(image.constBits()).reshape(height, -1)[:, :width] > 0
