from pathlib import Path

import numpy as np
import pyogrio
import pytest
import shapely
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

import octoseg
from octoseg.inventory.options import InventoryOptions
from octoseg_app.model.appearance import ColorMode
from octoseg_app.ui import dialogs
from octoseg_app.ui.panels.inventory import HEADINGS
from octoseg_app.ui.viewport.measures import lines_of
from tests.inventory.scenes import street


@pytest.fixture
def measured(window, settle, tmp_path):
    octoseg.write(*street(np.random.default_rng(0)), tmp_path / "street.laz")
    window.controllers.open.open(tmp_path / "street.laz")
    settle()
    assert window.context.document.survey.inventory is None  # nothing is measured unasked
    window.commands["inventory"].trigger()
    settle()
    return window


def column_of(window, heading):
    model = window.inventory.measurements
    column = HEADINGS.index(heading)
    return [model.index(row, column).data() for row in range(model.rowCount())]


def test_the_table_sorts_and_follows_edits(measured, settle):
    table = measured.inventory.table
    table.sortByColumn(HEADINGS.index("Height (m)"), Qt.SortOrder.DescendingOrder)
    assert list(map(float, column_of(measured, "Height (m)"))) == pytest.approx([9, 6, 3], abs=0.05)
    assert column_of(measured, "DBH (m)") == [""] * 3
    table.selectRow(1)
    document = measured.context.document
    assert document.pane.selected == {1}
    corners = np.concatenate(list(lines_of(document.survey.inventory.measurements[1])))
    assert np.ptp(corners, axis=0) == pytest.approx([12, 10, 6], abs=0.2)

    tree = document.survey.inventory.measurements[3]
    measured.controllers.edit.apply(lambda project: [project.merge([1, 2])])
    settle()
    assert float(column_of(measured, "Area (m²)")[1]) == pytest.approx(120 + 16, rel=0.08)
    assert document.survey.inventory.measurements[3] is tree
    measured.controllers.edit.undo()
    settle()
    assert column_of(measured, "Id") == ["3", "1", "2"]


def test_heights_colour_and_clip_the_points(measured, settle):
    document = measured.context.document
    everything = document.cloud.order
    measured.commands["inventory"].trigger()
    measured.commands[ColorMode.ABOVE_GROUND].trigger()
    measured.controllers.inventory.clip_heights((2, 4))
    settle()
    assert set(document.labelling.labels.instance[document.appearance.shown(everything)]) == {2}
    owners = document.labelling.labels.instance[everything]
    colors = document.appearance.colors(everything)
    assert len({tuple(colors[owners == number][0]) for number in range(4)}) == 4
    measured.controllers.display.show_everything()
    assert len(document.appearance.shown(everything)) == len(everything)


def test_outlines_cut_the_block_as_one_step_and_name_its_houses(measured, settle, tmp_path):
    pyogrio.raw.write(
        outlines := Path(tmp_path / "cadastre.gpkg"),
        geometry=shapely.to_wkb([shapely.box(10, 10, 16, 20), shapely.box(16, 10, 22, 20)]),
        field_data=[np.array(["west", "east"], dtype=object)],
        fields=["id"],
        geometry_type="Polygon",
        crs="EPSG:32632",
    )
    measured.controllers.inventory.cut_along(outlines)
    settle()
    assert sorted(column_of(measured, "Outline")) == ["", "", "east", "west"]
    labels = measured.controllers.export.shown_labels()
    scope = InventoryOptions(classes=("building",))
    measured.controllers.inventory.export(tmp_path / "a.gpkg", labels, scope)
    settle()
    (names,) = pyogrio.raw.read(tmp_path / "a.gpkg", layer="positions", columns=["polygon_id"])[3]
    assert sorted(names, key=str) == [None, "east", "west"]
    measured.controllers.edit.undo()
    settle()
    assert column_of(measured, "Id") == ["1", "2", "3"]


def test_the_inventory_of_tiles_is_not_named_after_one(window, settle, tmp_path, monkeypatch):
    tiles = [tmp_path / "east.laz", tmp_path / "west.laz"]
    for tile in tiles:
        octoseg.write(*street(np.random.default_rng(0)), tile)
    window.controllers.open.open(*tiles)
    settle()
    window.controllers.segment.choose_file_labels()
    settle()
    suggested = []
    monkeypatch.setattr(QDialog, "exec", lambda _: QDialog.DialogCode.Accepted)
    monkeypatch.setattr(dialogs, "ask_for_output", lambda _, __, path, ___: suggested.append(path))
    window.commands["export inventory"].trigger()
    assert [path.stem for path in suggested] == ["tiles_inventory"]
