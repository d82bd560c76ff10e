import json
import subprocess
import sys
from dataclasses import replace

import pytest
import torch

import octoseg
from octoseg.cli import main
from octoseg.errors import Cancelled, ModelError
from octoseg.models import published
from octoseg.models.files import load_model
from octoseg.scenes.generators import generate
from octoseg.training import dataset as dataset_module
from octoseg.training import trainer
from octoseg.training.recipe import Recipe
from tests.scan.datasets import MAKERS


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(dataset_module, "STEP_VOXELS", 0)


@pytest.fixture(scope="module")
def tile(tmp_path_factory):
    path = tmp_path_factory.mktemp("tiles") / "tile.laz"
    octoseg.write(*generate("aerial", 5000), path)
    return str(path)


def test_training_from_nothing_learns_and_draws_its_curve(tile, tmp_path):
    state = trainer.train(
        Recipe((tile,), steps=110, rate=0.03), tmp_path / "new.safetensors", "cpu"
    )
    assert state.curve[-1]["semantic"] < 0.6 * state.curve[0]["semantic"]
    assert sorted(path.name for path in (tmp_path / "new.training").iterdir()) == [
        "curve.csv",
        "curve.png",
    ]
    spec = load_model(tmp_path / "new.safetensors").spec
    assert spec.recipe["data"] == ["tile.laz"] and spec.classes[1].mean_voxels > 0


@pytest.mark.parametrize("method", ["softgroup", "dyco3d"])
def test_a_resumed_run_ends_exactly_like_an_unbroken_one(
    tile, tmp_path, monkeypatch, set_threads, method
):
    def interrupt(state):
        if state.step == 4:
            raise Cancelled

    monkeypatch.setattr(trainer, "MIN_REPORT_STEPS", 3)
    set_threads(1)
    recipe = Recipe(("aerial", tile), "aerial", method, steps=6)
    output = tmp_path / "b.safetensors"
    unbroken = trainer.train(recipe, tmp_path / "a.safetensors", "cpu")
    with pytest.raises(Cancelled):
        trainer.train(recipe, output, "cpu", on_step=interrupt)
    with pytest.raises(ModelError, match="other options"):
        trainer.train(replace(recipe, seed=1), output, "cpu")
    steps = []
    resumed = trainer.train(recipe, output, "cpu", on_step=lambda state: steps.append(state.step))
    assert steps == [4, 5, 6] and {"mask", "AP50"} <= set(resumed.curve[-1])
    torch.testing.assert_close(
        resumed.networks.state_dict(), unbroken.networks.state_dict(), atol=0, rtol=0
    )


def test_the_time_budget_ends_the_run(tile, tmp_path):
    state = trainer.train(
        Recipe((tile,), "aerial", minutes=1e-6), tmp_path / "m.safetensors", "cpu"
    )
    assert state.step == 1


def test_the_command_replaces_only_the_same_recipes_model(tile, tmp_path):
    output = tmp_path / "m.safetensors"

    def train(*options):
        with pytest.raises(SystemExit) as stop:
            main(["train", tile, "-o", str(output), "--steps", "1", *options])
        return stop.value.code

    output.write_bytes(b"somebody's work")
    assert "was not replaced" in train() and output.read_bytes() == b"somebody's work"
    assert train("--overwrite") == 0
    assert train() == 0
    trained = output.read_bytes()
    assert "was not replaced" in train("--seed", "1")
    assert "was not replaced" in train("--from", str(output))
    assert output.read_bytes() == trained


def test_generating_replaces_only_the_same_scan(tmp_path):
    def generate_with(*options):
        with pytest.raises(SystemExit) as stop:
            main(["generate", "aerial", "-o", str(tmp_path / "a.laz"), "--points", "900", *options])
        return stop.value.code

    assert generate_with() == 0
    assert generate_with() == 0
    assert "was not replaced" in generate_with("--seed", "1")
    assert generate_with("--seed", "1", "--overwrite") == 0


@pytest.mark.skipif(sys.platform == "win32", reason="torchrun needs libuv, which torch lacks there")
def test_two_processes_train_one_model(tile, tmp_path):
    script = tmp_path / "both.py"
    script.write_text(
        "import os, sys, torch\nfrom pathlib import Path\n"
        "from octoseg.training.trainer import Recipe, train\n"
        "state = train(Recipe((sys.argv[1],), 'aerial', steps=3), Path('m.safetensors'), 'cpu')\n"
        "torch.save(list(state.networks['current'].parameters()), os.environ['RANK'] + '.pt')\n"
    )
    launcher = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--rdzv-backend=c10d",
    ]
    subprocess.run(
        [*launcher, "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1", script, tile],
        cwd=tmp_path,
        check=True,
    )
    first, second = (torch.load(tmp_path / f"{rank}.pt", weights_only=True) for rank in range(2))
    torch.testing.assert_close(first, second, atol=0, rtol=0)
    assert not torch.equal(load_model(tmp_path / "m.safetensors").stem, load_model("aerial").stem)


def test_a_scan_without_labels_is_refused(tmp_path):
    (tmp_path / "bare.ply").write_text(
        "ply\nformat ascii 1.0\nelement vertex 1\n"
        + "".join(f"property float {a}\n" for a in "xyz")
        + "end_header\n0 0 0\n"
    )
    with pytest.raises(ModelError, match=r"bare\.ply: has neither"):
        trainer.train(Recipe((str(tmp_path / "bare.ply"),)), tmp_path / "m.safetensors", "cpu")


@pytest.mark.parametrize(
    ("dataset", "method"), [*((name, "softgroup") for name in MAKERS), ("scannet", "dyco3d")]
)
def test_a_data_set_trains_the_papers_network_and_is_scored(tmp_path, capsys, dataset, method):
    root = str(MAKERS[dataset](tmp_path / "data"))
    model = str(tmp_path / "m.safetensors")
    for command in (
        ["train", root, "-o", model, "--steps", "2", "--method", method],
        ["evaluate", model, root, "--json"],
    ):
        capsys.readouterr()
        with pytest.raises(SystemExit, match=r"^0$"):
            main(command)
    spec = load_model(model).spec
    paper = published.SPECS[dataset]
    assert (spec.classes, spec.levels, spec.blocks, spec.features) == (
        paper.classes,
        7,
        2,
        paper.features,
    )
    assert (
        json.loads(capsys.readouterr().out)["pooled"]["objects"]
        == {"scannet": 2, "s3dis": 3, "stpls3d": 12}[dataset]
    )
