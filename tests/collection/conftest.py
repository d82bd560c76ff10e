import numpy as np
import pytest

import octoseg
from octoseg.labels.labels import Labels, blank_labels
from tests.cli.conftest import run  # noqa: F401

SCHEMA = """
# Ours
[[class]]
name = "seat"
id = 40  # as in the old data set
from = ["chair", "sofa"]
color = "#F2C14E"
key = "1"

[[class]]
name = "table"
id = 7

[[class]]
name = "floor"
id = 3
instances = false
"""
# Ten points each of a chair, a sofa, a table, a floor and a wall.
PREDICTED = Labels(
    instance=np.repeat(np.int32([1, 2, 3, 4, 0]), 10),
    semantic=np.repeat(np.int32([1, 2, 3, 4, 5]), 10),
    confidence=np.full(50, 0.5, np.float32),
    classes=("unlabelled", "chair", "sofa", "table", "floor", "wall"),
)


@pytest.fixture
def folder(tmp_path):
    """Three scans, and no schema yet."""
    (folder := tmp_path / "rooms").mkdir()
    for seed, name in enumerate(["a.laz", "b.ply", "c.las"]):
        points = np.random.default_rng(seed).random((50, 3)) * 4 + 100
        octoseg.write(octoseg.Scan.of_points(points), blank_labels(50), folder / name)
    return folder


@pytest.fixture
def collection(folder):
    """Its first two scans are labelled, and in the first the table is reviewed."""
    (folder / "schema.toml").write_text(SCHEMA)
    collection = octoseg.Collection(folder)
    for member in collection.members[:2]:
        with member.open() as project:
            project.accept(PREDICTED)
            project.approve([3] if member.name == "a" else [])
    return collection
