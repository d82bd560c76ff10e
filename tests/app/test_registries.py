"""A method and a domain that the window has never heard of."""

import pytest

from tests.toys.entries import toys_registered, train_toy_weights


@pytest.fixture(scope="module", autouse=True)
def toys(tmp_path_factory):
    weights = tmp_path_factory.mktemp("toys")
    with toys_registered(weights=weights):
        train_toy_weights(weights, method="scorenet")
        train_toy_weights(weights, method="softgroup")
        yield


def test_a_toy_domain_and_a_toy_method_run_through_the_window(window, settle):
    assert window.commands["demo lawn"].text() == "Demo lawn"
    window.welcome.demos["lawn"].click()
    settle()
    controls = window.sidebar.controls
    assert controls.model.currentText() == "Lawn"
    controls.method.setCurrentText("ScoreNet")
    controls.method.activated.emit(controls.method.currentIndex())
    settle()
    labels = window.context.document.labelling.labels
    assert labels.method == "scorenet"
    assert {labels.classes[entry.semantic] for entry in labels.instances} == {"ball"}
    assert "ScoreNet" in window.viewport.first.overlay.caption()[0]
    assert window.sidebar.tuning.rows["nms_iou"].isHidden()
