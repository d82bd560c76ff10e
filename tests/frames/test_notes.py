"""What files and projects remember of a frame, and what outranks it."""

import json

import laspy
import pytest
from pyproj import CRS

import octoseg
from octoseg.errors import ScanError
from octoseg.formats.note import read_note
from octoseg.frames.frame import Frame, Units
from octoseg.labels.labels import blank_labels
from tests.frames.scans import bare_scan, save_las, turn


def written(scan, path):
    octoseg.write(scan, blank_labels(len(scan)), path)
    return path


def with_old_note(points, metres, up):
    note = {"classes": [], "fields": [], "metres_per_unit": [metres] * 2, "up": up, "crs": None}
    return bare_scan(points, **read_note(json.dumps(note), fields=()))


@pytest.mark.parametrize("suffix", [".ply", ".laz"])
def test_a_guess_comes_back_as_a_guess(room, tmp_path, suffix):
    for rotation, basis in ((turn("x", 0), "assumed"), (turn("x", 25), "inferred")):
        scan = bare_scan(room[0].local_points[::4] @ rotation)
        assert scan.frame.basis == basis
        assert octoseg.read(written(scan, tmp_path / f"a{suffix}")).frame == scan.frame


@pytest.mark.parametrize("unit", [None, "cm"])
def test_a_crs_outranks_the_note(town, tmp_path, unit):
    las = laspy.read(written(bare_scan(town).reframed(unit), tmp_path / "a.las"))
    las.header.add_crs(CRS("EPSG:2992"))
    las.write(tmp_path / "b.las")
    scan = octoseg.read(tmp_path / "b.las")
    assert str(scan.frame) == "ft, z up (stated)" and CRS(scan.crs).to_epsg() == 2992


def test_a_choice_made_against_the_same_crs_stays(town, tmp_path):
    scan = octoseg.read(save_las(tmp_path / "a.las", town, crs="EPSG:32631"), unit="ft")
    assert str(octoseg.read(written(scan, tmp_path / "b.las")).frame) == "ft, z up (chosen)"


def test_a_note_without_a_basis_yields_to_the_shape_unless_it_was_no_guess(room):
    points = room[0].local_points
    assert str(with_old_note(points, 1, "y").frame) == "m, z up (assumed)"
    assert str(with_old_note(points @ turn("x", -90), 1, "y").frame) == "m, y up (inferred)"
    assert str(with_old_note(points[:100], 0.01, "y").frame) == "cm, y up (assumed)"
    assert str(with_old_note(points, 0.3048, "z").frame) == "ft, z up (chosen)"


def test_a_headers_unit_survives_beside_a_guessed_way_up(town, tmp_path):
    scan = bare_scan(town / 0.3048, stated_units=Units.named("ft"))
    assert octoseg.read(written(scan, tmp_path / "a.ply")).frame == scan.frame


def test_stored_frames_load(town):
    frame = Frame(Units(None, 0.3048), "0,-0.4,0.9", "chosen")
    assert Frame.from_json(json.loads(json.dumps(frame.to_json()))) == frame
    assert (
        str(bare_scan(town).in_stored_frame([[0.01, 0.01], "y", "stated"]).frame)
        == "cm, y up (stated)"
    )
    geocentric = bare_scan(town, crs=CRS("EPSG:4978").to_wkt())
    assert geocentric.in_stored_frame([[1, 1], "z", "stated"]).frame.up == "earth"
    for stored in ([[1, 1], "w", "stated"], [[0, 1], "z", "stated"], [[1, 1], 3, "stated"], None):
        with pytest.raises(ScanError):
            Frame.from_json(stored)


@pytest.mark.parametrize("suffix", [".ply", ".laz"])
def test_an_array_stays_in_metres_through_an_export_whatever_its_shape(room, tmp_path, suffix):
    points = room[0].local_points[::4] * 1000
    path = written(octoseg.Scan.of_points(points), tmp_path / f"a{suffix}")
    assert str(octoseg.read(path).frame) == "m, z up (stated)"


def test_grads_survive_an_export_and_a_project(town, tmp_path):
    points = town * (1e-5, 1e-5, 1) + (2, 52, 0)
    scan = octoseg.read(save_las(tmp_path / "a.las", points, "EPSG:4807", step=(1e-8, 1e-8, 0.01)))
    assert str(scan.frame) == "grads in plan, m in height, z up (stated)"
    for name in ("b.ply", "b.las"):
        assert octoseg.read(written(scan, tmp_path / name)).frame == scan.frame
    assert scan.in_stored_frame([[None, 1], "z", "chosen"]).frame.angle == 0.9
