"""One frame's depth buffer. Picks and visible surfaces come from it, so they match the picture."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from octoseg.labels.indices import Indices
from octoseg_app.ui.viewport.orbit import Orbit, Vectors

NEARBY_PIXELS = 8  # a click on nothing takes what is drawn this near
DEPTH_ERROR = 2**-21  # of the buffer and of float32, as a share of the depth's range
SURFACE_DISCS = 3.0  # how many diameters behind the drawn depth the same surface may reach
WIDEST_GAP_PIXELS = 65


@dataclass(frozen=True, eq=False, kw_only=True)
class DrawnFrame:
    orbit: Orbit
    clipping: tuple[float, float]  # the depths of the buffer's 0 and 1
    buffer: NDArray[np.float32]  # (rows from the top, columns) in device pixels; 1 is empty
    points: NDArray[np.float32]  # that were drawn
    indices: Indices  # of each in the scan
    disc: float  # their typical diameter in metres

    def point_at(self, x: float, y: float) -> int | None:
        """The scan's point whose disc is on top at this logical pixel."""
        ratio = self._pixel_ratio
        reach = round(NEARBY_PIXELS * ratio)
        row = math.floor(y * ratio)
        column = math.floor(x * ratio)
        top = max(row - reach, 0)
        left = max(column - reach, 0)
        around = self.buffer[top : max(row + reach + 1, 0), left : max(column + reach + 1, 0)]
        rows, columns = np.nonzero(around < 1)
        if len(rows) == 0:
            return None
        nearest = np.hypot(rows + top - row, columns + left - column).argmin()
        return self._owner(row=top + rows[nearest], column=left + columns[nearest])

    def shows(self, x: Vectors, y: Vectors, depth: Vectors, discs: Vectors) -> NDArray[np.bool_]:
        """Whether points, drawn or not, lie on the drawn surface at their logical pixels."""
        from scipy.ndimage import grey_opening  # slow to import, and the window starts without it

        ratio = self._pixel_ratio
        height, width = self.buffer.shape
        rows = (y * ratio).astype(np.int32).clip(0, height - 1)
        columns = (x * ratio).astype(np.int32).clip(0, width - 1)
        pixel = self.orbit.metres_a_pixel_at(depth)
        front = self.orbit.metres_a_pixel_at(np.quantile(depth[:: len(depth) // 5000 + 1], 0.02))
        gap = int(min(self.disc / front, WIDEST_GAP_PIXELS) * ratio) // 2 * 2 + 3
        top = max(rows.min() - gap, 0)
        left = max(columns.min() - gap, 0)
        part = self.buffer[top : rows.max() + gap + 1, left : columns.max() + gap + 1]
        # A chink between a surface's discs is no window. This closes them, and widens no outline.
        surface = self._depth(grey_opening(part, size=gap)[rows - top, columns - left])
        diameters = np.maximum(np.maximum(discs, self.disc), 2 * pixel)
        return depth - surface <= SURFACE_DISCS * diameters

    @property
    def _pixel_ratio(self) -> float:
        return self.buffer.shape[1] / self.orbit.width

    def _depth(self, stored: NDArray[np.floating]) -> NDArray[np.float64]:
        near, far = self.clipping
        shares = np.asarray(stored, float)
        if self.orbit.is_flat:
            return near + (far - near) * shares
        return near * far / (far - (far - near) * shares)

    def _owner(self, *, row: int, column: int) -> int:
        """A disc has its point's depth all over, so few points can have made this pixel."""
        orbit = self.orbit
        stored = self.buffer[row, column]
        low, depth, high = self._depth(stored + np.array([-DEPTH_ERROR, 0, DEPTH_ERROR]))
        error = high - low + DEPTH_ERROR * np.abs(orbit.eye).sum()
        forward = orbit.axes[2]
        off = np.abs(self.points @ forward.astype(np.float32) - float(orbit.eye @ forward + depth))
        candidates = np.flatnonzero(off <= off.min() + error)
        x, y, _ = orbit.project(self.points[candidates])
        ratio = self._pixel_ratio
        away = np.hypot(x - (column + 0.5) / ratio, y - (row + 0.5) / ratio)
        return int(self.indices[candidates[away.argmin()]])
