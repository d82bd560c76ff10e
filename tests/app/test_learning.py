"""Click to object, and Teach."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import octoseg
from octoseg.labels.labels import Labels, labelled
from octoseg_app.jobs.cache import EngineCache
from octoseg_app.jobs.labels import ap50_against_file
from octoseg_app.model.palette import class_colors
from octoseg_app.model.tools import Tool
from octoseg_app.storage import library
from tests.app.screen import spot_on_an_instance

LEFT = Qt.MouseButton.LeftButton


def test_a_click_selects_an_object_and_enter_makes_it_an_instance(segmented, settle):
    context = segmented.context
    view = segmented.viewport.first
    (spot, number) = spot_on_an_instance(segmented)
    before = context.document.labelling.labels
    QTest.keyClick(view, Qt.Key.Key_J)
    QTest.mouseClick(view, LEFT, pos=spot)
    settle()
    points = context.document.selection.indices
    assert (before.instance[points] == number).mean() > 0.8
    QTest.mouseClick(view, LEFT, Qt.KeyboardModifier.ControlModifier, spot)
    QTest.keyClick(view, Qt.Key.Key_Backspace)
    settle()
    assert len(context.document.selection.clicks) == 1 and set(
        context.document.selection.indices
    ) == set(points)
    QTest.keyClick(view, Qt.Key.Key_Return)
    settle()
    after = context.document.labelling.labels
    assert (
        set(np.flatnonzero(after.reviewed)) == set(points) and not context.document.selection.clicks
    )
    assert (
        after.classes[after.semantic[points[0]]]
        == before.classes[before.instances[number - 1].semantic]
    )


@pytest.mark.parametrize("tool", [Tool.OBJECT, Tool.CONNECTED])
def test_keys_and_clicks_that_outrun_the_selection_keep_their_order(segmented, settle, qtbot, tool):
    document = segmented.context.document
    view = segmented.viewport.first
    spot, number = spot_on_an_instance(segmented)
    members = document.labelling.labels.instance == number
    segmented.commands[tool].trigger()
    QTest.mouseClick(view, LEFT, pos=spot)
    next(action for action in segmented.class_menu.actions() if action.text() == "sink").trigger()
    QTest.mouseClick(view, LEFT, pos=spot)
    assert document.project is None
    qtbot.waitUntil(lambda: bool(document.project and len(document.selection)), timeout=120_000)
    settle()
    labels = document.labelling.labels
    made = labels.reviewed > 0
    assert members[made].mean() > 0.8
    assert {labels.classes[semantic] for semantic in np.unique(labels.semantic[made])} == {"sink"}


def test_cancel_drops_the_edit_that_waits_for_a_click(segmented, settle, qtbot):
    view = segmented.viewport.first
    spot, _ = spot_on_an_instance(segmented)
    segmented.commands[Tool.OBJECT].trigger()
    QTest.mouseClick(view, LEFT, pos=spot)
    settle()
    QTest.mouseClick(view, LEFT, pos=spot)
    QTest.keyClick(view, Qt.Key.Key_Return)
    segmented.context.worker.cancel()
    qtbot.wait(10)
    settle()
    assert segmented.context.document.project is None


def test_find_similar_takes_the_object_just_made_or_says_what_it_needs(segmented, settle, qtbot):
    document = segmented.context.document
    with qtbot.waitSignal(segmented.context.notifier.hinted):
        segmented.commands["find similar"].trigger()
    labels = document.labelling.labels
    chair = next(entry for entry in labels.instances if labels.classes[entry.semantic] == "chair")
    document.selection.add(np.flatnonzero(labels.instance == chair.id).astype(np.int32))
    segmented.controllers.edit.give_class("sink")
    settle()
    assert not (len(document.selection) or document.pane.selected)
    segmented.commands["find similar"].trigger()
    settle()
    assert segmented.similar.isVisible() and segmented.controllers.similar.class_name == "sink"


def test_teaching_makes_a_model_to_compare_and_replaces_nothing(segmented, settle, qtbot):
    context = segmented.context
    controllers = segmented.controllers
    panel = segmented.sidebar.teaching
    assert not segmented.commands["teach"].isEnabled()
    labels = context.document.labelling.labels
    sofas = [entry.id for entry in labels.instances if labels.classes[entry.semantic] == "sofa"]
    controllers.edit.apply(lambda project: project.set_class(sofas, "couch"))
    settle()
    mine = context.document.project.labels

    segmented.commands["teach"].trigger()
    qtbot.waitUntil(lambda: len(context.workspace.teaching.curve.loss) > 0, timeout=120_000)
    assert context.permissions.can_edit and panel.plot.isVisible()
    panel.start.click()
    qtbot.waitUntil(lambda: context.teaching_worker.is_idle, timeout=60_000)
    assert not library.added_models()

    panel.name.setText("../my: couches")
    context.workspace.teaching.minutes = 0.005
    panel.start.click()
    qtbot.waitUntil(lambda: context.document.is_split, timeout=120_000)
    settle()
    assert [path.stem for path in library.added_models()] == ["_._my_ couches"]
    old, new = (pane.labelling.labels.classes for pane in context.document.panes.values())
    assert "sofa" in old and "couch" in new and panel.scores.rowCount() >= 2
    panel.keep_new.setFocus()
    panel.keep_new.click()
    assert segmented.focusWidget() is not segmented.class_box
    assert context.document.has_offer and context.document.project.labels is mine


def test_a_renamed_class_is_not_scored_against_the_file():
    instance = np.repeat(np.int32([0, 1]), 200)

    def labels(*names):
        return Labels(instance, instance + 1, np.ones(400, np.float32), ("unlabelled", *names))

    points = octoseg.Scan.of_points(np.random.default_rng(0).random((400, 3)))
    scan = labelled(points, labels("ground", "building"))
    assert ap50_against_file(EngineCache(), scan, labels("ground", "building")) == 1
    assert ap50_against_file(EngineCache(), scan, labels("plane", "object")) == 1
    assert ap50_against_file(EngineCache(), scan, labels("ground", "house")) is None


def test_a_new_class_has_a_colour_of_its_own_in_the_project_and_the_model():
    in_project = class_colors(["unlabelled", "building", "tree", "shrub", "pole", "house"])
    in_model = class_colors(["unlabelled", "house", "tree", "shrub", "pole"])
    assert len(np.unique(in_project, axis=0)) == 6
    assert (in_project[5] == in_model[1]).all()


def test_similar_objects_are_offered_one_by_one_and_only_the_accepted_are_kept(segmented, settle):
    document = segmented.context.document
    similar = segmented.controllers.similar
    view = segmented.viewport.first
    labels = document.labelling.labels
    chairs = [entry.id for entry in labels.instances if labels.classes[entry.semantic] == "chair"]
    document.select(chairs[:1])
    segmented.commands["find similar"].trigger()
    settle()
    skipped, wanted, *rest = (proposal.points for proposal in similar.queue)
    assert segmented.similar.isVisible() and document.project is None
    assert set(document.selection.indices) == set(skipped)
    QTest.keyClick(view, Qt.Key.Key_BracketRight)
    QTest.keyClick(view, Qt.Key.Key_Space)
    settle()
    after = document.labelling.labels
    assert set(np.flatnonzero(after.reviewed)) == set(wanted)
    assert after.classes[after.semantic[wanted[0]]] == "chair"
    assert set(document.selection.indices) == set(rest[0] if rest else ())
    QTest.keyClick(view, Qt.Key.Key_Escape)
    assert "Space" not in segmented.similar.message.text()
    assert "selected" not in segmented.status.currentMessage()
    QTest.keyClick(view, Qt.Key.Key_BracketRight)
    assert "Space" in segmented.similar.message.text()
    segmented.similar.done.click()
    assert not segmented.similar.isVisible() and len(document.selection) == 0
