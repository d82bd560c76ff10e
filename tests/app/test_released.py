"""What the window of 0.2.0 stored for its user opens whole."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtGui import QKeySequence

from octoseg_app.storage import preferences
from octoseg_app.ui.theme import chosen_theme


@pytest.fixture(autouse=True)  # so that it is there before the window
def expected(tmp_path):
    folder = tmp_path / "data"
    shutil.unpack_archive(Path(__file__).parents[1] / "released" / "user_folder.zip", folder)
    with np.load(folder / "expected.npz") as labels:
        return json.loads((folder / "expected.json").read_bytes()) | {"labels": dict(labels)}


@pytest.fixture
def restored(window, settle):
    (restore,) = window.welcome.restores
    restore.click()
    settle()
    return window


def test_shortcuts_and_preferences_are_kept(restored, expected, qapp):
    for name, keys in expected["shortcuts"].items():
        assert restored.commands[name].shortcut() == QKeySequence(keys), name
    qapp.setProperty("theme", None)  # as at a start
    assert chosen_theme() == "dark"
    assert restored.size().toTuple() == (1200, 800)
    assert not restored.viewport.has_eye_dome
    context = restored.context
    assert context.document.look.point_size == 2
    assert context.document.pane.spec.device == "cpu"
    assert context.workspace.teaching.minutes == 7
    assert preferences.recent_files() == [
        [Path("/scans/west.laz"), Path("/scans/east.laz")],
        [Path("/scans/a, b.ply")],
    ]


def test_a_draft_keeps_its_labels_history_and_settings(restored, expected):
    document = restored.context.document
    labels = document.project.labels
    np.testing.assert_equal(
        labels.as_fields() | {"classes": np.array(labels.classes)}, expected["labels"]
    )
    assert document.project.undo_title == "New shed"
    assert document.pane.spec.model == "aerial"
    assert document.pane.spec.changes["radius"] == 0.7


def test_an_added_model_runs_with_a_preset_of_every_setting(restored, settle, expected):
    controls = restored.sidebar.controls
    controls.model.activated.emit(controls.model.findText("our sheds"))
    settle()
    controls.segment.click()
    settle()
    presets = restored.sidebar.tuning.presets
    presets.activated.emit(presets.findText("all / é"))
    settle()
    result = restored.context.document.pane.run.result
    assert result.method == "dyco3d"
    for name, value in expected["settings"].items():
        np.testing.assert_equal(getattr(result.settings, name), value, err_msg=name)
