import numpy as np
import pytest
import torch

from octoseg import Scan, Segmenter
from octoseg.errors import SettingsError
from octoseg.pipeline.picking import hints
from octoseg.pipeline.picking.sites import Sites
from tests.benchmarks.clicks import simulate
from tests.training.novelties import scan_with_novelties


def mean_ious(picker, scan, truth, names, count=3):
    ids = [instance.id for instance in truth.instances if truth.classes[instance.semantic] in names]
    rows = [simulate(picker.pick, scan.local_points, truth.instance == n, count) for n in ids[:8]]
    return np.array(rows)[..., 0].mean(axis=0)


@pytest.fixture(scope="module")
def picker(room):
    return Segmenter(room[0], "indoor").picker()


def test_a_click_gives_the_object_and_its_class(room, picker):
    assert mean_ious(picker, *room, ("chair", "sofa", "table"))[0] > 0.8
    sofa = np.flatnonzero(room[1].semantic == room[1].classes.index("sofa"))
    assert picker.likeliest_class(picker.pick([sofa[0]]), clicked=sofa[0]) == "sofa"


def test_clicks_need_no_trained_model(room):
    picker = Segmenter(room[0], "generic").picker()
    assert mean_ious(picker, *room, ("chair", "sofa", "table"))[-1] > 0.85


def test_more_clicks_add_and_cut(room, picker):
    truth = room[1]
    furniture = [truth.classes.index(name) for name in ("sofa", "table", "cabinet", "shelf")]
    sizes = np.bincount(truth.instance[np.isin(truth.semantic, furniture)])
    first, second = (np.flatnonzero(truth.instance == number) for number in np.argsort(-sizes)[:2])
    both = picker.pick([first[0], second[0]])
    assert np.isin(first, both).mean() > 0.5 < np.isin(second, both).mean()
    far = first[
        np.abs(room[0].local_points[first] - room[0].local_points[first[0]]).sum(1).argmax()
    ]
    assert far not in (cut := picker.pick([first[0]], [far])) and first[0] in cut


# To `generic`, a cone's foot plate, which is a third of it, is ground. So its bound is lower.
@pytest.mark.parametrize(("model", "least_iou"), [("indoor", 0.7), ("generic", 0.6)])
def test_it_works_on_a_class_that_the_model_does_not_know(model, least_iou):
    scan, truth = scan_with_novelties("indoor", seed=0)
    assert mean_ious(Segmenter(scan, model).picker(), scan, truth, ("cone",))[-1] > least_iou


def test_a_large_scan_is_run_only_around_the_click(suburb, monkeypatch):
    scan, truth = suburb
    whole = Segmenter(scan, "aerial").picker()
    monkeypatch.setattr(hints, "QUICK_VOXELS", 0)
    segmenter = Segmenter(scan, "aerial")
    local = segmenter.picker()
    before, after = (
        mean_ious(picker, scan, truth, ("building",), count=1) for picker in (whole, local)
    )
    assert after > before - 0.05 > 0.7
    assert not segmenter.seconds


@pytest.mark.parametrize("radius", [0.4, 2, 9])
def test_the_voxels_suit_the_object(radius):
    """A dome on a plain, from far smaller than the model's voxels would show to far larger."""
    plan = np.random.default_rng(0).uniform(-5 * radius, 5 * radius, (20_000, 2))
    heights = np.sqrt((radius**2 - np.square(plan).sum(axis=1)).clip(0))
    scan = Scan.of_points(np.column_stack([plan, heights]))
    pick = Segmenter(scan, "aerial").picker().pick
    assert simulate(pick, scan.local_points, heights > 0, clicks=3, link=radius / 4)[-1][0] > 0.8


def test_one_click_takes_a_stone_smaller_than_the_models_voxels_and_not_the_ground():
    plan = np.random.default_rng(0).uniform(-12, 12, (90_000, 2))
    heights = 0.8 * np.sqrt((0.35**2 - np.square(plan).sum(axis=1)).clip(0))
    scan = Scan.of_points(np.column_stack([plan, heights]))
    pick = Segmenter(scan, "aerial").picker().pick
    assert simulate(pick, scan.local_points, heights > 0, clicks=1, link=0.2)[0][0] > 0.6


def test_taking_a_click_back_gives_the_same_points_again(room, picker):
    first = picker.pick([100])
    assert 5000 in picker.pick([100, 5000])
    np.testing.assert_array_equal(picker.pick([100]), first)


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


def test_clicks_on_nothing_give_nothing_and_wrong_ones_are_refused():
    picker = Segmenter(Scan.of_points([[0, 0, 0], [np.nan] * 3]), "indoor").picker()
    assert (picker.pick([0]).tolist(), len(picker.pick([1])), len(picker.pick([]))) == ([0], 0, 0)
    with pytest.raises(SettingsError, match="from 0 to 1"):
        picker.pick([2])
    assert len(Segmenter(Scan.of_points([[np.nan] * 3]), "indoor").picker().pick([0])) == 0
