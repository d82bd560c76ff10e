"""Click to object, and Teach."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import octoseg
from octoseg.labels.labels import Labels, labelled
from octoseg_app.state import library
from octoseg_app.state.jobs import Engine
from octoseg_app.state.palette import class_colors
from tests.app.screen import spot_on_an_instance

LEFT = Qt.MouseButton.LeftButton


def test_a_click_selects_an_object_and_enter_makes_it_an_instance(segmented, settle):
    session, view = segmented.session, segmented.stage.views[0]
    (spot, number), before = spot_on_an_instance(segmented), session.labelling.labels
    QTest.keyClick(view, Qt.Key.Key_J)
    QTest.mouseClick(view, LEFT, pos=spot)
    settle()
    points = session.marking.indices
    assert (before.instance[points] == number).mean() > 0.8
    QTest.mouseClick(view, LEFT, Qt.KeyboardModifier.ControlModifier, spot)
    QTest.keyClick(view, Qt.Key.Key_Backspace)
    settle()
    assert len(session.clicking.clicks) == 1 and set(session.marking.indices) == set(points)
    QTest.keyClick(view, Qt.Key.Key_Return)
    settle()
    after = session.labelling.labels
    assert set(np.flatnonzero(after.reviewed)) == set(points) and not session.clicking.clicks
    assert (
        after.classes[after.semantic[points[0]]]
        == before.classes[before.instances[number - 1].semantic]
    )


def test_teaching_makes_a_model_to_compare_and_replaces_nothing(segmented, settle, qtbot):
    session, panel = segmented.session, segmented.sidebar.teaching
    assert not segmented.commands["teach"].isEnabled()
    labels = session.labelling.labels
    sofas = [own.id for own in labels.instances if labels.classes[own.semantic] == "sofa"]
    session.editing.apply(lambda project: project.set_class(sofas, "couch"))
    settle()
    mine = session.editing.project.labels

    segmented.commands["teach"].trigger()
    qtbot.waitUntil(lambda: len(session.teaching.curve.loss) > 0, timeout=120_000)
    assert session.editing.can_edit and panel.plot.isVisible()
    panel.start.click()
    qtbot.waitUntil(lambda: session.teaching.worker.is_idle, timeout=60_000)
    assert not library.added_models()

    panel.name.setText("../my: couches")
    session.teaching.minutes = 0.005
    panel.start.click()
    qtbot.waitUntil(lambda: session.comparing.is_open, timeout=120_000)
    settle()
    assert [path.stem for path in library.added_models()] == ["_._my_ couches"]
    old, new = (pane.labelling.labels.classes for pane in session.panes)
    assert "sofa" in old and "couch" in new and panel.scores.rowCount() >= 2
    panel.keep_new.setFocus()
    panel.keep_new.click()
    assert segmented.focusWidget() is not segmented.class_box
    assert session.editing.has_offer and session.editing.project.labels is mine


def test_a_renamed_class_is_not_scored_against_the_file():
    instance = np.repeat(np.int32([0, 1]), 200)

    def labels(*names):
        return Labels(instance, instance + 1, np.ones(400, np.float32), ("unlabelled", *names))

    points = octoseg.Scan.of_points(np.random.default_rng(0).random((400, 3)))
    scan = labelled(points, labels("ground", "building"))
    assert Engine().score(scan, labels("ground", "building")) == 1
    assert Engine().score(scan, labels("plane", "object")) == 1
    assert Engine().score(scan, labels("ground", "house")) is None


def test_a_new_class_has_a_colour_of_its_own_in_the_project_and_the_model():
    in_project = class_colors(["unlabelled", "building", "tree", "shrub", "pole", "house"])
    in_model = class_colors(["unlabelled", "house", "tree", "shrub", "pole"])
    assert len(np.unique(in_project, axis=0)) == 6
    assert (in_project[5] == in_model[1]).all()
