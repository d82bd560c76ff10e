import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from scipy.sparse import csgraph
from scipy.spatial.distance import cdist

from octoseg.labels.labels import Labels
from octoseg_app.model.appearance import PROGRESS_COLORS, ColorMode
from octoseg_app.model.contents import FileLabels
from octoseg_app.model.regions import components
from octoseg_app.model.tools import Tool
from octoseg_app.ui import forms
from octoseg_app.ui.help import HelpPage
from tests.app.hands import LEFT, Hands, Keys, write_ply

SCHEMA = """
[[class]]
name = "seat"
id = 40
key = "c"

[[class]]
name = "paving"
id = 2
instances = false
key = "7"
"""


def class_of(hands):
    labels = hands.context.document.labelling.labels
    return np.array(labels.classes)[labels.semantic]


@pytest.fixture
def yard(window, settle, tmp_path):
    """A floor, half red and half blue, with two lids on posts half a metre high."""
    floor = np.indices((80, 80, 1)).reshape(3, -1).T / 79
    lid = floor[(floor[:, :2] < 0.2).all(axis=1)] + (0, 0, 0.5)
    post = np.linspace((0, 0, 0.03), (0, 0, 0.49), 40)
    table = np.vstack([lid, post])
    points = np.vstack([floor, table + (0.1, 0.1, 0), table + (0.7, 0.7, 0)])
    colors = np.where(points[:, :1] < 0.5, (200, 30, 30), (30, 30, 200))
    colors[len(floor) :] = 240
    window.controllers.open.open(write_ply(tmp_path / "yard.ply", points, colors))
    settle()
    hands = Hands(window, settle)
    hands.do("flat", "top", "frame all")
    hands.is_floor = np.arange(len(points)) < len(floor)
    return hands


def test_components_are_those_of_touching_cubes():
    random = np.random.default_rng(0)
    points = (random.random((400, 3)) * 11).astype(np.float32)
    groups = random.integers(2, size=len(points))
    cubes = np.floor(points - points.min(axis=0))
    links = (cdist(cubes, cubes, "chebyshev") <= 1) & (groups[:, None] == groups)
    expected = csgraph.connected_components(links)[1]
    found = components(points, 1.0, groups)
    np.testing.assert_array_equal(found[:, None] == found, expected[:, None] == expected)


def test_selecting_by_colour_plane_and_connection(yard):
    yard.do(Tool.COLOR)
    yard.drag((0.3, 0.6))
    yard.assert_selected(yard.is_floor & (yard.x < 0.5))
    assert yard.view.gesture.resize(6.5)
    yard.do("top")
    yard.assert_selected(yard.is_floor)
    yard.do(Tool.CONNECTED)
    yard.drag((0.2, 0.2))
    assert yard.context.document.selection.mask.all()
    yard.do(Tool.PLANE)
    yard.drag((0.5, 0.5))
    yard.assert_selected(yard.is_floor)
    yard.window.class_box.setEditText("floor")
    yard.do("new", Tool.CONNECTED)
    assert not yard.instance.any() and (class_of(yard)[yard.is_floor] == "floor").all()
    yard.drag((0.2, 0.2))
    yard.assert_selected(~yard.is_floor & (yard.x < 0.5))
    yard.drag((0.8, 0.8), keys=Keys.ShiftModifier)
    yard.drag((0.2, 0.2), keys=Keys.ControlModifier)
    yard.assert_selected(~yard.is_floor & (yard.x > 0.5))


def test_what_is_left_has_its_colours_and_is_visited_from_the_largest(yard, settle):
    document = yard.context.document
    yard.do(Tool.PLANE)
    yard.drag((0.5, 0.5))
    yard.controllers.edit.give_class("floor")
    yard.do("top", ColorMode.PROGRESS)
    colors = document.appearance.colors(np.array([0, len(yard.x) - 1]))
    np.testing.assert_array_equal(colors, PROGRESS_COLORS[[2, 0]])
    yard.do("next patch")
    yard.assert_selected(~yard.is_floor & (yard.x < 0.5))
    yard.do("next patch")
    yard.assert_selected(~yard.is_floor & (yard.x > 0.5))
    for _ in range(2):
        yard.controllers.edit.give_class("table")  # which goes on to the next
        settle()
    assert len(np.unique(yard.instance)) == 3 and len(document.selection) == 0
    assert "Every point" in yard.window.status.currentMessage()


def test_backspace_takes_a_corner_back(squares):
    squares.do(Tool.POLYGON)
    for corner in [(0, 0), (1, 0), (1, 1)]:
        squares.drag(corner)
    QTest.keyClick(squares.view, Qt.Key.Key_Backspace)
    squares.drag((0, 1))
    QTest.keyClick(squares.view, Qt.Key.Key_Return)
    squares.assert_selected((squares.x + squares.y < 1) & squares.is_upper)


def test_a_second_cut_from_another_view_narrows_and_from_the_same_replaces(squares):
    squares.do(Tool.RECTANGLE, "goes_through")
    squares.drag((0.4, -0.02), (1.02, 1.02))
    squares.drag((-0.02, -0.02), (0.5, 1.02))
    squares.assert_selected(squares.x < 0.5)
    squares.do("front", "goes_through")
    view = squares.view
    level = squares.at(0, 0).y()
    QTest.mousePress(view, LEFT, pos=QPoint(2, level - 30))
    QTest.mouseMove(view, QPoint(view.width() - 2, level + 30))
    QTest.mouseRelease(view, LEFT, pos=QPoint(view.width() - 2, level + 30))
    squares.assert_selected((squares.x < 0.5) & squares.is_upper)


def test_a_review_stays_in_its_queue_through_every_edit(segmented, settle, monkeypatch):
    hands = Hands(segmented, settle)
    document = segmented.context.document
    queue = [number for _, number in segmented.controllers.review.waiting()]
    hands.press("]")
    assert segmented.review.isVisible() and f"{len(queue)} left" in segmented.review.message.text()
    assert hands.view.orbit.metres_a_pixel * hands.view.height() >= 1.99
    labels = document.labelling.labels
    assert segmented.class_box.currentText() == class_of(hands)[labels.instance == queue[0]][0]
    hands.press(segmented.sidebar.classes._keys["bed"])
    assert set(class_of(hands)[hands.instance == queue[0]]) == {"bed"}
    assert document.pane.selected == {queue[1]}
    members = hands.instance == queue[1]
    hands.press("1")
    assert set(class_of(hands)[members]) == {"floor"} and not hands.instance[members].any()
    hands.press("Del")
    assert document.pane.selected == {queue[3]}
    hands.controllers.edit.split_into(2)
    assert len(document.pane.selected) == 2
    hands.press("M")
    assert document.pane.selected == {queue[4]}
    monkeypatch.setattr(forms.Form, "exec", lambda _: forms.Form.DialogCode.Accepted)
    hands.do("accept all")
    assert segmented.controllers.review.waiting() == [] and segmented.review.isHidden()


def test_one_instance_merges_with_the_neighbour_that_it_touches(squares):
    left = squares.make(-0.02, 0.5)
    apart = squares.make(0.8, 1.02)
    scrap = squares.make(0.5, 0.6)
    squares.do("merge")
    assert set(np.unique(squares.instance)) == {0, left, apart} and scrap not in squares.instance
    assert np.mean(squares.instance[squares.is_upper] == left) == pytest.approx(0.6, abs=0.03)
    squares.context.document.select(())
    squares.drag((0.75, -0.02), (0.8, 1.02))
    squares.do("add")
    assert np.mean(squares.instance[squares.is_upper] == apart) == pytest.approx(0.25, abs=0.03)


def test_edits_and_results_keep_the_colours_the_camera_and_the_tuning(opened, settle):
    hands = Hands(opened, settle)
    document = opened.context.document
    hands.do(ColorMode.HEIGHT, "side", "segment")
    orbit = hands.view.orbit
    opened.controllers.segment.set("radius", 0.07)
    settle()
    document.select([1])
    hands.do("delete", "undo", "segment", "take", "scalings", "compare")
    assert document.look.mode == ColorMode.HEIGHT and document.pane.spec.changes == {"radius": 0.07}
    assert hands.view.orbit.distance == orbit.distance and hands.view.orbit.pitch == orbit.pitch
    np.testing.assert_array_equal(hands.view.orbit.pivot, orbit.pivot)
    assert document.labelling is document.corrections


def test_a_reopened_project_can_be_tuned_and_keeps_its_labels(
    segmented, settle, room_path, tmp_path
):
    segmented.controllers.segment.set("radius", 0.07)
    settle()
    segmented.controllers.edit.save_as(tmp_path / "room.octoseg")
    settle()
    for path in (room_path, tmp_path / "room.octoseg"):
        segmented.controllers.open.open(path)
        settle()
    sidebar = segmented.sidebar
    document = segmented.context.document
    sidebar.tabs.setCurrentWidget(sidebar.tuning)
    settle()
    assert sidebar.tuning.isEnabled() and sidebar.tuning.rows["radius"].editor.text() == "0.07"
    assert sidebar.explaining.table.rowCount() and sidebar.sweeping.setting.count()
    assert document.labelling is document.corrections and not document.has_offer


def test_a_schema_gives_the_keys_and_says_what_is_painted(yard, qtbot, tmp_path):
    (tmp_path / "schema.toml").write_text(SCHEMA)
    window = yard.window
    window.controllers.open.open(tmp_path)
    qtbot.waitUntil(lambda: window.context.document.project is not None, timeout=120_000)
    yard.do("top")
    box = window.class_box
    assert [box.itemText(row) for row in range(box.count())] == ["seat", "paving"]
    assert not box.isEditable() and not window.commands["add class"].isEnabled()
    selection = window.context.document.selection
    selection.replace(np.flatnonzero(yard.is_floor).astype(np.int32))
    yard.press("7")
    selection.replace(np.flatnonzero(~yard.is_floor).astype(np.int32))
    yard.press("C")
    np.testing.assert_array_equal(class_of(yard), np.where(yard.is_floor, "paving", "seat"))
    np.testing.assert_array_equal(yard.instance > 0, ~yard.is_floor)
    assert not window.context.document.is_split
    window.commands.set_shortcuts({"top": "C"})
    assert [action.shortcut().toString() for action in window.class_menu.actions()] == ["", "7"]


def test_the_longest_id_fits_its_column(squares):
    table = squares.window.sidebar.instances
    ids = (np.arange(len(squares.x), dtype=np.int32) % 80) + 1
    ids[ids == 80] = 1_234_567
    document = squares.context.document
    labels = Labels(ids, np.ones_like(ids), np.ones(len(ids), np.float32), ("unlabelled", "tile"))
    document.show(document.first, FileLabels.of(document.cloud, labels))
    assert table.columnWidth(0) >= table.sizeHintForIndex(table.model().index(79, 0)).width()


def test_help_shows_the_guide_with_its_pictures_and_the_users_keys(window):
    window.commands.set_shortcuts({"merge": "F9"})
    for name in ("guide", "keys"):
        window.commands[name].trigger()
    guide, keys = window.findChildren(HelpPage)
    assert "Using the window" in guide.toPlainText()
    assert guide.loadResource(2, "images/scaling.jpg").width() > 500
    assert "Merge\nF9" in keys.toPlainText()
