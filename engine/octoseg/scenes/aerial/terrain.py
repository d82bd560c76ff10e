"""The ground: slopes, hills, terraces and ditches."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Mesh, Points, sheet


@dataclass(frozen=True)
class Terrain:
    slope: Points  # (2,)
    swells: Points  # rows of x and y frequency, phase, height
    steps: Points  # rows of a line's normal and offset, its width, a step's rise, a ridge's rise
    origin: tuple[float, float] = (0.0, 0.0)  # of this tile on the whole

    @classmethod
    def random(cls, rng: Rng, steepness: float, reach: float) -> "Terrain":
        """`steepness` is about the rise over the run; steps and ditches pass within `reach`."""
        heading = rng.angle()
        roughness = rng.log_between(0.01, 0.08)
        swells = []
        for wavelength in (150, 90, 55, 32, 20, 12, 7, 4.5, 3):
            angle = rng.angle()
            frequency = 2 * math.pi / wavelength
            grade = steepness * 0.3 * min(wavelength / 40, 1) + roughness
            swells.append(
                (
                    frequency * math.cos(angle),
                    frequency * math.sin(angle),
                    rng.angle(),
                    rng.random() * grade / frequency,
                )
            )
        steps = []
        for _ in range(rng.pick([0, 0, 1, 2, 4]) if reach else 0):
            angle = rng.pick([0, math.pi / 2, rng.angle()])
            rises = (
                (rng.around(1.2 + 4 * steepness), 0) if rng.chance(0.6) else (0, rng.around(1.8))
            )
            steps.append(
                (
                    math.cos(angle),
                    math.sin(angle),
                    rng.around(reach),
                    rng.log_between(0.3, 3),
                    *rises,
                )
            )
        slope = np.array([math.cos(heading), math.sin(heading)]) * steepness
        return cls(slope, np.array(swells), np.array(steps).reshape(-1, 6))

    def height(self, x: ArrayLike, y: ArrayLike) -> Points:
        at = np.stack(np.broadcast_arrays(x, y), axis=-1) + self.origin
        across = (at @ self.steps[:, :2].T - self.steps[:, 2]) / self.steps[:, 3]
        return np.asarray(
            at @ self.slope
            + np.sin(at @ self.swells[:, :2].T + self.swells[:, 2]) @ self.swells[:, 3]
            + np.tanh(across) @ self.steps[:, 4]
            + np.exp(-np.minimum(across**2 / 2, 30)) @ self.steps[:, 5]
        )

    def mesh(self, half_side: float) -> Mesh:
        x, y = np.meshgrid(*[np.linspace(-half_side, half_side, int(half_side * 2 / 0.9))] * 2)
        return sheet(np.stack([x, y, self.height(x, y)], axis=2))

    def draped(self, mesh: Mesh) -> Mesh:
        """A mesh built on level ground, made to follow this ground."""
        draped = mesh.copy()
        draped[..., 2] += self.height(mesh[..., 0], mesh[..., 1])
        return draped
