"""A scan in memory, with its points as the engine and the view take them: metres, z up."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from octoseg.frames.facets import nearest
from octoseg.frames.frame import Frame
from octoseg.frames.local import LocalPoints, local_points
from octoseg.scan import meshes
from octoseg.scan.fields import coordinate
from octoseg.scan.framed import ROOM_DETAIL, FramedScan
from octoseg.scan.stored import (
    AXES,
    PLY_PREFIX,
    describe_files,
    finite_rows,
    plain_name,
    random_choice,
)

__all__ = [
    "AXES",
    "PLY_PREFIX",
    "ROOM_DETAIL",
    "LoadPreview",
    "Scan",
    "describe_files",
    "plain_name",
]


@dataclass(frozen=True, eq=False)
class Scan(FramedScan):
    """The file's own values (`StoredScan`), their frame (`FramedScan`), and the local points."""

    @classmethod
    def of_points(cls, points: ArrayLike, **fields: NDArray[Any]) -> Self:
        """A scan of (n, 3) points, which the caller states to be in metres with z up."""
        array = np.asarray(points)
        if array.ndim != 2 or array.shape[1] != 3:
            raise ValueError(f"points must be (n, 3), not {array.shape}")
        columns = dict(zip(AXES, array.T, strict=True))
        return cls(columns | fields, len(array), settled_frame=Frame())

    @property
    def local_points(self) -> NDArray[np.float32]:
        """(n, 3) metres around the middle of the scan, z up. Far sites are set side by side."""
        return self._local.points

    @property
    def site_count(self) -> int:
        return self._local.site_count

    @property
    def strays(self) -> NDArray[np.intp]:
        """The points that lie far from all others, such as clouds and birds."""
        return self._local.strays

    @cached_property
    def ignored(self) -> NDArray[np.intp]:
        """Noise and strays, which get no label."""
        return np.concatenate([self.noise, self.strays])

    @cached_property
    def filling(self) -> meshes.Filling:
        """Local points on a mesh's larger faces. The engine and the view add them to the rest."""
        if self.faces is None:
            return meshes.Filling(np.empty((0, 3), np.float32), np.empty(0, np.int32))
        width = np.ptp(
            _core_box(finite_rows(self.local_points[random_choice(self.count)])), axis=0
        ).max()
        step = min(width / meshes.STEPS_ACROSS, meshes.LARGEST_STEP)
        return meshes.fill_faces(self.local_points, self._triangles, step=step)

    @cached_property
    def sample(self) -> NDArray[np.float32]:
        """Some of the local points that are finite and no noise, at random but always the same."""
        filling = self.filling.points
        chosen = random_choice(self.count + len(filling))
        if 0 < len(self.ignored) < self.count:
            chosen = chosen[~np.isin(chosen, self.ignored)]
        is_vertex = chosen < self.count
        points = np.empty((len(chosen), 3), np.float32)
        points[is_vertex] = self.local_points[chosen[is_vertex]]
        points[~is_vertex] = filling[chosen[~is_vertex] - self.count]
        return finite_rows(points)

    @cached_property
    def core_box(self) -> NDArray[np.float64]:
        """The corners, (2, 3), of the local points without their strays."""
        return _core_box(self.sample)

    @property
    def filled_count(self) -> int:
        return self.sampled_from or self.count + len(self.filling.points)

    @cached_property
    def spacing(self) -> float:
        """Typical metres between neighbouring points."""
        # On a surface, a point's fourth neighbour is about one mean spacing away.
        fourth = nearest(self.sample[:2000], self.sample, 5)[0][:, -1]
        return float(np.median(fourth)) * (len(self.sample) / max(self.filled_count, 1)) ** 0.5

    @cached_property
    def _local(self) -> LocalPoints:
        axes = [coordinate(self.fields, axis) for axis in AXES]
        return local_points(axes, self.frame, self.crs, self.noise, is_mesh=self.faces is not None)


LoadPreview = Callable[[Scan], None]


def _core_box(points: NDArray[Any]) -> NDArray[np.float64]:
    return np.quantile(points, [0.002, 0.998], axis=0, method="nearest").astype(float)
