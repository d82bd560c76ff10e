"""Labelled meshes, and the labelled points that a sensor makes of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from octoseg.models.spec import ClassSpec
from octoseg.ops.rays import cast_rays
from octoseg.scenes import shapes
from octoseg.scenes.shapes import Mesh, Points


@dataclass(frozen=True)
class Part:
    """A mesh of one class. In a class that has instances, each part is one."""

    label: str
    mesh: Mesh
    porous: bool = False  # a laser pulse can go on past it
    is_instance: bool = True  # False for such things as undergrowth


def moved(
    parts: Sequence[Part], x: float = 0, y: float = 0, z: float = 0, angle: float = 0
) -> list[Part]:
    return [replace(part, mesh=shapes.moved(part.mesh, x, y, z, angle)) for part in parts]


def extent(parts: Sequence[Part]) -> Points:
    return shapes.extent(shapes.joined([part.mesh for part in parts]))


@dataclass(frozen=True)
class Scene:
    points: NDArray[np.float32]  # (n, 3) metres
    semantic: NDArray[np.int32]  # (n,): 1 + the index of the point's class
    instance: NDArray[np.int32]  # (n,): 0 for none
    colors: NDArray[Any] | None = None  # (n, 3) from 0 to 255; generated scenes have none

    def __len__(self) -> int:
        return len(self.points)

    def subset(self, chosen: ArrayLike) -> "Scene":
        """By a mask or by indices."""
        chosen = np.asarray(chosen)
        indices = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        colors = None if self.colors is None else self.colors[indices]
        return Scene(
            self.points.take(indices, axis=0),
            self.semantic[indices],
            self.instance[indices],
            colors,
        )

    def displaced(self, offsets: Points) -> "Scene":
        return replace(self, points=(self.points + offsets).astype(np.float32, copy=False))


def merged(scenes: Sequence[Scene]) -> Scene:
    """One scene, with the instances numbered from 1 without gaps."""
    instances = []
    last_id = 0
    for scene in scenes:
        is_used = np.bincount(scene.instance, minlength=1) > 0
        is_used[0] = False
        instances.append(((last_id + is_used.cumsum()) * is_used).astype(np.int32)[scene.instance])
        last_id += int(is_used.sum())
    return Scene(
        np.concatenate([scene.points for scene in scenes]),
        np.concatenate([scene.semantic for scene in scenes]),
        np.concatenate(instances),
    )


@dataclass(frozen=True)
class Echoes:
    """What rays met, (rays, returns), nearest first."""

    origins: Points
    directions: Points
    distances: NDArray[np.float32]  # inf for no hit
    semantic: NDArray[np.int32]
    instance: NDArray[np.int32]

    def scene(self, recorded: NDArray[np.bool_]) -> Scene:
        hits = np.flatnonzero(recorded & np.isfinite(self.distances))
        rays = hits // self.distances.shape[1]
        steps = self.directions.take(rays, axis=0) * self.distances.take(hits)[:, None]
        points = (self.origins.take(rays, axis=0) + steps).astype(np.float32, copy=False)
        return Scene(points, self.semantic.take(hits), self.instance.take(hits))


def sound(
    parts: Sequence[Part],
    classes: Sequence[ClassSpec],
    origins: Points,
    directions: Points,
    returns: int = 1,
) -> Echoes:
    """Cast rays at the parts."""
    numbers = {entry.name: number for number, entry in enumerate(classes, start=1)}
    semantic = np.array([numbers[part.label] for part in parts], dtype=np.int32)
    counted = [part.is_instance and classes[numbers[part.label] - 1].is_object for part in parts]
    instance = np.arange(1, len(parts) + 1, dtype=np.int32) * counted
    part_of_triangle = np.repeat(np.arange(len(parts)), [len(part.mesh) for part in parts])
    porous = np.array([part.porous for part in parts])[part_of_triangle]
    triangles = np.concatenate([part.mesh for part in parts], dtype=np.float32)
    distances, hits = cast_rays(triangles, porous, origins, directions, returns)
    owners = part_of_triangle[hits]
    return Echoes(
        origins, directions, distances, semantic[owners], instance[owners].astype(np.int32)
    )
