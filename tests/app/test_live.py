import gc
import os
import shlex
import threading

import numpy as np
import pytest
from PySide6.QtCore import QAbstractAnimation, QObject, QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog
from vtkmodules.vtkCommonCore import vtkObjectBase

import octoseg
from octoseg.cli import main
from octoseg.labels.labels import stored_labels
from octoseg.labels.matching import compare
from octoseg.pipeline.segmenter import Segmenter
from octoseg.settings import read_settings
from octoseg_app.controllers import segment
from octoseg_app.model.appearance import ColorMode
from octoseg_app.model.labelling import Labelling
from octoseg_app.storage import presets
from tests.app.screen import picture

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def demo(window, settle):
    window.controllers.open.open_demo("indoor")
    settle()
    return window


def show_tab(window, page):
    window.sidebar.tabs.setCurrentWidget(page)
    QApplication.processEvents()
    return page


def type_into(qtbot, editor, text):
    editor.selectAll()
    qtbot.keyClicks(editor, text)
    qtbot.keyClick(editor, Qt.Key.Key_Return)


def test_200_rapid_changes_end_on_the_last_value_and_never_on_the_gui_thread(
    segmented, qtbot, settle, monkeypatch
):
    monkeypatch.setattr(segment, "QUICK_SECONDS", -1)  # as on a scan that is slow to refine
    threads = []
    previews = []
    attempt = Segmenter._attempt
    monkeypatch.setattr(
        Segmenter,
        "_attempt",
        lambda *a: threads.append(threading.current_thread().name) or attempt(*a),
    )
    context = segmented.context
    row = show_tab(segmented, segmented.sidebar.tuning).rows["radius"]
    context.changes.labels.connect(
        lambda: previews.append(
            (context.document.labelling.is_preview, context.permissions.can_export)
        )
    )
    values = []
    middle = row.slider.rect().center()
    row.slider.valueChanged.connect(values.append)
    qtbot.mousePress(row.slider, LEFT, pos=middle)
    for step in range(200):
        qtbot.mouseMove(row.slider, middle + QPoint(step % 50 * 2 - 40, 0))
        assert len(context.worker._jobs) <= 3
    qtbot.mouseRelease(row.slider, LEFT, pos=middle + QPoint(58, 0))
    settle()
    radius = float(row.editor.text())
    assert len(values) >= 199 and set(threads) == {"engine"}
    assert (
        (True, False) in previews and (True, True) not in previews and previews[-1] == (False, True)
    )
    assert (
        context.document.labelling.run.result.settings.radius
        == radius
        > context.document.pane.choices.defaults.radius
    )
    expected = octoseg.Segmenter(context.document.cloud.scan, "indoor").run(radius=radius)
    np.testing.assert_array_equal(context.document.labelling.labels.instance, expected.instance)


def test_objects_keep_their_colours_even_after_vanishing(segmented, settle):
    context = segmented.context
    controllers = segmented.controllers
    before = context.document.labelling
    for changes in ({"min_confidence": 0.95}, {"radius": 0.08}):
        controllers.segment.tune(changes)
        settle()
    twins = compare(before.labels, context.document.labelling.labels).twins
    assert len(twins) > 5
    np.testing.assert_array_equal(
        context.document.labelling.instance_colors[list(twins)],
        before.instance_colors[list(twins.values())],
    )


def test_only_what_applies_shows_and_bad_values_are_refused(segmented, qtbot, settle):
    rows = show_tab(segmented, segmented.sidebar.tuning).rows
    pane = segmented.context.document.pane
    assert rows["k"].isHidden() and rows["nms_iou"].isHidden() and rows["naive_level"].isHidden()
    qtbot.keyClick(rows["search"].editor, Qt.Key.Key_Down)
    type_into(qtbot, rows["k"].editor, "99999")
    assert rows["k"].isVisible() and "from 2 to 4,096" in rows["k"].note.text()
    type_into(qtbot, rows["pyramid_thresholds"].editor, "500, 9000")
    assert pane.spec.changes == {"search": "knn", "pyramid_thresholds": (500, 9000)}
    rows["search"].reset.click()
    segmented.controllers.segment.choose_method("dyco3d")
    settle()
    assert list(pane.spec.changes) == ["pyramid_thresholds"]
    assert rows["nms_iou"].isVisible() and rows["score_threshold"].isHidden()


def test_a_preset_and_the_copied_command_give_the_same_run(segmented, settle, monkeypatch):
    tuning = segmented.sidebar.tuning
    pane = segmented.context.document.pane
    changes = {
        "radius": 0.09,
        "cap_levels": False,
        "pyramid_thresholds": (700, 9000),
        "search": "knn",
    }
    segmented.controllers.segment.tune(changes)
    monkeypatch.setattr(QInputDialog, "getText", lambda *_: ("../my <b>best", True))
    tuning.presets.activated.emit(tuning.presets.count() - 1)
    path = presets.saved_presets()["../my <b>best"]
    assert (
        path.parent == presets.folder()
        and pane.choices.defaults.changed(read_settings(path)) == pane.choices.settings
    )
    for index, expected in ((0, {}), (1, changes)):
        tuning.presets.activated.emit(index)
        assert pane.spec.changes == expected
    settle()
    tuning.copy.click()
    words = shlex.split(QApplication.clipboard().text().replace(os.sep, "/"))
    with pytest.raises(SystemExit, match=r"^0$"):
        main(words[1:])
    np.testing.assert_array_equal(
        stored_labels(octoseg.read(words[4])).instance, pane.labelling.labels.instance
    )


def test_the_explanations_show_the_pyramid_at_work_and_the_votes(demo, settle):
    explaining = show_tab(demo, demo.sidebar.explaining)
    view = demo.viewport.first
    assert (
        max(
            int(explaining.table.item(row, 2).text()[-1])
            for row in range(explaining.table.rowCount())
        )
        > 1
    )
    pictures = [picture(view)]
    for mode in (ColorMode.LEVEL, ColorMode.CONFIDENCE, ColorMode.CLASS_SCORE):
        demo.commands[mode].trigger()
        settle()
        pictures.append(picture(view))
        assert not np.array_equal(*pictures[-2:])
    explaining.shift.setValue(100)
    settle()
    is_member = demo.context.document.labelling.labels.instance[view.layer.indices] == 1
    at_rest = demo.context.document.cloud.points[view.layer.indices[is_member]]
    assert view.layer.points[is_member].std(axis=0).sum() < 0.5 * at_rest.std(axis=0).sum()


def test_naive_against_pyramid_in_one_click(demo, qtbot, settle, tmp_path, monkeypatch):
    context = demo.context
    demo.commands["scalings"].trigger()
    settle()
    first, second = (pane.labelling for pane in context.document.panes.values())
    assert [shown.run.result.settings.scaling for shown in (first, second)] == ["naive", "pyramid"]
    assert first.run.result.seconds["backbone"] == 0 and all(
        pane.ap50 > 0.5 for pane in context.document.panes.values()
    )
    comparison = context.document.comparison
    assert comparison.differs.mean() > 0.005
    np.testing.assert_array_equal(
        second.tags[list(comparison.twins)], first.tags[list(comparison.twins.values())]
    )

    left, right = demo.viewport.views
    right.move_camera(right.orbit.turned(100, 20))
    assert left.orbit.heading == right.orbit.heading
    demo.commands[ColorMode.DIFFERENCE].trigger()
    settle()
    lit = [picture(view) for view in (left, right)]
    assert all(np.sum(image[..., 0] > image[..., 1] + 80) > 100 for image in lit)
    demo.commands["eye dome"].trigger()
    assert all(
        np.abs(picture(view) - image).mean() > 1
        for view, image in zip((left, right), lit, strict=True)
    )

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "both.png"), ""))
    demo.commands["picture"].trigger()
    assert QImage(str(tmp_path / "both.png")).width() == demo.viewport.width()
    demo.commands["keep B"].trigger()
    assert (
        context.document.labelling.labels is second.labels
        and right.isHidden()
        and context.document.pane.choices.settings.scaling == "pyramid"
    )


def test_a_listed_change_is_flown_to_on_both_sides(demo, qtbot, settle):
    demo.commands["file"].trigger()
    demo.context.document.activate(demo.context.document.first)
    demo.controllers.segment.tune({"min_confidence": 0.9})
    settle()
    table = demo.sidebar.differences.table
    views = demo.viewport.views
    before = views[0].orbit
    change = demo.context.document.comparison.changes[0]
    qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualItemRect(table.item(0, 0)).center())
    assert [view.appearance.selected for view in views] == [set(change.first), set(change.second)]
    assert not np.allclose(views[0].orbit.pivot, before.pivot) and np.array_equal(
        *(v.orbit.pivot for v in views)
    )
    demo.commands["methods"].trigger()
    settle()
    assert [pane.labelling.labels.method for pane in demo.context.document.panes.values()] == [
        "softgroup",
        "dyco3d",
    ]


def test_opening_and_closing_the_comparison_50_times_leaks_nothing(segmented, qtbot, settle):
    def cycle_and_count(times):
        for _ in range(times):
            segmented.commands["compare"].trigger()
            segmented.controllers.segment.tune({"min_confidence": 0.5})
            qtbot.waitUntil(lambda: segmented.context.worker.is_idle, timeout=60_000)
            segmented.commands["compare"].trigger()
        settle()
        # Qt's layout animations delete themselves a moment later.
        qtbot.waitUntil(lambda: not segmented.findChildren(QAbstractAnimation))
        gc.collect()
        kinds = [type(thing) for thing in gc.get_objects()]
        alive = [
            sum(issubclass(kind, watched) for kind in kinds)
            for watched in (Segmenter, Labelling, vtkObjectBase)
        ]
        return *alive, len(segmented.findChildren(QObject)), threading.active_count()

    assert cycle_and_count(2) == cycle_and_count(50)


def test_a_sweep_is_plotted_and_a_click_applies_its_value(demo, qtbot, settle):
    sweeping = show_tab(demo, demo.sidebar.sweeping)
    sweeping.steps.setValue(4)
    sweeping.start.click()
    settle()
    sweeping.canvas.draw()
    assert len(sweeping.points) == 4 and len(sweeping.canvas.figure.axes) == 3
    point = sweeping.points[2]
    x, y = sweeping.canvas.figure.axes[0].transData.transform((point.value, point.instances / 2))
    qtbot.mouseClick(
        sweeping.canvas, LEFT, pos=QPoint(round(x), sweeping.canvas.height() - round(y))
    )
    settle()
    assert demo.context.document.pane.choices.settings.radius == point.value
    assert len(demo.context.document.labelling.labels.instances) == point.instances
