"""The part of space that is shown."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg_app.model.survey import HeightRange


class Section(NamedTuple):
    """An upright slab, in local metres."""

    normal: tuple[float, float]
    offset: float  # of its middle, along the normal
    thickness: float


@dataclass(frozen=True)
class Clip:
    box: tuple[float, ...] | None = None  # the lowest x, y, z, then the highest; may be infinite
    section: Section | None = None
    heights: HeightRange | None = None

    def __bool__(self) -> bool:
        return self.box is not None or self.section is not None or self.heights is not None

    def holds(self, points: NDArray[np.float32]) -> NDArray[np.bool_]:
        inside = np.ones(len(points), dtype=bool)
        for along, low, high in (
            zip(points.T, self.box[:3], self.box[3:], strict=True) if self.box else ()
        ):
            inside &= (along >= low) & (along <= high)
        if self.section:
            (a, b), offset, thickness = self.section
            inside &= np.abs(points[:, 0] * a + points[:, 1] * b - offset) <= thickness / 2
        if self.heights:
            inside &= self.heights.holds(points)
        return inside
