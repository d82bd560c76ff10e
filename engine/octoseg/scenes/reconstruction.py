"""What surface reconstruction does to a sensor's raw points."""

import numpy as np
import torch
from numpy.typing import NDArray

from octoseg.ops import knn
from octoseg.ops.cells import voxelize
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Points, directions
from octoseg.scenes.world import Scene

LONGEST_EDGE = 0.11  # metres: `fused` bridges no wider gap


def thinned(scene: Scene, spacing: float) -> Scene:
    """One point from each cube of side `spacing`, which evens the density out."""
    return scene.subset(voxelize(torch.from_numpy(scene.points), spacing).first_items.numpy())


def smoothed(scene: Scene, cell: float, k: int) -> Scene:
    """Round off corners and melt neighbours together, over about `cell` * sqrt(k / 3)."""
    centres, cell_of_point = _cell_centres(scene.points, cell)
    return scene.displaced((_neighbourhoods(centres, k).mean(1) - centres)[cell_of_point].numpy())


def fused(scene: Scene, k: int, smoothing: float, drops_strays: bool) -> Scene:
    """Mesh the points, in effect: pull each towards its `k` neighbours, and fill the gaps.

    A `smoothing` of 1 puts a point on their plane. The scene must be of an even density, with
    points a few centimetres apart. Strays are points with too few neighbours to mesh.
    """
    if len(scene) < k:
        return scene
    indices = np.ascontiguousarray(knn(torch.from_numpy(scene.points), k)[0].numpy().T)
    axes = np.ascontiguousarray(scene.points.T)
    around = axes.take(indices, axis=1) - axes[:, None]  # (3, k, n)
    middles = around.mean(axis=1)
    # Pulled along the surface, points would gather in clumps.
    pull = _along_normals(middles, around - middles[:, None]) * np.float32(smoothing)
    edges = around[:, -1]
    is_linked = np.einsum("in,in->n", edges, edges) < LONGEST_EDGE**2
    linked = np.flatnonzero(is_linked)
    kept = linked if drops_strays else np.arange(len(scene))
    # Short of halfway, so that a new point is nearest to the one whose labels it has.
    fill = edges * 0.45 + pull
    offsets = np.hstack([pull.take(kept, axis=1), fill.take(linked, axis=1)])
    return scene.subset(np.concatenate([kept, linked])).displaced(offsets.T)


def _along_normals(vectors: Points, around: Points) -> Points:
    """The parts of (3, n) vectors that cross the planes of centred (3, k, n) neighbourhoods."""
    x, y, z = np.einsum("ikn,jkn->ijn", around, around) * np.float32(1000)
    # The adjugate of a flat neighbourhood's covariance projects onto its normal, up to a factor.
    adjugate = np.array([np.cross(a, b, axis=0) for a, b in ((y, z), (z, x), (x, y))])
    return np.asarray(np.einsum("ijn,jn->in", adjugate, vectors) / (adjugate.trace() + 1e-4))


def without_thin_parts(scene: Scene, among: NDArray[np.bool_], straightness: float) -> Scene:
    """Drop legs and rails: points whose surroundings lie on a line (1), not a plane (0.5)."""
    centres, cell_of_point = _cell_centres(scene.points[among], 0.04)
    around = _neighbourhoods(centres, 24)
    around -= around.mean(1, keepdim=True)
    covariance = around.transpose(1, 2) @ around
    is_thin = covariance.square().sum((1, 2)) > straightness * around.square().sum((1, 2)).square()
    kept = ~among
    kept[among] = ~is_thin[cell_of_point].numpy()
    return scene.subset(kept)


def with_holes(rng: Rng, scene: Scene, count: int, radius: float) -> Scene:
    """Lose patches, as to dark or shiny surfaces."""
    kept = np.ones(len(scene), dtype=bool)
    axes = np.ascontiguousarray(scene.points.T)
    for _ in range(count if len(scene) else 0):
        away = axes - axes[:, rng.count(0, len(scene) - 1), None]
        squash = (directions(rng, 3) * 0.4 + np.eye(3, dtype=np.float32)) @ away
        kept &= np.einsum("ij,ij->j", squash, squash) > (radius * rng.between(0.3, 1.5)) ** 2
    return scene.subset(kept)


def noisy(rng: Rng, scene: Scene, deviation: float) -> Scene:
    return scene.displaced(rng.standard_normal(scene.points.shape, dtype=np.float32) * deviation)


def _cell_centres(points: NDArray[np.float32], cell: float) -> tuple[torch.Tensor, torch.Tensor]:
    grid = voxelize(torch.from_numpy(points), cell)
    return grid.means(torch.from_numpy(points)), grid.cell_of_item


def _neighbourhoods(points: torch.Tensor, k: int) -> torch.Tensor:
    """(n, k, 3), or fewer than k where there are fewer points."""
    indices = knn(points, max(min(k, len(points)), 1))[0]
    return points.index_select(0, indices.flatten()).view(*indices.shape, 3)
