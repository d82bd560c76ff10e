import numpy as np
import pytest

from octoseg import Scan, Segmenter
from octoseg.errors import SettingsError
from octoseg.pipeline.picking import picker as picker_module
from octoseg.scenes.catalogue import Catalogue
from octoseg.training import clicks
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
    assert picker.likeliest_class(picker.pick([sofa[0]])) == "sofa"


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


def test_a_large_scan_is_prepared_only_around_the_click(suburb, monkeypatch):
    points = suburb[0].local_points
    segmenter = Segmenter(Scan.of_points(np.vstack([points, points + (500, 0, 0)])), "aerial")
    roof = np.flatnonzero(suburb[1].semantic == suburb[1].classes.index("building"))[0]
    whole = segmenter.picker()
    monkeypatch.setattr(picker_module, "WHOLE_SCAN_VOXELS", 0)
    partial = segmenter.picker()
    for click in (roof, roof + len(points)):
        expected = whole.pick([click])
        found = partial.pick([click])
        assert len(np.intersect1d(expected, found)) > 0.95 * len(np.union1d(expected, found))
        assert len(partial.region.points) <= len(points)


def test_clicks_on_nothing_give_nothing_and_wrong_ones_are_refused():
    picker = Segmenter(Scan.of_points([[0, 0, 0], [np.nan] * 3]), "indoor").picker()
    assert (picker.pick([0]).tolist(), len(picker.pick([1])), len(picker.pick([]))) == ([0], 0, 0)
    with pytest.raises(SettingsError, match="from 0 to 1"):
        picker.pick([2])


def test_its_networks_can_be_trained_again(room):
    networks = clicks.train_networks(Catalogue(), scenes=3, rounds=2)
    picker = Segmenter(room[0], "indoor").picker(networks=networks)
    assert mean_ious(picker, *room, ("chair", "sofa", "table"), count=1)[0] > 0.5
