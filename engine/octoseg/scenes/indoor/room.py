"""A room and its free space. Walls are numbered anticlockwise from the one at +y."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from octoseg.scenes import shapes, world
from octoseg.scenes.shapes import Span
from octoseg.scenes.world import Part

type Boxes = NDArray[np.floating]  # (..., 2, 3): the lowest and highest corner
OVERLAP = 0.025  # by which boxes may cut into each other, so that neighbours touch


@dataclass(frozen=True, kw_only=True)
class Opening:
    """A hole for a door or a window."""

    side: int
    span: Span  # along the wall
    rise: Span


@dataclass(kw_only=True)
class Room:
    """A room centred on the origin, with the boxes of its space that are taken."""

    width: float
    depth: float
    height: float
    wall_thickness: float
    parts: list[Part] = field(default_factory=list)
    openings: list[Opening] = field(default_factory=list)
    taken: Boxes = field(default_factory=lambda: np.empty((0, 2, 3)))
    # Space before cupboards and seats, in which only low things may stand.
    walkways: Boxes = field(default_factory=lambda: np.empty((0, 2, 3)))

    def wall_length(self, side: int) -> float:
        return self.depth if side % 2 else self.width

    def at_wall(self, parts: Sequence[Part], side: int) -> list[Part]:
        """Move parts that were built against a wall at y = 0, with the room at -y, to a side."""
        angle = side * math.pi / 2
        out = self.wall_length(side + 1) / 2
        return world.moved(parts, x=-out * math.sin(angle), y=out * math.cos(angle), angle=angle)

    def add(self, parts: Sequence[Part]) -> None:
        self.parts += parts
        self.reserve(boxes_of(parts))

    def reserve(self, boxes: Boxes) -> None:
        self.taken = np.concatenate([self.taken, boxes])

    def collisions(self, boxes: Boxes) -> NDArray[np.bool_]:
        """(..., taken): which taken boxes each of these cuts into."""
        return cuts(boxes, self.taken)

    def holds(self, boxes: Boxes) -> NDArray[np.bool_]:
        limits = np.array([self.width / 2, self.depth / 2, self.height]) + OVERLAP
        return np.asarray((np.abs(boxes) < limits).all(axis=(-1, -2)))

    def is_free(self, boxes: Boxes) -> NDArray[np.bool_]:
        return self.holds(boxes) & ~self.collisions(boxes).any(axis=-1)


def cuts(boxes: Boxes, others: Boxes) -> NDArray[np.bool_]:
    low = boxes[..., 0, :, None] + OVERLAP
    high = boxes[..., 1, :, None] - OVERLAP
    return np.asarray(((low < others[:, 1].T) & (high > others[:, 0].T)).all(axis=-2))


def boxes_of(parts: Sequence[Part]) -> Boxes:
    return np.array([shapes.extent(part.mesh) for part in parts]).reshape(-1, 2, 3)
