import numpy as np
import pytest
import torch
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from octoseg import ops
from octoseg.ops import components
from tests.ops.clouds import CLOUDS, brute_components, same_groups
from tests.seeded import given, st


@pytest.mark.parametrize("name", CLOUDS)
@pytest.mark.parametrize("radius", [0.02, 0.0625, 0.09, 5])
def test_all_three_modes_equal_brute_force(every_build, name, radius):
    points = torch.from_numpy(CLOUDS[name])
    expected = brute_components(CLOUDS[name], radius)
    assert same_groups(components.fused_components(points, radius), expected)
    assert same_groups(components.brute_components(points, radius), expected)
    assert same_groups(components.knn_components(points, radius, k=1000, depth=3), expected)


@given(st.integers(0, 10**6), st.integers(1, 400), st.floats(0.01, 0.3), st.sampled_from([0, 1e3]))
def test_random_clouds_equal_brute_force(seed, count, radius, shift):
    points = (np.random.default_rng(seed).random((count, 3)) ** 2 + shift).astype(np.float32)
    assert same_groups(ops.radius_components(points, radius), brute_components(points, radius))


def test_a_small_k_joins_only_the_listed_neighbours(monkeypatch):
    monkeypatch.setattr(components, "NEIGHBOURS_AT_ONCE", 500)
    points = CLOUDS["blobs"]
    neighbours = ops.knn(points, 2, 0.05)[0]
    rows, slots = np.nonzero(neighbours >= 0)
    links = coo_array((np.ones(len(rows)), (rows, neighbours[rows, slots])), shape=(900, 900))
    found = components.knn_components(torch.from_numpy(points), 0.05, k=2)
    assert same_groups(found, connected_components(links, directed=False)[1])


def test_numbers_do_not_depend_on_order_or_threads(every_build, set_threads):
    random = np.random.default_rng(3)
    points = random.random((150_000, 3), dtype=np.float32)
    order = random.permutation(150_000)
    set_threads(1)
    alone = ops.radius_components(points, 0.016)  # where one giant component is about to form
    set_threads(4)
    np.testing.assert_array_equal(ops.radius_components(points[order], 0.016), alone[order])
    assert same_groups(alone, components.knn_components(torch.from_numpy(points), 0.016, 24))
