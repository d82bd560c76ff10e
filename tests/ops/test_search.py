import numpy as np
import pytest
import torch
from scipy.spatial import KDTree

from octoseg import ops
from octoseg.ops.octree import build_octree
from octoseg.ops.search import nearest, points_in_boxes
from tests.ops.clouds import CLOUDS, brute_distances, squared_distances


@pytest.mark.parametrize("name", CLOUDS)
def test_knn_equals_brute_force(every_build, name):
    points = CLOUDS[name]
    for k, radius in [(1, np.inf), (7, 0.125), (40, np.inf), (300, 0.2)]:
        indices, distances = ops.knn(points, k, radius)
        np.testing.assert_array_equal(distances, brute_distances(points, k, radius))
        np.testing.assert_array_equal(indices < 0, np.isinf(distances))
        rows, slots = np.nonzero(indices >= 0)
        named = np.sqrt(squared_distances(points)[rows, indices[rows, slots]])
        np.testing.assert_array_equal(named, distances[rows, slots])
        assert len(set(zip(rows, indices[rows, slots], strict=True))) == len(rows)


@pytest.mark.parametrize("name", ["lattice", "nearly the same", "absurd outliers", "duplicates"])
def test_ties_do_not_depend_on_order_or_depth(every_build, name):
    points = CLOUDS[name]
    order = np.random.default_rng(1).permutation(len(points))
    expected = points[ops.knn(points, 5)[0]]
    for depth in (0, 3):
        indices = nearest(torch.from_numpy(points[order]), 5, np.inf, depth)[0].numpy()
        np.testing.assert_array_equal(points[order][indices], expected[order])


def test_a_point_is_its_own_first_neighbour_even_among_duplicates():
    points = CLOUDS["duplicates"]
    np.testing.assert_array_equal(ops.knn(points, 3)[0][:, 0], np.arange(len(points)))


def test_a_large_cloud_agrees_with_scipy_on_any_number_of_threads(set_threads):
    points = np.random.default_rng(2).normal(size=(60_000, 3)).astype(np.float32)
    results = []
    for threads in (1, 3):
        set_threads(threads)
        results.append(ops.knn(points, 9))
    np.testing.assert_array_equal(results[0][0], results[1][0])
    np.testing.assert_allclose(results[0][1], KDTree(points).query(points, 9)[0], atol=1e-5)


@pytest.mark.parametrize("name", [name for name in CLOUDS if name != "empty"])
@pytest.mark.parametrize("depth", [0, 3])
def test_octree_nodes_nest_and_hold_their_points(name, depth):
    tree = build_octree(torch.from_numpy(CLOUDS[name]), depth)
    nodes = tree.nodes.tolist()
    count = len(CLOUDS[name])
    leaves = [(begin, end) for at, (begin, end, after, _, _) in enumerate(nodes) if after == at + 1]
    assert [begin for begin, _ in leaves] + [count] == [0] + [end for _, end in leaves]
    for (begin, end, after, parent, level), box in zip(nodes, tree.boxes, strict=True):
        assert torch.equal(box, torch.cat(torch.aminmax(tree.points[begin:end], dim=0)))
        if level:
            assert nodes[parent][0] <= begin < end <= nodes[parent][1]
            assert after <= nodes[parent][2] and level == nodes[parent][4] + 1
    assert not depth or max(node[4] for node in nodes) == depth


def test_box_search_equals_brute_force(every_build):
    points = torch.from_numpy(CLOUDS["cube"])
    boxes = torch.cat([points[:50] - 0.15, points[:50] + 0.1], dim=1)
    boxes[3] += 9
    inside = ((points >= boxes[:, None, :3]) & (points <= boxes[:, None, 3:])).all(dim=2)
    found = torch.stack(points_in_boxes(build_octree(points), boxes), dim=1)
    assert sorted(found.tolist()) == inside.nonzero().tolist()


@pytest.mark.parametrize(
    ("points", "k", "radius", "message"),
    [
        (np.zeros((4, 2)), 1, 1, r"\(n, 3\)"),
        (np.full((4, 3), np.nan), 1, 1, "finite"),
        (np.zeros((4, 3)), 0, 1, "k must"),
        (np.zeros((4, 3)), 1, -1, "radius"),
    ],
)
def test_bad_arguments_are_named(points, k, radius, message):
    with pytest.raises(ValueError, match=message):
        ops.knn(points, k, radius)
