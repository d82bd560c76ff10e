import subprocess
import sys
import threading

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QFileDialog

import octoseg
from octoseg.labels.labels import stored_labels
from octoseg.models.catalogue import model_path
from octoseg_app.jobs.segmenting import Segment
from octoseg_app.model.appearance import ColorMode
from octoseg_app.ui.viewport import detail
from tests.app.screen import picture, spot_on_an_instance

LEFT = Qt.MouseButton.LeftButton
RIGHT = Qt.MouseButton.RightButton


def drag(qtbot, view, button, step):
    start = view.rect().center()
    qtbot.mousePress(view, button, pos=start)
    qtbot.mouseMove(view, start + step)
    qtbot.mouseRelease(view, button, pos=start + step)


@pytest.fixture
def gate(monkeypatch):
    """Holds the worker inside a segmentation, reporting progress, until it is cancelled."""
    entered = threading.Event()

    def segment(request, progress):
        entered.set()
        while True:
            progress("Running the network", 0.5)
            threading.Event().wait(0.005)

    monkeypatch.setattr(Segment, "run", segment)
    return entered


def test_a_demo_is_one_click_from_coloured_instances(window, settle, qtbot):
    qtbot.mouseClick(window.welcome.demos["aerial"], LEFT)
    settle()
    assert window.sidebar.instances.model().rowCount() > 20
    assert np.mean(np.ptp(picture(window.viewport.first), axis=2) > 80) > 0.02


def test_a_dropped_file_opens_under_its_own_name(window, settle, room_path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(room_path)])
    window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
    )
    settle()
    assert window.windowHandle().title() == f"{room_path.name} - Octoseg"
    assert window.sidebar.controls.model.currentText() == "Automatic: indoor"
    assert (
        not window.commands["export"].isEnabled() and not window.commands[ColorMode.RGB].isEnabled()
    )


def test_a_bad_file_shows_its_cause_and_keeps_the_open_scan(segmented, settle, tmp_path):
    (tmp_path / "empty.laz").touch()
    segmented.controllers.open.open(tmp_path / "empty.laz")
    settle()
    assert (
        segmented.banner.isVisible()
        and "empty.laz: the file is empty" in segmented.banner.message.text()
    )
    assert segmented.context.document.labelling is not None


def test_colour_modes_and_lighting_change_the_picture(segmented, settle):
    pictures = [picture(segmented.viewport.first)]
    for name in (ColorMode.CLASS, ColorMode.HEIGHT, "eye dome"):
        segmented.commands[name].trigger()
        settle()
        pictures.append(picture(segmented.viewport.first))
        assert np.mean(np.abs(pictures[-1] - pictures[-2]).max(axis=2) > 10) > 0.05, name


def test_the_mouse_orbits_pans_zooms_and_sets_the_pivot(opened, qtbot, settle):
    view = opened.viewport.first
    before = view.orbit
    drag(qtbot, view, LEFT, QPoint(80, 0))
    assert view.orbit.heading < before.heading and np.array_equal(view.orbit.pivot, before.pivot)
    before = view.orbit
    drag(qtbot, view, RIGHT, QPoint(30, -20))
    x, y, _ = view.orbit.project(before.pivot[None])
    assert (x[0] - view.width() / 2, y[0] - view.height() / 2) == pytest.approx((30, -20), abs=0.1)
    spot = QPointF(view.rect().center() + QPoint(60, 40))
    wheel = QWheelEvent(
        spot,
        spot,
        QPoint(),
        QPoint(0, 240),
        Qt.MouseButton.NoButton,
        Qt.KeyboardModifier.NoModifier,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(view, wheel)
    assert view.orbit.distance == pytest.approx(before.distance / 1.25**2)
    settle()
    point = view.appearance.cloud.points[view.point_at(spot)]
    qtbot.mouseDClick(view, LEFT, pos=spot.toPoint())
    np.testing.assert_allclose(view.orbit.pivot, point)


def test_the_view_and_the_list_select_together_whatever_the_sorting(segmented, qtbot, settle):
    table = segmented.sidebar.instances
    context = segmented.context
    segmented.resize(segmented.minimumSizeHint().width() + 500, 700)
    segmented.commands["frame all"].trigger()
    settle()
    spot, number = spot_on_an_instance(segmented)
    color = context.document.labelling.instance_colors[number].astype(float)
    shown = picture(segmented.viewport.first)[
        spot.y() - 2 : spot.y() + 3, spot.x() - 2 : spot.x() + 3
    ].mean(axis=(0, 1))
    assert np.corrcoef(shown, color)[0, 1] > 0.9
    qtbot.mouseClick(segmented.viewport.first, LEFT, pos=spot)
    table.sortByColumn(2, Qt.SortOrder.DescendingOrder)
    assert [index.data() for index in table.selectionModel().selectedRows()] == [str(number)]
    sizes = [entry.points for entry in table.model().rows]
    assert sizes == sorted(sizes, reverse=True)
    qtbot.mouseClick(
        table.viewport(), LEFT, pos=table.visualRect(table.model().index(2, 1)).center()
    )
    assert context.document.appearance.selected == {table.model().rows[2].id}


def test_the_ceiling_starts_hidden_and_a_tick_shows_it(segmented, settle):
    labels = segmented.context.document.labelling.labels
    table = segmented.sidebar.classes
    assert (
        labels.classes.index("ceiling")
        not in labels.semantic[segmented.viewport.first.layer.indices]
    )
    table.findItems("ceiling", Qt.MatchFlag.MatchExactly)[0].setCheckState(Qt.CheckState.Checked)
    settle()
    assert (
        labels.classes.index("ceiling") in labels.semantic[segmented.viewport.first.layer.indices]
    )


def test_a_scan_over_the_budget_shows_every_point_when_zoomed_in(opened, settle, monkeypatch):
    view = opened.viewport.first
    monkeypatch.setattr(detail.Budget, "record", lambda *_, **__: None)
    view.budget.moving = 5000
    view.budget.resting = 30_000
    view._full_has_everything = False
    view.look(view.orbit)
    assert len(view.layer.indices) == 5000
    settle()
    assert len(view.layer.indices) == 30_000
    view.look(view.orbit.zoomed(12, view.width() / 2, view.height() / 2))
    settle()
    assert set(view.layer.indices) == set(
        np.flatnonzero(view.orbit.sees(view.appearance.cloud.points))
    )


def test_export_finishes_before_closing_and_opens_again(segmented, qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out"), "LAS (*.las)")
    )
    segmented.commands["export"].trigger()
    assert not segmented.close()
    qtbot.waitUntil(segmented.isHidden, timeout=60_000)
    stored = stored_labels(octoseg.read(tmp_path / "out.las"))
    np.testing.assert_array_equal(
        stored.instance, segmented.context.document.labelling.labels.instance
    )


def test_the_view_stays_live_and_cancel_stops_the_run(opened, gate, qtbot):
    opened.commands["segment"].trigger()
    qtbot.waitUntil(
        lambda: opened.status.currentMessage() == "Running the network…", timeout=60_000
    )
    before = picture(opened.viewport.first)
    drag(qtbot, opened.viewport.first, LEFT, QPoint(90, 0))
    assert not np.array_equal(picture(opened.viewport.first), before)
    qtbot.mouseClick(opened.status.cancel, LEFT)
    assert opened.context.document.labelling is None and opened.sidebar.controls.segment.isEnabled()


def test_closing_mid_run_ends_the_worker(opened, gate, qtbot):
    opened.commands["segment"].trigger()
    qtbot.waitUntil(gate.is_set, timeout=60_000)
    assert opened.close()


def test_the_method_is_chosen_and_an_added_model_is_kept(opened, settle, qtbot, monkeypatch):
    controls = opened.sidebar.controls
    qtbot.keyClick(controls.method, Qt.Key.Key_Down)
    controls.segment.click()
    settle()
    assert opened.context.document.labelling.labels.method == "dyco3d"
    monkeypatch.setattr(
        QFileDialog, "getOpenFileName", lambda *_: (str(model_path("aerial", None)), "")
    )
    for _ in range(2):
        opened.commands["add model"].trigger()
        settle()
    assert controls.model.currentText() == "aerial-softgroup 2" and controls.method.isHidden()
    controls.segment.click()
    settle()
    assert opened.context.document.labelling.labels.model == "aerial-softgroup 2"


def test_the_program_segments_and_exits_cleanly_mid_run(qapp, room_path):
    code = f"""
from pathlib import Path
from octoseg_app import application

class Window(application.MainWindow):
    def __init__(self):
        super().__init__()
        self.context.notifier.reported.connect(self.controllers.segment.run)
        self.context.worker.progressed.connect(self.watch)

    def watch(self, stage, done):
        if stage == "Running the network":
            print("closing")
            self.close()

application.MainWindow = Window
raise SystemExit(application.run_window([Path({str(room_path)!r})]))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0 and "closing" in done.stdout and "Traceback" not in done.stderr
