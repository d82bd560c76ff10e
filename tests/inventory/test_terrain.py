from dataclasses import replace

import numpy as np
import pytest
import shapely
from scipy import ndimage

from octoseg.inventory.grid import interpolated, spread, without_holes
from octoseg.inventory.ground import terrain_of
from octoseg.scan.scan import Scan
from tests.inventory.scenes import ground_in, hillside, labelled, roof_over, rows_of

HALL = shapely.box(30, 30, 60, 55)
SITE = shapely.box(0, 0, 90, 90)
ROOF_LEVEL = 25.0
HALL_HEIGHT = ROOF_LEVEL - hillside([HALL.centroid.coords[0]])[0]


@pytest.fixture
def hall(rng):
    ground = ground_in(SITE - HALL, rng, level=hillside, density=3)
    return [("ground", ground), ("building", roof_over(HALL, rng, level=ROOF_LEVEL, density=3))]


def test_the_ground_is_carried_under_a_building_on_a_slope(hall):
    scan, labels = labelled(hall)
    (row,) = rows_of(scan, labels)
    assert row["height"] == pytest.approx(HALL_HEIGHT, abs=0.4)
    assert row["ground_z"] + row["height"] == pytest.approx(ROOF_LEVEL, abs=0.002)
    heights = terrain_of(scan, labels).heights(scan.local_points)
    assert np.abs(heights[labels.instance == 0]).max() < 0.15


def test_a_patch_of_roof_taken_for_ground_does_not_raise_the_terrain(hall, rng):
    patch = roof_over(HALL.buffer(-8), rng, level=ROOF_LEVEL, density=3)
    (row,) = rows_of(*labelled([*hall, ("ground", patch)]))
    assert row["height"] == pytest.approx(HALL_HEIGHT, abs=0.4)


def test_the_files_ground_outranks_the_models(hall, rng):
    scan, labels = labelled([*hall, ("ground", ground_in(HALL, rng) + (0, 0, 20))])
    codes = np.ones(len(scan), np.uint8)
    codes[: len(hall[0][1])] = 2
    fields = {"classification": codes, "return_number": np.ones_like(codes)}
    (row,) = rows_of(replace(scan, fields=scan.fields | fields), labels)
    assert row["height"] == pytest.approx(HALL_HEIGHT, abs=0.4)


def test_unlabelled_points_stand_in_for_the_ground(hall):
    (row,) = rows_of(*labelled([("unlabelled", hall[0][1]), hall[1]]))
    assert row["height"] == pytest.approx(HALL_HEIGHT, abs=0.4)


def test_without_ground_there_is_no_height(hall, rng):
    far_ground = ("ground", ground_in(shapely.box(5000, 0, 5030, 30), rng))
    (buried,) = rows_of(*labelled([hall[0], ("building", hall[1][1] - (0, 0, 30))]))
    assert buried["height"] is None
    for parts in (hall[1:], [hall[1], far_ground]):
        (row,) = rows_of(*labelled(parts))
        assert row["height"] is None and row["ground_z"] is None and row["area"] > 700


def test_furniture_is_measured_from_its_own_storey(rng):
    room = shapely.box(0, 0, 5, 4)
    parts = []
    for level in (0, 2.9, 5.8):
        parts.append(("floor", roof_over(room, rng, level=level, density=100)))
        parts.append(("table", roof_over(room.buffer(-1.5), rng, level + 0.75, density=200)))
    rows = rows_of(*labelled(parts, classes=("unlabelled", "floor", "table")))
    assert [row["height"] for row in rows] == pytest.approx([0.75] * 3, abs=0.01)
    assert {row["at_edge"] for row in rows} == {None}


@pytest.mark.parametrize("count", [1, 2, 50])
def test_points_in_a_line_and_lost_ones_have_a_terrain(count):
    points = np.arange(count)[:, None] * (1.0, 0, 0.5)
    scan = Scan.of_points(np.vstack([points, [np.nan, 0, 0]]))
    heights = terrain_of(scan, labels=None).heights(scan.local_points)
    assert np.abs(heights[:-1]).max() < 1.3 and np.isnan(heights[-1])


def test_the_raster_helpers_agree_with_scipy(rng):
    is_set = rng.random((60, 40)) < 0.005
    for cells in (1, 2, 5, 11):
        expected = ndimage.maximum_filter(is_set, 2 * cells + 1, mode="constant")
        np.testing.assert_array_equal(spread(is_set, cells), expected)
    raster = rng.random((9, 7))
    x, y = rng.uniform(0.5, 6.4, (2, 100))
    expected = ndimage.map_coordinates(raster, [x - 0.5, y - 0.5], order=1)
    np.testing.assert_allclose(interpolated(raster, x, y), expected)


def test_holes_are_filled_as_scipy_fills_them(rng):
    for share in np.linspace(0.05, 0.95, 200):
        is_set = rng.random((5, 7)) < share
        np.testing.assert_array_equal(without_holes(is_set), ndimage.binary_fill_holes(is_set))
