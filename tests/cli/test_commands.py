import json
import subprocess
import sys

import numpy as np
import pytest

import octoseg
from tests.scan.datasets import MAKERS


@pytest.fixture(scope="module")
def room_file(tmp_path_factory, room):
    path = tmp_path_factory.mktemp("scans") / "room.laz"
    octoseg.write(*room, path)
    return path


def test_generate_then_info(run):
    run("generate", "aerial", "-o", "made.ply", "--points", 2000, "--seed", 3)
    facts = json.loads(run("info", "made.ply", "--json"))
    assert (facts["points"], facts["has_color"], facts["metres_per_unit"]) == (2000, False, [1, 1])
    assert "scalar_instance" in facts["fields"] and np.less(facts["min"], facts["max"]).all()
    assert "2,000" in run("info", "made.ply")


@pytest.mark.parametrize("method", ["softgroup", "dyco3d"])
def test_segment_reports_and_evaluates(run, room_file, tmp_path, method):
    (tmp_path / "mine.toml").write_text("radius = 0.2\nmin_size = 30")
    run(
        "segment",
        room_file,
        "-o",
        "out.ply",
        "--settings",
        "mine.toml",
        "--radius",
        0.07,
        "--method",
        method,
        "--report",
        "r.json",
    )
    assert "indoor model (" in run.remarks
    report = json.loads((tmp_path / "r.json").read_text())
    assert (report["points"], report["model"], report["method"]) == (150_000, "indoor", method)
    assert (report["settings"]["radius"], report["settings"]["min_size"]) == (0.07, 30)
    sizes = np.bincount(octoseg.read("out.ply").fields["scalar_instance"])[1:]
    assert [entry["points"] for entry in report["instances"]] == sizes.tolist()
    assert json.loads(run("evaluate", "out.ply", room_file, "--json"))["pooled"]["AP50"] > 0.6
    assert "mCov" in run("evaluate", "out.ply", room_file)


def test_finding_nothing_is_no_error(run):
    run("generate", "indoor", "-o", "few.las", "--points", 5)
    assert "no instances" in run("segment", "few.las", "-o", "out.las")
    assert "No instances found" in run.remarks and len(octoseg.read("out.las")) == 5


def test_several_scans_go_to_a_folder(run, room_file, tmp_path):
    run("generate", "indoor", "-o", "few.ply", "--points", 500)
    run("segment", room_file, "few.ply", "-o", "done")
    assert sorted(path.name for path in (tmp_path / "done").iterdir()) == ["few.ply", "room.laz"]


def test_the_scannet_format_lists_overlapping_masks(run, room_file, tmp_path):
    run("segment", room_file, "-o", "results", "--format", "scannet")
    rows = [
        line.split(" ") for line in (tmp_path / "results" / "room.txt").read_text().splitlines()
    ]
    masks = np.array([np.loadtxt(tmp_path / "results" / name, dtype=int) for name, _, _ in rows])
    assert masks.shape[1] == 150_000 and masks.sum(axis=0).max() > 1
    # NYU40's cabinet to bookshelf, and counter, curtain, toilet, sink and bathtub.
    assert {int(label) for _, label, _ in rows} <= {*range(3, 11), 12, 16, 33, 34, 36}
    assert 0.5 < float(rows[0][2]) <= 1


def test_a_data_sets_validation_split_is_segmented_and_scored(run, tmp_path):
    root = MAKERS["s3dis"](tmp_path / "s3dis")
    assert "Area_5_office_1.ply" in run("segment", root, "-o", "done", "--model", "indoor")
    assert json.loads(run("evaluate", "done", root, "--json"))["pooled"]["objects"] == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "out.xyz"], "must end in"),
        (["-o", "nowhere/out.laz"], "does not exist"),
        (["-o", "out.laz", "--model", "kitchen"], "no such model"),
        (["-o", "out.laz", "--method", "magic"], "unknown method"),
        (["-o", "out.laz", "--radius", "0"], "radius must"),
        (["-o", "out.laz", "--device", "tpu"], "unknown device"),
        (["-o", "out.laz", "--report", "out.laz"], "would replace"),
    ],
)
def test_bad_options_write_nothing(run, room_file, tmp_path, arguments, message):
    assert message in run("segment", room_file, *arguments)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("length", [None, 0, 5000], ids=["missing", "empty", "cut off"])
def test_a_bad_file_is_one_line_on_stderr(room_file, tmp_path, length):
    path = tmp_path / "bad.laz"
    if length is not None:
        path.write_bytes(room_file.read_bytes()[:length])
    command = [sys.executable, "main.py", "segment", path, "-o", tmp_path / "out.laz"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "bad.laz" in done.stderr


def test_doctor_reports_opengl_and_the_self_test(run):
    report = run("doctor")
    assert (
        "CPU self-test       passed" in report and "OpenGL" in report and "GPU self-test" in report
    )


def run_without(blocked, code):
    guard = f"import sys; sys.modules.update(dict.fromkeys({blocked.split()}))\n"
    return subprocess.run([sys.executable, "-c", guard + code], capture_output=True, text=True)


def test_info_needs_neither_torch_nor_qt(room_file):
    code = (
        f"sys.argv[1:] = ['info', {str(room_file)!r}]\nfrom octoseg_app.launch import main\nmain()"
    )
    assert "150,000" in run_without("torch PySide6 vtkmodules", code).stdout


def test_the_engine_runs_on_a_bare_gpu_server(tmp_path):
    code = (
        "import octoseg, pathlib\nfrom octoseg.training.trainer import Recipe, train\n"
        f"path = pathlib.Path({str(tmp_path)!r}, 'm.safetensors')\n"
        "train(Recipe(('aerial',), 'aerial', steps=1), path)\n"
        "from octoseg.scenes.generators import generate\n"
        "octoseg.Segmenter(generate('indoor', 20_000)[0]).picker().pick([0])\n"
        "print(len(octoseg.Segmenter(generate('aerial', 20_000)[0], path).run().instances))"
    )
    done = run_without(
        "laspy plyfile pyproj matplotlib typer rich platformdirs trimesh PySide6 "
        "pandas psutil pykdtree pye57 pypcd4 msgspec charset_normalizer tomlkit shapely pyogrio",
        code,
    )
    assert int(done.stdout or 0) > 0, done.stderr
