"""Sets of points that become instances. The kernels in `ops` would wait for torch."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from octoseg.inventory.ground import usable_points
from octoseg.labels.instances import Floats, Ints
from octoseg.labels.labels import Labels
from octoseg.scan.scan import Scan

MIN_NEW_POINTS = 20
UNSURE = 0.5  # the confidence of an instance that no model found


def nearest_within(points: Floats, others: Floats, reach: float) -> tuple[Floats, Ints]:
    """For each point, the distance to the nearest of the others, or inf; and which that is."""
    from scipy.spatial import KDTree

    tree = KDTree(others, leafsize=32, balanced_tree=False, compact_nodes=False)
    return tree.query(points, distance_upper_bound=reach)


def touching(plan: Floats, groups: Ints, gap: float) -> Ints:
    """A number for each set of points of one group whose cells, of side `gap`, adjoin."""
    from scipy.sparse import coo_array, csgraph

    if not len(plan):
        return np.zeros(0, dtype=np.intp)
    rows, columns = ((plan - plan.min(axis=0)) // gap).astype(np.int64).T
    width = int(columns.max()) + 2
    codes = (groups.astype(np.int64) * (int(rows.max()) + 2) + rows) * width + columns
    cells, cell_of_point = np.unique(codes, return_inverse=True)
    wanted = cells[:, None] + (1, width - 1, width, width + 1)
    found = np.searchsorted(cells, wanted).clip(max=len(cells) - 1)
    is_there = cells[found] == wanted
    pairs = is_there.nonzero()[0], found[is_there]
    links = coo_array((np.ones(len(pairs[0]), dtype=bool), pairs), shape=(len(cells),) * 2)
    return csgraph.connected_components(links, directed=False)[1][cell_of_point]


def regrouped[AnyLabels: Labels](labels: AnyLabels, points: Ints, groups: Ints) -> AnyLabels:
    """Each group of the points becomes an instance. One that is an instance already stays so."""
    if not len(points):
        return labels
    _, firsts, groups = np.unique(groups, return_index=True, return_inverse=True)
    sizes = np.bincount(groups)
    before = labels.instance[points]
    old_ids = before[firsts]
    is_same = np.bincount(groups, before != old_ids[groups]) == 0
    is_same &= (old_ids > 0) & (np.bincount(labels.instance)[old_ids] == sizes)
    ids = np.where(is_same, old_ids, labels.instance.max() + np.cumsum(~is_same))
    confidences = np.bincount(groups, np.where(before > 0, labels.confidence[points], UNSURE))
    instance = labels.instance.copy()
    semantic = labels.semantic.copy()
    confidence = labels.confidence.copy()
    instance[points] = ids[groups]
    semantic[points] = semantic[points[firsts]][groups]
    confidence[points] = (confidences / sizes)[groups]
    return replace(labels, instance=instance, semantic=semantic, confidence=confidence)


def open_points(scan: Scan, labels: Labels) -> NDArray[np.bool_]:
    """Those that may change."""
    is_usable = usable_points(scan)
    return is_usable if labels.reviewed is None else is_usable & (labels.reviewed == 0)


def touching_gap(scan: Scan) -> float:
    """Metres between points that still touch."""
    return max(1.0, 2 * scan.spacing)
