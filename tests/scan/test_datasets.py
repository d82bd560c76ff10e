import numpy as np
import pytest

import octoseg
from octoseg.errors import ScanError
from octoseg.formats.folders import output_name, scans_in
from octoseg.labels.labels import stored_labels
from tests.scan.datasets import MAKERS, scene


@pytest.mark.parametrize(
    ("dataset", "held_out", "objects"),
    [
        ("scannet", "scene0011_00.ply", ["chair", "otherfurniture"]),
        ("s3dis", "Area_5_office_1.ply", ["chair", "clutter", "floor"]),
        ("stpls3d", "5_points_GTv3.ply", ["vehicle"] * 12),
    ],
)
def test_scenes_splits_and_labels(tmp_path, dataset, held_out, objects):
    root = MAKERS[dataset](tmp_path)
    assert [output_name(path) for path in scans_in(root, "validation")] == [held_out]
    assert sorted(scans_in(root, "train") + scans_in(root, "validation")) == scans_in(root)
    for path in scans_in(root):
        scan = octoseg.read(path)
        labels = stored_labels(scan)
        assert scan.dataset == dataset and scan.colors is not None
        assert sorted(labels.classes[entry.semantic] for entry in labels.instances) == objects
        assert min(entry.points for entry in labels.instances) == 150


def test_stray_bytes_change_no_value(tmp_path):
    scan = octoseg.read(MAKERS["s3dis"](tmp_path) / "Area_1" / "office_1")
    np.testing.assert_array_equal(
        np.column_stack([scan.fields[axis] for axis in "xyz"]), scene(0)[0]
    )


def test_a_broken_scene_is_named(tmp_path):
    room = MAKERS["s3dis"](tmp_path) / "Area_1" / "office_1"
    (room / "Annotations" / "chair_1.txt").write_text("1 2 3 4 5 6\n1 2 three 4 5 6\n")
    with pytest.raises(ScanError, match=r"office_1: chair_1.txt: .*three"):
        octoseg.read(room)
