"""Scans that come with the labels of a data set."""

from pathlib import Path

import numpy as np
import pytest

import octoseg
from octoseg.collection.collection import state_of

KITTI_LABELS = np.repeat(np.uint32([1 << 16 | 10, 40, 2 << 16 | 252, 0]), 10)
SEGMENT_20 = np.repeat(np.int16([0, 4, 17, -1]), 10)


@pytest.fixture
def kitti(run):
    for name in ("velodyne", "labels"):
        Path("seq", name).mkdir(parents=True)
    np.random.default_rng(0).random((40, 4), np.float32).tofile("seq/velodyne/0.bin")
    KITTI_LABELS.tofile("seq/labels/0.label")
    return "seq/labels/0.label"


@pytest.fixture
def pointcept(run):
    Path("room").mkdir()
    np.save("room/coord.npy", np.random.default_rng(0).random((40, 3), np.float32))
    np.save("room/segment20.npy", SEGMENT_20)
    return "room"


def test_a_schema_takes_a_files_classes_by_number(run, kitti):
    run("export", kitti, "-o", "out.label", "--schema", "semantickitti")
    np.testing.assert_equal(np.fromfile("out.label", "u4"), KITTI_LABELS)


def test_a_schema_that_lacks_a_files_number_is_refused(run, kitti):
    assert "no class of the number 40" in run(
        "export", kitti, "-o", "out.label", "--schema", "s3dis"
    )
    assert not Path("out.label").exists()


def test_class_numbers_survive_another_format(run, kitti):
    run("export", kitti, "-o", "out.laz")
    run("export", "out.laz", "-o", "out.label")
    np.testing.assert_equal(np.fromfile("out.label", "u4"), KITTI_LABELS)


@pytest.mark.parametrize(
    ("schema", "array", "expected"),
    [("scannet20", "segment20", [0, 4, 17, -1]), ("scannet20-nyu40", "segment", [1, 5, 34, -1])],
)
def test_segment20_has_scannets_classes(run, pointcept, schema, array, expected):
    run("export", pointcept, "-o", "out", "--layout", "pointcept", "--schema", schema)
    assert np.load(f"out/{array}.npy")[::10].tolist() == expected
    assert Path("out/segment.npy").exists() == (array == "segment")


def test_further_labels_of_a_point_are_kept(run, pointcept):
    several = np.column_stack([SEGMENT_20, SEGMENT_20[::-1]])
    np.save("room/segment.npy", several)
    run("export", pointcept, "-o", "out", "--layout", "pointcept")
    np.testing.assert_equal(np.load("out/segment.npy"), several)


def test_an_edit_in_a_collection_leaves_the_data_sets_other_labels(run, kitti):
    (member,) = octoseg.Collection.create("seq", "semantickitti").members
    with member.open() as project:
        project.paint([39], "road")
    assert state_of(member.summary()) == "reviewed"
    run("export", "seq", "-o", "out", "--layout", "kitti")
    written = np.fromfile("out/sequences/00/labels/0.label", "u4")
    assert written.tolist() == [*KITTI_LABELS[:-1], 40]
