"""What differs on Windows and macOS. `scripts/wine-check.sh` runs these as Windows code."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pye57
import pytest

import octoseg
from octoseg.errors import OctosegError
from octoseg.formats.folders import output_paths
from octoseg.labels.labels import Labels
from octoseg.models.files import load_model, save_model
from octoseg.safe_write import replacing

POINTS = np.random.default_rng(0).uniform(0, 9, (200, 3)).round(2)
on_windows = pytest.mark.skipif(os.name != "nt", reason="only Windows refuses this")

AS_ON_MACOS = """
import sys, numpy as np
from octoseg.frames.facets import nearest
import scipy.spatial
sys.platform = "darwin"
print(nearest(np.eye(3), np.eye(3), 1)[1].ravel(), "pykdtree" in sys.modules)
"""
SPAWNED_WORKERS = """
import multiprocessing, sys
from octoseg.cli import main
multiprocessing.set_start_method("spawn")
main(sys.argv[1:])
"""


@pytest.fixture
def folder(tmp_path):
    """With a name that no code page of Windows can spell."""
    (folder := tmp_path / "Müller 点云 Ж").mkdir()
    return folder


@pytest.fixture
def labelled():
    ones = np.ones(len(POINTS), np.int32)
    labels = Labels(ones, ones, ones.astype(np.float32), classes=("unlabelled", "шкаф"))
    return octoseg.Scan.of_points(POINTS), labels


def files_held_in(folder):
    """Windows would neither replace nor delete these."""
    process = psutil.Process()
    maps = process.memory_maps() if sys.platform == "linux" else []
    held = [] if os.name == "nt" else [*process.open_files(), *maps]
    return [entry.path for entry in held if Path(entry.path).is_relative_to(folder)]


@pytest.mark.parametrize("suffix", [".las", ".laz", ".ply", ".xyz", ".e57", ".label"])
def test_a_scan_with_any_name_opens_and_lets_go_of_its_file(folder, labelled, tmp_path, suffix):
    path = folder / f"скан{suffix}"
    if suffix == ".xyz":
        np.savetxt(path, POINTS)
    elif suffix == ".e57":
        with pye57.E57(str(plain := tmp_path / "plain.e57"), mode="w") as file:
            axes = ("cartesianX", "cartesianY", "cartesianZ")
            file.write_scan_raw(dict(zip(axes, POINTS.T.copy(), strict=True)))
        plain.rename(path)
    else:
        with octoseg.Project.create(folder / "проект.octoseg", labelled[0]) as project:
            project.accept(labelled[1])
            project.export(path)
    scan = octoseg.read(path)
    assert not files_held_in(folder)
    for file in folder.iterdir():
        file.unlink()
    assert len(scan.local_points) == len(POINTS)


def test_a_model_and_an_inventory_take_any_name(folder, labelled):
    save_model(load_model("forest"), model := folder / "модель.safetensors")
    assert load_model(model).spec == load_model("forest").spec
    with octoseg.Project.create(folder / "проект.octoseg", labelled[0]) as project:
        project.accept(labelled[1])
        for suffix in (".csv", ".gpkg"):
            project.export(path := folder / f"опись{suffix}")
            assert "шкаф".encode() in path.read_bytes()
    assert not files_held_in(folder)


def test_a_pipe_in_the_local_code_page_takes_any_name(folder, labelled):
    octoseg.write(*labelled, folder / "a.ply")
    command = [sys.executable, "-m", "octoseg_app", "info", folder / "a.ply"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert b"200" in printed


@on_windows
@pytest.mark.parametrize("is_open", [True, False], ids=["open", "read-only"])
def test_a_file_that_windows_keeps_is_explained_and_nothing_is_left(tmp_path, is_open):
    (path := tmp_path / "trees.csv").write_bytes(b"old")
    with path.open("rb") as elsewhere:
        if not is_open:
            elsewhere.close()
            path.chmod(0o444)
        with pytest.raises(OctosegError, match="open in another program"), replacing(path) as new:
            new.write(b"new")
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("system", ["win32", "darwin"])
def test_outputs_that_differ_only_in_case_are_refused(monkeypatch, system):
    monkeypatch.setattr(sys, "platform", system)
    with pytest.raises(OctosegError, match="one would replace the other"):
        output_paths([Path("may/Plot.laz"), Path("june/plot.laz")], Path("out"))


def test_macos_loads_no_second_openmp():
    printed = subprocess.check_output([sys.executable, "-c", AS_ON_MACOS], text=True)
    assert printed.strip() == "[0 1 2] False"


def test_training_feeds_on_workers_that_are_spawned(tmp_path):
    model = tmp_path / "model.safetensors"
    arguments = ["train", "forest", "--steps", "1", "--workers", "1", "-o", model]
    subprocess.run([sys.executable, "-c", SPAWNED_WORKERS, *arguments], check=True)
    assert load_model(model).spec.recipe
