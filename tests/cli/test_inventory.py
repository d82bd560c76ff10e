import csv
from pathlib import Path

import laspy
import numpy as np
import pyogrio
import pytest

import octoseg
from tests.inventory.scenes import street

QUICK = ("--model", "generic", "--unit", "m", "--up", "z")


@pytest.fixture
def tiles(run):
    """A street in two labelled tiles, whose border runs through the block."""
    scan, labels = street(np.random.default_rng(0))
    Path("tiles").mkdir()
    for name, is_east in (("west", False), ("east", True)):
        part = np.flatnonzero((scan.fields["x"] > 15) == is_east)
        octoseg.write(scan.subset(part), labels.subset(part), f"tiles/{name}.laz")
    return Path("tiles")


def read_rows(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


def test_one_command_goes_from_tiles_to_a_geopackage(run, tiles):
    for _ in range(2):
        assert "a.gpkg: 2 object" in run("segment", tiles, "-o", "a.gpkg", *QUICK)
    columns = pyogrio.raw.read("a.gpkg", layer="positions", columns=["height"])[3]
    assert sorted(columns[0]) == pytest.approx([6, 9], abs=0.1)  # the block in one, and the tree


def test_an_inventory_serves_as_outlines_and_gains_no_side_file(run, tiles):
    run("export", tiles, "-o", "a.gpkg")
    assert "instances" in run("export", tiles, "-o", "b.csv", "--polygons", "a.gpkg")
    assert [path.name for path in Path().glob("a.*")] == ["a.gpkg"]


def test_scans_that_lie_over_each_other_are_not_joined_unasked(run, tiles):
    (tiles / "again.laz").write_bytes((tiles / "west.laz").read_bytes())
    assert "west.laz: lies over again.laz" in run("segment", tiles, "-o", "a.csv", *QUICK)
    assert "west.laz: lies over again.laz" in run("export", tiles, "-o", "a.csv")


def test_a_folder_of_labelled_tiles_and_projects_is_one_inventory(run, tiles):
    scan = octoseg.read(tiles / "west.laz")
    with octoseg.Project.create(tiles / "west.octoseg", scan) as project:
        project.add_instance(scan.fields["z"] > 5, "barn")
    assert "4 instances" in run("export", tiles, "-o", tiles / "all.csv")
    rows = read_rows(tiles / "all.csv")
    assert [row["class"] for row in rows] == ["building", "building", "tree", "barn"]
    assert ": 1 instance\n" in run("export", tiles, "-o", "a.csv", "--reviewed")
    assert read_rows("a.csv") == rows[3:]
    assert "all.csv: passed over (an inventory)" in (
        run("segment", tiles, "-o", "out", *QUICK) + run.remarks
    )


def test_objects_on_the_border_of_tiles_that_were_labelled_apart_are_marked(run, tiles):
    run("export", tiles, "-o", "apart.csv")
    marks = [(row["class"], row["at_edge"]) for row in read_rows("apart.csv")]
    assert marks == [("building", "1"), ("building", "0"), ("tree", "0"), ("building", "1")]
    run("segment", tiles, "-o", "joined", "--join", *QUICK)
    run("export", "joined", "-o", "joined.csv")
    assert {row["at_edge"] for row in read_rows("joined.csv")} == {"0"}


def test_the_scope_is_for_inventories_only(run, tiles):
    assert ": 1 instance\n" in run("export", tiles / "east.laz", "-o", "a.csv", "--only", "tree")
    assert "rows of an inventory" in run("export", tiles / "east.laz", "-o", "a.laz", "--only", "x")


def test_heights_are_exported_as_a_field(run, tiles):
    run("export", tiles / "east.laz", "-o", "a.laz", "--heights")
    run("export", "a.laz", "-o", "b.laz", "--heights")
    data = laspy.read("b.laz")
    np.testing.assert_allclose(data.height_above_ground, data.z, atol=0.1)
    assert sum("height" in name for name in data.point_format.dimension_names) == 1
