"""The table of measurements, under the view."""

import math
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDockWidget,
    QDoubleSpinBox,
    QHBoxLayout,
    QHeaderView,
    QVBoxLayout,
    QWidget,
)

from octoseg.labels.labels import Instance
from octoseg_app.controllers.context import Context
from octoseg_app.controllers.inventory import InventoryController
from octoseg_app.model.appearance import ColorMode
from octoseg_app.model.survey import Survey
from octoseg_app.ui.actions import Actions
from octoseg_app.ui.panels.instances import ROOT, Index, InstanceList, InstanceModel
from octoseg_app.ui.widgets import action_button, plain_label

# Each heading, the measurement that it shows, and its format.
MEASURES = (
    ("Height (m)", "height", "{:.2f}"),
    ("DBH (m)", "dbh", "{:.3f}"),
    ("Length (m)", "length", "{:.2f}"),
    ("Width (m)", "width", "{:.2f}"),
    ("Heading (°)", "heading", "{:.0f}"),
    ("Area (m²)", "area", "{:,.1f}"),
)
HEADINGS = ("Id", "Class", *(heading for heading, _, _ in MEASURES), "Stems", "At edge", "Outline")
FORMATS = ("{}", "{}", *(text for _, _, text in MEASURES), "{}", "{}", "{}")
NAME_COLUMNS = 2  # as in the list of instances
BUTTONS = (ColorMode.ABOVE_GROUND, "cut along outlines", "trust classes", "export inventory")
BREAST_HEIGHT_SLICE = (1.0, 1.6)


class MeasurementModel(InstanceModel):
    def __init__(self) -> None:
        super().__init__()
        self.survey = Survey()
        self.is_open = False  # or it has no rows to keep sorted

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """What cannot be measured comes last, either way."""
        self.beginResetModel()
        self._column = column
        self._order = order
        instances = self._labelling.labels.instances if self._labelling and self.is_open else ()
        keys = {row: self._value(row, column) for row in instances}
        self.rows = sorted(
            (row for row in instances if keys[row] is not None),
            key=keys.__getitem__,
            reverse=order == Qt.SortOrder.DescendingOrder,
        )
        self.rows += [row for row in instances if keys[row] is None]
        self.endResetModel()

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_text = orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        return HEADINGS[section] if is_text else None

    def data(self, index: Index, role: int = 0) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return super().data(index, role)
        value = self._value(self.rows[index.row()], index.column())
        return "" if value is None else FORMATS[index.column()].format(value)

    def _value(self, row: Instance, column: int) -> Any:
        if column < NAME_COLUMNS:
            return self._values(row)[column]
        inventory = self.survey.inventory
        measured = inventory.measurements.get(row.id) if inventory else None
        if measured is None:
            return None
        if (at := column - NAME_COLUMNS) < len(MEASURES):
            value = getattr(measured, MEASURES[at][1])
            return None if math.isnan(value) else value
        others = (
            len(measured.stems) or None,
            "cut" if measured.is_at_edge else None,
            self.survey.polygon_ids.get(row.id),
        )
        return others[at - len(MEASURES)]


class InventoryPanel(QDockWidget):
    def __init__(self, context: Context, inventory: InventoryController, actions: Actions) -> None:
        super().__init__("Inventory")
        self._context = context
        self._inventory = inventory
        self.setFeatures(QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
        self.setTitleBarWidget(QWidget())
        self.toggleViewAction().setVisible(False)
        self.measurements = MeasurementModel()
        self.table = InstanceList(context, self.measurements)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.setToolTip("Click to see an object's box or stem; double-click to go to it")
        self.is_clipping = QCheckBox("Show only from")
        self.heights = [
            QDoubleSpinBox(minimum=-100, maximum=1000, singleStep=0.1, suffix=" m", value=value)
            for value in BREAST_HEIGHT_SLICE
        ]
        self._state = plain_label("", is_faint=True)

        bar = QHBoxLayout()
        low, high = self.heights
        for part in (self.is_clipping, low, plain_label("to"), high, plain_label("above ground")):
            bar.addWidget(part)
        bar.addWidget(self._state, stretch=1)
        for name in BUTTONS:
            bar.addWidget(action_button(actions[name]))
        column = QVBoxLayout(inner := QWidget())
        column.setContentsMargins(4, 2, 4, 0)
        column.addLayout(bar)
        column.addWidget(self.table)
        self.setWidget(inner)
        self.hide()

        self.is_clipping.clicked.connect(self._clip)
        for box in self.heights:
            box.setKeyboardTracking(False)
            box.valueChanged.connect(lambda: self._clip(True))
        context.changes.survey.connect(self._refresh)
        context.changes.survey.connect(actions.refresh)
        context.changes.document.connect(self._refresh)
        context.changes.appearance.connect(self._follow_clip)

    def _clip(self, is_clipping: bool) -> None:
        low, high = sorted(box.value() for box in self.heights)
        self._inventory.clip_heights((low, high) if is_clipping else None)

    def _follow_clip(self) -> None:
        with QSignalBlocker(self.is_clipping):
            self.is_clipping.setChecked(self._context.document.look.clip.heights is not None)

    def _refresh(self) -> None:
        self.setVisible(self._inventory.is_open)
        self.measurements.is_open = self._inventory.is_open
        if not (self._inventory.is_open and self._context.has_document):
            return
        document = self._context.document
        survey = document.survey
        is_waiting = document.labelling is not None and not survey.is_current
        self._state.setText("Measuring…" if is_waiting else "")
        # Until then, an edit's other rows hold. A new run's ids mean other objects.
        holds = survey.is_current or document.labelling is document.corrections
        self.measurements.survey = survey if holds else Survey()
        self.table.setColumnHidden(len(HEADINGS) - 1, survey.polygons is None)
        self.measurements.show(document.labelling)
