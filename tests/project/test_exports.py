import csv
import json

import laspy
import numpy as np
import pyproj
import pytest
import shapely

import octoseg
from octoseg.cli import main
from octoseg.errors import OctosegError
from octoseg.exports import export
from octoseg.labels.labels import Labels, stored_labels
from octoseg.labels.whole_fields import candidate_fields
from octoseg.metrics.truth import imported_labels


@pytest.fixture
def edited(project):
    project.add_instance(range(10), "=cmd|tree/../é")
    project.add_instance(range(20, 25), "building")
    project.paint(range(40, 50), "ground")
    return project


@pytest.mark.parametrize(
    ("name", "layout"),
    [("a.las", None), ("a.laz", None), ("a.ply", None), ("a.label", None), ("a", "pointcept")],
)
def test_every_per_point_export_opens_again_with_its_labels(edited, tmp_path, name, layout):
    edited.export(tmp_path / name, layout=layout)
    scan = octoseg.read(tmp_path / name)
    labels = stored_labels(scan)
    expected = edited.labels
    np.testing.assert_allclose(scan.local_points, edited.scan.local_points, atol=1e-5)
    np.testing.assert_equal(
        [labels.instance, labels.semantic, labels.classes],
        [expected.instance, expected.semantic, expected.classes],
    )
    if name != "a.label":
        np.testing.assert_equal(labels.as_fields(), expected.as_fields())
        with octoseg.Project.create(tmp_path / "again.octoseg", scan) as again:
            again.accept(labels)
            np.testing.assert_equal(again.labels.as_fields(), expected.as_fields())


def test_the_array_layouts_follow_their_conventions(edited, tmp_path):
    edited.export(tmp_path / "arrays", layout="pointcept")
    edited.export(tmp_path / "a.label")
    assert [
        np.load(tmp_path / "arrays" / f"{name}.npy")[[0, 15, 45]].tolist()
        for name in ("segment", "instance")
    ] == [[0, -1, 2], [0, -1, -1]]
    assert np.fromfile(tmp_path / "a.label", "<u4")[[20, 45]].tolist() == [2 << 16 | 2, 3]


def test_one_file_an_instance(edited, tmp_path):
    edited.export(tmp_path / "each", layout="instances")
    assert sorted(path.name for path in (tmp_path / "each").iterdir()) == [
        "_cmd_tree_é_1.las",
        "building_2.las",
    ]
    np.testing.assert_array_equal(laspy.read(tmp_path / "each" / "building_2.las").x, range(20, 25))
    with pytest.raises(OctosegError, match="already exists"):
        edited.export(tmp_path / "each", layout="instances")


def test_the_table_from_the_command_line_keeps_names_as_text(edited, tmp_path):
    edited.close()
    with pytest.raises(SystemExit, match=r"^0$"):
        main(["export", str(edited.path), "-o", str(tmp_path / "a.csv")])
    first, second = csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert first["class"] == "'=cmd|tree/../é"
    assert [
        float(second[name]) for name in ("points", "centre_x", "min_x", "max_x", "reviewed")
    ] == [5, 22, 20, 24, 1]


def test_a_footprint_follows_an_l_shape_and_lies_in_wgs_84(tmp_path):
    plan = np.random.default_rng(0).random((8000, 2)) * 20
    plan = plan[plan.min(axis=1) < 8] + (500_000, 5_000_000)
    scan = octoseg.Scan(
        {"x": plan[:, 0], "y": plan[:, 1], "z": plan[:, 0] % 6},
        len(plan),
        crs=pyproj.CRS(32632).to_wkt(),
    )
    export(
        scan,
        Labels(*np.ones((3, len(plan)), dtype=int), ("unlabelled", "building")),
        tmp_path / "a.geojson",
    )
    footprint, position = json.loads((tmp_path / "a.geojson").read_text())["features"]
    area = pyproj.Geod(ellps="WGS84").geometry_area_perimeter(
        shapely.geometry.shape(footprint["geometry"])
    )[0]
    assert area == pytest.approx(400 - 144, rel=0.06)
    assert position["geometry"]["coordinates"] == pytest.approx([9.0001, 45.1535], abs=1e-4)
    assert position["properties"]["height"] is None  # there is no ground to measure it from


def test_classification_changes_only_on_request_and_is_never_clamped(tmp_path):
    data = laspy.create(point_format=1, file_version="1.2")
    data.x = [0, 1, 2, 3]
    data.classification = [2, 2, 9, 9]
    data.withheld = [0, 1, 0, 1]
    data.write(tmp_path / "old.las")
    scan = octoseg.read(tmp_path / "old.las")
    out = tmp_path / "out.las"
    labels = Labels(
        np.array([70_000, 0, 0, 0]),
        np.array([1, 0, 1, 2]),
        np.ones(4),
        ("unlabelled", "tree", "boat"),
    )
    for options, expected in [
        ({}, [2, 2, 9, 9]),
        ({"classification": {"tree": 5}}, [2, 2, 9, 9]),
        ({"classification": {"tree": 5}, "reclassify_all": True}, [5, 2, 5, 9]),
        (
            {"classification": {"tree": 5}, "reclassify_all": True, "keep_ground": True},
            [2, 2, 5, 9],
        ),
    ]:
        export(scan, labels, out, **options)
        np.testing.assert_equal(
            [np.array(laspy.read(out)[name]) for name in ("classification", "withheld")],
            [expected, [0, 1, 0, 1]],
        )
    with pytest.raises(OctosegError, match="0 to 31, so boat cannot be 64"):
        export(scan, labels, out, classification={"boat": 64})
    with pytest.raises(OctosegError, match="up to 65,535"):
        export(scan, labels, tmp_path / "a.label")
    with pytest.raises(OctosegError, match="is the input"):
        export(scan, labels, scan.path)


@pytest.mark.parametrize("name", ["out.laz", "out.ply"])
def test_the_producers_classes_stay_unless_the_user_has_reviewed_the_points(tmp_path, name):
    data = laspy.create(point_format=6)
    data.x = range(8)
    data.classification = [0, 1, 2, 9, 14, 17, 6, 9]
    data.write(tmp_path / "tile.las")
    with octoseg.Project.create(
        tmp_path / "a.octoseg", octoseg.read(tmp_path / "tile.las")
    ) as work:
        work.accept(Labels(*np.ones((3, 8), dtype=int), ("unlabelled", "tree")))
        work.paint([7], "building")
        work.export(tmp_path / name, classification={"tree": 5, "building": 6})
    written = octoseg.read(tmp_path / name).fields["classification"]
    assert written.tolist() == [5, 5, 2, 9, 14, 17, 6, 6]


@pytest.mark.parametrize(
    "ids",
    [
        np.array([0, 4, 4, 9]),
        np.array([-1, 0, 0, 1]),
        np.array([-100.0, 0, 0, 7]),
        np.array([2**31 - 1, 1, 1, 2], np.int32),
        np.array([2.2250738585072014e-308, 1, 1, 2]),
        np.array([np.nan, 5, 5, 6], np.float32),
        np.array([2**64 - 1, 2**40, 2**40, 2**41], np.uint64),
    ],
    ids=str,
)
def test_other_tools_ids_are_imported_with_their_no_data(ids):
    scan = octoseg.Scan.of_points(np.eye(4, 3), treeID=ids, gps_time=np.arange(4) / 3)
    none, first, same, other = imported_labels(scan, "treeID", None).instance
    assert none == 0 < first == same < other and candidate_fields(scan) == ["treeID"]


def test_a_declared_no_data_value_is_understood(tmp_path):
    data = laspy.create(point_format=6)
    data.add_extra_dim(laspy.ExtraBytesParams("tree", "i4", no_data=[999]))
    data.x = [0, 1, 2]
    data.tree = [999, 1, 2]
    data.write(tmp_path / "a.las")
    assert imported_labels(octoseg.read(tmp_path / "a.las"), "tree", None).instance.tolist() == [
        0,
        1,
        2,
    ]
