"""Adjoining tiles, against the same points in one file."""

import json
import os
from pathlib import Path

import laspy
import numpy as np
import pyproj
import pytest

import octoseg
from octoseg.labels.labels import blank_labels
from octoseg.labels.matching import shared_points
from octoseg.survey.adjacency import surveys_among

MODEL = ("--model", "aerial")


@pytest.fixture
def quarters(run, suburb):
    """The tile that each point of whole.laz is in."""
    scan = suburb[0]
    octoseg.write(scan, blank_labels(len(scan)), "whole.laz")
    las = laspy.read("whole.laz")
    x = np.array(las.x)
    y = np.array(las.y)
    quarters = 2 * (x > x.mean()) + (y > y.mean())
    Path("in").mkdir()
    for quarter in range(4):
        las[quarters == quarter].write(f"in/{quarter}.laz")
    return quarters


def joined(folder, quarters, field="instance"):
    values = np.zeros(len(quarters))
    for quarter in range(4):
        values[quarters == quarter] = laspy.read(f"{folder}/{quarter}.laz")[field]
    return values


def save_box(name, low, high, crs=None):
    header = laspy.LasHeader(version="1.4", point_format=6)
    if crs:
        header.add_crs(pyproj.CRS(crs))
    las = laspy.LasData(header)
    las.x, las.y, las.z = np.array([[*low, 0], [*high, 1]], float).T
    las.write(name)
    return Path(name)


def test_tiles_get_the_labels_of_the_whole_and_an_inventory_lists_each_once(run, quarters):
    run("segment", "whole.laz", "-o", "expected.laz", "--heights", *MODEL)
    run("segment", "in", "-o", "out", "--heights", "--report", "report.json", *MODEL)
    expected = laspy.read("expected.laz")
    ids = joined("out", quarters).astype(np.int32)
    sizes = np.bincount(ids)
    expected_sizes = np.bincount(expected.instance)
    overlaps = shared_points(ids, np.array(expected.instance))
    matches = sum(3 * shared > sizes[a] + expected_sizes[b] for a, b, shared in overlaps)
    assert 2 * matches / (ids.max() + expected.instance.max()) > 0.97
    assert sizes[1:].all()
    assert len(set(ids[quarters == 0]) & set(ids[quarters == 1])) > 1
    heights = joined("out", quarters, "height_above_ground")
    assert np.nanmedian(abs(heights - expected.height_above_ground)) < 0.05
    assert f"{ids.max():,} instances" in run("export", "out", "-o", "all.csv")
    assert len(json.loads(Path("report.json").read_text())) == 4
    assert sorted(os.listdir("out")) == [f"{quarter}.laz" for quarter in range(4)]

    Path("out/2.laz").unlink()
    backwards = [f"in/{quarter}.laz" for quarter in (3, 2, 1, 0)]
    assert run("segment", *backwards, "-o", "out", "--heights", *MODEL).count("already done") == 3
    np.testing.assert_array_equal(joined("out", quarters), ids)


def test_a_damaged_tile_is_reported_and_the_rest_resume(run, quarters, monkeypatch):
    Path("in/1.laz").write_bytes(Path("in/1.laz").read_bytes()[:5000])
    assert "1 of 4 scans failed" in run("segment", "in", "-o", "out", *MODEL)
    Path("out/0.laz").unlink()
    monkeypatch.setattr(octoseg.Segmenter, "run", lambda *_, **__: pytest.fail("ran again"))
    assert "1 of 4 scans failed" in run("segment", "in", "-o", "out", *MODEL)
    assert {path.name for path in Path("out").glob("*.laz")} == {"0.laz", "2.laz", "3.laz"}


def test_separate_tiles_each_count_from_1(run, quarters):
    run("segment", "in/0.laz", "in/1.laz", "-o", "out", "--separate", *MODEL)
    for name in ("0.laz", "1.laz"):
        assert np.bincount(laspy.read(f"out/{name}").instance)[1:].all()


@pytest.mark.parametrize(
    ("low", "high", "crs", "other_crs", "is_survey"),
    [
        ((100.5, 0), (200, 100), None, None, True),
        ((100, 100), (200, 200), None, None, True),
        ((110, 0), (200, 100), None, None, False),
        ((80, 0), (180, 100), None, None, False),  # rooms, each around its own origin
        ((80, 0), (180, 100), 2154, 2154, True),  # with buffers
        ((0, 0), (100, 100), 2154, 2154, False),  # another year
        ((100, 0), (200, 100), 2154, 28992, False),
    ],
)
def test_only_tiles_that_adjoin_are_a_survey(run, low, high, crs, other_crs, is_survey):
    paths = [save_box("a.las", (0, 0), (100, 100), crs), save_box("b.las", low, high, other_crs)]
    assert surveys_among(paths) == [paths] * is_survey
