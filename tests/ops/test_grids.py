from itertools import product

import numpy as np
import pytest
import torch

from octoseg.ops import cells, morton
from octoseg.ops.neighbours import coarsen, neighbour_map
from octoseg.ops.peaks import nearest_peaks
from octoseg.ops.rays import cast_rays
from tests.ops.clouds import CLOUDS, same_groups


def test_keys_round_trip(every_build):
    where = torch.randint(
        morton.LAST_CELL + 1, (500, 3), generator=torch.Generator().manual_seed(0)
    )
    assert torch.equal(morton.decode(morton.encode(where)), where.int())


@pytest.mark.parametrize("bits", [5, 40, 63])
def test_sorting_is_stable(bits):
    random = np.random.default_rng(0)
    values = random.choice(random.integers(0, 2**bits - 9, 300), 5000) + random.integers(0, 9, 5000)
    ordered, order = morton.sort_keys(torch.from_numpy(values))
    np.testing.assert_array_equal(order, values.argsort(kind="stable"))
    np.testing.assert_array_equal(ordered, np.sort(values))


@pytest.mark.parametrize("name", [name for name in CLOUDS if name != "absurd outliers"])
def test_voxels_equal_rounding_down(every_build, name):
    points = CLOUDS[name] - 0.3
    grid = cells.voxelize(torch.from_numpy(points), 0.07)
    rounded = np.floor(points.astype(float) / 0.07 + cells.WALL_SHIFT)
    assert same_groups(grid.cell_of_item, np.unique(rounded, axis=0, return_inverse=True)[1])
    means = [
        points[grid.cell_of_item.numpy() == cell].mean(0, dtype=float) for cell in range(len(grid))
    ]
    np.testing.assert_allclose(
        grid.means(torch.from_numpy(points)), np.reshape(means, (-1, 3)), rtol=1e-6
    )


@pytest.mark.parametrize("count", [0, 1, 300, 6000])
def test_maps_equal_a_dictionary(every_build, count):
    where = torch.randint(24, (count, 3), generator=torch.Generator().manual_seed(0))
    where[: count // 50] += morton.LAST_CELL - 23
    keys = morton.encode(where).unique()
    occupied = morton.decode(keys).tolist()
    index = {tuple(cell): at for at, cell in enumerate(occupied)}
    assert neighbour_map(keys).tolist() == [
        [index.get((x + a, y + b, z + c), -1) for x, y, z in occupied]
        for a, b, c in product((-1, 0, 1), repeat=3)
    ]
    step = coarsen(keys)
    assert step.children.tolist() == [
        [
            index.get((2 * x + a, 2 * y + b, 2 * z + c), -1)
            for x, y, z in morton.decode(step.keys).tolist()
        ]
        for a, b, c in product((0, 1), repeat=3)
    ]
    assert torch.equal(step.keys[step.parents.amax(0)], keys >> 3)


def test_rays_equal_trying_every_triangle():
    random = np.random.default_rng(0)
    triangles = random.random((300, 1, 3)) + random.normal(0, 0.12, (300, 3, 3))
    origins = random.random((200, 3))
    directions = random.normal(size=(200, 3))
    porous = random.random(300) < 0.5
    distances, hits = cast_rays(triangles, porous, origins, directions, returns=3)
    for origin, direction, ray_distances, ray_hits in zip(
        origins, directions, distances, hits, strict=True
    ):
        edges = [
            np.tile(-direction, (300, 1)),
            *(triangles[:, 1:] - triangles[:, :1]).swapaxes(0, 1),
        ]
        along, u, v = np.linalg.solve(np.stack(edges, 2), (origin - triangles[:, 0])[..., None]).T[
            0
        ]
        met = [t for t in along.argsort() if min(along[t], u[t], v[t], 1 - u[t] - v[t]) > 0]
        met = [t for at, t in enumerate(met[:3]) if porous[met[:at]].all()]
        assert ray_hits.tolist() == met + [-1] * (3 - len(met))
        np.testing.assert_allclose(ray_distances[: len(met)], along[met], atol=1e-4)


def test_votes_climb_to_their_own_peak_across_a_thin_bridge():
    random = np.random.default_rng(0)
    knots = [random.normal((x, 0, 0), 0.2, (500, 3)) for x in (0, 4)]
    points = torch.tensor(np.vstack([*knots, np.linspace((0, 0, 0), (4, 0, 0), 40)])).float()
    peaks = nearest_peaks(points, 0.6)
    assert (peaks[:500, 0].abs() < 0.6).all() and ((peaks[500:1000, 0] - 4).abs() < 0.6).all()
    order = torch.from_numpy(random.permutation(len(points)))
    assert torch.equal(nearest_peaks(points[order], 0.6), peaks[order])
