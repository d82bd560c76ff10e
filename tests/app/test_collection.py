"""Labelling a folder of scans: the controllers alone, and then the dialog and the keys."""

import gc
import weakref

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialogButtonBox

import octoseg
from octoseg.collection.collection import state_of
from octoseg.collection.export import DatasetOptions
from octoseg.labels.labels import blank_labels
from octoseg_app.ui import schema_editor
from octoseg_app.ui.schema_editor import SchemaEditor
from tests.app import test_controllers
from tests.collection.conftest import SCHEMA

context = test_controllers.context
controllers = test_controllers.controllers


@pytest.fixture
def rooms(tmp_path, room):
    (folder := tmp_path / "rooms").mkdir()
    for index, name in enumerate(["a.laz", "b.ply", "c.laz"]):
        part = room[0].subset(np.arange(index, len(room[0]), 5))
        octoseg.write(part, blank_labels(len(part)), folder / name)
    (folder / "schema.toml").write_text(SCHEMA)
    return folder


def states(context):
    return [state_of(context.workspace.collection.summaries.get(index)) for index in range(3)]


def test_each_scan_comes_labelled_and_the_next_is_ready(context, controllers, rooms):
    controllers.open.open(rooms)
    first = weakref.ref(context.document.cloud.scan)
    assert context.document.labelling.labels.classes == ("unlabelled", "seat", "table", "floor")
    assert context.document.labelling.labels.instances
    assert states(context) == ["labelled", "labelled", "new"]
    controllers.edit.apply(octoseg.Project.approve_all)
    controllers.collection.step(1)
    assert context.document.project.path == rooms / "b.octoseg"
    assert states(context) == ["reviewed", "labelled", "labelled"]
    gc.collect()
    assert first() is None
    controllers.open.open(rooms / "c.laz")
    assert context.workspace.collection.current == 2
    controllers.open.open(rooms)
    assert context.workspace.collection.current == 1  # the first that is not reviewed
    controllers.open.open(rooms / "a.laz", rooms / "c.laz")
    assert context.workspace.collection is None
    octoseg.Project.open(rooms / "c.octoseg").close()  # its lock was given back


def test_a_faulty_scan_is_named_and_can_be_passed(context, controllers, rooms):
    (rooms / "b.ply").write_text("ply\n")
    controllers.open.open(rooms)
    assert not context.failures
    controllers.collection.step(1)
    assert "b.ply" in context.failures.pop()
    controllers.collection.step(1)
    assert context.document.project.path == rooms / "c.octoseg"


def test_the_open_scan_is_changed_labelled_and_exported_with_the_rest(
    context,
    controllers,
    rooms,
    tmp_path,
):
    controllers.open.open(rooms)
    controllers.edit.apply(lambda project: project.paint(range(50), "table"))
    schema = context.workspace.collection.collection.schema
    controllers.dataset.change_schema(schema.renamed("table", "desk").changed("desk", id=8))
    assert "desk" in context.document.labelling.labels.classes
    context.document.set_choices(
        context.document.first, context.document.first.choices.with_spec(model="generic")
    )
    controllers.dataset.label_again()
    assert octoseg.Collection(rooms).model == "generic"
    controllers.dataset.export(tmp_path / "out", DatasetOptions(layout="pointcept"))
    # `generic` has none of the schema's classes, so only what was reviewed is left.
    segment = np.load(tmp_path / "out/a/segment.npy")
    assert set(segment[:50]) == {8} and set(segment[50:]) == {-1}
    assert states(context) == ["reviewed", "new", "new"]


def test_the_editor_renames_merges_and_names_a_fault(qtbot, window, rooms):
    editor = SchemaEditor(window, octoseg.load_schema(rooms))
    editor.table.item(1, schema_editor.NAME).setText("desk")
    editor.merge(2, into=0)
    editor.add_class()
    editor.table.item(2, schema_editor.NAME).setText("<b>lamp")
    editor.table.item(2, schema_editor.NUMBER).setText("7")
    okay = editor.buttons.button(QDialogButtonBox.StandardButton.Ok)
    okay.click()
    assert "id 7 is taken" in editor.problem.message.text()
    editor.table.item(2, schema_editor.NUMBER).setText("9")
    okay.click()
    schema = editor._edited
    assert schema.renames == ({"table": "desk", "floor": "seat"},)
    assert [schema.taking(name).id for name in ("table", "floor", "sofa")] == [7, 40, 40]


def test_one_key_goes_to_the_next_scan(qtbot, window, settle, rooms):
    window.controllers.open.open(rooms)
    qtbot.waitUntil(lambda: window.context.has_document, timeout=120_000)
    settle()
    qtbot.keyClick(window, Qt.Key.Key_PageDown, Qt.KeyboardModifier.ControlModifier)
    qtbot.waitUntil(lambda: window.context.workspace.collection.current == 1, timeout=120_000)
    rows = window.collection.rows
    assert [rows.data(rows.index(0, column)) for column in range(3)] == ["a", "reviewed", "100%"]
    assert window.collection.isVisible() and "1 of 3" in window.collection.progress.text()


@pytest.mark.parametrize("covered", [1, 0.5])
def test_a_closed_room_opens_without_its_ceiling(qtbot, window, settle, tmp_path, covered):
    points = np.random.default_rng(0).random((30_000, 3)) * (4, 4, 3)
    points[:20_000, 2] = np.repeat([0, 3], 10_000)
    points[10_000:20_000, 0] *= covered
    points[20_000:, 0] = 0
    octoseg.write(octoseg.Scan.of_points(points), blank_labels(30_000), tmp_path / "closed.laz")
    (tmp_path / "schema.toml").write_text(SCHEMA)
    window.controllers.open.open(tmp_path)
    qtbot.waitUntil(lambda: window.context.has_document, timeout=120_000)
    settle()
    document = window.context.document
    assert 0.2 < document.cloud.scan.local_points[:, 2].max() - document.look.clip.box[5] < 0.6
