"""One piece of land in many coordinate systems: the same metres, and the same place on the map."""

import json
import tempfile
from pathlib import Path

import numpy as np
import pytest
from pyproj import CRS, Transformer

import octoseg
from octoseg.errors import ScanError
from octoseg.exports import export
from octoseg.frames.frame import Units
from octoseg.labels.labels import Labels
from tests.frames.scans import bare_scan, save_las, turn

SITE_GRID = 'LOCAL_CS["Site",LOCAL_DATUM["Site",0],UNIT["metre",1],AXIS["X",EAST],AXIS["Y",NORTH]]'


def placed(points, crs, longitude, latitude):
    around = f"+proj=tmerc +lon_0={longitude} +lat_0={latitude} +datum=WGS84"
    return np.column_stack(Transformer.from_crs(around, crs, always_xy=True).transform(*points.T))


def features(scan, is_member):
    ids = is_member.astype(np.int32)
    labels = Labels(ids, ids, np.ones(len(ids), np.float32), ("unlabelled", "thing"))
    with tempfile.TemporaryDirectory() as folder:
        export(scan, labels, path := Path(folder) / "a.geojson")
        return json.loads(path.read_text())["features"]


@pytest.mark.parametrize(
    ("crs", "is_stated", "longitude", "latitude"),
    [
        ("EPSG:4978", True, 3.9, 43.6),
        ("EPSG:4978", False, 151.2, -33.9),
        ("EPSG:4978", False, -78.5, 0.01),
        ("EPSG:3857", True, 3.9, 43.6),
        ("EPSG:3857", True, -149.9, 61.2),
        ("EPSG:4087", True, 18.1, 59.3),  # stretched from west to east only
        ("EPSG:4326", True, 3.9, 43.6),
        ("EPSG:4326", False, -122.3, 47.6),
        ("EPSG:4807", True, 3.9, 43.6),  # in grads
    ],
)
def test_land_has_its_true_size_place_and_height(
    town, tmp_path, crs, is_stated, longitude, latitude
):
    path = save_las(
        tmp_path / "a.las",
        placed(town, crs, longitude, latitude),
        crs=crs if is_stated else None,
        step=(1e-8, 1e-8, 0.001) if crs in ("EPSG:4326", "EPSG:4807") else 0.001,
    )
    scan = octoseg.read(path)
    assert scan.frame.basis == ("stated" if is_stated else "inferred")
    np.testing.assert_allclose(scan.local_points, bare_scan(town).local_points, atol=0.02)

    is_member = np.abs(town[:, :2] - 10).max(axis=1) < 8
    footprint, position = features(scan, is_member)
    # From the points as stored: half a millimetre can change an outline, and so its centroid.
    as_stored = scan.local_points + (town - scan.local_points).mean(axis=0)
    plain = features(octoseg.Scan.of_points(as_stored), is_member)[1]["properties"]
    middle = placed(np.array([[plain["x"], plain["y"], 0]]), "EPSG:4326", longitude, latitude)[
        0, :2
    ]
    np.testing.assert_allclose(position["geometry"]["coordinates"], middle, atol=1e-7, rtol=0)
    assert np.abs(footprint["geometry"]["coordinates"][0] - middle).max() < 3e-4
    assert position["properties"]["height"] == pytest.approx(plain["height"], abs=0.01)


def test_a_survey_grid_is_taken_as_it_is_even_far_from_home(town, tmp_path):
    for origin in ((770_500, 6_277_500, 0), (0, 0, 0)):
        scan = octoseg.read(save_las(tmp_path / "a.las", town + origin, crs="EPSG:2154"))
        np.testing.assert_allclose(scan.local_points, bare_scan(town).local_points, atol=1e-5)


def test_each_far_site_has_its_own_vertical_and_scale(town):
    for crs in ("EPSG:4978", "EPSG:4326"):
        both = np.vstack([placed(town, crs, 4, 44), placed(town, crs, 20, 60)])
        for site in np.split(bare_scan(both).local_points, 2):
            np.testing.assert_allclose(site - site[0], town - town[0], atol=0.02)


def test_coordinates_that_contradict_their_unit_are_asked_about(town, tmp_path):
    degrees = placed(town, "EPSG:4326", -122.3, 47.6)
    for points, crs in ((degrees, "EPSG:32610"), (degrees[:, [1, 0, 2]], None), (town + 5e5, 4326)):
        scan = octoseg.read(save_las(tmp_path / "a.las", points, crs, step=(1e-7, 1e-7, 0.01)))
        with pytest.raises(ScanError, match="--unit"):
            scan.require_clear_frame()
    assert str(bare_scan(degrees).reframed(unit="deg").frame).endswith("z up (chosen)")


def test_a_mast_is_not_in_degrees():
    mast = np.random.default_rng(0).random((5000, 3)) * (0.2, 0.2, 12) + (4, 44, 0)
    assert bare_scan(mast).units == (1, 1)


def test_a_local_grid_keeps_its_own_coordinates_in_geojson(town, tmp_path):
    scan = octoseg.read(save_las(tmp_path / "a.las", town + 1000, crs=SITE_GRID))
    position = features(scan, np.ones(len(town), bool))[1]["geometry"]["coordinates"]
    plain = features(octoseg.Scan.of_points(town + 1000), np.ones(len(town), bool))[1]
    np.testing.assert_allclose(position, plain["geometry"]["coordinates"], atol=0.002)


def test_points_outside_their_projection_get_a_clear_error(town, tmp_path):
    scan = octoseg.read(save_las(tmp_path / "a.las", town + (1e9, 0, 0), crs="EPSG:32631"))
    with pytest.raises(ScanError, match=r"cannot go from .* to WGS 84"):
        features(scan, np.ones(len(town), bool))


def test_a_tilted_scans_heights_are_along_its_true_vertical(town):
    rotation = turn("x", 25)
    scan = bare_scan(town @ rotation).reframed(unit="m", up=",".join(map(str, rotation[2])))
    is_member = np.abs(town[:, :2] - 10).max(axis=1) < 8
    plain = features(octoseg.Scan.of_points(town), is_member)[0]["properties"]["height"]
    assert features(scan, is_member)[0]["properties"]["height"] == pytest.approx(plain, abs=1e-3)


@pytest.mark.parametrize(
    ("crs", "is_stated", "longitude"),
    [("EPSG:4326", False, 180), ("EPSG:4326", True, -179.9999), ("EPSG:3857", True, 180)],
)
def test_a_tile_across_longitude_180_is_one_site(town, crs, is_stated, longitude):
    points = placed(town, crs, longitude, -17)
    units = Units.named("deg" if crs == "EPSG:4326" else "m")
    stated = {"crs": CRS(crs).to_wkt(), "stated_units": units, "stated_up": "z"}
    scan = bare_scan(points, **(stated if is_stated else {}))
    assert points[:, 0].min() < 0 < points[:, 0].max()
    assert scan.site_count == 1
    np.testing.assert_allclose(scan.local_points, bare_scan(town).local_points, atol=0.02)


def test_longitudes_from_0_to_360_run_on_across_greenwich(town):
    points = placed(town, "EPSG:4326", 0, 51.5)
    points[:, 0] %= 360
    scan = bare_scan(points)
    np.testing.assert_allclose(scan.local_points, bare_scan(town).local_points, atol=0.02)


def test_latitude_before_longitude_is_named_and_a_header_mends_it(town, tmp_path):
    path = tmp_path / "a.csv"
    rows = placed(town, "EPSG:4326", -122.3, 47.6)[:, [1, 0, 2]]
    np.savetxt(path, rows, fmt="%.9f", delimiter=",")
    for unit in (None, "deg"):
        with pytest.raises(ScanError, match=r"latitude and longitude, in that order.*lat,lon,h"):
            octoseg.read(path, unit=unit).require_clear_frame()
    scan = octoseg.read(path)
    assert "lat,lon" in scan.in_frame(scan.frame._replace(basis="chosen")).frame_doubt
    path.write_text("lat,lon,height\n" + path.read_text())
    scan = octoseg.read(path)
    np.testing.assert_allclose(scan.local_points, bare_scan(town).local_points, atol=0.02)


def test_a_crs_states_the_way_up(room, tmp_path):
    points = room[0].local_points[::4] @ turn("x", 25) + (5e5, 5e6, 100)
    scan = octoseg.read(save_las(tmp_path / "a.las", points, crs="EPSG:32632"))
    assert str(scan.frame) == "m, z up (stated)"
