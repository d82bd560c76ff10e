"""What has been measured of the labels on show."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.inventory.inventory import Inventory
from octoseg.inventory.options import DEFAULT_OPTIONS, InventoryOptions
from octoseg.inventory.polygons import Polygons
from octoseg.inventory.terrain import Terrain


@dataclass(frozen=True, eq=False)
class Ground:
    """Equal only to itself, so that a view can tell at once whether it has changed."""

    terrain: Terrain
    highest: float  # metres above it, of all but a few points


class HeightRange(NamedTuple):
    """Metres above the ground."""

    low: float
    high: float
    ground: Ground | None = None  # until it is known, nothing is clipped

    def holds(self, points: NDArray[np.float32]) -> NDArray[np.bool_]:
        if self.ground is None:
            return np.ones(len(points), dtype=bool)
        heights = self.ground.terrain.heights(points)
        return (heights >= self.low) & (heights <= self.high)


@dataclass(frozen=True, eq=False, kw_only=True)
class Survey:
    inventory: Inventory | None = None
    is_current: bool = False  # or it is of earlier labels, and only a start for the next
    options: InventoryOptions = DEFAULT_OPTIONS  # where the outlines came from
    polygons: Polygons | None = None
    polygon_ids: dict[int, str | None] = field(default_factory=dict)  # by instance
