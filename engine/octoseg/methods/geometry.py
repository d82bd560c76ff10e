"""Ground, planes and supports from shape alone, for (n, 3) voxel positions of side `size`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.sparse import coo_array, csgraph
from scipy.spatial import KDTree

from octoseg.ops import knn

type Floats = NDArray[np.floating[Any]]
type Indices = NDArray[np.integer[Any]]

STEEPEST_GROUND = 0.7  # rise over run
MAX_RASTER = 1500  # cells a side
MIN_PLANE_AREA = 20.0  # m²
MIN_PLANE_SHARE = 0.08  # of the voxels above the ground
FOOT_HEIGHT = 1.3  # metres; things that touch only above this are separate


def heights_above_ground(points: Floats, size: float) -> Floats:
    """The ground is each column's lowest point, unless that is too steeply above another's."""
    low, high = np.quantile(points[:, :2], [0.0001, 0.9999], axis=0, method="nearest")
    cell = max(3 * size, float((high - low).max()) / MAX_RASTER)
    at = (points[:, :2].clip(low, high) - low) / cell
    columns = tuple(at.astype(int).T)
    lowest = np.full([int(axis.max()) + 1 for axis in columns], np.inf)
    np.minimum.at(lowest, columns, points[:, 2])
    # A lone false return under the ground would sink everything around it.
    third_lowest = ndimage.rank_filter(lowest, 2, size=3, mode="constant", cval=np.inf)
    company = np.zeros(lowest.shape, dtype=int)
    np.add.at(company, columns, points[:, 2] < lowest[columns] + 2 * cell)
    is_supported = (third_lowest < lowest + 2 * cell) | (company > 2)
    envelope = np.where(is_supported, lowest, np.inf) if is_supported.any() else lowest
    trusted = np.isfinite(envelope)
    for axis in (0, 1):  # the highest surface below them all that is nowhere too steep
        rise = np.expand_dims(np.arange(envelope.shape[axis]) * cell * STEEPEST_GROUND, 1 - axis)
        forward = np.minimum.accumulate(envelope - rise, axis) + rise
        backward = np.flip(np.minimum.accumulate(np.flip(envelope + rise, axis), axis), axis) - rise
        envelope = np.minimum(forward, backward)
    is_ground = trusted & (lowest <= envelope + size / 2)
    nearest = ndimage.distance_transform_edt(
        ~is_ground, return_distances=False, return_indices=True
    )
    # A slope's lowest point lies at the column's edge, so look half a column uphill.
    ground = lowest[tuple(nearest)]
    ground += (
        np.minimum(ndimage.maximum_filter(ground, 3) - ndimage.minimum_filter(ground, 3), cell) / 4
    )
    return points[:, 2] - ndimage.map_coordinates(ground, at.T - 0.5, order=1, mode="nearest")


def on_large_planes(points: Floats, size: float) -> NDArray[np.bool_]:
    """Flat voxels that face the same way make regions; large flat ones count, with their rims."""
    itself = np.arange(len(points))[:, None]
    neighbours = knn(points, 16, 4 * size)[0]
    neighbours = np.where(neighbours < 0, itself, neighbours)
    around = points[neighbours] - points[:, None]
    centred = around - around.mean(axis=1, keepdims=True)
    spreads, axes = np.linalg.eigh(centred.transpose(0, 2, 1) @ centred)
    normals = axes[:, :, 0]
    is_flat = spreads[:, 0] < 0.06 * spreads[:, 1]
    agrees = np.abs(np.einsum("ij,ikj->ik", normals, normals[neighbours])) > np.cos(np.radians(8))
    links = _graph(
        neighbours, np.ones(neighbours.shape), is_flat[:, None] & is_flat[neighbours] & agrees
    )
    region = csgraph.connected_components(links, directed=False)[1]

    is_plane = np.zeros(len(points), dtype=bool)
    large = max(min(MIN_PLANE_AREA / size**2, MIN_PLANE_SHARE * len(points)), 1000)
    by_region = region.argsort(kind="stable")
    sizes = np.bincount(region)
    for end, count in zip(sizes.cumsum()[sizes >= large], sizes[sizes >= large], strict=True):
        members = by_region[end - count : end]
        middle = points[members].mean(axis=0)
        spreads, axes = np.linalg.eigh(np.cov(points[members].T))
        if spreads[0] < 0.01 * spreads[1]:  # not a smooth curve, such as a tank
            near = np.unique(neighbours[np.unique(neighbours[members])])
            is_plane[members] = is_plane[
                near[np.abs((points[near] - middle) @ axes[:, 0]) < size]
            ] = True
    return is_plane


def supports(points: Floats, heights: Floats, size: float) -> Indices:
    """For each voxel, the low voxel that the shortest path down from it reaches; else itself."""
    itself = np.arange(len(points))
    feet = np.flatnonzero(heights < FOOT_HEIGHT)
    if len(feet) == 0:
        return itself
    neighbours, distances = knn(points, 8, 4 * size)
    # Squared steps make paths follow solid wood rather than jump between twigs.
    links = _graph(neighbours, distances**2 + 1e-9, neighbours >= 0)
    sources = csgraph.dijkstra(
        links, directed=False, indices=feet, min_only=True, return_predecessors=True
    )[2]
    # What seems to float, such as a half-hidden tree top, goes with whatever is close to it.
    held = np.flatnonzero(sources >= 0)
    floating = np.flatnonzero(sources < 0)
    gaps, nearest = KDTree(points[held], balanced_tree=False).query(
        points[floating], distance_upper_bound=30 * size
    )
    is_close = np.isfinite(gaps)
    sources[floating[is_close]] = sources[held[nearest[is_close]]]
    return np.where(sources < 0, itself, sources)


def _graph(neighbours: Indices, weights: Floats, is_linked: NDArray[np.bool_]) -> Any:
    pairs = is_linked.nonzero()[0].astype(np.int32), neighbours[is_linked].astype(np.int32)
    return coo_array((weights[is_linked], pairs), shape=(len(neighbours),) * 2).tocsr()
