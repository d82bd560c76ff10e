import csv
import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pyogrio
import pyproj
import pytest
import shapely

from octoseg.errors import OctosegError
from octoseg.frames.frame import Frame, Units
from octoseg.inventory.files import write_inventory
from octoseg.inventory.options import InventoryOptions
from tests.inventory.scenes import labelled, placed, rows_of, street

UTM = pyproj.CRS(32632)
SIZES = ("height", "length", "width", "area")


def to_utm(x, y, z):
    return x + 500_000, y + 5_000_000, z + 100


def from_utm(crs):
    project = pyproj.Transformer.from_crs(UTM.to_3d(), crs, always_xy=True).transform
    return lambda x, y, z: project(*to_utm(x, y, z))


def read_layer(path, layer=None):
    meta, _, shapes, columns = pyogrio.raw.read(path, layer=layer)
    return meta, shapely.from_wkb(shapes), dict(zip(meta["fields"], columns, strict=True))


def test_the_three_formats_hold_the_same_and_keep_names_as_text(rng, tmp_path):
    scan, labels = street(rng)
    name = "=x'); DROP TABLE positions; é"
    labels = replace(labels, classes=(*labels.classes[:3], name, "vehicle"))
    for suffix in ("csv", "geojson", "gpkg"):
        assert write_inventory(placed(scan, to_utm, UTM), labels, tmp_path / f"a.{suffix}") == 3
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert (rows[2]["class"], rows[2]["dbh"]) == (f"'{name}", "")
    features = json.loads((tmp_path / "a.geojson").read_text())["features"]
    assert [feature["properties"]["dbh"] for feature in features] == [None] * 6
    assert pyogrio.list_layers(tmp_path / "a.gpkg").tolist() == [
        ["footprints", "MultiPolygon"],
        ["positions", "Point"],
    ]
    meta, footprints, columns = read_layer(tmp_path / "a.gpkg", "footprints")
    assert meta["crs"] == "EPSG:32632" and list(columns) == list(rows[0])
    assert columns["class"][2] == name and np.isnan(columns["dbh"]).all()
    assert columns["height"] == pytest.approx([6, 3, 9], abs=0.05)
    assert shapely.area(footprints) == pytest.approx(columns["area"], abs=0.001)
    _, positions, columns = read_layer(tmp_path / "a.gpkg", "positions")
    assert shapely.get_x(positions).tolist() == [float(row["x"]) for row in rows]
    assert shapely.contains(footprints, positions).all()


@pytest.mark.parametrize(
    ("to_file", "crs", "frame"),
    [
        (from_utm(4979), pyproj.CRS(4326), Frame(Units(None))),
        (from_utm(4978), pyproj.CRS(4978), Frame(up="earth")),
        (from_utm(3857), pyproj.CRS(3857), Frame()),
        (lambda *xyz: np.array(to_utm(*xyz)) / 0.3048, UTM, Frame(Units.named("ft"))),
    ],
)
def test_any_frame_gives_the_same_metres_and_the_same_place(rng, tmp_path, to_file, crs, frame):
    scan, labels = street(rng)
    plain = placed(scan, to_utm, UTM).in_frame(Frame())
    other = placed(scan, to_file, crs).in_frame(frame)
    for row, expected in zip(rows_of(other, labels), rows_of(plain, labels), strict=True):
        assert [row[name] for name in SIZES] == pytest.approx(
            [expected[n] for n in SIZES], rel=0.03
        )
    for suffix in ("geojson", "gpkg"):
        write_inventory(other, labels, path := tmp_path / f"a.{suffix}")
        meta, shapes, _ = read_layer(path, layer=0)
        back = pyproj.Transformer.from_crs(meta["crs"], UTM, always_xy=True).transform
        block = shapely.transform(shapes[0], back, interleaved=False)
        assert block.bounds == pytest.approx((500_010, 5_000_010, 500_022, 5_000_020), abs=0.2)


def test_sites_far_apart_keep_their_places(rng):
    scan, labels = street(rng)
    points = np.column_stack([scan.fields[axis] for axis in "xyz"])
    parts = [
        (name, points[labels.instance == number] + shift)
        for shift in ((0, 0, 0), (40_000, 9_000, 700))
        for name, number in (("ground", 0), ("building", 1))
    ]
    scene, labels = labelled(parts)
    assert scene.site_count == 2
    found = [[row[n] for n in ("x", "y", "ground_z", "height")] for row in rows_of(scene, labels)]
    np.testing.assert_allclose(found, [[16, 15, 0, 6], [40_016, 9_015, 700, 6]], atol=0.1)


def test_a_scan_with_y_up_is_stood_upright(rng):
    scan, labels = street(rng)
    lying = placed(scan, lambda x, y, z: (x, z, -y)).in_frame(Frame(up="y"))
    row = rows_of(lying, labels)[0]
    assert [row["x"], row["y"], row["height"]] == pytest.approx([16, 15, 6], abs=0.1)


def test_the_scope_chooses_rows_and_changes_no_value(rng, tmp_path):
    scan, labels = street(rng)
    labels = replace(labels, reviewed=(labels.instance == 2).astype(np.uint8))
    block, shed, tree = rows_of(scan, labels)
    assert rows_of(scan, labels, classes=("tree",)) == [tree]
    assert rows_of(scan, labels, reviewed_only=True) == [shed]
    assert rows_of(scan, labels, box=(-9, -9, -np.inf, 5, 0, np.inf)) == [block]
    for suffix in ("csv", "geojson", "gpkg"):
        nothing = InventoryOptions(classes=("vehicle",))
        assert write_inventory(scan, labels, tmp_path / f"a.{suffix}", nothing) == 0
    with pytest.raises(OctosegError, match="no class 'trees'; choose from ground, building"):
        rows_of(scan, labels, classes=("trees",))


def test_a_geopackage_is_replaced_only_while_untouched_and_closed(rng, tmp_path):
    scan, labels = street(rng)
    path = tmp_path / "a.gpkg"
    write_inventory(scan, labels, path)
    write_inventory(scan, labels, path, InventoryOptions(classes=("tree",)), overwrite=False)
    with closing(sqlite3.connect(path)) as gis:
        gis.executescript("PRAGMA journal_mode=WAL; CREATE TABLE notes (text)")
        with pytest.raises(OctosegError, match="open in another program"):
            write_inventory(scan, labels, path)
    with pytest.raises(OctosegError, match="has been changed since"):
        write_inventory(scan, labels, path, overwrite=False)
    with pytest.raises(OctosegError, match="is the input"):
        write_inventory(scan, labels, path, InventoryOptions(polygons=str(path)))
