"""The check rooms' labels load onto the right points, and score as documented."""

from dataclasses import replace

import laspy
import numpy as np
import pytest

import octoseg
from octoseg.labels.labels import Labels
from tests.benchmarks.rooms.labels import (
    BACKGROUND,
    FOLDER,
    NAMES,
    UNKNOWN,
    VOID,
    Room,
    load_room,
    load_rooms,
    save_room,
)
from tests.benchmarks.rooms.scores import ANY, CLASSES, SCORED_AS, score_rooms

# A strip of points, in parts: each has an instance and a number of points.
PARTS = {
    "chair": (1, 200),
    "shelf": (2, 200),
    "door": (3, 200),
    "unknown": (4, 200),
    "cup": (5, 50),
    "void": (VOID, 400),
    "wall": (BACKGROUND, 400),
}
PART_OF_POINT = np.repeat(list(PARTS), [size for _, size in PARTS.values()])
POINTS = np.arange(len(PART_OF_POINT))[:, None] * [0.03, 0, 0]
STRIP = Room(
    name="strip",
    scan=octoseg.Scan.of_points(POINTS),
    instance=np.array([PARTS[part][0] for part in PART_OF_POINT]),
    classes=("chair", "shelf", "door", UNKNOWN, "object"),
)
RIGHT = [("chair", ["chair"]), ("cabinet", ["shelf"]), ("door", ["door"]), ("sofa", ["unknown"])]


def labels_of(predictions):
    """Of (class, parts) pairs, the most confident first."""
    instance = np.zeros(len(POINTS), dtype=np.int32)
    for number, (_, parts) in enumerate(predictions, start=1):
        instance[np.isin(PART_OF_POINT, parts)] = number
    classes = ("unlabelled", *(name for name, _ in predictions))
    return Labels(instance, semantic=instance, confidence=1 - instance / 10, classes=classes)


def ap50(predictions):
    scores = score_rooms([STRIP], lambda scan: labels_of(predictions), headings=1)
    return [scores[name].ap50 for name in ("furniture", "fittings", ANY)]


def test_small_objects_are_not_counted_and_unknown_ones_only_as_any_object():
    scores = score_rooms([STRIP], lambda scan: labels_of([]), headings=1)
    assert {name: score.objects for name, score in scores.items()} == {
        ANY: 4,
        "furniture": 2,
        "fittings": 1,
        "chair": 1,
        "cabinet": 1,
        "door": 1,
    }


@pytest.mark.parametrize(
    ("predictions", "expected"),
    [
        (RIGHT, [1, 1, 1]),
        ([("chair", ["void"]), ("chair", ["cup"]), *RIGHT], [1, 1, 1]),
        ([("chair", ["chair", "void"]), *RIGHT[1:]], [1, 1, 1]),
        ([*RIGHT[1:], ("chair", ["chair", "wall"])], [0.5, 1, 0.75]),
        ([*RIGHT[1:], ("stool", ["chair"])], [0.5, 1, 1]),
        ([], [0, 0, 0]),
    ],
)
def test_scores(predictions, expected):
    assert ap50(predictions) == pytest.approx(expected)


def test_a_prediction_on_the_background_is_false():
    furniture, fittings, any_object = ap50([("chair", ["wall"]), *RIGHT])
    assert furniture < 1
    assert fittings == 1
    assert any_object < 1


def test_the_score_is_a_mean_over_rotations():
    def segment(scan):
        is_unrotated = np.ptp(scan.local_points[:, 1]) == 0
        return labels_of(RIGHT if is_unrotated else [])

    assert score_rooms([STRIP], segment, headings=4)[ANY].ap50 == 0.25


def test_dense_points_count_once():
    dense = replace(STRIP, scan=octoseg.Scan.of_points(POINTS / 100))
    assert len(dense.scored) == 25


def test_labels_load_only_onto_the_points_that_were_labelled(tmp_path):
    def write(points):
        las = laspy.create()
        las.xyz = points
        las.write(path)

    path = tmp_path / "strip.las"
    points = np.random.default_rng(0).random(POINTS.shape) * [5, 4, 2.5]
    write(points)
    save_room(path, STRIP.instance, STRIP.classes, folder=tmp_path)
    room = load_room(path, folder=tmp_path)
    assert np.array_equal(room.instance, STRIP.instance)
    assert room.classes == STRIP.classes
    for others in (points[::-1], points[1:]):
        write(others)
        with pytest.raises(ValueError, match="not those that were labelled"):
            load_room(path, folder=tmp_path)


@pytest.mark.parametrize("name", NAMES)
def test_each_stored_instance_has_points_and_a_class(name):
    with np.load(FOLDER / f"{name}.npz") as stored:
        assert set(stored["classes"]) <= {*CLASSES, *SCORED_AS, UNKNOWN}
        ids = set(np.unique(stored["instance"])) - {BACKGROUND, VOID}
        assert ids == set(range(1, len(stored["classes"]) + 1))


def test_a_real_room_keeps_its_authors_outlines_from_the_model(shared):
    (room,) = load_rooms(shared / "scans", names=["laser_meeting"])
    outlines = octoseg.read(shared / "scans/indoor/laser_meeting.laz").fields["instance"]
    is_chair = np.isin(room.instance, np.flatnonzero(np.array(room.classes) == "chair") + 1)
    assert np.mean(room.instance[is_chair] == outlines[is_chair]) > 0.99
    assert "instance" not in room.scan.fields
