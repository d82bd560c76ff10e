"""The selected points, and the clicks that picked them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.labels.indices import Indices
from octoseg_app.model.changes import Changes


class Click(NamedTuple):
    point: int
    is_inside: bool  # on the object, rather than on something to cut off it


class PointSelection:
    """Of the whole scan, drawn or not. `indices` and `mask` say the same."""

    def __init__(self, count: int, changes: Changes) -> None:
        self._changes = changes
        self.indices: Indices = np.empty(0, dtype=np.int32)
        self.mask: NDArray[np.bool_] = np.zeros(count, dtype=bool)
        self.clicks: tuple[Click, ...] = ()
        self.revision = 0
        self.cut_along: NDArray[np.floating] | None = None  # the view's direction at the last cut

    def __len__(self) -> int:
        return len(self.indices)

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

    def set_clicks(self, clicks: tuple[Click, ...]) -> None:
        self.clicks = clicks
        self._changes.clicks.emit()

    def clear(self) -> None:
        self.cut_along = None
        self.set_clicks(())
        if len(self):
            self.subtract(self.indices)

    def _announce(self) -> None:
        self.revision += 1
        self._changes.points.emit()
        self._changes.appearance.emit()
