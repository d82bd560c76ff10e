"""The shipped models keep their accuracy on real scans that they never trained on."""

import numpy as np
import pytest

import octoseg
from octoseg.metrics.evaluation import Prediction, evaluate
from octoseg.metrics.truth import TruthOptions
from tests.benchmarks.accuracy import ROOMS, aerial_scores, indoor_scores

# The labels in the scans' own files, whose last class covers three of a model's.
ROOM_CLASSES = ("floor", "wall", "chair", "table", "sofa", "bed")
ROOM_TRUTH = TruthOptions(
    classes={code: (name,) for code, name in enumerate(ROOM_CLASSES, start=1)}
    | {7: ("cabinet", "shelf", "counter")}
)


@pytest.mark.parametrize(("method", "allowance"), [("softgroup", 0), ("dyco3d", 0.05)])
def test_check_scans(shared, all_rotations, method, allowance):
    scores = indoor_scores(shared / "scans", "indoor", "as it is", method=method)
    scores |= aerial_scores(shared / "scans", "aerial", "as it is", method=method)
    floors = {
        "furniture AP50": 0.7,
        "ground IoU": 0.95,
        "shrub+tree IoU": 0.85,
        "building IoU": 0.85,
        "building AP50": 0.75,
        "oaks AP50": 0.6,
    }
    assert {
        name: scores[name] for name, floor in floors.items() if scores[name] < floor - allowance
    } == {}


def test_storeys_far_above_zero(shared):
    rooms = [octoseg.read(shared / "scans/indoor" / f"{room}.laz") for room in ROOMS]
    points = []
    instances = []
    for storey, room in enumerate(rooms):
        floor = np.median(room.local_points[room.fields["semantic"] == 1, 2])
        points.append(room.local_points + np.array([0, 0, 412 + 3.4 * storey - floor]))
        ids = room.fields["instance"].astype(int)
        instances.append(np.where(ids > 0, ids + 1000 * storey, 0))
    house = octoseg.Scan.of_points(
        np.vstack(points),
        instance=np.concatenate(instances),
        semantic=np.concatenate([room.fields["semantic"] for room in rooms]),
    )
    result = octoseg.Segmenter(house).run()
    assert result.model == "indoor"
    scores = evaluate([(Prediction.of(result), house)], ROOM_TRUTH)
    assert scores["pooled"]["AP50"] > 0.65


def test_a_hillside(shared):
    suburb = octoseg.read(shared / "scans/aerial/suburb.laz")
    points = suburb.local_points.copy()
    points[:, 2] += 0.3 * points[:, 0] + 4 * np.sin(points[:, 1] / 30)
    hill = octoseg.Scan.of_points(points, classification=suburb.fields["classification"])
    result = octoseg.Segmenter(hill).run()
    scores = evaluate([(Prediction.of(result), hill)], TruthOptions())["classes"]
    assert scores["ground"]["IoU"] > 0.9 and scores["building"]["IoU"] > 0.8
