"""Files too large to hold, which a small `memory_budget` makes of small ones, against the whole."""

import csv
import json
import os
from pathlib import Path

import distributed
import laspy
import numpy as np
import plyfile
import pyogrio
import pytest

import octoseg
from octoseg.formats import chunks
from octoseg.labels.labels import blank_labels, stored_labels
from octoseg.labels.matching import shared_points
from octoseg.models.files import load_model, save_model
from octoseg.survey import gathering, segmenting
from octoseg.survey.median import Median
from tests.inventory.scenes import street

QUICK = ("--model", "generic", "--unit", "m", "--up", "z")
AERIAL = ("--model", "aerial")
TINY = ("--set", "memory_budget=0.01")  # blocks of 12,500 points


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_POINTS", 17_000)


@pytest.fixture
def town(run):
    """town.laz and town.ply: a few streets, in random order."""
    rng = np.random.default_rng(0)
    fields = street(rng)[0].fields
    one = np.column_stack([fields[axis] for axis in "xyz"])
    points = rng.permutation(np.vstack([one + np.ptp(one, axis=0) * (i, 0, 0) for i in range(4)]))
    deep = rng.integers(0, 200, len(points), dtype=np.uint16)
    deep[-1] = 60_000  # only the last chunk shows that the colour has 16 bits
    gain = np.append(np.ones(len(points) - 1), 0.5)  # or that this is no whole number
    scan = octoseg.Scan.of_points(points, red=deep, green=deep, blue=deep, intensity=gain)
    for name in ("town.laz", "town.ply"):
        octoseg.write(scan, blank_labels(len(scan)), name)
    return scan


def instance_f1(first, second):
    sizes = [np.bincount(ids) for ids in (first, second)]
    overlaps = shared_points(first, second)
    matches = sum(3 * shared > sizes[0][a] + sizes[1][b] for a, b, shared in overlaps)
    return 2 * matches / sum(np.count_nonzero(counts[1:]) for counts in sizes)


def ids_in(path):
    return stored_labels(octoseg.read(path)).instance


def rows_in(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


def hidden_files():
    return [name for name in os.listdir() if name.startswith(".")]


@pytest.mark.parametrize(
    ("source", "suffix"),
    [("laz", "laz"), ("laz", "las"), ("laz", "ply"), ("ply", "ply"), ("ply", "laz")],
)
def test_the_output_is_that_of_the_whole(run, town, monkeypatch, source, suffix):
    run("segment", f"town.{source}", "-o", f"whole.{suffix}", "--report", "whole.json", *QUICK)
    with monkeypatch.context() as patch:
        patch.setattr("octoseg.pipeline.batch.read", lambda *_, **__: pytest.fail("read whole"))
        run("segment", f"town.{source}", "-o", f"a.{suffix}", "--report", "a.json", *QUICK, *TINY)
    whole = octoseg.read(f"whole.{suffix}")
    streamed = octoseg.read(f"a.{suffix}")
    assert list(streamed.fields) == list(whole.fields)
    for name in set(whole.fields) - set(whole.own_fields):
        np.testing.assert_array_equal(streamed.fields[name], whole.fields[name], strict=True)
    labels = stored_labels(streamed)
    assert instance_f1(labels.instance, stored_labels(whole).instance) == 1
    assert json.loads(Path("a.json").read_text())["instances"] == labels.report()["instances"]
    assert not hidden_files()
    # Each knows the other's output for one of the same points.
    assert "object" in run("segment", f"town.{source}", "-o", f"a.{suffix}", *QUICK)


def test_a_real_scan_in_blocks_gets_the_objects_and_the_inventory_of_the_whole(run, shared):
    source = shared / "scans/aerial/suburb.laz"
    blocks = ("--set", "memory_budget=0.12")
    for name, options in (("whole", ()), ("blocks", blocks)):
        run("segment", source, "-o", f"{name}.laz", *AERIAL, *options)
    assert instance_f1(ids_in("blocks.laz"), ids_in("whole.laz")) > 0.97

    run("segment", source, "-o", "blocks.csv", *AERIAL, *blocks)
    run("export", "blocks.laz", "-o", "expected.csv")
    found = rows_in("blocks.csv")
    expected = rows_in("expected.csv")
    exact = ("id", "class", "points", "min_x", "max_y", "confidence")
    assert [[row[key] for key in exact] for row in found] == [
        [row[key] for key in exact] for row in expected
    ]
    # Each block fits a terrain of its own.
    for key, tolerance in (("height", 0.2), ("area", 1), ("x", 0.2), ("at_edge", 0)):
        ours, theirs = (np.array([float(r[key] or 0) for r in rows]) for rows in (found, expected))
        assert (abs(ours - theirs) <= tolerance).mean() > 0.97, key


def test_ply_tiles_in_text_are_a_survey_and_go_to_one_geopackage(run, town, monkeypatch):
    vertices = plyfile.PlyData.read("town.ply")["vertex"].data[["x", "y", "z"]]
    is_east = vertices["x"] > 15  # through a block of houses
    Path("in").mkdir()
    for name, part in (("east", vertices[is_east]), ("west", vertices[~is_east])):
        rows = np.column_stack([part[axis] for axis in "xyz"])
        axes = "".join(f"property double {axis}\n" for axis in "xyz")
        header = f"ply\nformat ascii 1.0\nelement vertex {len(rows)}\n{axes}end_header"
        np.savetxt(f"in/{name}.ply", rows, header=header, comments="")
    run("segment", "town.ply", "-o", "whole.ply", *QUICK)
    expected = ids_in("whole.ply")
    run("segment", "in", "-o", "out", *QUICK, *TINY)
    found = np.append(ids_in("out/east.ply"), ids_in("out/west.ply"))
    assert instance_f1(found, np.append(expected[is_east], expected[~is_east])) == 1

    monkeypatch.setattr("octoseg.pipeline.batch.read", lambda *_, **__: pytest.fail("joined"))
    for _ in range(2):
        run("segment", "in", "-o", "a.gpkg", *QUICK, *TINY)
        assert pyogrio.read_info("a.gpkg", layer="footprints")["features"] == expected.max()
    Path("in/again.ply").write_bytes(Path("in/west.ply").read_bytes())
    assert "west.ply: lies over again.ply" in run("segment", "in", "-o", "a.csv", *QUICK, *TINY)
    assert not hidden_files()


@pytest.mark.parametrize("name", ["mine.laz", "mine.gpkg"])
def test_somebodys_work_is_refused_before_the_long_run(run, town, monkeypatch, name):
    Path(name).write_text("mine")
    monkeypatch.setattr(octoseg.Segmenter, "run", lambda *_, **__: pytest.fail("ran"))
    assert "--overwrite" in run("segment", "town.laz", "-o", name, *QUICK, *TINY)
    assert Path(name).read_text() == "mine"
    assert not hidden_files()


def test_a_run_that_was_stopped_goes_on_from_its_last_block(run, town, monkeypatch):
    gathered = []

    def gather(task, *arguments):
        gathered.append(task.number)
        if gathered == [0, 1, 2]:
            raise Stopped
        return gathering.gather(task, *arguments)

    class Stopped(BaseException):
        pass

    monkeypatch.setattr(segmenting, "gather", gather)
    with pytest.raises(Stopped):
        run("segment", "town.laz", "-o", "a.laz", *QUICK, *TINY)
    assert not Path("a.laz").exists()
    run("segment", "town.laz", "-o", "a.laz", *QUICK, *TINY)
    assert gathered[:5] == [0, 1, 2, 2, 3]
    assert not hidden_files()


def test_a_dense_margin_is_thinned_and_objects_stay_whole(run, town, monkeypatch):
    run("segment", "town.laz", "-o", "whole.laz", *QUICK)
    monkeypatch.setattr(gathering, "MOST_MARGIN_POINTS", 8000)
    strides = []

    def gather(*arguments):
        block = gathering.gather(*arguments)
        strides.append(block.stride)
        return block

    monkeypatch.setattr(segmenting, "gather", gather)
    run("segment", "town.laz", "-o", "a.laz", *QUICK, *TINY)
    assert max(strides) > 1
    assert instance_f1(ids_in("a.laz"), ids_in("whole.laz")) == 1


def test_noise_and_points_without_a_place_get_no_label(run, town):
    las = laspy.read("town.laz")
    las.classification[::50] = 7
    las.write("noisy.laz")
    ply = plyfile.PlyData.read("town.ply", mmap=False)
    ply["vertex"]["z"][::50] = np.nan
    ply["vertex"]["x"][::100] = np.inf
    ply.write("holed.ply")
    for name in ("noisy.laz", "holed.ply"):
        run("segment", name, "-o", f"out_{name}", *QUICK, *TINY)
        semantic = stored_labels(octoseg.read(f"out_{name}")).semantic
        np.testing.assert_array_equal(semantic == 0, np.arange(len(town)) % 50 == 0)


def test_a_model_that_reads_intensity_gets_it(run, town, monkeypatch):
    las = laspy.read("town.laz")
    las.intensity = las.z * 100 + 200
    las.write("town.laz")
    save_model(load_model("aerial"), Path("taught.safetensors"))
    plain_run = octoseg.Segmenter.run

    def checked_run(segmenter, **changes):
        scan = segmenter.scan
        np.testing.assert_allclose(scan.intensity, scan.fields["z"] * 100 + 200, atol=1.1)
        return plain_run(segmenter, **changes)

    monkeypatch.setattr(octoseg.Segmenter, "run", checked_run)
    for size in ((), TINY):
        run(
            "segment", "town.laz", "-o", "a.laz", "--model", "taught.safetensors", *QUICK[2:], *size
        )
        assert "aerial model" in run.remarks


def test_a_cluster_gives_the_same_file(run, town):
    run("segment", "town.laz", "-o", "here.laz", *QUICK, *TINY)
    loopback = {"host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp"}
    with distributed.LocalCluster(n_workers=1, processes=False, **loopback) as cluster:
        address = ("--scheduler", cluster.scheduler_address)
        run("segment", "town.laz", "-o", "there.laz", *address, *QUICK, *TINY)
    assert Path("there.laz").read_bytes() == Path("here.laz").read_bytes()


@pytest.mark.parametrize("distinct", [1, 7, 10**9])
def test_the_median_is_exact(distinct):
    values = np.random.default_rng(0).integers(distinct, size=100_000) + 5.0
    median = Median(sample=values[:2000])
    for part in np.array_split(np.sort(values), 7):
        median.add(part)
    assert median.value() == np.sort(values)[50_000]
