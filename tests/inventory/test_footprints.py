from dataclasses import replace

import numpy as np
import pytest
import shapely
from shapely import affinity

from octoseg.inventory.inventory import Inventory
from octoseg.inventory.neighbours import with_shared_walls
from octoseg.inventory.options import DEFAULT_OPTIONS
from octoseg.inventory.table import table_of
from tests.inventory.scenes import ground_in, labelled, roof_over, rows_of, street

SHAPES = {
    "rectangle": shapely.box(0, 0, 14, 8),
    "L": shapely.box(0, 0, 20, 16) - shapely.box(8, 8, 20, 16),
    "courtyard": shapely.box(0, 0, 30, 24) - shapely.box(9, 8, 21, 16),
    "oblique": shapely.Polygon([(0, 0), (22, 0), (14, 10), (0, 10)]),
}


def footprints_of(parts):
    return table_of(*labelled(parts), DEFAULT_OPTIONS).footprints


def turns_of(shape):
    """Degrees at each corner."""
    rings = shapely.get_rings(shapely.get_parts(shape))
    sides = [np.diff(ring.coords, axis=0) @ [1, 1j] for ring in rings]
    return np.concatenate([np.abs(np.angle(s / np.roll(s, 1), deg=True)) for s in sides])


@pytest.mark.parametrize("angle", [0, 27, 118])
@pytest.mark.parametrize("name", SHAPES)
def test_a_building_has_its_own_corners(rng, name, angle):
    true = affinity.rotate(SHAPES[name], angle)
    (found,) = footprints_of([("building", roof_over(true, rng))])
    assert found.is_valid and (found & true).area / (found | true).area > 0.95
    tolerance = 4 if name == "oblique" else 0.01
    assert sorted(turns_of(found)) == pytest.approx(sorted(turns_of(true)), abs=tolerance)


def test_sizes_are_along_the_object(rng):
    car = affinity.rotate(shapely.box(0, 0, 1.8, 4.5), -30)
    (row,) = rows_of(*labelled([("vehicle", roof_over(car, rng, density=300))]))
    sizes = [row[name] for name in ("length", "width", "heading", "area")]
    assert sizes == pytest.approx([4.5, 1.8, 30, 8.1], rel=0.03)


def test_a_terrace_shares_its_walls_without_gap_or_overlap(rng):
    houses = [shapely.box(6 * n, 0, 6 * n + 6, 10 + 2 * (n % 2)) for n in range(5)]
    houses = [affinity.rotate(house, 33, origin=(0, 0)) for house in houses]
    roofs = [roof_over(house.buffer(0.1), rng) for house in houses]
    found = footprints_of([("building", roof) for roof in roofs])
    whole = shapely.union_all(found)
    assert shapely.is_valid(found).all() and shapely.area(found).sum() - whole.area < 1e-6
    assert not whole.buffer(1e-4).interiors
    assert shapely.area(found) == pytest.approx(shapely.area(houses), rel=0.1)
    assert max(len(turns_of(house)) for house in found) <= 8


def wall_along(corners, rng, count):
    line = shapely.LineString(corners)
    plan = shapely.get_coordinates(line.interpolate(rng.random(count), normalized=True))
    return np.column_stack([plan + rng.normal(0, 0.03, plan.shape), rng.uniform(0, 5, count)])


@pytest.mark.parametrize("count", [25, 400])
def test_scraps_of_wall_take_nothing_from_the_roof_above_them(rng, count):
    block = shapely.box(0, 0, 30, 20)
    roof = roof_over(block, rng)
    scraps = [
        wall_along([(0.3, 12), (0.3, 0.3), (14, 0.3)], rng, count),
        wall_along([(10, 19.7), (29.7, 19.7), (29.7, 8)], rng, count),
    ]
    whole, *walls = footprints_of([("building", points) for points in [roof, *scraps]])
    assert whole.area == pytest.approx(block.area, rel=0.03)
    for footprint, points in zip(walls, scraps, strict=True):
        assert footprint.area < 60
        assert shapely.contains_xy(footprint.buffer(0.3), points[:, :2]).mean() > 0.9


def test_an_overlap_goes_to_the_building_whose_points_are_in_it(rng):
    large = shapely.box(0, 0, 20, 20)
    small = shapely.box(20, 5, 30, 15)
    roofs = [roof_over(large, rng)[:, :2], roof_over(small, rng)[:, :2]]
    for block in ([large, shapely.box(16, 5, 30, 15)], [large | shapely.box(20, 5, 24, 15), small]):
        found = with_shared_walls(np.array(block), places_of=roofs.__getitem__)
        assert shapely.area(found ^ np.array([large, small])).max() < 0.01


def test_an_annex_under_the_eaves_shares_a_wall_with_the_house(rng):
    house = roof_over(shapely.box(0, 0, 14, 12), rng, density=14)
    annex = roof_over(shapely.box(13, 3, 17, 9), rng, level=3, density=11)
    first, second = footprints_of([("building", house), ("building", annex)])
    assert (first & second).area < 1e-6 and second.area == pytest.approx(24, rel=0.1)


def test_a_shed_with_few_points_on_its_roof_is_one_rectangle(rng):
    shed = roof_over(shapely.box(10, 10, 14, 14), rng, density=1.6)
    ground = ground_in(shapely.box(0, 0, 30, 30), rng, density=12)
    (found,) = footprints_of([("ground", ground), ("building", shed)])
    assert len(turns_of(found)) == 4 and found.area > 10


def test_a_courtyard_building_is_as_high_as_above_its_centre(rng):
    block = shapely.box(-8, -8, 8, 8) - shapely.box(-3, -3, 3, 3)
    ground = ground_in(shapely.box(-20, -20, 20, 20) - block, rng, level=lambda xy: xy @ [0.2, 0.1])
    (row,) = rows_of(*labelled([("ground", ground), ("building", roof_over(block, rng, level=9))]))
    assert row["height"] == pytest.approx(9, abs=0.1)
    assert shapely.contains_xy(block, row["x"], row["y"])


def test_a_crown_is_smooth(rng):
    (found,) = footprints_of([("tree", roof_over(shapely.Point(0, 0).buffer(4), rng, density=30))])
    assert found.area == pytest.approx(np.pi * 16, rel=0.06)
    assert turns_of(found).max() < 50


@pytest.mark.parametrize("name", ["building", "tree"])
def test_any_points_give_a_valid_polygon(rng, name):
    clouds = [
        rng.normal(size=(count, 3)) * spread + rng.integers(2, size=(count, 1)) * gap
        for count in (1, 2, 3, 40, 400)
        for spread in ((0, 0, 1), (3, 0, 1), (3, 0.02, 1), (3, 2, 1))
        for gap in ((0, 0, 0), (40, 0, 0))
    ]
    found = footprints_of([(name, cloud) for cloud in clouds])
    assert shapely.is_valid(found).all() and (shapely.area(found) > 0).all()


def test_objects_that_the_scan_ends_in_are_marked(rng):
    site = shapely.box(0, 0, 60, 60) - shapely.box(30, 30, 60, 60)
    places = [(15, 15), (1, 15), (45, 29), (45, 24)]
    crowns = [shapely.Point(place).buffer(3) & site for place in places]
    parts = [("tree", roof_over(crown, rng)) for crown in crowns]
    rows = rows_of(*labelled([("ground", ground_in(site, rng)), *parts]))
    assert [row["at_edge"] for row in rows] == [0, 1, 1, 0]


def test_an_update_equals_measuring_afresh(rng):
    scan, labels = street(rng)
    x = scan.fields["x"]
    inventory = Inventory.of(scan, labels)
    split = np.where((labels.instance == 1) & (x > 16), 9, labels.instance)
    edits = [
        replace(labels, instance=split),
        replace(labels, instance=split * (split != 1)),
        replace(labels, semantic=np.where(labels.instance == 2, 4, labels.semantic)),
        replace(labels, semantic=labels.semantic * (x < 25), instance=labels.instance * (x < 25)),
        replace(labels, classes=("unlabelled", "ground", "tree", "building", "vehicle")),
    ]
    tree = inventory.measurements[3]
    assert inventory.updated(edits[0]).measurements[3] is tree
    for edited in edits:
        inventory = inventory.updated(edited)
        afresh = Inventory.of(scan, edited).measurements
        assert inventory.measurements.keys() == afresh.keys()
        for number, row in inventory.measurements.items():
            assert row[:5] == pytest.approx(afresh[number][:5], abs=1e-5)
            assert (row.footprint ^ afresh[number].footprint).area < 1e-4
