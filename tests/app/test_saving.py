"""The window neither loses work nor writes something that the user did not mean."""

import laspy
import numpy as np
import pytest
from PySide6.QtWidgets import QCheckBox, QFileDialog, QMessageBox

import octoseg
from octoseg.labels.labels import Labels, stored_labels
from octoseg_app.ui import forms

POINTS = 400
WATER = 9
BUILDING = 6


@pytest.fixture
def survey(tmp_path):
    """Its first half is unclassified and its second is water; our labels call it one building."""
    las = laspy.create(point_format=6)
    las.header.scales = [0.01] * 3
    las.xyz = np.random.default_rng(0).random((POINTS, 3)) * (40, 40, 1)
    las.classification = np.repeat([1, WATER], POINTS // 2)
    las.write(tmp_path / "plain.las")
    ones = np.ones(POINTS, np.int32)
    labels = Labels(ones, ones, np.ones(POINTS, np.float32), ("unlabelled", "building"))
    octoseg.write(octoseg.read(tmp_path / "plain.las"), labels, tmp_path / "survey.las")
    return tmp_path / "survey.las"


@pytest.fixture
def export(window, settle, monkeypatch):
    """Runs a command, presses the button `answer` if a question comes, and gives the questions."""

    def export(path, command="export", answer=None, kind=""):
        questions = []

        def press(box):
            questions.append(box.text())
            next(button for button in box.buttons() if answer in button.text()).click()
            return box.standardButton(box.clickedButton())

        monkeypatch.setattr(QMessageBox, "exec", press)
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), kind))
        window.commands[command].trigger()
        settle()
        return questions

    return export


@pytest.fixture
def surveyed(window, settle, survey):
    window.controllers.open.open(survey)
    settle()
    return window


def test_a_project_beside_the_scan_is_offered(window, settle, survey):
    with octoseg.Project.create(survey.with_name("any name.octoseg"), octoseg.read(survey)) as made:
        made.add_instance([3], "lamp")
    window.controllers.open.open(survey)
    settle()
    offer = window.earlier_work
    assert offer.isVisible() and "any name.octoseg" in offer.message.text()
    assert offer.restore.isHidden()
    offer.open_project.click()
    settle()
    assert offer.isHidden() and window.context.document.project.undo_title == "New lamp"


@pytest.mark.parametrize(("answer", "has_lamp"), [("corrections", True), ("on show", False)])
def test_export_asks_while_labels_are_only_on_offer(
    surveyed, settle, export, tmp_path, answer, has_lamp
):
    surveyed.controllers.edit.apply(lambda project: [project.add_instance([3], "lamp")])
    settle()
    assert not export(tmp_path / "mine.las")
    surveyed.controllers.segment.choose_file_labels()
    settle()
    assert export(tmp_path / "out.las", answer="Cancel") and not (tmp_path / "out.las").exists()
    export(tmp_path / "out.las", answer=answer)
    assert ("lamp" in stored_labels(octoseg.read(tmp_path / "out.las")).classes) == has_lamp


@pytest.mark.parametrize("replaces_all", [False, True])
def test_asprs_export_spares_the_producers_classes_unless_reviewed_or_told(
    surveyed, settle, export, tmp_path, monkeypatch, replaces_all
):
    def accept(form):
        if replaces_all:
            next(box for box in form.findChildren(QCheckBox) if "too" in box.text()).click()
        return forms.Form.DialogCode.Accepted

    monkeypatch.setattr(forms.Form, "exec", accept)
    surveyed.controllers.edit.apply(lambda project: project.paint([POINTS - 1], "building"))
    settle()
    export(tmp_path / "out.las", command="export classified")
    expected = np.repeat([BUILDING, BUILDING if replaces_all else WATER], POINTS // 2)
    expected[-1] = BUILDING
    np.testing.assert_array_equal(laspy.read(tmp_path / "out.las").classification, expected)


@pytest.mark.parametrize(
    ("typed", "kind", "existing"),
    [
        ("out", "PLY (*.ply)", "out.ply"),
        ("out.label", "", "out.label.json"),
        ("tiles", "A folder, with a file for each tile (*)", "tiles/survey.las"),
        ("scene", "LAS (*.las)", "scene.las"),
    ],
)
def test_no_export_replaces_a_file_unasked(
    window, settle, survey, export, tmp_path, typed, kind, existing
):
    tiles = [survey, survey.with_name("plain.las")]
    window.controllers.open.open(*(tiles if typed in ("tiles", "scene") else [survey]))
    settle()
    window.controllers.segment.import_labels(instance_field="classification", semantic_field=None)
    settle()
    existing = tmp_path / existing
    existing.parent.mkdir(exist_ok=True)
    existing.write_bytes(b"someone's work")
    (question,) = export(tmp_path / typed, answer="No", kind=kind)
    assert existing.name in question and existing.read_bytes() == b"someone's work"
    export(tmp_path / typed, answer="Yes", kind=kind)
    assert existing.read_bytes() != b"someone's work"
