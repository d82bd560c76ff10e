"""Click to object, and Teach."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from octoseg_app.state import library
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
    panel.keep_new.click()
    assert session.editing.has_offer and session.editing.project.labels is mine
