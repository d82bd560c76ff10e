import json
from dataclasses import replace

import numpy as np
import pyogrio
import pyproj
import pytest
import shapely

from octoseg.errors import OctosegError
from octoseg.inventory.options import InventoryOptions
from octoseg.inventory.polygons import NONE, Polygons
from octoseg.inventory.refinement import refined
from tests.inventory.scenes import placed, rows_of, street

UTM = pyproj.CRS(32632)
ORIGIN = (500_000, 5_000_000)
# The walls, which the roofs overhang by half a metre.
HOUSES = shapely.transform(
    [shapely.box(10.5, 10.5, 16, 19.5), shapely.box(16, 10.5, 21.5, 19.5)], lambda xy: xy + ORIGIN
)
NAMES = ["0012", "=B"]


@pytest.fixture
def surveyed(rng):
    scan, labels = street(rng)
    return placed(scan, lambda x, y, z: (x + ORIGIN[0], y + ORIGIN[1], z), UTM), labels


def save_outlines(path, crs, shapes=HOUSES, layer=None):
    project = pyproj.Transformer.from_crs(UTM, crs, always_xy=True).transform
    pyogrio.raw.write(
        path,
        geometry=shapely.to_wkb(shapely.transform(shapes, project, interleaved=False)),
        field_data=[np.array([1950, 1960]), np.array(NAMES, dtype=object)],
        fields=["built", "bag_id"],
        geometry_type="Polygon",
        crs=f"EPSG:{crs}",
        layer=layer,
    )
    return str(path)


@pytest.mark.parametrize(("name", "crs"), [("a.geojson", 4326), ("a.gpkg", 3035), ("a.shp", 32632)])
def test_a_block_is_cut_into_houses_that_carry_their_ids(surveyed, tmp_path, name, crs):
    scan, labels = surveyed
    polygons = save_outlines(tmp_path / name, crs)
    cut = refined(scan, labels, InventoryOptions(polygons=polygons))
    is_block = labels.instance == 1
    np.testing.assert_array_equal(cut.instance[~is_block], labels.instance[~is_block])
    is_east = scan.fields["x"][is_block] > ORIGIN[0] + 16
    assert (cut.instance[is_block] == 4 + is_east).mean() > 0.99
    rows = rows_of(scan, cut, polygons=polygons)
    assert [row["polygon_id"] for row in rows] == [None, None, *NAMES]
    assert rows_of(scan, cut, polygons=polygons, polygon_id="built")[2]["polygon_id"] == "1950"
    again = refined(scan, cut, InventoryOptions(polygons=polygons))
    np.testing.assert_array_equal(again.instance, cut.instance)


def cut_rows(surveyed, **options):
    scan, labels = surveyed
    return rows_of(scan, refined(scan, labels, InventoryOptions(**options)), **options)


def save_numbered(path, shapes, numbers, **options):
    """A negative number is saved as NULL."""
    numbers = np.array(numbers, dtype=np.int64)
    pyogrio.raw.write(
        path,
        geometry=shapely.to_wkb(shapes),
        field_data=[numbers],
        field_mask=[numbers < 0],
        fields=["id"],
        geometry_type=shapes[0].geom_type,
        crs="EPSG:32632",
        **options,
    )
    return str(path)


@pytest.mark.parametrize("name", ["a.gpkg", "a.geojson", "a.shp"])
def test_long_ids_stay_exact_beside_an_empty_one(surveyed, tmp_path, name):
    shed = shapely.transform(shapely.box(30, 10, 34, 14), lambda xy: xy + ORIGIN)
    numbers = [-1, 363100012345678901, 363100012345678902]
    polygons = save_numbered(tmp_path / name, [shed, *HOUSES], numbers)
    names = [row["polygon_id"] for row in cut_rows(surveyed, polygons=polygons)]
    assert names == [None, None, *map(str, numbers[1:])]


def test_eaves_in_a_parcel_stay_with_their_house(surveyed, tmp_path):
    parcel = shapely.transform(shapely.box(5, 5, 38, 24), lambda xy: xy + ORIGIN)
    plain = cut_rows(surveyed, polygons=save_numbered(tmp_path / "a.gpkg", HOUSES, [1, 2]))
    polygons = save_numbered(tmp_path / "b.gpkg", [*HOUSES, parcel], [1, 2, 9])
    shed, *others = cut_rows(surveyed, polygons=polygons)
    assert others == plain[1:]
    assert shed == plain[0] | {"polygon_id": "9"}


def test_closed_lines_are_outlines_and_open_ones_an_error(surveyed, tmp_path):
    rings = [shapely.LineString(house.exterior.coords) for house in HOUSES]
    expected = cut_rows(surveyed, polygons=save_numbered(tmp_path / "a.gpkg", HOUSES, [1, 2]))
    assert (
        cut_rows(surveyed, polygons=save_numbered(tmp_path / "b.gpkg", rings, [1, 2])) == expected
    )
    lines = [shapely.LineString(ring.coords[:-1]) for ring in rings]
    with pytest.raises(OctosegError, match="are not closed"):
        cut_rows(surveyed, polygons=save_numbered(tmp_path / "c.gpkg", lines, [1, 2]))


@pytest.mark.parametrize("column", ["fid", "OBJECTID"])
def test_the_features_numbers_can_be_chosen_as_ids(surveyed, tmp_path, column):
    polygons = save_numbered(tmp_path / "a.gpkg", HOUSES, [7, 8], layer_options={"FID": column})
    rows = cut_rows(surveyed, polygons=polygons, polygon_id=column)
    assert [row["polygon_id"] for row in rows[2:]] == ["1", "2"]


def test_geojson_in_the_scans_own_coordinates_needs_no_crs(surveyed, tmp_path):
    features = [
        {"type": "Feature", "id": 70 + n, "properties": {}, "geometry": house.__geo_interface__}
        for n, house in enumerate(HOUSES)
    ]
    features.append({"type": "Feature", "id": 5, "properties": {}, "geometry": None})
    path = tmp_path / "a.geojson"
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    for scan in (surveyed[0], replace(surveyed[0], crs=None)):
        cut = refined(scan, surveyed[1], InventoryOptions(polygons=str(path)))
        assert [row["polygon_id"] for row in rows_of(scan, cut, polygons=str(path))[2:]] == [
            "70",
            "71",
        ]


def test_outlines_that_cannot_be_used_are_a_clear_error(surveyed, tmp_path):
    (tmp_path / "broken.gpkg").write_text("nothing")
    far = shapely.transform(HOUSES, lambda xy: xy + 3000)
    save_outlines(tmp_path / "two.gpkg", 32632, layer="parcels")
    for options, message in [
        ({"polygons": save_outlines(tmp_path / "far.gpkg", 32632, far)}, "none of its outlines"),
        ({"polygons": str(tmp_path / "broken.gpkg")}, "cannot be read as outlines"),
        ({"polygons": str(tmp_path / "lost.shp")}, "no such file"),
        (
            {"polygons": save_outlines(tmp_path / "two.gpkg", 32632, layer="zones")},
            "several layers",
        ),
        ({"polygons": save_outlines(tmp_path / "a.shp", 32632), "polygon_id": "x"}, "has built, "),
    ]:
        with pytest.raises(OctosegError, match=message):
            refined(*surveyed, InventoryOptions(**options))
    in_degrees = InventoryOptions(polygons=save_outlines(tmp_path / "a.geojson", 4326))
    with pytest.raises(OctosegError, match="the scan names no CRS"):
        refined(replace(surveyed[0], crs=None), surveyed[1], in_degrees)


def test_what_is_reviewed_is_not_cut_and_takes_no_single_houses_id(surveyed, tmp_path):
    scan, labels = surveyed
    labels = replace(labels, reviewed=(labels.instance == 1).astype(np.uint8))
    polygons = save_outlines(tmp_path / "a.gpkg", 32632)
    cut = refined(scan, labels, InventoryOptions(polygons=polygons))
    np.testing.assert_array_equal(cut.instance, labels.instance)
    assert rows_of(scan, cut, polygons=polygons)[0]["polygon_id"] is None


def test_a_shed_taken_for_a_van_is_mended_but_a_tree_in_a_parcel_is_not(surveyed, tmp_path):
    scan, truth = surveyed
    guessed = replace(truth, semantic=np.where(truth.instance == 2, 4, truth.semantic))
    shapes = [shapely.box(30.2, 10.2, 33.8, 13.8), shapely.box(15, 25, 25, 35)]
    shapes = shapely.transform(shapes, lambda xy: xy + ORIGIN)
    options = InventoryOptions(polygons=save_outlines(tmp_path / "a.gpkg", 32632, shapes))
    cut = refined(scan, guessed, options)
    np.testing.assert_equal([cut.semantic, cut.instance], [truth.semantic, truth.instance])


def test_the_search_for_points_in_polygons_agrees_with_trying_all(rng):
    points = rng.uniform(-30, 30, (3000, 3)).astype(np.float32)
    shapes = shapely.buffer(shapely.points(rng.uniform(-35, 35, (20, 2))), np.linspace(9, 1, 20))
    expected = np.full(len(points), NONE)
    for index, shape in enumerate(shapes):
        expected[shapely.intersects_xy(shape, points[:, :2])] = index
    np.testing.assert_array_equal(Polygons(shapes, names=[]).holding(points), expected)


def test_instances_are_found_within_the_producers_classes(surveyed):
    scan, truth = surveyed
    codes = np.array([1, 2, 6, 5], np.uint8)[truth.semantic]
    classed = replace(scan, fields=scan.fields | {"classification": codes, "withheld": codes * 0})
    # The model took the shed, and a strip of the block, for trees; and missed the tree.
    is_strip = (truth.instance == 1) & (scan.fields["x"] < ORIGIN[0] + 11)
    instance = np.where(is_strip, 7, truth.instance * (truth.instance != 3)).astype(np.int32)
    semantic = np.select([instance == 1, instance > 1], [2, 3], 1).astype(np.int32)
    guessed = replace(truth, instance=instance, semantic=semantic)
    trusted = refined(classed, guessed, InventoryOptions(trust_classes=True))
    np.testing.assert_array_equal(trusted.semantic, truth.semantic)
    pairs = np.unique(np.column_stack([truth.instance, trusted.instance]), axis=0)
    assert len(pairs) == len(set(pairs[:, 1])) == 4
    np.testing.assert_array_equal(guessed.instance, instance)
    with pytest.raises(OctosegError, match="has no ASPRS classes to trust"):
        refined(scan, guessed, InventoryOptions(trust_classes=True))
