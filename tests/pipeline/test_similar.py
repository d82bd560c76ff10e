import numpy as np
import pytest
import torch

from octoseg import Scan, Segmenter
from octoseg.errors import SettingsError
from octoseg.ops.cells import voxelize
from octoseg.ops.morton import decode
from octoseg.pipeline.similar.likeness import smoothed
from octoseg.pipeline.similar.sites import Sites
from tests.benchmarks.small_objects import matches
from tests.training.novelties import lawn_with_heaps


def test_one_heap_finds_those_of_its_colour_first():
    scan, truth = lawn_with_heaps(count=5, seed=0)
    example, excluded = (np.flatnonzero(truth.instance == number) for number in (1, 2))
    found = Segmenter(scan, "aerial").find_similar([example], exclude=excluded, most=8)
    assert sorted(matches([entry.points for entry in found[:3]], truth.instance)) == [3, 4, 5]
    assert sorted(found, key=lambda entry: -entry.similarity) == found
    points = np.concatenate([example, excluded, *(entry.points for entry in found)])
    assert len(np.unique(points)) == len(points)


def test_it_needs_an_example_and_something_else():
    segmenter = Segmenter(Scan.of_points(np.eye(3)), "indoor")
    assert segmenter.find_similar([[0, 1, 2]]) == []
    with pytest.raises(SettingsError, match="at least one example"):
        segmenter.find_similar([[]])
    with pytest.raises(SettingsError, match="from 0 to 2"):
        segmenter.find_similar([[3]])


def test_smoothing_is_the_mean_over_the_cells_around():
    generator = torch.Generator().manual_seed(0)
    keys = voxelize(torch.rand(300, 3, generator=generator), 0.1).keys
    values = torch.rand(len(keys), 2, generator=generator)
    cells = (decode(keys) // 2).float()
    is_near = (torch.cdist(cells, cells, p=torch.inf) <= 1).float()
    expected = is_near @ values / is_near.sum(dim=1, keepdim=True)
    torch.testing.assert_close(smoothed(values, keys, levels_up=1), expected)


@pytest.mark.parametrize("seed", range(4))
def test_a_box_of_sites_is_what_a_plain_search_gives(seed):
    rng = np.random.default_rng(seed)
    points = torch.from_numpy(rng.normal(0, 3, (5000, 3)).astype(np.float32))
    is_used = torch.from_numpy(rng.random(5000) < 0.9)
    sites = Sites(points, voxel_size=2.0, is_used=is_used)
    box = rng.normal(0, 1, 3) + np.array([[-1], [1]]) * rng.uniform(0.5, 4**seed + 1, 3)
    places = sites.positions.numpy()
    expected = np.flatnonzero(((places >= box[0]) & (places <= box[1])).all(axis=1))
    np.testing.assert_array_equal(sites.inside(box), expected)
    sample = sites.inside(box, most=200)
    assert len(sample) <= 230 and np.isin(sample, expected).all()
    held = is_used.numpy().copy()
    held[held] = np.isin(sites.at(points[is_used]), expected)
    np.testing.assert_array_equal(np.sort(sites.points_of(expected)), np.flatnonzero(held))
