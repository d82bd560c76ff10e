import csv
import json
import os
from pathlib import Path

import laspy
import numpy as np
import pytest

import octoseg
from octoseg.collection.boxes import oriented_box
from octoseg.collection.collection import state_of
from octoseg.collection.export import split_of
from octoseg.labels.checks import Suspect, check_instances
from octoseg.labels.labels import Labels, blank_labels
from octoseg.project.store import Store
from tests.collection.conftest import PREDICTED, SCHEMA


def statuses(output):
    return [line.split(": ")[1] for line in output.splitlines()]


def test_states_and_shares_need_no_scan(collection):
    for member in collection.members:
        member.scan.unlink()
    summaries = [member.summary() for member in collection.members]
    assert list(map(state_of, summaries)) == ["started", "labelled", "new"]
    assert summaries[0].reviewed_share == 0.25
    store = Store(collection.members[0].project)
    store.update()  # as after a crash, the noted summary is out of date
    store.close()
    assert collection.members[0].summary() == summaries[0]


def test_accepting_all_finishes_a_scan(collection):
    with collection.members[1].open() as project:
        project.approve_all(least_confidence=0.6)
        assert project.summary.reviewed == 0
        project.approve_all()
        assert all(record.is_reviewed for record in project.labels.records.values())
    assert state_of(collection.members[1].summary()) == "reviewed"


def test_pointcept_has_a_folder_a_scan_with_boxes_around_its_points(run, collection):
    said = run("export", "rooms", "-o", "out", "--layout", "pointcept")
    assert statuses(said) == ["written", "written", "no labels"]
    assert json.loads(Path("out/classes.json").read_text())[0] == {
        "name": "seat",
        "id": 40,
        "instances": True,
    }
    for name in "ab":
        coord, segment, instance = (
            np.load(f"out/{name}/{array}.npy") for array in ("coord", "segment", "instance")
        )
        assert segment[::10].tolist() == [40, 40, 7, 3, -1]
        rows = list(csv.DictReader(Path("out", name, "boxes.csv").read_text().splitlines()))
        assert [(row["instance"], row["class"]) for row in rows] == [
            ("0", "40"),
            ("1", "40"),
            ("2", "7"),
        ]
        for row in rows:
            x, y, z, *sizes, yaw = map(float, list(row.values())[2:])
            turn = [[np.cos(yaw), -np.sin(yaw), 0], [np.sin(yaw), np.cos(yaw), 0], [0, 0, 1]]
            along = (coord[instance == int(row["instance"])] - (x, y, z)) @ turn
            np.testing.assert_allclose(np.abs(along).max(axis=0) * 2, sizes, atol=2e-3)


def test_kitti_has_only_its_own_files_and_validates_on_sequence_08(run, collection):
    run("export", "rooms", "-o", "out", "--layout", "kitti", "--validation", 0.5)
    for sequence in ("00", "08"):
        (label,) = Path("out/sequences", sequence, "labels").iterdir()
        (points,) = Path("out/sequences", sequence, "velodyne").iterdir()
        assert np.fromfile(points, "<f4").size == 4 * 50
        assert np.fromfile(label, "<u4")[::10].tolist() == [
            1 << 16 | 40,
            2 << 16 | 40,
            3 << 16 | 7,
            3,
            0,
        ]


def test_only_what_is_reviewed_on_request(run, collection):
    said = run("export", "rooms", "-o", "out", "--reviewed")
    assert statuses(said) == ["written", "no labels", "no labels"]
    written = laspy.read("out/a.laz")
    assert written.semantic[::10].tolist() == [0, 0, 7, 0, 0]
    (row,) = csv.DictReader(Path("out/boxes/a.csv").read_text().splitlines())
    assert float(row["z"]) == pytest.approx((written.z[20:30].min() + written.z[20:30].max()) / 2)


@pytest.mark.parametrize("layout", ["pointcept", "kitti", "ply"])
def test_it_resumes_and_replaces_only_its_own_untouched_files(run, collection, layout):
    def export(*options):
        return run("export", "rooms", "-o", "out", "--layout", layout, *options)

    export()
    with collection.members[0].open() as project:
        project.delete([1])
    assert statuses(export())[:2] == ["written", "already done"]
    collection.change_schema(collection.schema.changed("seat", id=41))
    assert statuses(export())[:2] == ["written", "written"]
    edited = next(Path("out").glob("**/b*/segment.npy" if layout == "pointcept" else "**/b.[pl]*"))
    edited.write_bytes(b"mine")
    assert "1 of 3 scans failed" in export() and "has been changed" in run.remarks
    assert edited.read_bytes() == b"mine"
    assert statuses(export("--overwrite"))[:2] == ["already done", "written"]


def test_another_programs_data_set_is_spared(run, collection):
    Path("out/a").mkdir(parents=True)
    Path("out/a/segment.npy").write_text("theirs")
    assert "1 of 3 scans failed" in run("export", "rooms", "-o", "out", "--layout", "pointcept")
    assert os.listdir("out/a") == ["segment.npy"] and Path("out/b/segment.npy").exists()


def test_a_scan_that_changes_sides_is_not_left_on_both(run, collection):
    run("export", "rooms", "-o", "out", "--layout", "pointcept")
    run("export", "rooms", "-o", "out", "--layout", "pointcept", "--validation", 0.5)
    homes = sorted(path.parents[1].name for path in Path("out").rglob("segment.npy"))
    assert homes == ["train", "val"]


def test_the_split_is_repeatable_and_a_new_scan_moves_at_most_one():
    names = [f"room {number}" for number in range(50)]
    split = split_of(names, 0.2)
    assert list(split.values()).count("val") == 10 and split == split_of(names[::-1], 0.2)
    assert sum(side != split_of([*names, "new"], 0.2)[name] for name, side in split.items()) <= 1


def test_a_folder_of_labelled_scans_exports_with_a_schema(run, folder, tmp_path):
    scan = octoseg.read(folder / "a.laz")
    octoseg.write(scan, PREDICTED, folder / "a.laz", overwrite_input=True)
    assert "give --schema" in run("export", "rooms", "-o", "out")
    run("export", "rooms", "-o", "out", "--schema", "scannet20-nyu40")
    assert laspy.read("out/a.laz").semantic[::10].tolist() == [5, 6, 7, 2, 1]


def test_segment_and_label_take_the_folders_schema(run, tmp_path, room):
    Path("rooms").mkdir()
    small = np.arange(0, len(room[0]), 3)
    octoseg.write(room[0].subset(small), blank_labels(len(small)), "rooms/one.laz")
    Path("mine.toml").write_text(SCHEMA)
    assert "one.octoseg: labelled" in run("label", "rooms", "--schema", "mine.toml")
    run("export", "rooms/one.laz", "-o", "from_project.laz")
    run("segment", "rooms/one.laz", "-o", "direct.label")
    direct = np.fromfile("direct.label", "<u4") & 0xFFFF
    assert {0, 3, 40} <= set(direct.tolist()) <= {0, 3, 7, 40}
    np.testing.assert_array_equal(laspy.read("from_project.laz").semantic, direct)


@pytest.mark.parametrize("count", [1, 2, 500])
def test_an_oriented_box_is_the_shapes_own(count):
    points = np.random.default_rng(0).random((count, 3)) * (4, 1, 2)
    turn = np.array([[np.cos(0.5), np.sin(0.5), 0], [-np.sin(0.5), np.cos(0.5), 0], [0, 0, 1]])
    centre, sizes, yaw = oriented_box(points @ turn + 9)
    if count == 500:
        np.testing.assert_allclose([*sizes, yaw], [4, 1, 2, 0.5], atol=0.03)
    else:
        np.testing.assert_allclose(
            [*centre, sizes[1]], [*(points.mean(0) @ turn + 9), 0], atol=1e-9
        )


def test_scraps_and_instances_in_pieces_are_found():
    rng = np.random.default_rng(0)
    chairs = [rng.random((2000, 3)) * 0.5 + (3 * index, 0, 0) for index in range(5)]
    chairs[3] = chairs[3][:40]
    chairs[1][:3] += (1.2, 0, 0)
    instance = np.repeat(np.arange(1, 6, dtype=np.int32), list(map(len, chairs)))
    labels = Labels(instance, np.sign(instance), np.ones(len(instance)), ("unlabelled", "chair"))
    found = check_instances(octoseg.Scan.of_points(np.vstack(chairs)), labels)
    assert found == [Suspect(2, "in pieces"), Suspect(4, "scrap")]


def test_scans_that_are_no_longer_exported_are_moved_aside(run, collection):
    run("export", "rooms", "-o", "out")
    Path("rooms/a.laz").rename("rooms/z.laz")
    said = run("export", "rooms", "-o", "out", "--reviewed")
    assert statuses(said) == ["moved to .left-over", "moved to .left-over", "no labels", "written"]
    assert [path.name for path in Path("out").glob("*.laz")] == ["z.laz"]
    assert {path.name for path in Path("out/.left-over").rglob("*.laz")} == {"a.laz", "b.laz"}


def test_one_drawn_object_does_not_finish_a_scan(collection):
    with collection.members[2].open() as project:
        project.add_instance(range(5), "table")
    summary = collection.members[2].summary()
    assert (state_of(summary), summary.reviewed_share) == ("started", 0.1)
