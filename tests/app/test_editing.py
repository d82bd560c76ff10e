import os
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFileDialog, QInputDialog

import octoseg
from octoseg_app.model.contents import Corrections, ModelRun
from octoseg_app.model.tools import Tool
from octoseg_app.storage import drafts
from octoseg_app.ui import forms
from octoseg_app.ui.shortcuts import ShortcutForm
from octoseg_app.ui.viewport import detail
from tests.app.hands import Hands
from tests.app.screen import picture

Keys = Qt.KeyboardModifier


def test_a_lasso_takes_the_visible_surface_of_all_points_drawn_or_not(squares, monkeypatch):
    monkeypatch.setattr(detail.Budget, "record", lambda *_, **__: None)
    squares.view.budget.moving = squares.view.budget.resting = 500
    squares.view._full_has_everything = False
    triangle = [(0, 0), (1, 0), (0, 1)]
    squares.do(Tool.LASSO)
    squares.drag(*triangle)
    assert len(squares.view.layer.indices) == 500
    squares.assert_selected((squares.x + squares.y < 1) & squares.is_upper)
    squares.do("goes_through")
    squares.drag(*triangle)
    squares.assert_selected(squares.x + squares.y < 1)


def test_shift_adds_and_control_subtracts(squares):
    squares.do(Tool.RECTANGLE)
    squares.drag((-0.02, -0.02), (0.3, 1.02))
    squares.drag((0.7, -0.02), (1.02, 1.02), keys=Keys.ShiftModifier)
    squares.drag((-0.02, 0.5), (1.02, 1.02), keys=Keys.ControlModifier)
    squares.assert_selected((np.abs(squares.x - 0.5) > 0.2) & (squares.y < 0.5) & squares.is_upper)
    assert np.mean(picture(squares.view).min(axis=2) > 200) > 0.05


def test_a_polygon_survives_a_camera_move_halfway(squares, qtbot):
    squares.do(Tool.POLYGON)
    for corner in [(0.2, 0.2), (0.8, 0.2), (0.8, 0.6), (0.2, 0.6)]:
        squares.drag(corner)
        squares.view.move_camera(squares.view.orbit.panned(9, -6).zoomed(0.95, 100, 100))
    qtbot.keyClick(squares.view, Qt.Key.Key_Return)
    squares.assert_selected(
        (np.abs(squares.x - 0.5) < 0.3) & (np.abs(squares.y - 0.4) < 0.2) & squares.is_upper
    )


def test_the_brush_is_a_ball_even_when_selecting_through(squares):
    squares.context.workspace.tool_options.brush_pixels = 0.1 / squares.view.orbit.metres_a_pixel
    squares.do(Tool.BRUSH, "goes_through")
    squares.drag((0.3, 0.5), (0.7, 0.5))
    gap = np.hypot(squares.x - squares.x.clip(0.3, 0.7), squares.y - 0.5)
    squares.assert_selected((gap < 0.1) & squares.is_upper)


def test_hidden_clipped_and_locked_points_are_never_selected(squares):
    squares.make(-0.02, 0.25)
    squares.do("lock")
    squares.make(0.25, 0.5)
    squares.do("hide", "goes_through")
    squares.window.sidebar.viewing.ranges[2].setValue((200, 400))
    squares.drag((-0.02, -0.02), (1.02, 1.02))
    squares.assert_selected((squares.x > 0.5) & squares.is_upper)


def test_labelling_from_nothing_with_every_edit_and_undoing_it_all(squares, monkeypatch):
    squares.window.class_box.setEditText("<i>tile")
    left = squares.make(-0.02, 0.6)
    right = squares.make(0.7, 1.02)
    squares.drag((0.6, -0.02), (0.7, 1.02))
    squares.do("add")
    squares.drag((0.2, 0.5), keys=Keys.ShiftModifier)
    squares.do("merge")
    assert (
        right not in squares.instance and np.mean(squares.instance[squares.is_upper] == left) > 0.98
    )
    squares.do(Tool.CUT)
    squares.drag((-0.02, 0.25), (1.02, 0.25))
    assert np.mean((squares.instance == left)[squares.is_upper]) == pytest.approx(0.75, abs=0.03)
    squares.drag((0.5, 0.6))
    squares.do(Tool.RECTANGLE, "stays_within")
    squares.drag((-0.02, -0.02), (0.5, 1.02))
    squares.assert_selected((squares.x < 0.5) & (squares.y > 0.25) & squares.is_upper)
    squares.do("split")
    monkeypatch.setattr(QInputDialog, "getInt", lambda *_, **__: (3, True))
    squares.do("split into")
    squares.window.class_box.setEditText("roof")
    squares.do("set class")
    labels = squares.context.document.labelling.labels
    assert (
        sorted(labels.classes[entry.semantic] for entry in labels.instances)
        == ["<i>tile"] * 2 + ["roof"] * 3
    )
    squares.do("delete", *["undo"] * 9)
    assert not squares.instance.any() and not squares.window.commands["undo"].isEnabled()


def test_measuring_hovering_and_a_cross_section(squares, qtbot):
    squares.do(Tool.DISTANCE)
    squares.drag((0.1, 0.1))
    squares.drag((0.4, 0.5))
    assert np.linalg.norm(squares.view.gesture.measured) == pytest.approx(0.5, abs=0.02)
    squares.view.hover(0)
    assert squares.window.status.readout.text() == "500000.000  0.000  0.500"
    squares.controllers.edit.apply(lambda project: [project.add_instance([0], "box")])
    qtbot.waitUntil(lambda: squares.window.status.readout.text().startswith("box 1 "))
    squares.do(Tool.SECTION)
    squares.drag((0.02, 0.3), (0.98, 0.3))
    assert (
        np.abs(squares.y[squares.view.layer.indices] - 0.3).max() < 0.06
        and squares.view.orbit.pitch == 0
    )


def test_labels_are_imported_from_any_field(squares, monkeypatch):
    monkeypatch.setattr(forms.Form, "exec", lambda _: forms.Form.DialogCode.Accepted)
    squares.do("import")
    np.testing.assert_array_equal(squares.instance, 8 - squares.is_upper)


def test_review_goes_from_the_most_doubtful_and_a_rerun_spares_it(segmented, settle):
    hands = Hands(segmented, settle)
    context = segmented.context
    controllers = segmented.controllers
    by_doubt = [
        entry.id
        for entry in sorted(
            context.document.labelling.labels.instances, key=lambda entry: entry.confidence
        )
    ]
    pivot = hands.view.orbit.pivot
    hands.do("next")
    assert context.document.pane.selected == {by_doubt[0]} and not np.allclose(
        hands.view.orbit.pivot, pivot
    )
    hands.do("accept", "delete")
    assert context.document.pane.selected == {by_doubt[2]}
    assert f"{len(by_doubt) - 2} left to review" in hands.view.overlay.caption()[1]
    before = context.document.project.labels
    controllers.segment.tune({"radius": 0.2})
    settle()
    assert segmented.offer.isVisible() and not segmented.commands["next"].isEnabled()
    hands.do("take")
    is_mine = before.reviewed > 0
    np.testing.assert_array_equal(hands.instance[is_mine], before.instance[is_mine])
    assert not np.array_equal(hands.instance, before.instance) and segmented.offer.isHidden()
    hands.do("corrections")
    assert [type(pane.labelling) for pane in context.document.panes.values()] == [
        ModelRun,
        Corrections,
    ]
    hands.do("keep B", "undo")
    np.testing.assert_array_equal(hands.instance, before.instance)


def test_segmenting_can_be_limited_to_the_box(opened, settle):
    viewing = opened.sidebar.viewing
    viewing.ranges[0].setValue((0, 200))
    viewing.limits_run.click()
    viewing.ceiling.click()
    opened.commands["segment"].trigger()
    settle()
    points = opened.context.document.cloud.points
    box = opened.context.document.look.clip.box
    np.testing.assert_array_equal(
        opened.context.document.labelling.labels.semantic > 0, points[:, 0] <= np.float32(box[3])
    )
    assert 0.2 < points[:, 2].max() - box[5] < 0.7


def test_unsaved_work_is_offered_back_and_then_saved(
    squares, make_window, qtbot, tmp_path, monkeypatch
):
    squares.make(0, 0.5)
    expected = squares.instance.copy()
    squares.window.close()
    again = make_window()
    again.show()
    again.welcome.restores[0].click()
    qtbot.waitUntil(lambda: again.commands["undo"].isEnabled(), timeout=30_000)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "mine"), ""))
    again.commands["save"].trigger()
    assert "mine.octoseg" in again.windowTitle() and not drafts.drafts()
    again.close()
    with octoseg.Project.open(tmp_path / "mine.octoseg") as project:
        np.testing.assert_array_equal(project.labels.instance, expected)


def test_shortcuts_are_distinct_can_be_changed_and_are_kept(window, make_window):
    form = ShortcutForm(window, window.commands)
    form.fields["merge"].setKeySequence(QKeySequence("N"))
    form.accept()
    assert "N is given to both New and Merge" in form.note.text()
    form.fields["merge"].setKeySequence(QKeySequence("Z"))
    form.accept()
    assert make_window().commands["merge"].shortcut().toString() == "Z"


@pytest.mark.parametrize("scale", ["1.5", "2"])
def test_what_is_picked_is_what_is_drawn_there_at_any_scaling(qapp, scale):
    tests = [
        "tests/app/test_window.py::test_the_view_and_the_list_select_together_whatever_the_sorting",
        "tests/app/test_picking.py::test_clicks_land_on_the_near_wall",
    ]
    command = [sys.executable, "-m", "pytest", "-q", "--no-xvfb", *tests]
    done = subprocess.run(
        command, env=os.environ | {"QT_SCALE_FACTOR": scale}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout


def test_a_saved_shortcut_wins_over_a_newer_commands_usual_one(window):
    window.commands.set_shortcuts({"merge": "J"})
    commands = window.commands
    assert [n for n in commands.usual_shortcuts if commands[n].shortcut().toString() == "J"] == [
        "merge"
    ]
