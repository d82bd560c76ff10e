"""Awkward point sets, and brute-force answers for them."""

import numpy as np
from scipy.sparse.csgraph import connected_components

_random = np.random.default_rng(0)
_cube = _random.random((700, 3))
CLOUDS = {
    name: np.asarray(points, dtype=np.float32).reshape(-1, 3)
    for name, points in {
        "empty": [],
        "one point": [[1, 2, 3]],
        "cube": _cube,
        "blobs": _random.normal(0, 0.04, (900, 3)) + _random.integers(0, 2, (900, 3)) * 0.4,
        "flat": _cube * (2, 2, 0),
        "line": _cube * (40, 0, 0),
        "duplicates": _cube[_random.integers(0, 60, 700)],
        "all the same": np.ones((200, 3)),
        "lattice": _random.permutation(np.indices((9, 9, 9)).reshape(3, -1).T) * 0.0625,
        "far outlier": np.vstack([_cube, [[3e4, 0, 0], [3e4, 0.01, 0]]]),
        "absurd outliers": np.vstack([_cube, [[1e15, 0, 0], [0, -1e12, 5], [0, 0, 1e9]]]),
        "nearly the same": np.vstack([_cube * 100, _cube[:40] * 1e-5]),
    }.items()
}


def squared_distances(points):
    x, y, z = ((axis[:, None] - axis) ** 2 for axis in points.T)
    return x + y + z


def brute_components(points, radius):
    return connected_components(
        squared_distances(points) < np.float32(radius) ** 2, directed=False
    )[1]


def brute_distances(points, k, radius):
    squares = squared_distances(points)
    squares[squares >= np.float32(radius) ** 2] = np.inf
    padded = np.pad(squares, [(0, 0), (0, k)], constant_values=np.inf)
    return np.sqrt(np.sort(padded, axis=1)[:, :k])


def same_groups(a, b):
    a = np.asarray(a)
    b = np.asarray(b)
    return (
        len(set(zip(a.tolist(), b.tolist(), strict=True)))
        == len(set(a.tolist()))
        == len(set(b.tolist()))
    )
