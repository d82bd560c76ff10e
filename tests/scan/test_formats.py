import csv
import struct
import subprocess
import sys

import laspy
import numpy as np
import plyfile
import pye57
import pytest

import octoseg
from octoseg.errors import ScanError
from octoseg.formats import limits
from octoseg.labels.labels import blank_labels
from tests.conftest import SHARED
from tests.scan.samples import COLORS, COUNT, POINTS, points_of, save_all, save_ply

TABLE = SHARED / "formats" / "EXPECTED.tsv"
ROWS = (
    list(csv.DictReader(TABLE.read_text().splitlines(), delimiter="\t")) if TABLE.exists() else []
)


@pytest.mark.parametrize("row", ROWS or [{"file": "missing"}], ids=lambda row: row["file"])
def test_files_from_real_tools_read_segment_and_export_whole(shared, row, tmp_path):
    path = shared / "formats" / row["file"]
    if row["outcome"].startswith("refuse"):
        with pytest.raises(ScanError, match="no points"):
            octoseg.read(path)
        return
    scan = octoseg.read(path)
    assert len(scan) == int(row["points"])
    corners = np.array([row[side].split() for side in ("min_xyz", "max_xyz")], dtype=float)
    np.testing.assert_allclose(scan.bounds, corners, rtol=1e-9, atol=1e-6)
    assert (scan.colors is None) == (row["colour"] in ("none", "fields all zero"))

    result = octoseg.Segmenter(scan).run()
    same = path.suffix if path.suffix in (".las", ".laz") else ".ply"
    for suffix in {same, ".laz", ".ply"}:
        octoseg.write(scan, result, out := tmp_path / f"out{suffix}")
        again = octoseg.read(out)
        assert (again.frame[:2], len(again)) == (scan.frame[:2], len(scan))
        np.testing.assert_array_equal(again.colors, scan.colors)
        np.testing.assert_allclose(again.local_points, scan.local_points, atol=1e-3)
        for name, values in scan.fields.items() if suffix == same else ():
            kept = again.find(f"original_{name}") or name
            np.testing.assert_array_equal(again.fields[kept], values, err_msg=name)


def test_every_format_gives_the_same_points_and_colours(tmp_path):
    for path in save_all(tmp_path):
        scan = octoseg.read(path.rename(path.with_name(f"Höhe 1 {path.name.upper()}")))
        np.testing.assert_allclose(points_of(scan), POINTS, atol=1e-5, err_msg=path.name)
        np.testing.assert_array_equal(scan.colors, COLORS, err_msg=path.name)


def test_damaged_files_give_a_scan_or_our_own_error(tmp_path):
    paths = save_all(tmp_path)
    command = [sys.executable, "-m", "tests.scan.mutate", "60", "0", *paths]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    assert 0.2 < int(done.stdout) / (60 * len(paths)) < 0.95


def test_a_cut_off_file_of_any_format_is_refused(tmp_path):
    for path in save_all(tmp_path):
        content = path.read_bytes()
        if path.suffix not in (".xyz", ".csv"):  # nothing in those tells their length
            path.write_bytes(content[: len(content) * 9 // 10])
            with pytest.raises(ScanError, match=r"cut off"):
                octoseg.read(path)


def test_a_header_that_promises_too_much_is_refused_before_allocating(tmp_path, monkeypatch):
    save_all(tmp_path)
    for name in ("a.las", "a.laz"):
        content = bytearray((tmp_path / name).read_bytes())
        struct.pack_into("<Q", content, 247, 10**9)
        (tmp_path / name).write_bytes(content)
    for name in ("binary.ply", "text.ply", "binary.pcd", "binary_compressed.pcd"):
        content = (tmp_path / name).read_bytes()
        (tmp_path / name).write_bytes(content.replace(b" %d\n" % COUNT, b" 1000000000\n"))
    monkeypatch.setattr(limits, "free_memory", lambda: pytest.fail("it got as far as the memory"))
    for name in ("a.las", "a.laz", "binary.ply", "text.ply", "binary.pcd", "binary_compressed.pcd"):
        with pytest.raises(ScanError, match=r"cut off.*1,000,000,000 points"):
            octoseg.read(tmp_path / name)


def test_a_scan_larger_than_the_memory_is_refused(tmp_path, monkeypatch):
    header = "ply\nformat binary_little_endian 1.0\nelement vertex 50000000\n"
    with (tmp_path / "large.ply").open("w") as stream:
        stream.write(header + "".join(f"property float {a}\n" for a in "xyz") + "end_header\n")
        stream.truncate(700_000_000)  # a hole, which takes no room
    monkeypatch.setattr(limits, "free_memory", lambda: 2**29)
    with pytest.raises(ScanError, match=r"need 1.1 GiB of memory, and 0.5 GiB are free"):
        octoseg.read(tmp_path / "large.ply")


def test_an_e57_files_scans_are_posed_and_lose_their_empty_rays(tmp_path):
    columns = dict(zip(("cartesianX", "cartesianY", "cartesianZ"), POINTS.T, strict=True))
    state = (np.arange(COUNT) < 20).astype(np.int8) * 2
    with pye57.E57(str(tmp_path / "two.e57"), "w") as file:
        file.write_scan_raw(columns | {"cartesianInvalidState": state})
        quarter_turn = np.array([1, 0, 0, 1]) / 2**0.5
        file.write_scan_raw(columns, rotation=quarter_turn, translation=np.array([10.0, 20, 30]))
    scan = octoseg.read(tmp_path / "two.e57")
    moved = POINTS[:, [1, 0, 2]] * (-1, 1, 1) + (10, 20, 30)
    np.testing.assert_allclose(points_of(scan), np.vstack([POINTS[20:], moved]), atol=1e-5)
    assert np.bincount(scan.fields["scan_index"]).tolist() == [COUNT - 20, COUNT]


@pytest.mark.parametrize("faces", [[[0, 1, 2]] * 3, [[0, 1, 2, 3], [1, 2, 3], [2, 3, 4], []]])
@pytest.mark.parametrize("text", [False, True])
def test_faces_survive(tmp_path, faces, text):
    scan = octoseg.read(save_ply(tmp_path / "mesh.ply", POINTS, faces, text))
    octoseg.write(scan, blank_labels(COUNT), tmp_path / "out.ply")
    written = plyfile.PlyData.read(tmp_path / "out.ply")["face"]["vertex_indices"]
    assert [face.tolist() for face in written] == faces


def test_a_point_without_coordinates_keeps_its_place_in_las(tmp_path):
    points = POINTS.copy()
    points[7, 1] = np.nan
    octoseg.write(octoseg.Scan.of_points(points), blank_labels(COUNT), tmp_path / "a.las")
    written = laspy.read(tmp_path / "a.las")
    assert np.flatnonzero(written.withheld).tolist() == [7]
    np.testing.assert_allclose(written.xyz[8:], points[8:], atol=1e-6)
