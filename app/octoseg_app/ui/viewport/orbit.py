"""A camera that circles a pivot with z always up. Screen positions are logical pixels."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Vectors = NDArray[np.floating[Any]]
VIEW_ANGLE = 35.0  # degrees, top to bottom
RADIANS_A_PIXEL = 0.006
NEAR_SHARE = 20  # nothing closer to the eye than the pivot's distance over this is drawn
STRAYS = 0.002  # the share of points that framing may leave out
NEAREST = 0.02
FURTHEST = 1e7


@dataclass(frozen=True, eq=False)
class Orbit:
    pivot: Vectors
    distance: float = 10.0
    heading: float = 0.45  # radians; 0 looks north
    pitch: float = 0.9  # radians below the horizon
    width: int = 800
    height: int = 600
    is_flat: bool = False  # orthographic

    @property
    def axes(self) -> Vectors:
        """Rows: right, up and forward."""
        right = np.array([math.cos(self.heading), math.sin(self.heading), 0])
        level = np.array([-right[1], right[0], 0])
        forward = level * math.cos(self.pitch) - (0, 0, math.sin(self.pitch))
        return np.array([right, np.cross(right, forward), forward])

    @property
    def eye(self) -> Vectors:
        return np.asarray(self.pivot - self.axes[2] * self.distance)

    @property
    def focal_pixels(self) -> float:
        return max(self.height, 1) / 2 / math.tan(math.radians(VIEW_ANGLE / 2))

    @property
    def metres_a_pixel(self) -> float:
        """At the pivot's depth."""
        return self.distance / self.focal_pixels

    def metres_a_pixel_at(self, depth: Any) -> Any:
        return self.metres_a_pixel if self.is_flat else depth / np.float32(self.focal_pixels)

    def is_ahead(self, depth: Vectors) -> NDArray[np.bool_]:
        """An orthographic view also shows what lies behind the eye."""
        return depth > (-np.inf if self.is_flat else self.distance / NEAR_SHARE)

    def unproject(self, x: float, y: float) -> Vectors:
        """The place at the pivot's depth that is seen at a pixel."""
        return self.panned(self.width / 2 - x, self.height / 2 - y).pivot

    def turned(self, right: float, down: float) -> "Orbit":
        pitch = min(max(self.pitch + down * RADIANS_A_PIXEL, -math.pi / 2), math.pi / 2)
        return replace(self, heading=self.heading - right * RADIANS_A_PIXEL, pitch=pitch)

    def panned(self, right: float, down: float) -> "Orbit":
        return replace(self, pivot=self.pivot + (-right, down, 0) @ self.axes * self.metres_a_pixel)

    def zoomed(self, factor: float, x: float, y: float) -> "Orbit":
        """Keeps what is under the cursor in place."""
        distance = min(max(self.distance / factor, NEAREST), FURTHEST)
        share = distance / self.distance - 1
        return replace(
            self.panned((x - self.width / 2) * share, (y - self.height / 2) * share),
            distance=distance,
        )

    def about(self, point: Vectors) -> "Orbit":
        """A new pivot, brought to the middle of the view at its present depth."""
        return replace(
            self,
            pivot=point.astype(float),
            distance=self.distance
            if self.is_flat
            else max(float((point - self.eye) @ self.axes[2]), NEAREST),
        )

    def framing(self, points: Vectors, margin: float = 1.08) -> "Orbit":
        """From the same direction, with all but the strays of these points in view."""
        seen = points @ self.axes.T
        middle = np.quantile(seen, [STRAYS, 1 - STRAYS], axis=0, method="nearest").mean(axis=0)
        seen -= middle
        needed = (
            np.abs(seen[:, :2]) * margin * self.focal_pixels / (self.width / 2, self.height / 2)
        )
        distance = np.quantile(
            needed.max(axis=1) - seen[:, 2] * (not self.is_flat), 1 - STRAYS, method="nearest"
        )
        return replace(self, pivot=middle @ self.axes, distance=max(float(distance), 0.5))

    def project(self, points: Vectors) -> tuple[Vectors, Vectors, Vectors]:
        """Pixels from the left and from the top, and depth, which is negative behind the eye."""
        axes = self.axes
        right, up, depth = (
            axes.astype(np.float32) @ points.T - (axes @ self.eye).astype(np.float32)[:, None]
        )
        scale = 1 / self.metres_a_pixel_at(np.maximum(depth, np.float32(1e-6)))
        return self.width / 2 + right * scale, self.height / 2 - up * scale, depth

    def sees(self, points: Vectors) -> NDArray[np.bool_]:
        x, y, depth = self.project(points)
        return self.is_ahead(depth) & (x >= 0) & (x <= self.width) & (y >= 0) & (y <= self.height)
