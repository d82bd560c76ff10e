import numpy as np
import pytest

from octoseg import Scan
from octoseg.labels.instances import Instances
from octoseg.labels.labels import Labels
from octoseg.metrics.boxes import LEAST_IOU, BoxMatches, box_average_precision
from octoseg.metrics.coverage import coverage_summary
from octoseg.metrics.evaluation import Prediction, evaluate
from octoseg.metrics.overlaps import Overlaps
from octoseg.metrics.precision import precision_summary
from octoseg.metrics.truth import TruthOptions


def test_average_precision_matches_the_authors_scorer(shared):
    recorded = dict(np.load(shared / "parity" / "average_precision.npz"))
    scenes = []
    for number, (classes, ids) in enumerate(
        zip(recorded["true_class"], recorded["true_instance"], strict=True)
    ):
        in_scene = recorded["mask_scene"] == number
        found = Instances(
            *recorded["masks"][in_scene].nonzero(),
            recorded["mask_class"][in_scene],
            recorded["mask_confidence"][in_scene],
        )
        true = Instances.of_labels((classes.astype(int) * 1000 + ids) * (classes > 0), classes)
        scenes.append(Overlaps.between(found, true, classes == 0))
    scores = [list(precision_summary(scenes, [label]).values()) for label in (1, 2, 3)]
    np.testing.assert_allclose(scores, recorded["expected"], atol=1e-6)


def score(**options):
    """Ten points a unit along x. True chairs on 0-10 and 10-30; predicted on 0-9, 10-14, 30-40."""
    x = np.arange(400) / 10
    points = np.column_stack([x, x % 0.2, x % 0.3])
    true = np.select([x < 10, x < 30], [7, 9])
    truth = Scan.of_points(points, object=true, kind=np.where(true, 3, 1))
    found = np.select([x < 9, (x >= 10) & (x < 14), x >= 30], [1, 2, 3]).astype(np.int32)
    labels = Labels(
        found,
        np.where(found, 2, 1),
        np.array([0, 0.7, 0.5, 0.9])[found],
        ("unlabelled", "floor", "chair"),
    )
    return evaluate(
        [(Prediction.of(labels), truth)],
        TruthOptions("object", "kind", {3: ("chair",)}, **options),
        10,
    )


def test_every_measure_on_a_case_worked_by_hand():
    scores = score()
    chair = scores["classes"]["chair"]
    mean = scores["mean"]
    assert chair["objects"] == 2 and chair["IoU"] == pytest.approx(130 / 400)
    assert chair["AP50"] == pytest.approx(0.125)  # a miss, then a hit: from (0, 0) to (0.5, 0.5)
    assert chair["box AP50"] == pytest.approx(0.25)
    assert [mean[name] for name in ("mCov", "mWCov", "mPrec", "mRec")] == pytest.approx(
        [0.55, 1.3 / 3, 1 / 3, 0.5]
    )


def test_a_prediction_on_void_points_is_excused():
    assert score(void=(1,))["pooled"]["AP50"] == pytest.approx(0.5)


def test_asprs_classes_give_buildings_and_one_class_of_vegetation():
    points = np.column_stack([np.r_[0:10:0.1, 20:30:0.1, 40:60:0.1], np.zeros((400, 2))])
    truth = Scan.of_points(points, classification=np.repeat([6, 6, 3, 5], 100))
    labels = Labels(
        np.repeat([1, 2, 0, 0], 100),
        np.repeat([1, 1, 2, 3], 100),
        np.ones(400),
        ("unlabelled", "building", "tree", "shrub"),
    )
    rows = evaluate([(Prediction.of(labels), truth)], TruthOptions())["classes"]
    assert rows["shrub+tree"] == {"IoU": 1} and (
        rows["building"]["objects"],
        rows["building"]["AP"],
    ) == (2, 1)


def test_boxes_match_as_when_every_pair_is_tried():
    random = np.random.default_rng(0)
    lows = random.uniform(0, 6, (2, 300, 3))
    highs = lows + np.exp(random.uniform(-0.5, 1.5, lows.shape))
    classes = random.integers(2, size=(2, 300))
    points = np.stack([lows, highs], 2).reshape(-1, 3)
    predicted, true = (
        Instances(np.arange(600) // 2, np.arange(600) + 600 * side, classes[side], np.ones(300))
        for side in (0, 1)
    )
    found = BoxMatches.between(predicted, true, points)
    sides = np.minimum(highs[0, :, None], highs[1]) - np.maximum(lows[0, :, None], lows[1])
    shared = sides.clip(0).prod(axis=2)
    volumes = (highs - lows).prod(axis=2)
    ious = shared / (volumes[0, :, None] + volumes[1] - shared) * np.equal.outer(*classes)
    counts = ious.max(axis=1) > LEAST_IOU
    assert counts.sum() > 50 and (found.ious[~counts] <= LEAST_IOU).all()
    np.testing.assert_array_equal(found.truths[counts], ious.argmax(axis=1)[counts])
    np.testing.assert_allclose(found.ious[counts], ious.max(axis=1)[counts])


def test_box_ap_and_coverage_leave_out_true_fragments():
    points = np.random.default_rng(0).random((230, 3))
    true_ids = np.repeat([1, 2, 3, 4], [200, 10, 10, 10])
    points[:, 0] += 5 * true_ids
    classes = np.ones(230, int)
    true = Instances.of_labels(true_ids, classes)
    found = Instances.of_labels(np.where(true_ids < 3, true_ids, 0), classes, true_ids / 10)
    scores = [
        box_average_precision([BoxMatches.between(found, true, points, least)], 1, 0.5)
        for least in (1, 100)
    ]
    assert scores == [0.5, 1]
    overlaps = [Overlaps.between(found, true, np.zeros(230, bool))]
    assert coverage_summary(overlaps, [1])["mRec"] == 0.5
    assert set(coverage_summary(overlaps, [1], 100).values()) == {1}
