import os

import laspy
import numpy as np
import plyfile
import pyproj
import pytest

import octoseg
from octoseg.errors import Cancelled, ScanError
from octoseg.formats import chunks, las_reader, las_writer
from octoseg.labels.labels import Labels, stored_labels

COUNT = 250
CLASSES = ("unlabelled", 'tree\nend_header "é" <b>', *(f"class number {n}" for n in range(40)))


def labels_for(scan, start=0):
    numbers = np.arange(len(scan), dtype=np.int32) + start
    return Labels(numbers, numbers % 3, (numbers % 8 / 8).astype(np.float32), CLASSES)


def assert_labelled(path, labels):
    stored = stored_labels(octoseg.read(path))
    assert stored.classes == labels.classes
    np.testing.assert_equal(stored.as_fields(), labels.as_fields())


@pytest.fixture
def las_file(tmp_path):
    header = laspy.LasHeader(version="1.4", point_format=7)
    header.scales = [0.01, 0.01, 0.001]
    header.offsets = [2e6, 1e6, 50]
    header.add_crs(pyproj.CRS.from_epsg(2263))
    header.add_extra_dims(
        [
            laspy.ExtraBytesParams("instance", "u2", scales=[0.5], offsets=[1]),
            laspy.ExtraBytesParams("echo width", "f4"),
        ]
    )
    data = laspy.LasData(header, laspy.ScaleAwarePointRecord.zeros(COUNT, header=header))
    random = np.random.default_rng(0)
    for name in data.points.array.dtype.names:
        data.points.array[name] = random.integers(0, 60_000, COUNT)
    data.write(tmp_path / "Höhe 1.LAS")
    return tmp_path / "Höhe 1.LAS"


@pytest.fixture(params=[{"text": True}, {"byte_order": ">"}, {"byte_order": "<"}], ids=str)
def ply_file(tmp_path, request):
    kinds = [
        ("x", "f8"),
        ("y", "f8"),
        ("z", "f4"),
        ("red", "u1"),
        ("green", "u1"),
        ("blue", "u1"),
        ("scalar_instance", "f4"),
    ]
    vertices = np.zeros(COUNT, kinds)
    random = np.random.default_rng(0)
    for name, _ in kinds:
        vertices[name] = random.integers(0, 200, COUNT)
    faces = np.array([([0, 1, 2],), ([0, 1, 2, 3],)], dtype=[("vertex_indices", object)])
    elements = [
        plyfile.PlyElement.describe(*pair) for pair in ((vertices, "vertex"), (faces, "face"))
    ]
    plyfile.PlyData(elements, comments=["mine"], **request.param).write(tmp_path / "mesh.ply")
    return tmp_path / "mesh.ply"


@pytest.mark.parametrize("suffix", [".las", ".laz"])
def test_las_keeps_everything(las_file, tmp_path, suffix, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_POINTS", 100)
    monkeypatch.setattr(las_reader, "POINTS_A_CALL", 30)
    monkeypatch.setattr(las_writer, "POINTS_A_CALL", 100)
    scan = octoseg.read(las_file)
    out = tmp_path / f"out{suffix}"
    assert scan.units == pytest.approx((1200 / 3937,) * 2)
    octoseg.write(scan, labels_for(scan), out)
    before = laspy.read(las_file)
    after = laspy.read(out)
    for name in before.point_format.dimension_names:
        np.testing.assert_array_equal(
            after["original_instance" if name == "instance" else name], before[name]
        )
    np.testing.assert_equal(
        [after.header.scales, after.header.offsets], [before.header.scales, before.header.offsets]
    )
    assert after.header.parse_crs() == before.header.parse_crs()
    assert after.header.are_points_compressed == (suffix == ".laz")
    assert [after[name].dtype for name in ("instance", "semantic", "confidence")] == [
        "i4",
        "i4",
        "f4",
    ]
    assert_labelled(out, labels_for(scan))


def test_ply_keeps_fields_faces_and_comments(ply_file, tmp_path):
    scan = octoseg.read(ply_file)
    octoseg.write(scan, labels_for(scan), tmp_path / "out.ply")
    before = plyfile.PlyData.read(ply_file)
    after = plyfile.PlyData.read(tmp_path / "out.ply")
    for name in before["vertex"].data.dtype.names:
        np.testing.assert_array_equal(
            after["vertex"][name.replace("scalar_", "scalar_original_")], before["vertex"][name]
        )
    assert [face.tolist() for face in after["face"]["vertex_indices"]] == [[0, 1, 2], [0, 1, 2, 3]]
    assert "mine" in after.comments and max(map(len, after.comments)) < 256
    assert after["vertex"]["scalar_instance"].dtype == "i4"
    assert_labelled(tmp_path / "out.ply", labels_for(scan))


def test_our_fields_are_replaced_and_units_survive_changes_of_format(las_file, tmp_path):
    first = scan = octoseg.read(las_file)
    for step, suffix in enumerate([".laz", ".las", ".ply", ".ply", ".las"]):
        path = tmp_path / f"{step}{suffix}"
        labels = labels_for(scan, step)
        octoseg.write(scan, labels, path)
        assert_labelled(path, labels)
        scan = octoseg.read(path)
        assert [name for name in scan.fields if "original_inst" in name] == ["original_instance"]
        assert scan.units == first.units and pyproj.CRS(scan.crs) == pyproj.CRS(first.crs)
        np.testing.assert_allclose(scan.local_points, first.local_points, atol=1e-5)
        np.testing.assert_array_equal(scan.colors, first.colors)
        np.testing.assert_array_equal(scan.fields["classification"], first.fields["classification"])


def test_the_input_is_replaced_only_on_request(las_file, tmp_path):
    scan = octoseg.read(las_file)
    content = las_file.read_bytes()
    os.link(las_file, tmp_path / "alias.las")
    for path in (las_file, tmp_path / "alias.las"):
        with pytest.raises(ScanError, match="is the input"):
            octoseg.write(scan, labels_for(scan), path)
    assert las_file.read_bytes() == content
    octoseg.write(scan, labels_for(scan), las_file, overwrite_input=True)
    assert_labelled(las_file, labels_for(scan))


@pytest.mark.parametrize("name", ["out.laz", "out.ply"])
def test_a_stopped_write_leaves_the_old_file_and_nothing_else(las_file, tmp_path, name):
    def cancel(done):
        raise Cancelled

    scan = octoseg.read(las_file)
    (tmp_path / name).write_text("earlier work")
    with pytest.raises(Cancelled):
        octoseg.write(scan, labels_for(scan), tmp_path / name, tick=cancel)
    assert (tmp_path / name).read_text() == "earlier work" and len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("suffix", [".las", ".laz", ".ply"])
def test_a_file_cut_off_anywhere_is_refused_by_name(las_file, tmp_path, suffix):
    scan = octoseg.read(las_file)
    path = tmp_path / f"cut{suffix}"
    octoseg.write(scan, labels_for(scan), path)
    content = path.read_bytes()
    for length in [0, 2, 4, 100, 230, 380, *range(500, len(content) - 30, 911)]:
        path.write_bytes(content[:length])
        with pytest.raises(
            ScanError, match=rf"^\S*cut{suffix}: [^\n]*(cut off|empty|not a LAS|damaged)[^\n]*$"
        ):
            octoseg.read(path)


@pytest.mark.parametrize(
    ("name", "units"),
    [
        ("v12_pf1_epsg_metre_keys_feet.las", (1200 / 3937, 1200 / 3937)),
        ("v14_pf7_xy_metre_z_feet.las", (1, 1200 / 3937)),
        ("v14_pf7_degrees.copc.laz", (None, 1)),
    ],
)
def test_units_come_from_the_header(shared, name, units):
    assert octoseg.read(shared / "formats" / name).units == pytest.approx(units)


def test_degrees_become_metres(shared):
    scan = octoseg.read(shared / "formats" / "v14_pf7_degrees.copc.laz")
    x = scan.fields["x"]
    y = scan.fields["y"]
    expected = pyproj.Geod(ellps="WGS84").inv(x[:-1], y[:-1], x[1:], y[1:])[2]
    np.testing.assert_allclose(
        np.hypot(*np.diff(scan.local_points[:, :2], axis=0).T), expected, atol=0.01
    )


TEXT_HEADER = (
    "ply\nformat ascii 1.0\ncomment element vertex 9\nelement vertex 2\nproperty float x\n"
    "property float y\ncomment Höhe \nproperty double z\nproperty uchar red\nend_header\n"
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("rows", ["1 2 3.5 7\n4 5 6e2 255\n", "1\t2  3.5 7 \n\n4 5 600 255"])
def test_text_ply_as_tools_save_it(tmp_path, encoding, line_end, rows):
    (tmp_path / "text.ply").write_text(TEXT_HEADER + rows, encoding, newline=line_end)
    fields = octoseg.read(tmp_path / "text.ply").fields
    assert (fields["z"].tolist(), fields["red"].tolist(), fields["red"].dtype) == (
        [3.5, 600],
        [7, 255],
        "u1",
    )


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1 2 3 4\n", "1 of its 2 points"),
        ("1 2 3 4\n1 2,5,1 3 4\n", "2,5,1"),
        ("1 2 3 4\n1 2 3 256\n", "256"),
    ],
)
def test_bad_text_ply_names_the_cause(tmp_path, rows, message):
    (tmp_path / "text.ply").write_text(TEXT_HEADER + rows)
    with pytest.raises(ScanError, match=message):
        octoseg.read(tmp_path / "text.ply")
