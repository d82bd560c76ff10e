from dataclasses import replace

import numpy as np
import pytest

from tests.inventory.scenes import hillside, rows_of, stand, stand_errors, tree_at


@pytest.mark.parametrize("options", [{}, {"arc": 360}, {"spacing": 0.05}])
def test_leaning_trees_on_a_slope_are_measured(rng, options):
    (heights, diameters, positions), stems = stand_errors(rng, count=12, **options)
    assert heights.max() < 0.4 and diameters.max() < 0.02 and positions.max() < 0.05
    assert set(stems) == {1}


@pytest.mark.parametrize("ratio", [1.15, 1.3])
@pytest.mark.parametrize("diameter", [0.3, 0.9])
def test_an_oval_stem_seen_all_round_gets_the_tapes_diameter(rng, diameter, ratio):
    errors, stems = stand_errors(rng, count=4, diameter=diameter, ratio=ratio, arc=360)
    _, diameters, positions = errors
    assert diameters.max() < 0.01 and positions.max() < 0.05
    assert set(stems) == {1}


def test_feet_that_a_model_took_for_ground_do_not_lift_the_terrain(rng):
    tree = tree_at((0, 0), rng, diameter=0.6, spacing=0.012)
    scan, labels = stand([tree], rng)
    points = np.column_stack([scan.fields[axis] for axis in "xyz"])
    is_tree = points[:, 2] > hillside(points) + 0.6
    (row,) = rows_of(scan, replace(labels, instance=1 * is_tree, semantic=1 + 2 * is_tree))
    assert row["height"] == pytest.approx(tree.height, abs=0.08)


def test_what_has_no_stem_gets_no_diameter(rng):
    crown = tree_at((0, 0), rng, has_stem=False)
    base = np.array([0, 0, hillside([(0, 0)])[0]])
    turns = np.exp(2j * np.pi * rng.random(6000))
    below = {
        "nothing": np.empty((0, 3)),
        "a thicket": base + rng.normal((0, 0, 1.3), 0.3, (6000, 3)),
        "a column of leaves": base + rng.uniform((-0.2, -0.2, 0), (0.2, 0.2, 3), (6000, 3)),
        "a wall": base + rng.uniform((-1, -0.005, 0), (1, 0.005, 3), (6000, 3)),
        "a hoop": base + np.column_stack([turns.real, turns.imag, np.full(6000, 4)]) / 3,
    }
    for name, points in below.items():
        (row,) = rows_of(*stand([crown._replace(points=np.vstack([crown.points, points]))], rng))
        assert (row["dbh"], row["stems"]) == (None, 0), name


def test_of_several_stems_the_thickest_is_listed(rng):
    thin = tree_at((0, 0), rng, diameter=0.2)
    thick = tree_at((1.5, 0.5), rng, diameter=0.5)
    (row,) = rows_of(*stand([thin._replace(points=np.vstack([thin.points, thick.points]))], rng))
    assert row["stems"] == 2 and row["dbh"] == pytest.approx(0.5, abs=0.02)
    assert (row["x"], row["y"]) == pytest.approx(thick.position, abs=0.05)


@pytest.mark.parametrize(("name", "has_stem"), [("object", True), ("oak", True), ("pole", False)])
def test_any_class_may_have_a_stem_unless_it_is_known_not_to(rng, name, has_stem):
    scan, labels = stand([tree_at((0, 0), rng, diameter=0.3)], rng)
    classes = tuple(name if known == "tree" else known for known in labels.classes)
    (row,) = rows_of(scan, replace(labels, classes=classes))
    assert (row["dbh"] is not None) == has_stem


def test_the_order_of_the_points_does_not_matter(rng):
    scan, labels = stand([tree_at((0, 0), rng)], rng)
    order = rng.permutation(len(scan))
    (row,) = rows_of(scan, labels)
    assert rows_of(scan.subset(order), labels.subset(order))[0] == pytest.approx(row, abs=0.001)
