"""Small scenes whose sizes are known."""

from typing import NamedTuple

import numpy as np
import shapely
from scipy.special import ellipe

from octoseg.inventory.options import InventoryOptions
from octoseg.inventory.table import table_of
from octoseg.labels.labels import Labels
from octoseg.scan.scan import Scan

CLASSES = ("unlabelled", "ground", "building", "tree", "vehicle")


def hillside(plan):
    x, y = np.asarray(plan, dtype=float).T[:2]
    return 0.35 * x - 0.15 * y + 0.6 * np.sin(x / 9) * np.cos(y / 11)


def flat(plan):
    return np.zeros(len(plan))


def points_in(shape, rng, density=12):
    low, high = np.reshape(shape.bounds, (2, 2))
    plan = rng.uniform(low, high, (int((high - low).prod() * density), 2))
    return plan[shapely.contains_xy(shape, plan)]


def ground_in(shape, rng, level=flat, density=6):
    plan = points_in(shape, rng, density)
    return np.column_stack([plan, level(plan) + rng.normal(0, 0.02, len(plan))])


def roof_over(shape, rng, level=6.0, density=12):
    plan = points_in(shape, rng, density)
    return np.column_stack([plan, np.full(len(plan), level)])


def labelled(parts, classes=CLASSES):
    """From (class name, points) pairs. Each but the ground and the floor is an instance."""
    is_object = np.array([name not in ("ground", "floor", "unlabelled") for name, _ in parts])
    counts = [len(points) for _, points in parts]
    labels = Labels(
        instance=(is_object.cumsum() * is_object).repeat(counts).astype(np.int32),
        semantic=np.repeat([classes.index(name) for name, _ in parts], counts).astype(np.int32),
        confidence=np.ones(sum(counts), np.float32),
        classes=classes,
    )
    return Scan.of_points(np.concatenate([points for _, points in parts])), labels


def rows_of(scan, labels, **options):
    return table_of(scan, labels, InventoryOptions(**options)).rows()


def street(rng):
    """Two houses of 6 by 10 m that share a wall but are one instance, a shed, and a tree."""
    block = shapely.box(10, 10, 22, 20)
    shed = shapely.box(30, 10, 34, 14)
    crown = roof_over(shapely.Point(20, 30).buffer(3), rng, level=9)
    ground = ground_in(shapely.box(0, 0, 40, 40) - block - shed, rng)
    roofs = [("building", roof_over(block, rng)), ("building", roof_over(shed, rng, level=3))]
    return labelled([("ground", ground), *roofs, ("tree", crown)])


def placed(scan, to_file, crs=None, **fields):
    """The same points in a file's coordinates, which `to_file` makes of x, y and z."""
    points = to_file(*(scan.fields[axis] for axis in "xyz"))
    return Scan(dict(zip("xyz", points, strict=True)) | fields, len(scan), crs=crs and crs.to_wkt())


class Tree(NamedTuple):
    points: np.ndarray
    position: np.ndarray  # of the stem at 1.3 m
    height: float
    diameter: float


def tree_at(plan, rng, *, diameter=None, arc=180, twigs=0.3, spacing=0.025, has_stem=True, ratio=1):
    """On the hillside: leaning up to 20°, tapering, and seen over `arc` degrees of its stem.

    The stem is an ellipse with axes of this `ratio`, and `diameter` is its girth over pi.
    """
    diameter = diameter or float(np.exp(rng.uniform(np.log(0.1), np.log(0.9))))
    height = rng.uniform(10, 25)
    foot = np.array([*plan, hillside([plan])[0]])
    lean = np.tan(np.radians(rng.uniform(0, 20))) * np.exp(2j * np.pi * rng.random())
    axis = np.array([lean.real, lean.imag, 1])
    across = np.linalg.svd(axis[None])[2][1:]

    count = int(np.radians(arc) * diameter / 2 * 4 / spacing**2)
    levels = rng.uniform(0, 4, count)
    angles = rng.uniform(0, 7) + rng.uniform(0, np.radians(arc), count)
    radii = diameter / 2 * (1 - (levels - 1.3) / height) + rng.normal(0, 0.005, count)
    girth = 4 * ratio * ellipe(1 - ratio**-2)
    axes = np.array([ratio, 1]) * 2 * np.pi / girth
    rings = np.column_stack([np.cos(angles), np.sin(angles)]) * axes @ across * radii[:, None]
    stem = foot + levels[:, None] * axis + rings

    ways = rng.normal(size=(12, 3)) * (1, 1, 0.4)
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    roots = foot + rng.uniform(0.6, 3, (12, 1)) * axis
    twig = rng.integers(12, size=int(twigs * count))
    wood = roots[twig] + ways[twig] * (diameter / 2 + rng.uniform(0, 0.9, (len(twig), 1)))
    wood += rng.normal(0, 0.012, wood.shape)

    depths = np.append(0, np.sqrt(rng.random(1500)))
    turns = np.exp(2j * np.pi * rng.random(len(depths))) * 2.5 * depths
    crown = foot + height * axis + np.column_stack([turns.real, turns.imag, -5 * depths])
    points = np.concatenate([stem, wood, crown]) if has_stem else crown
    points = points[points[:, 2] > hillside(points)]
    return Tree(points, position=(foot + 1.3 * axis)[:2], height=height, diameter=diameter)


def stand(trees, rng):
    low = np.min([tree.position for tree in trees], axis=0) - 15
    high = np.max([tree.position for tree in trees], axis=0) + 15
    ground = ground_in(shapely.box(*low, *high), rng, level=hillside)
    return labelled([("ground", ground), *(("tree", tree.points) for tree in trees)])


def stand_errors(rng, count, **options):
    """Of each tree's height, diameter and position, in metres; NaN where it has no diameter."""
    trees = [tree_at((8.0 * (n % 8), 8.0 * (n // 8)), rng, **options) for n in range(count)]
    rows = rows_of(*stand(trees, rng))
    errors = [
        (
            row["height"] - tree.height,
            (row["dbh"] or np.nan) - tree.diameter,
            np.linalg.norm(tree.position - (row["x"], row["y"])),
        )
        for row, tree in zip(rows, trees, strict=True)
    ]
    return np.abs(errors).T, [row["stems"] for row in rows]
