import csv

import laspy
import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog

from octoseg_app.model.scaling import ClassRow, Figures, ScalingSummary
from tests.inventory.scenes import street

LEFT = Qt.MouseButton.LeftButton


def levels(pane):
    result = pane.run.result
    return {result.classes[row.semantic]: row.level for row in result.scaling if row.voxels}


def drag_line(qtbot, bars, threshold, to):
    y = bars.height() // 2
    qtbot.mousePress(bars, LEFT, pos=QPoint(round(bars.x_of(threshold)), y))
    qtbot.mouseMove(bars, QPoint(round(bars.x_of(to)), y))
    qtbot.mouseRelease(bars, LEFT, pos=QPoint(round(bars.x_of(to)), y))


def test_the_demo_shows_what_scaling_does_saves_and_costs(
    window, settle, qtbot, tmp_path, monkeypatch
):
    qtbot.mouseClick(window.welcome.scaling_demo, LEFT)
    settle()
    document = window.context.document
    naive, pyramid = document.panes.values()
    summary = window.controllers.scaling.summary()
    assert levels(pyramid)["building"] >= 3 and levels(pyramid)["tree"] == 1
    assert set(levels(naive).values()) == {levels(pyramid)["building"]}
    assert summary.pyramid.cells < 0.6 * summary.unscaled.cells
    assert summary.naive.instances < summary.pyramid.instances
    assert summary.naive.ap50 < summary.pyramid.ap50
    assert window.scaling.isVisible() and "(building: " in window.scaling.words.text()

    for view, pane in zip(window.viewport.views, (naive, pyramid), strict=True):
        cells = pane.run.cells
        assert len(cells.table.sides) == sum(row.cells for row in pane.run.result.scaling)
        rows = cells.of_points(view.layer.indices)
        is_cube = rows >= 0
        assert is_cube.sum() == len(np.unique(rows[is_cube])) > 0.8 * len(cells.table.sides)
        # A point lies within a voxel of its voxel's position, and that inside the cube.
        away = np.abs(view.layer.points - document.cloud.points[view.layer.indices])[is_cube]
        assert (away.max(axis=1) <= cells.table.sides[rows[is_cube]] / 2 + 0.5).all()

    for name, save in (
        ("a.csv", window.scaling.save_table.click),
        ("a.png", window.commands["picture"].trigger),
    ):
        monkeypatch.setattr(
            QFileDialog, "getSaveFileName", lambda *_, name=name: (str(tmp_path / name), "")
        )
        save()
    rows = list(csv.reader((tmp_path / "a.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [row[:2] for row in rows[1:4]] == [
        [side.scaling, str(side.cells)] for side in summary.sides
    ]
    assert QImage(str(tmp_path / "a.png")).height() > window.viewport.height()

    chart = window.scaling.chart
    document.activate(naive)
    trees = next(row.voxels for row in chart.bars.rows if row.name == "tree")
    drag_line(qtbot, chart.bars, chart.bars.thresholds[0], to=trees * 0.8)
    settle()
    assert levels(pyramid)["tree"] == 2
    assert naive.choices.settings.pyramid_thresholds == pyramid.choices.settings.pyramid_thresholds
    chart.cap.click()
    settle()
    assert levels(pyramid)["tree"] == 1 and "untick to lift" in chart.cap.text()
    assert next(row.is_capped for row in chart.bars.rows if row.name == "tree")


def test_the_comparison_starts_from_the_users_result_and_gives_it_back(segmented, settle, qtbot):
    document = segmented.context.document
    segmented.controllers.segment.tune({"radius": 0.07})
    settle()
    before = document.labelling
    segmented.commands["scalings"].trigger()
    settle()
    assert document.second.labelling.labels is before.labels and document.look.shows_cells
    assert document.first.run.result.settings.radius == 0.07
    segmented.controllers.scaling.set_cap(False)
    segmented.commands["compare"].trigger()
    settle()
    assert document.labelling is before and document.pane.spec.changes == {"radius": 0.07}
    assert not document.look.shows_cells and segmented.scaling.isHidden()

    segmented.controllers.segment.tune({"scaling": "none"})
    segmented.sidebar.tabs.setCurrentWidget(segmented.sidebar.explaining)
    settle()
    bars = segmented.sidebar.explaining.chart.bars
    drag_line(qtbot, bars, bars.thresholds[0], to=bars.thresholds[0] / 2)
    settle()
    settings = document.pane.run.result.settings
    assert settings.scaling == "pyramid"
    assert settings.pyramid_thresholds[0] == pytest.approx(1500, rel=0.1)


def test_a_class_named_like_a_formula_stays_text_in_the_table():
    side = Figures("naive", cells=1, scaling_seconds=0, grouping_seconds=0, instances=1, ap50=None)
    row = ClassRow("=1+1", 9, 1.0, 0.5, is_capped=False, naive_instances=1, pyramid_instances=2)
    summary = ScalingSummary(unscaled=None, naive=side, pyramid=side, classes=[row])
    assert b"\n'=1+1,9," in summary.as_csv()


@pytest.mark.parametrize(
    ("is_capped", "advice"), [(True, "untick the cap"), (False, "drag a line")]
)
def test_a_pyramid_of_one_level_says_what_would_change_it(is_capped, advice):
    side = Figures("naive", cells=1, scaling_seconds=0, grouping_seconds=0, instances=1, ap50=None)
    row = ClassRow("tree", 9, 1.0, 0.5, is_capped, naive_instances=1, pyramid_instances=2)
    summary = ScalingSummary(unscaled=None, naive=side, pyramid=side, classes=[row])
    assert advice in summary.sentences()[0]


def test_a_score_on_blocks_of_buildings_is_not_given_as_the_accuracy(window, settle, tmp_path):
    scan, labels = street(np.random.default_rng(0))
    las = laspy.create(point_format=6)
    las.header.scales = [0.01] * 3
    las.xyz = scan.local_points
    las.classification = np.where(labels.semantic == labels.classes.index("building"), 6, 2)
    las.write(tmp_path / "classified.las")
    window.controllers.open.open(tmp_path / "classified.las")
    settle()
    window.sidebar.controls.segment.click()
    settle()
    overlay = window.viewport.first.overlay
    assert window.context.document.pane.ap50 is not None and "AP50" not in overlay.caption()[1]
    window.commands["scalings"].trigger()
    settle()
    assert overlay.caption()[1].endswith("on building blocks")
    assert "AP50 on building blocks" in window.scaling.words.text()
