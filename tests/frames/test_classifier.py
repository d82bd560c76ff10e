"""The frame and the model that a scan's shape gives. The full figures are a benchmark."""

import subprocess
import sys

import numpy as np
import pytest

import octoseg
from octoseg.frames.classifier import Classifier, shipped_classifier
from octoseg.metrics.precision import pooled_ap50
from octoseg.models.choice import choose_model
from octoseg.registry import shipped_models
from octoseg.training.frame_classifier.__main__ import main as train
from tests.frames.scans import HELD_OUT_ROOMS, HELD_OUT_TILES, bare_scan, crops, turn


def models_of_crops(paths, count, least_side):
    rng = np.random.default_rng(0)
    for path in paths:
        for scan in map(bare_scan, crops(path, rng, count, least_side)):
            assert str(scan.frame) == "m, z up (assumed)", path.name
            yield choose_model(scan)[0]


def test_crops_of_real_rooms_stay_upright_and_indoors(shared):
    paths = [shared / "scans" / "indoor" / f"{name}.laz" for name in HELD_OUT_ROOMS]
    models = list(models_of_crops(paths, count=10, least_side=2.5))
    assert models.count("indoor") >= 0.98 * len(models)


def test_crops_of_real_tiles_are_aerial(shared):
    paths = [shared / "scans" / "aerial" / f"{name}.laz" for name in HELD_OUT_TILES]
    paths += sorted((shared / "scans" / "trees" / "check").iterdir())[::4]
    assert set(models_of_crops(paths, count=5, least_side=10)) == {"aerial"}


@pytest.mark.parametrize(
    ("name", "reference"),
    [("room_tilted", "room"), ("room_upside_down", "room"), ("town_geocentric", "town")],
)
def test_real_scans_in_other_frames_get_like_labels(shared, name, reference):
    results = [
        octoseg.Segmenter(octoseg.read(shared / "faults" / f"{stem}.laz")).run()
        for stem in (name, reference)
    ]
    assert np.mean(results[0].semantic == results[1].semantic) > 0.9
    assert pooled_ap50([results]) > 0.6


@pytest.mark.parametrize(("axis", "degrees"), [("x", 180), ("x", 25), ("y", -12), ("y", 170)])
def test_a_room_is_stood_up_and_levelled(room, axis, degrees):
    rotation = turn(axis, degrees)
    scan = bare_scan(room[0].local_points[::3] @ rotation)
    assert scan.frame.basis == "inferred"
    np.testing.assert_allclose(scan.local_points[:, 2], room[0].local_points[::3, 2], atol=0.03)


def test_levelling_ignores_order_place_and_unit(room):
    points = room[0].local_points[::3] @ turn("zx", 30, 20)
    order = np.random.default_rng(0).permutation(len(points))
    moved = bare_scan((points[order] + (5e5, 6e5, 300)) * 1000)
    np.testing.assert_allclose(moved.local_points, bare_scan(points).local_points[order], atol=1e-5)


@pytest.mark.parametrize("slope", [0.15, 0.4, 0.8])
def test_a_hillside_is_not_levelled(town, slope):
    scan = bare_scan(town + np.outer(town[:, 0], (0, 0, slope)))
    assert str(scan.frame) == "m, z up (assumed)" and choose_model(scan)[0] == "aerial"


@pytest.mark.parametrize("count", [1, 2, 600])
@pytest.mark.parametrize("sides", [(0, 0, 0), (1, 0, 0), (0, 0, 1), (1, 1, 0), (200, 0, 200)])
@pytest.mark.filterwarnings("error")
def test_points_lines_and_planes_get_an_answer(count, sides):
    scan = bare_scan(np.random.default_rng(0).random((count, 3)) * sides)
    assert scan.frame.basis == "assumed" and choose_model(scan)[0] in shipped_models()


def test_the_shipped_classifier_knows_every_domain():
    assert shipped_classifier().domains == shipped_models(), "retrain it, as docs/frames.md says"


def test_it_needs_neither_torch_nor_scipy():
    program = """
import sys, numpy, octoseg
from octoseg.models.choice import choose_model
choose_model(octoseg.Scan(dict(zip("xyz", numpy.random.default_rng(0).random((3, 900)))), 900))
assert not {"torch", "scipy", "pyproj"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_one_command_trains_it(tmp_path):
    train(["--scenes", "1", "--crops", "64", "--epochs", "4", "-o", str(tmp_path / "a")])
    classifier = Classifier.load(tmp_path / "a")
    assert classifier.domains == shipped_models() and classifier.levelled == ("indoor",)
    assert all(np.isfinite(values).all() for values in classifier.weights.values())


def scan_lines_through_a_thicket(rng):
    """An aircraft's scanner sweeps upright planes, which look like walls."""
    x = rng.integers(15, size=6000) * 0.7 + rng.normal(0, 0.02, 6000)
    y = rng.uniform(0, 10.4, 6000)
    return np.column_stack([x, y, rng.uniform(-0.2, 1, 6000).clip(0) * y.clip(2, 6)])


def water_as_a_grid(rng):
    """Surveys fill in water with level points half a metre apart."""
    x, y = np.mgrid[:21, :21].reshape(2, -1) / 2
    return np.column_stack([x, y, np.zeros(len(x))])


def a_bough_over_water(rng):
    bough = rng.uniform((0, 0, 4), (1.5, 1.5, 5), (40, 3))
    return np.vstack([water_as_a_grid(rng), bough])


@pytest.mark.parametrize(
    "make", [scan_lines_through_a_thicket, water_as_a_grid, a_bough_over_water]
)
def test_sparse_land_that_looks_built_is_aerial(make):
    scan = bare_scan(make(np.random.default_rng(0)))
    assert str(scan.frame) == "m, z up (assumed)"
    assert choose_model(scan)[0] == "aerial"


def test_sparse_land_is_not_taken_for_a_room_in_feet(shared):
    path = shared / "scans" / "aerial" / "bridge.laz"
    points = octoseg.read(path).local_points
    for middle in np.random.default_rng(0).uniform(points.min(0) + 5, points.max(0) - 5, (150, 3)):
        is_inside = (np.abs(points[:, 0] - middle[0]) < 5.2) & (
            np.abs(points[:, 1] - middle[1]) < 5.2
        )
        scan = bare_scan(points[is_inside])
        assert (str(scan.frame), choose_model(scan)[0]) == ("m, z up (assumed)", "aerial")


def test_a_wide_room_stays_indoors_when_thinned(room):
    points = room[0].local_points
    width = np.ptp(points[:, 0])
    rooms = np.vstack([points + (index * width, 0, 0) for index in range(3)])
    scan = bare_scan(np.random.default_rng(0).permutation(rooms)[:10_000])
    assert choose_model(scan)[0] == "indoor"
