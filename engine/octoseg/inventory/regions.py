"""Which points are near each other. The kernels in `ops` would make an export wait for torch."""

import numpy as np

from octoseg.labels.instances import Floats, Ints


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
