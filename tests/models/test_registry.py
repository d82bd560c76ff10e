import json
import subprocess
import sys
from pathlib import Path

import pytest

import octoseg
from octoseg.cli import main
from octoseg.errors import ModelError
from octoseg.labels.labels import stored_labels
from octoseg.metrics.precision import pooled_ap50
from octoseg.settings import SETTING_METADATA, Settings
from tests.toys.entries import toys_registered, train_toy_weights


def run(*arguments):
    with pytest.raises(SystemExit, match=r"^0$"):
        main([str(argument) for argument in arguments])


def test_a_new_method_and_domain_generate_train_segment_and_score(tmp_path, capsys):
    scan = tmp_path / "lawn.ply"
    output = tmp_path / "labelled.ply"
    with toys_registered(weights=tmp_path):
        run("generate", "lawn", "-o", scan, "--points", 5000)
        train_toy_weights(tmp_path)
        choice = ["--model", "lawn", "--method", "scorenet"]
        run("segment", scan, "-o", output, *choice, "--unit", "m", "--up", "z")
        with pytest.raises(ModelError, match="the lawn model has no dyco3d weights"):
            octoseg.Segmenter(octoseg.read(scan), model="lawn", method="dyco3d")
        capsys.readouterr()
        run("evaluate", "lawn", scan, "--method", "scorenet", "--json")
    assert json.loads(capsys.readouterr().out)["classes"]["ball"]["AP50"] > 0.7
    found = stored_labels(octoseg.read(output))
    assert found.classes[1:] == ("lawn", "ball")
    assert pooled_ap50([(found, stored_labels(octoseg.read(scan)))]) > 0.7
    assert "purity" in (tmp_path / "lawn-scorenet.training" / "curve.csv").read_text()


def test_the_help_lists_new_entries_without_torch():
    code = """
import sys
from tests.toys.entries import toys_registered
with toys_registered(weights=None):
    from octoseg.cli import app
    for command in ("generate", "train"):
        app([command, "--help"], standalone_mode=False)
assert "torch" not in sys.modules
"""
    root = Path(__file__).parents[2]
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True)
    assert "lawn: a lawn" in " ".join(printed.split())
    assert "|lawn|scannet" in printed


def test_an_unknown_domain_is_refused_with_the_known_ones(tmp_path, capsys):
    with pytest.raises(SystemExit, match=r"^2$"):
        main(["generate", "moon", "-o", str(tmp_path / "moon.ply")])
    assert "'moon' is not one of indoor, aerial" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("method", "unread"),
    [
        ("softgroup", {"nms_iou"}),
        ("dyco3d", {"score_threshold"}),
        ("generic", {"nms_iou", "score_threshold", "min_share", "mask_threshold", "size_doubt"}),
    ],
)
def test_each_method_names_the_settings_that_it_reads(method, unread):
    settings = Settings(search="knn")
    found = {name for name in SETTING_METADATA if not settings.applies(name, method)}
    assert found == unread | {"naive_level"}
