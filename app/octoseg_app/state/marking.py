"""The selected points, and how the tools select."""

from enum import StrEnum

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Signal

from octoseg.labels.indices import Indices


class Tool(StrEnum):
    POINTER = "Pointer"
    OBJECT = "Click an object"
    LASSO = "Lasso"
    POLYGON = "Polygon"
    RECTANGLE = "Rectangle"
    BRUSH = "Brush"
    CUT = "Cut along a line"
    SECTION = "Cross-section"
    DISTANCE = "Distance"


class Marking(QObject):
    changed = Signal()
    cleared = Signal()
    tool_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.tool = Tool.POINTER
        self.goes_through = False  # instead of taking only the visible surface
        self.stays_within = False  # the selected instances
        self.brush_pixels = 24.0
        self.revision = 0
        self.reset(0)

    def reset(self, count: int) -> None:
        self.indices: Indices = np.empty(0, dtype=np.int32)
        self.mask: NDArray[np.bool_] = np.zeros(count, dtype=bool)

    def use(self, tool: Tool) -> None:
        self.tool = tool
        self.tool_changed.emit()

    def add(self, points: Indices) -> None:
        self.indices = np.concatenate([self.indices, points[~self.mask[points]]])
        self.mask[points] = True
        self._announce()

    def subtract(self, points: Indices) -> None:
        self.mask[points] = False
        self.indices = self.indices[self.mask[self.indices]]
        self._announce()

    def replace(self, points: Indices) -> None:
        self.mask[self.indices] = False
        self.indices = self.indices[:0]
        self.add(points)

    def clear(self) -> None:
        self.cleared.emit()
        if len(self.indices):
            self.subtract(self.indices)

    def _announce(self) -> None:
        self.revision += 1
        self.changed.emit()
