import numpy as np
import pytest
import torch

from octoseg import Scan, Segmenter
from octoseg.errors import SettingsError
from octoseg.ops.cells import voxelize
from octoseg.ops.morton import decode
from octoseg.pipeline.similar.likeness import smoothed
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
