import json

import numpy as np
import pytest

import octoseg
from octoseg.errors import ScanError
from octoseg.exports import export
from octoseg.formats.folders import scans_in
from octoseg.labels.labels import Labels, stored_labels

RNG = np.random.default_rng(0)
ROWS = (RNG.random((12, 4)) * (40, 40, 3, 0.9) + (100, 0, 0, 0)).astype("<f4")
# Id 3 is a car's and a person's, and id 9 has no class.
CLASSES = np.array([10, 10, 30, 30, 252, 252, 40, 40, 50, 0, 0, 0])
IDS = np.array([3, 3, 3, 3, 7, 7, 0, 0, 0, 9, 0, 0])


@pytest.fixture
def sequence(tmp_path):
    for name in ("velodyne", "labels"):
        (tmp_path / "00" / name).mkdir(parents=True)
    ROWS.tofile(tmp_path / "00/velodyne/0.bin")
    (IDS << 16 | CLASSES).astype("<u4").tofile(tmp_path / "00/labels/0.label")
    return tmp_path / "00"


@pytest.fixture(params=["segment", "segment20", "segment200"])
def room(tmp_path, request):
    arrays = {
        "coord": ROWS[:, :3],
        "normal": ROWS[:, 1:].astype("f2"),
        "color": (ROWS[:, :3] // 1).astype("f4"),
        "pose": np.eye(4),
        request.param: np.where(CLASSES, CLASSES // 10 - 1, -100).astype("i2")[:, None],
        "instance": (IDS - 1).astype("i2"),
    }
    (tmp_path / "room").mkdir()
    for name, values in arrays.items():
        np.save(tmp_path / "room" / name, values)
    return tmp_path / "room"


def arrays_in(folder):
    return {path.stem: np.load(path) for path in folder.glob("*.npy")}


def project_on(path, tmp_path):
    """Reopened, so that it must have found the same files again."""
    scan = octoseg.read(path)
    with octoseg.Project.create(tmp_path / "work.octoseg", scan) as project:
        project.accept(stored_labels(scan))
    return octoseg.Project.open(project.path)


@pytest.mark.parametrize("opened", ["velodyne/0.bin", "labels/0.label"])
def test_an_unedited_kitti_export_is_the_same_bytes(sequence, tmp_path, opened):
    with project_on(sequence / opened, tmp_path) as project:
        assert len(project.labels.instances) == 4
        project.export(tmp_path / "out.label")
        with pytest.raises(ScanError, match="is the input"):
            project.export(sequence / "labels/0.label")
    assert (tmp_path / "out.label").read_bytes() == (sequence / "labels/0.label").read_bytes()
    assert (tmp_path / "out.bin").read_bytes() == ROWS.tobytes()


def test_kitti_edits_change_only_their_points(sequence, tmp_path):
    with project_on(sequence / "velodyne/0.bin", tmp_path) as project:
        project.rename_class("class 10", "car")
        project.add_to(3, [6])
        number = project.add_instance([10], "cone")
        project.export(tmp_path / "out.label")
    expected = IDS << 16 | CLASSES
    expected[[6, 10]] = [3 << 16 | 10, number << 16 | 253]
    np.testing.assert_array_equal(np.fromfile(tmp_path / "out.label", "<u4"), expected)
    assert {"car", "cone"} < set(octoseg.read(tmp_path / "out.bin").classes)


def test_a_kitti_scan_opens_without_labels_and_another_programs_bin_does_not(sequence):
    (sequence / "labels/0.label").unlink()
    scan = octoseg.read(*scans_in(sequence))
    assert len(scan) == 12 and stored_labels(scan) is None
    (sequence / "cloud.bin").write_bytes(b"CCB2" + bytes(60))
    with pytest.raises(ScanError, match="not a KITTI scan"):
        octoseg.read(sequence / "cloud.bin")


def test_an_unedited_pointcept_export_has_the_same_arrays(room, tmp_path):
    with project_on(room, tmp_path) as project:
        project.export(tmp_path / "out", layout="pointcept")
    before = arrays_in(room)
    after = arrays_in(tmp_path / "out")
    assert after.keys() == before.keys()
    for name, values in before.items():
        np.testing.assert_array_equal(after[name], values, strict=True)


def test_pointcepts_class_list_is_indexed_by_its_array(room, tmp_path):
    scan = octoseg.read(room)
    semantic = np.arange(12, dtype=np.int32) % 3
    labels = Labels(semantic, semantic, np.ones(12), ("unlabelled", "chair", "table"))
    export(scan, labels, tmp_path / "out", layout="pointcept")
    names = json.loads((tmp_path / "out/octoseg.json").read_text())["classes"]
    segment = np.load(tmp_path / "out/segment.npy").ravel()
    assert names == ["chair", "table"] and segment[1:3].tolist() == [0, 1] and segment[0] < 0


def test_a_pointcept_export_of_0_2_0_keeps_its_names(room):
    note = {"classes": ["unlabelled", "chair", "floor", "lamp"], "fields": []}
    (room / "octoseg.json").write_text(json.dumps(note))
    labels = stored_labels(octoseg.read(room))
    assert [labels.classes[index] for index in labels.semantic[[0, 2]]] == ["chair", "lamp"]


def test_points_that_another_program_has_moved_outrank_our_table(tmp_path):
    scan = octoseg.Scan.of_points(ROWS[:, :3].astype(float) + 7e5)
    blank = Labels(*np.zeros((3, 12), np.int32), ("unlabelled",))
    export(scan, blank, tmp_path / "out", layout="pointcept")
    assert octoseg.read(tmp_path / "out").fields["x"].min() > 7e5
    np.save(tmp_path / "out/coord.npy", ROWS[::-1, :3])
    np.testing.assert_array_equal(octoseg.read(tmp_path / "out").fields["x"], ROWS[::-1, 0])
