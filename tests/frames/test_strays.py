"""Clouds, birds, points at the origin, far sites, and coordinates that float32 has spoilt."""

import numpy as np
import pytest

import octoseg
from octoseg.errors import ScanError
from octoseg.frames import gaps
from octoseg.metrics.precision import pooled_ap50
from tests.frames.scans import bare_scan, save_las

WORLD = np.array([500_000, 5_400_000, 300])


def scattered(count, low, high):
    return np.random.default_rng(0).uniform((-20, -20, low), (20, 20, high), (count, 3)) + WORLD


STRAYS = {
    "origin": np.zeros((1, 3)),
    "missing returns": np.zeros((50_000, 3)),
    "birds": scattered(30, 55, 90),
    "thin cloud": scattered(200, 550, 1050),
    "thick cloud": scattered(15_000, 800, 840),
    "low returns": scattered(10, -90, -60),
    "all": np.vstack([np.zeros((1, 3)), scattered(200, 550, 1050), scattered(10, -90, -60)]),
}


@pytest.mark.parametrize("kind", STRAYS)
def test_strays_move_no_other_point(town, kind):
    scan = bare_scan(np.vstack([town + WORLD, STRAYS[kind]]))
    assert str(scan.frame) == "m, z up (assumed)"
    np.testing.assert_array_equal(scan.strays, np.arange(len(town), len(scan)))
    np.testing.assert_array_equal(
        scan.local_points[: len(town)], bare_scan(town + WORLD).local_points
    )


def test_strays_get_no_label_and_change_none(town):
    result = octoseg.Segmenter(bare_scan(np.vstack([town + WORLD, STRAYS["all"]]))).run()
    clean = octoseg.Segmenter(bare_scan(town + WORLD)).run()
    assert result.model == "aerial" and not result.semantic[len(town) :].any()
    np.testing.assert_array_equal(result.instance[: len(town)], clean.instance)


def test_wires_a_towers_roof_and_a_far_bank_are_no_strays(town):
    wires = np.linspace((-30, 0, 60), (30, 5, 61), 200)
    for more in (wires, scattered(500, 90, 90.05) - WORLD, town[:20] * (0.1, 1, 1) + (75, 0, 0)):
        assert len(bare_scan(np.vstack([town, more])).strays) == 0


@pytest.mark.parametrize("distance", [5e3, 6e5, 1e9])
def test_far_sites_keep_their_precision(town, distance):
    scan = bare_scan(np.vstack([town, town + (distance, -distance, 40)]))
    assert scan.site_count == 2 and len(scan.strays) == 0
    for site in np.split(scan.local_points, 2):
        np.testing.assert_allclose(site - site[0], town - town[0], atol=1e-4)


def test_two_far_rooms_are_each_labelled_as_if_alone(room):
    points = room[0].local_points[::2].astype(float)
    result = octoseg.Segmenter(bare_scan(np.vstack([points, points + (0, 6e5, 0)]))).run()
    alone = octoseg.Segmenter(bare_scan(points)).run()
    for half in (slice(len(points)), slice(len(points), None)):
        assert pooled_ap50([(result.subset(half), alone)]) > 0.95


@pytest.mark.parametrize("seed", range(10))
def test_gaps_are_those_of_a_plain_sort(seed):
    rng = np.random.default_rng(seed)
    values = (rng.standard_t(2, 30_000) * rng.uniform(0.01, 3)).astype(np.float32)
    steps = np.diff(np.sort(values))
    pieces, widths = gaps._pieces(values)
    np.testing.assert_array_equal(widths, steps[steps > gaps.LEAST_GAP])
    ends = np.cumsum([len(piece) for piece in pieces])[:-1]
    np.testing.assert_array_equal(ends, np.flatnonzero(steps > gaps.LEAST_GAP) + 1)
    assert gaps.may_have_gaps(np.outer(values, [0, 1, 0]))[1] or len(widths) == 0


def test_float32_world_coordinates_are_refused_in_any_format(room, town, tmp_path):
    for points in (room[0].local_points, np.vstack([town, town + 0.1, town - 0.1])):
        rounded = (points + WORLD).astype(np.float32)
        copy = octoseg.read(save_las(tmp_path / "a.las", rounded.astype(float)))
        for scan in (bare_scan(rounded), copy):
            with pytest.raises(ScanError, match=r"lost its precision.* 0\.5 m; export it again"):
                octoseg.Segmenter(scan).run()


def test_float32_that_is_fine_enough_works_and_so_does_a_raster(room, town):
    x, y = np.mgrid[:100, :100].reshape(2, -1) / 2
    for points, voxel_size in (
        ((room[0].local_points + (20_000, 30_000, 0)).astype(np.float32), 0.02),
        ((town + (124_000, 486_000, 0)).astype(np.float32), 0.3),
        ((town * (8, 8, 1) + WORLD).astype(np.float32), 0.3),  # as sparse as it is coarse
        (np.column_stack([x, y, np.sin(x)]) + WORLD, 0.3),
    ):
        assert bare_scan(points).rounding_step < voxel_size / 2


@pytest.mark.parametrize(
    ("count", "low", "high"), [(200, -300, 300), (600, -300, 300), (40, -40, 0), (60, 0, 150)]
)
def test_scattered_high_and_low_noise_is_set_aside(town, count, low, high):
    noise = scattered(count, low, high)
    heights = noise[:, 2] - WORLD[2]
    noise = noise[(heights < town[:, 2].min() - 2) | (heights > town[:, 2].max() + 5)]
    points = np.vstack([town + WORLD, noise])
    scan = bare_scan(points)
    assert np.isin(np.arange(len(town), len(scan)), scan.strays).all()
    assert len(scan.strays) - len(noise) < len(town) / 2000
    order = np.random.default_rng(0).permutation(len(points))
    np.testing.assert_array_equal(np.sort(order[bare_scan(points[order]).strays]), scan.strays)


def test_scattered_noise_leaves_the_labels_as_they_were(town):
    noisy = bare_scan(np.vstack([town + WORLD, scattered(200, -300, 300)]))
    result = octoseg.Segmenter(noisy).run().subset(slice(len(town)))
    clean = octoseg.Segmenter(bare_scan(town + WORLD)).run()
    assert np.mean(result.semantic == clean.semantic) > 0.98
    assert pooled_ap50([(result, clean)]) > 0.9


def test_wires_and_ground_under_a_canopy_are_kept_among_noise():
    rng = np.random.default_rng(0)
    canopy = rng.uniform((-30, -30, 15), (30, 30, 20), (30_000, 3))
    x, y = np.mgrid[-30:30:2, -30:30:2].reshape(2, -1)
    ground = np.column_stack([x, y, 0.2 * x])
    wire = np.linspace((-30, 0, 35), (30, 5, 37), 60)
    scan = bare_scan(np.vstack([canopy, ground, wire, [(0, 0, -12)]]))
    assert scan.strays.tolist() == [len(scan) - 1]


@pytest.mark.parametrize("count", [1, 47, 48, 1000])
def test_extremes_hold_the_least_and_the_greatest(count):
    points = np.random.default_rng(0).normal(size=(count, 3)).astype(np.float32)
    lows, highs = gaps.extremes_of(points)
    np.testing.assert_array_equal(np.nanmin(lows, axis=0), points.min(axis=0))
    np.testing.assert_array_equal(np.nanmax(highs, axis=0), points.max(axis=0))
