"""Regions of points that hang together: around a click, or still to be labelled."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from octoseg.frames.facets import nearest
from octoseg.labels.indices import Indices, distinct, tally
from octoseg_app.model.appearance import Appearance

type Points = NDArray[np.float32]
type Test = Callable[[Points, Indices], NDArray[np.bool_]]  # which of these may belong to a region

FIRST_REACH = 60  # cells around the seed; it grows for as long as the region reaches its rim
PATCH_DISCS = 2.5  # the radius around a click from which its plane is taken
PLANE_DISCS = 0.6  # the least distance from a plane that still counts as on it
TOUCHING_DISCS = 3
COLOR_DISTANCE = 40  # in RGB from 0 to 255
# Half of a cell's 26 neighbours; the other half link back.
NEIGHBOURS = np.array([step for step in product((-1, 0, 1), repeat=3) if step > (0, 0, 0)])


def components(points: Points, cell: float, groups: NDArray[Any] | int = 0) -> NDArray[np.int32]:
    """A number for each set of points of one group whose cubes, of side `cell`, touch."""
    from scipy.sparse import coo_array, csgraph  # slow to import, and the window starts without it

    places = ((points - points.min(axis=0)) / cell).astype(np.int64)
    strides = np.cumprod([1, *(places.max(axis=0) + 2)])
    keys, key_of_point = np.unique(places @ strides[:3] + groups * strides[3], return_inverse=True)
    starts = []
    ends = []
    for step in NEIGHBOURS @ strides[:3]:
        found = np.searchsorted(keys, keys + step).clip(max=len(keys) - 1)
        starts.append(np.flatnonzero(keys[found] == keys + step))
        ends.append(found[starts[-1]])
    pairs = np.concatenate(starts), np.concatenate(ends)
    links = coo_array((np.ones(len(pairs[0]), bool), pairs), shape=(len(keys), len(keys)))
    return csgraph.connected_components(links, directed=False)[1][key_of_point]


def connected(appearance: Appearance, seed: int, looseness: float) -> Indices:
    """All that hangs together with the seed and has its label."""
    labelling = appearance.labelling

    def has_its_label(points: Points, indices: Indices) -> NDArray[np.bool_]:
        if labelling is None:
            return np.ones(len(indices), bool)
        instance = labelling.labels.instance
        semantic = labelling.labels.semantic
        return (instance[indices] == instance[seed]) & (semantic[indices] == semantic[seed])

    return _grown(appearance, seed, has_its_label, cell=_gap(appearance, seed) * looseness)


def planar(appearance: Appearance, seed: int, looseness: float) -> Indices:
    """The stretch of plane that the seed lies on."""
    gap = _gap(appearance, seed)
    patch, _ = _around(appearance, seed, reach=PATCH_DISCS * gap)
    middle, normal, spread = _plane_through(patch)
    tolerance = max(PLANE_DISCS * gap, min(3 * spread, gap)) * looseness

    def is_on_plane(points: Points, indices: Indices) -> NDArray[np.bool_]:
        return np.abs((points - middle) @ normal) <= tolerance

    for discs in (10, 40):  # a small patch's tilt is unsure, so each fit starts a wider one
        patch, indices = _around(appearance, seed, reach=discs * gap)
        if (is_on := is_on_plane(patch, indices)).sum() > 2:
            middle, normal, _ = _plane_through(patch[is_on])
    return _grown(appearance, seed, is_on_plane, cell=gap)


def alike_in_color(appearance: Appearance, seed: int, looseness: float) -> Indices:
    """The stretch around the seed that has its colour. The scan must have colours."""
    colors = appearance.cloud.scan.colors
    assert colors is not None
    wanted = colors[seed].astype(np.float32)

    def is_alike(points: Points, indices: Indices) -> NDArray[np.bool_]:
        return np.linalg.norm(colors[indices] - wanted, axis=1) <= COLOR_DISTANCE * looseness

    return _grown(appearance, seed, is_alike, cell=_gap(appearance, seed))


def patch_to_do(appearance: Appearance, after: tuple[int, int] | None) -> Indices:
    """The largest patch of one label that is unlabelled or unreviewed; empty if there is none.

    With `after`, a patch's size and first point, the next in that order; from the last, the first.
    """
    indices = appearance.shown(np.sort(appearance.cloud.order))
    groups: NDArray[Any] | int = 0
    if appearance.labelling:
        labels = appearance.labelling.labels
        if labels.reviewed is not None:
            indices = indices[(labels.reviewed[indices] == 0) | (labels.semantic[indices] == 0)]
        instance = labels.instance[indices].astype(np.int64)
        groups = np.where(instance > 0, instance + len(labels.classes), labels.semantic[indices])
    if len(indices) == 0:
        return indices
    cell = 2 * _gap(appearance)
    numbers = components(appearance.cloud.points[indices], cell, groups)
    _, places, sizes = np.unique(numbers, return_index=True, return_counts=True)
    firsts = indices[places]
    order = np.lexsort((firsts, -sizes))
    size, first = after or (0, 0)
    later = order[((sizes < size) | ((sizes == size) & (firsts > first)))[order]]
    return indices[numbers == (later if len(later) else order)[0]]


def closest_neighbour(appearance: Appearance, members: Indices) -> int | None:
    """The unlocked instance with the most points against these; one of their class, if any is."""
    if appearance.labelling is None:
        return None
    instance = appearance.labelling.labels.instance
    semantic = appearance.labelling.labels.semantic
    points = appearance.cloud.points[members]
    gap = TOUCHING_DISCS * _gap(appearance)
    reach = float(np.linalg.norm(points - points[0], axis=1).max()) + gap
    _, around = _around(appearance, int(members[0]), reach)
    around = appearance.labelling.unlocked(
        around[(instance[around] > 0) & ~np.isin(around, members)]
    )
    if len(around) == 0:
        return None
    distances = nearest(appearance.cloud.points[around], points, 1)[0][:, 0]
    touching = around[distances <= gap]
    alike = touching[semantic[touching] == semantic[members[0]]]
    counts = tally(instance[alike if len(alike) else touching])
    return max(counts, key=counts.__getitem__, default=None)


def _gap(appearance: Appearance, seed: int | None = None) -> float:
    """Points this far apart are neighbours, whatever size the user draws them in."""
    disc = appearance.disc
    if seed is not None:
        disc = max(disc, float(appearance.discs(np.array([seed], np.int32))[0]))
    return max(disc / appearance.look.point_size, 1e-3)


def _around(appearance: Appearance, seed: int, reach: float) -> tuple[Points, Indices]:
    """The shown points within reach, and a mesh's filling, which stands for its vertices."""
    cloud = appearance.cloud
    centre = cloud.points[seed]
    blocks = cloud.blocks
    near = np.flatnonzero(np.linalg.norm(blocks.centres - centre, axis=1) <= reach + blocks.radii)
    indices = appearance.shown(blocks.members_of(near))
    filling, corners = cloud.scan.filling
    is_shown = np.isin(corners, indices)
    points = np.concatenate([cloud.points[indices], filling[is_shown]])
    is_near = np.linalg.norm(points - centre, axis=1) <= reach
    return points[is_near], np.concatenate([indices, corners[is_shown]])[is_near]


def _grown(appearance: Appearance, seed: int, admits: Test, cell: float) -> Indices:
    """Looks no further than the region goes, so the cost does not grow with the scan."""
    centre = appearance.cloud.points[seed]
    reach = FIRST_REACH * cell
    while True:
        points, indices = _around(appearance, seed, reach)
        is_admitted = admits(points, indices)
        points = np.concatenate([[centre], points[is_admitted]])
        indices = np.concatenate([np.array([seed], np.int32), indices[is_admitted]])
        numbers = components(points, cell)
        is_member = numbers == numbers[0]
        if np.linalg.norm(points[is_member] - centre, axis=1).max() < reach - 4 * cell:
            return distinct(indices[is_member])
        reach *= 4


def _plane_through(points: Points) -> tuple[Points, Points, float]:
    """Its middle, its normal, and the points' standard deviation from it."""
    middle = points.mean(axis=0, dtype=float)
    variances, axes = np.linalg.eigh((points - middle).T @ (points - middle) / len(points))
    return middle.astype(np.float32), axes[:, 0].astype(np.float32), max(variances[0], 0) ** 0.5
