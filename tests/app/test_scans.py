"""Opening scans as users have them, and what the window remembers."""

import os
import subprocess
import sys
import threading

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication, QFileDialog

import octoseg
from octoseg.errors import ScanError
from octoseg.formats import chunks, las_reader
from octoseg.labels.labels import blank_labels
from octoseg_app.ui.viewport import detail
from tests.app.screen import picture
from tests.scan.samples import save_ply


def test_every_file_from_a_real_tool_opens_and_segments(window, settle, shared):
    failures = []
    window.context.notifier.failed.connect(failures.append)
    for path in sorted((shared / "formats").glob("*.[lpe]*")):
        window.controllers.open.open(path)
        settle()
        if "zero_" in path.name:
            assert "no points" in failures.pop()
            continue
        if window.frame_question.isVisible():
            window.frame_question.confirm.click()
            settle()
        window.controllers.segment.run()
        settle()
        assert not failures and window.context.document.cloud.scan.path == path
        assert len(window.viewport.first.layer.points) and window.context.permissions.can_export, (
            path
        )


def test_an_inferred_frame_is_shown_and_one_choice_changes_it(window, settle, room, tmp_path):
    points = room[0].local_points
    window.controllers.open.open(
        save_ply(tmp_path / "mm.ply", points[:, [0, 2, 1]] * (1000, 1000, -1000))
    )
    settle()
    choice = window.frame_question.choice
    assert window.frame_question.isVisible()
    assert (choice.unit.currentText(), choice.up.currentText()) == ("Millimetres", "y up")
    window.controllers.edit.apply(lambda project: [project.add_instance([5], "lamp")])
    settle()
    choice.unit.setCurrentText("Centimetres")
    choice.unit.activated.emit(choice.unit.currentIndex())
    settle()
    np.testing.assert_allclose(window.context.document.cloud.points, points * 10, atol=1e-3)
    assert (
        window.context.document.labelling.labels.instance[5]
        and not window.frame_question.isVisible()
    )
    assert window.context.document.project.scan.units == (0.01, 0.01)


def test_a_tilted_frame_is_named_in_the_units_row(opened, settle):
    opened.controllers.open.choose_frame(up="0,-0.5,0.866")
    settle()
    assert opened.sidebar.controls.frame.up.currentText() == "z up, tilted 30°"


def test_a_new_scan_leaves_the_tune_tab_for_the_objects(segmented, settle, room_path):
    tabs = segmented.sidebar.tabs
    tabs.setCurrentWidget(segmented.sidebar.tuning)
    segmented.controllers.open.open(room_path)
    settle()
    assert tabs.tabText(tabs.currentIndex()) == "Objects"


def test_a_scan_shows_before_torch_or_scipy_is_imported(qapp, room_path):
    code = f"""
import os, sys
from pathlib import Path
from octoseg_app import application

class Window(application.MainWindow):
    def __init__(self):
        super().__init__()
        self.context.changes.pane_filled.connect(self.report)

    def report(self):
        drawn = len(self.viewport.first.layer.indices) > 0
        print(drawn, "torch" in sys.modules, "scipy" in sys.modules, flush=True)
        os._exit(0)

application.MainWindow = Window
application.run_window([Path({str(room_path)!r})])
"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True, timeout=120)
    assert printed.split() == ["True", "False", "False"]


def test_tiles_open_as_one_and_export_to_a_folder(window, settle, suburb, tmp_path, monkeypatch):
    names = [str(tmp_path / name) for name in ("a.laz", "b.laz")]
    for name, part in zip(names, np.array_split(np.arange(len(suburb[0])), 2), strict=True):
        octoseg.write(suburb[0].subset(part), suburb[1].subset(part), name)
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_, **__: (names, ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *asked: (asked[2], asked[4]))
    for command in ("open", "export"):
        window.commands[command].trigger()
        settle()
    assert window.windowTitle().startswith("a.laz and 1 more")
    assert sorted(os.listdir(tmp_path / "tiles_labelled")) == ["a.laz", "b.laz"]


def test_a_picture_shows_while_loading_and_a_failure_brings_the_old_scan_back(
    opened, settle, qtbot, suburb, tmp_path, monkeypatch
):
    def fill_and_fail(table, fill, tick, show):
        def fill_once(rows):
            if done:
                release.wait(60)
                raise ScanError("the disk has gone")
            done.append(len(rows))
            fill(rows)

        chunks.fill_in_chunks(table, fill_once, tick, show)

    done = []
    monkeypatch.setattr(chunks, "CHUNK_POINTS", 60_000)
    octoseg.write(suburb[0], blank_labels(len(suburb[0])), tmp_path / "slow.laz")
    release = threading.Event()
    monkeypatch.setattr(las_reader, "fill_in_chunks", fill_and_fail)
    view = opened.viewport.first
    before = opened.context.document.cloud
    opened.controllers.open.open(tmp_path / "slow.laz")
    try:
        qtbot.waitUntil(lambda: view.appearance.cloud is not before, timeout=30_000)
        # The suburb is only about 30 m wide, so the bound is its first chunk's own width.
        width = np.ptp(suburb[0].local_points[: done[0], 0])
        assert np.ptp(view.layer.points[:, 0]) == pytest.approx(width, rel=0.02)
        assert np.ptp(picture(view), axis=2).mean() > 10
    finally:
        release.set()
    settle()
    assert view.appearance.cloud is before and opened.sidebar.isEnabled()


def test_zoomed_in_every_point_shows_and_moving_keeps_many(opened, settle, monkeypatch):
    view = opened.viewport.first
    points = opened.context.document.cloud.points
    monkeypatch.setattr(detail.Budget, "record", lambda *_, **__: None)
    view.budget.moving = 3000
    view.budget.resting = 20_000
    view._full_has_everything = False
    opened.commands["top"].trigger()
    view.move_camera(view.orbit.about(points[points[:, 0].argmin()]).zoomed(12, 400, 300))
    settle()
    in_view = np.flatnonzero(view.orbit.sees(points))
    assert 1000 < len(in_view) < 20_000 and sorted(view.layer.indices) == in_view.tolist()
    view.move_camera(view.orbit.turned(1, 0))
    assert view.orbit.sees(view.layer.points).sum() > 1000


def test_the_layout_recent_files_and_preferences_are_remembered(opened, make_window, room_path):
    opened.resize(1100, 640)
    for name in ("eye dome", "dark theme"):
        opened.commands[name].trigger()
    assert QApplication.palette().window().color().lightness() < 80
    size = opened.size()
    opened.close()
    again = make_window()
    try:
        assert (again.size(), again.viewport.has_eye_dome) == (size, False)
        assert [button.text() for button in again.welcome.recent] == [room_path.name]
        assert again.commands["dark theme"].isChecked()
    finally:
        again.commands["system theme"].trigger()


@pytest.mark.skipif(sys.platform != "linux", reason="hides OpenGL in a way that only Linux has")
def test_without_opengl_it_says_what_to_do():
    hidden = {"QT_QPA_PLATFORM": "offscreen", "DISPLAY": ""}
    done = subprocess.run(
        [sys.executable, "main.py"],
        env=os.environ | hidden,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert done.returncode == 1 and "needs OpenGL 3.2" in done.stderr
