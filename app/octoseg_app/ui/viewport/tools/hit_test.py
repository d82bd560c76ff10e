"""Which of all the scan's points, drawn or not, lie under a shape on the screen."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage, QPainter, QPolygonF

from octoseg.labels.indices import Indices
from octoseg_app.model.appearance import Appearance
from octoseg_app.ui.viewport.detail import blocks_in_view, members_of
from octoseg_app.ui.viewport.orbit import Orbit, Vectors

CELL_SPACINGS = 3.0  # a depth cell is this wide, so that a surface has no gap to see through
MIN_CELL = 2.0
MAX_CELL = 48.0  # pixels
DEPTH_CELLS = 3.0  # how far behind a cell's nearest point the same surface may reach


def points_under(
    appearance: Appearance,
    orbit: Orbit,
    outline: Vectors,
    goes_through: bool,
    within: Collection[int] = (),
) -> Indices:
    """`outline` is (corners, 2) pixels. Never hidden, clipped or locked points."""
    low = np.maximum(np.floor(outline.min(axis=0)), 0).astype(int)
    high = np.minimum(np.ceil(outline.max(axis=0)), (orbit.width, orbit.height)).astype(int)
    if (high <= low).any():
        return np.empty(0, dtype=np.int32)
    # Points just outside the outline still hide those inside it.
    margin = 0 if goes_through else MAX_CELL
    blocks = appearance.cloud.blocks
    chosen = blocks_in_view(blocks, orbit, low - margin, high + margin)
    indices = appearance.shown(members_of(blocks, chosen))
    x, y, depth = orbit.project(appearance.cloud.points.take(indices, axis=0))
    x = x - np.float32(low[0] - margin)
    y = y - np.float32(low[1] - margin)
    width, height = high - low + 2 * margin
    near = np.flatnonzero(orbit.is_ahead(depth) & (x >= 0) & (x < width) & (y >= 0) & (y < height))
    indices = indices[near]
    x = x[near]
    y = y[near]
    depth = depth[near]

    is_taken = _filled(outline - low + margin, int(width), int(height))[
        y.astype(np.int32), x.astype(np.int32)
    ]
    if not goes_through and is_taken.any():
        is_taken &= _is_in_front(orbit, appearance.cloud.scan.spacing, x, y, depth, is_taken)
    indices = indices[is_taken]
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


def _is_in_front(
    orbit: Orbit,
    spacing: float,
    x: Vectors,
    y: Vectors,
    depth: Vectors,
    is_taken: NDArray[np.bool_],
) -> NDArray[np.bool_]:
    taken_depths = depth[is_taken]
    nearest = np.quantile(taken_depths[:: len(taken_depths) // 5000 + 1], 0.02)
    cell = float(
        np.clip(CELL_SPACINGS * spacing / orbit.metres_a_pixel_at(nearest), MIN_CELL, MAX_CELL)
    )
    column = (x / cell).astype(np.int32)
    row = (y / cell).astype(np.int32)
    cells = row * (column.max() + 1) + column
    front = np.full(cells.max() + 1, np.inf, dtype=depth.dtype)
    np.minimum.at(front, cells, depth)
    return (depth - front[cells]) <= DEPTH_CELLS * cell * orbit.metres_a_pixel_at(depth)
