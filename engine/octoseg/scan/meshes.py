"""Points on a mesh's faces, where its own vertices lie too far apart to show a surface."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

MAX_POINTS = 4_000_000
STEPS_ACROSS = 300
LARGEST_STEP = 0.02  # metres; a room's voxels then get several points each


class Filling(NamedTuple):
    points: NDArray[Any]  # (n, 3)
    vertices: NDArray[np.int32]  # for each, the nearest corner of its face


def triangles_of(faces: NDArray[Any], vertex_count: int) -> NDArray[np.int32]:
    """(triangles, 3), as fans over polygons: a table, or an array of lists of any lengths."""
    tables = [faces]
    if faces.dtype == object:
        sizes = np.fromiter(map(len, faces), int, len(faces))
        tables = [np.stack(list(faces[sizes == size])) for size in np.unique(sizes)]
    fans = [
        table[:, [0, corner, corner + 1]]
        for table in tables
        if table.ndim == 2 and table.dtype.kind in "iu"
        for corner in range(1, table.shape[1] - 1)
    ]
    triangles = np.concatenate([np.empty((0, 3), np.int32), *fans], dtype=np.int64)
    return triangles[((triangles >= 0) & (triangles < vertex_count)).all(axis=1)].astype(np.int32)


def fill_faces(
    points: NDArray[Any], triangles: NDArray[np.int32], most: int = MAX_POINTS, step: float = 0
) -> Filling:
    """About `step` apart, unless that makes more than `most`. Small faces get none."""
    with np.errstate(all="ignore"):
        first, second, third = (points.take(corner, axis=0) for corner in triangles.T)
        areas = np.nan_to_num(np.linalg.norm(np.cross(second - first, third - first), axis=1) / 2)
        areas[areas > 1e12] = 0
    random = np.random.default_rng(0)
    per_area = min(most / (areas.sum(dtype=float) or 1), 1 / (step**2 or 1e-30))
    # The vertices themselves count: there is half a one to a face.
    counts = (areas * per_area - 0.5 + random.random(len(areas))).clip(0).astype(int)
    face = np.repeat(np.arange(len(areas)), counts)
    weights = random.dirichlet((1, 1, 1), len(face)).astype(points.dtype)
    return Filling(
        np.einsum("nc,ncx->nx", weights, points[triangles[face]]),
        triangles[face, weights.argmax(axis=1)],
    )
