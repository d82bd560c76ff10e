import os
import shutil
import subprocess
import sys
from pathlib import Path

import laspy
import numpy as np
import plyfile
import pytest

import octoseg
from octoseg.labels.labels import blank_labels
from octoseg.safe_write import remove_leftovers, replacing

QUICK = ("--model", "generic", "--unit", "m", "--up", "z")


def save_tile(path, seed):
    path = Path(path)
    path.parent.mkdir(exist_ok=True)
    points = np.random.default_rng(seed).random((200, 3)) * (9, 9, 1)
    octoseg.write(octoseg.Scan.of_points(points), blank_labels(200), path)
    os.utime(path, (0, 0))  # as two archives may leave them


def correct(scan, output):
    with octoseg.Project.create(
        Path(scan).with_suffix(".octoseg").name, octoseg.read(scan)
    ) as work:
        work.add_instance([1, 2], "shed")
        work.export(output)


def edit_elsewhere(path):
    if path.endswith(".ply"):
        ply = plyfile.PlyData.read(path, mmap=False)
        ply["vertex"]["scalar_instance"][5] += 1
        ply.write(path)
    else:
        las = laspy.read(path)
        las.classification[5] = 9
        las.write(path)


@pytest.fixture(params=["las", "laz", "ply"])
def tile(request, run):
    """The name of a tile in `in`, which has been segmented into `out`."""
    name = f"tile.{request.param}"
    save_tile(f"in/{name}", seed=0)
    run("segment", "in", "-o", "out", *QUICK)
    return name


def test_an_untouched_output_of_the_same_points_is_replaced(run, tile):
    before = Path("out", tile).read_bytes()
    shutil.copytree("in", "moved")
    assert "already" not in run("segment", "moved", "-o", "out", *QUICK, "--radius", 0.5)
    assert Path("out", tile).read_bytes() != before


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda tile: save_tile(f"in/{tile}", seed=1), "made from another scan"),
        (lambda tile: correct(f"out/{tile}", f"new_{tile}"), "holds corrections"),
        (lambda tile: edit_elsewhere(f"out/{tile}"), "has been changed"),
        (lambda tile: Path("out", tile).write_text("mine"), "nothing in it shows"),
    ],
)
def test_any_other_file_is_refused_and_the_rest_are_done(run, tile, spoil, reason):
    spoil(tile)
    if Path(f"new_{tile}").exists():
        Path(f"new_{tile}").replace(f"out/{tile}")
    before = Path("out", tile).read_bytes()
    save_tile("in/other.laz", seed=2)
    assert "1 of 2 scans failed" in run("segment", "in", "-o", "out", *QUICK, "--redo")
    assert reason in run.remarks and "--overwrite" in run.remarks
    assert reason in run("segment", f"in/{tile}", "-o", f"out/{tile}", *QUICK)
    assert Path("out", tile).read_bytes() == before and Path("out/other.laz").exists()
    run("segment", "in", "-o", "out", *QUICK, "--redo", "--overwrite")
    assert Path("out", tile).read_bytes() != before


def test_another_surveys_tile_of_the_same_name_size_and_time_is_not_already_done(run):
    save_tile("north/1.las", seed=0)
    save_tile("south/1.las", seed=1)
    run("segment", "north", "-o", "out", *QUICK)
    assert "another scan" in run("segment", "south", "-o", "out", *QUICK)


def test_joined_tiles_replace_none_if_one_is_refused(run):
    for seed in (0, 1):
        save_tile(f"in/{seed}.laz", seed)
    run("segment", "in", "-o", "out", "--join", *QUICK)
    edit_elsewhere("out/1.laz")
    before = Path("out/0.laz").read_bytes()
    assert "has been changed" in run("segment", "in", "-o", "out", "--join", *QUICK, "--radius", 1)
    assert Path("out/0.laz").read_bytes() == before


def test_a_project_on_an_output_outlives_a_new_run(run, tile):
    correct(f"out/{tile}", "corrected.laz")
    run("segment", "in", "-o", "out", *QUICK, "--radius", 0.5)
    with octoseg.Project.open("tile.octoseg") as project:
        assert project.members(1).tolist() == [1, 2]


def test_a_report_replaces_only_a_report(run):
    save_tile("tile.laz", seed=0)
    correct("tile.laz", "corrected.laz")
    Path("notes.json").write_text('{"scan": "mine"}')

    def report_to(name, *options):
        return run("segment", "tile.laz", "-o", "out.laz", *QUICK, "--report", name, *options)

    for name in ("tile.octoseg", "corrected.laz", "notes.json"):
        before = Path(name).read_bytes()
        assert "replace" in report_to(name) and Path(name).read_bytes() == before
    assert "replace a project" in report_to("tile.octoseg", "--overwrite")
    assert "replace" not in report_to("notes.json", "--overwrite") + report_to("notes.json")


@pytest.mark.parametrize("suffix", ["laz", "ply", "csv", "geojson", "label"])
def test_an_export_does_not_replace_another_projects(run, suffix):
    save_tile("tile.laz", seed=0)
    for name, points in (("a", [1]), ("b", [2, 3])):
        with octoseg.Project.create(f"{name}.octoseg", octoseg.read("tile.laz")) as project:
            project.add_instance(points, "shed")
    output = Path(f"out.{suffix}")
    assert all(": 1 instance\n" in run("export", "a.octoseg", "-o", output) for _ in range(2))
    before = output.read_bytes()
    assert "--overwrite" in run("export", "b.octoseg", "-o", output)
    assert output.read_bytes() == before
    run("export", "b.octoseg", "-o", output, "--overwrite")
    assert output.read_bytes() != before


def test_a_project_replaces_its_own_export(run):
    save_tile("tile.laz", seed=0)
    correct("tile.laz", "out.laz")
    with octoseg.Project.open("tile.octoseg") as project:
        project.add_instance([7], "tree")
    assert "2 instances" in run("export", "tile.octoseg", "-o", "out.laz")


def test_the_part_files_of_a_killed_run_go_and_those_of_a_live_one_stay(run, tile):
    code = (
        "import os, pathlib\nfrom octoseg.safe_write import new_folder, replacing\n"
        "with replacing(pathlib.Path('out/gone.laz')), new_folder(pathlib.Path('out/arrays')):\n"
        "    os._exit(1)"
    )
    subprocess.run([sys.executable, "-c", code], check=False)
    assert len(os.listdir("out")) == 3
    assert "already done" in run("segment", "in", "-o", "out", *QUICK)
    assert os.listdir("out") == [tile]
    with replacing(Path("out/live.laz")):
        remove_leftovers(Path("out"))
    assert Path("out/live.laz").exists()


def test_a_batch_names_what_it_passes_over(run):
    save_tile("in/tile.laz", seed=0)
    Path("in/points.csv").write_text("a,b,c\n1,2,3\n")
    Path("in/site.rcp").write_text("?")
    Path("in/more").mkdir()
    run("segment", "in", "-o", "out", *QUICK)
    assert "points.csv: passed over (its columns (a, b, c) do not name x, y and z)" in run.remarks
    assert "site.rcp: passed over" in run.remarks and "more: passed over" in run.remarks


def test_a_cut_off_output_is_not_taken_for_done(run, tile):
    output = Path("out", tile)
    whole = output.read_bytes()
    output.write_bytes(whole[:-20])
    assert "has been changed since" in run("segment", "in", "-o", "out", *QUICK)
    run("segment", "in", "-o", "out", "--overwrite", *QUICK)
    assert len(octoseg.read(output)) == len(octoseg.read(Path("in", tile)))


def test_a_copied_project_does_not_replace_the_originals_export(run):
    save_tile("tile.laz", seed=0)
    correct("tile.laz", "out.laz")
    Path("copy.octoseg").write_bytes(Path("tile.octoseg").read_bytes())
    assert "holds corrections" in run("export", "copy.octoseg", "-o", "out.laz")
