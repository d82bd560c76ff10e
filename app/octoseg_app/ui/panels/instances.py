"""The sortable list of instances, linked to the view."""

from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
)
from PySide6.QtWidgets import QHeaderView, QTableView

from octoseg.labels.labels import Instance
from octoseg_app.controllers.context import Context
from octoseg_app.model.labelling import HUES, Labelling
from octoseg_app.model.palette import INSTANCE_COLORS
from octoseg_app.ui.widgets import style_as_list, swatch

Index = QModelIndex | QPersistentModelIndex
HEADINGS = ("Id", "Class", "Points", "Conf.", "")
FORMATS = ("{}", "{}", "{:,}", "{:.2f}", "{}")
ROOT = QModelIndex()


class InstanceModel(QAbstractTableModel):
    """Sorts by itself: a proxy would call back into Python for every comparison."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Instance] = []
        self._labelling: Labelling | None = None
        self._column = 0
        self._order = Qt.SortOrder.AscendingOrder

    @property
    def has_locked(self) -> bool:
        return bool(self._labelling and self._labelling.locked_ids)

    def show(self, labelling: Labelling | None) -> None:
        self._labelling = labelling
        self.sort(self._column, self._order)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self.beginResetModel()
        self._column = column
        self._order = order
        instances = self._labelling.labels.instances if self._labelling else ()
        self.rows = sorted(
            instances,
            key=lambda row: self._values(row)[column] if column else row.id,
            reverse=order == Qt.SortOrder.DescendingOrder,
        )
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_heading = (
            orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        )
        return HEADINGS[section] if is_heading else None

    def data(self, index: Index, role: int = 0) -> Any:
        row = self.rows[index.row()]
        column = index.column()
        if role == Qt.ItemDataRole.DisplayRole:
            return FORMATS[column].format(self._values(row)[column])
        if role == Qt.ItemDataRole.DecorationRole and column == 0 and self._labelling:
            return swatch(INSTANCE_COLORS[self._labelling.tags[row.id] % HUES])
        if role == Qt.ItemDataRole.TextAlignmentRole and column > 1:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return None

    def _values(self, row: Instance) -> tuple[Any, ...]:
        assert self._labelling is not None
        labelling = self._labelling
        state = (
            "locked" if row.id in labelling.locked_ids else "✓" * (row.id in labelling.reviewed_ids)
        )
        return row.id, labelling.labels.classes[row.semantic], row.points, row.confidence, state


class InstanceList(QTableView):
    def __init__(self, context: Context, model: InstanceModel | None = None) -> None:
        super().__init__()
        self._context = context
        self._instances = model or InstanceModel()
        self._is_following = False
        self.setModel(self._instances)
        style_as_list(self, stretch_column=1)
        # Qt would measure only the first rows, and cut a longer id further down to "…".
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self._instances.modelReset.connect(self._fit_columns)
        self.sortByColumn(0, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self.setToolTip("Click to highlight an instance; double-click to go to it")
        context.changes.labels.connect(lambda: self._instances.show(context.document.labelling))
        context.changes.appearance.connect(self._refresh)
        self._instances.modelReset.connect(self._refresh)
        self.selectionModel().selectionChanged.connect(self._select)
        self.activated.connect(context.notifier.focus_requested)

    def _fit_columns(self) -> None:
        metrics = self.fontMetrics()
        rows = self._instances.rows
        longest = {
            0: f"{max((row.id for row in rows), default=0)}0000",  # and its swatch
            2: f"{max((row.points for row in rows), default=0):,}0",
            3: "0.000",
            4: "locked " if self._instances.has_locked else "✓ ",
        }
        for column, text in longest.items():
            heading = self.horizontalHeader().sectionSizeHint(column)
            self.setColumnWidth(column, max(metrics.horizontalAdvance(text) + 6, heading))

    def _selected_ids(self) -> set[int]:
        spans = ((span.top(), span.bottom() + 1) for span in self.selectionModel().selection())  # type: ignore[attr-defined]
        return {row.id for top, end in spans for row in self._instances.rows[top:end]}

    def _select(self) -> None:
        if not self._is_following:
            self._context.document.select(self._selected_ids())

    def _refresh(self) -> None:
        selected = self._context.document.pane.selected
        if selected == self._selected_ids():
            return
        indices = [
            self._instances.index(at, 0)
            for at, row in enumerate(self._instances.rows)
            if row.id in selected
        ]
        selection = QItemSelection()
        flags = QItemSelectionModel.SelectionFlag
        for index in indices:
            selection.select(index, index)
        self._is_following = True
        self.selectionModel().select(selection, flags.ClearAndSelect | flags.Rows)
        if indices:
            self.selectionModel().setCurrentIndex(indices[0], flags.NoUpdate)
            self.scrollTo(indices[0])
        self._is_following = False
