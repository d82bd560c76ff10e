"""A collection's scans with their progress, its counts by class, and the checks of one scan."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, QTimer
from PySide6.QtWidgets import (
    QAbstractItemView,
    QDockWidget,
    QHBoxLayout,
    QTableView,
    QTableWidget,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from octoseg.collection.collection import state_of
from octoseg_app.controllers.assembly import Controllers
from octoseg_app.controllers.context import Context
from octoseg_app.model.collection import OpenCollection
from octoseg_app.ui.actions import Actions
from octoseg_app.ui.widgets import action_button, fill_table, plain_label, style_as_list

Index = QModelIndex | QPersistentModelIndex
SCAN_TITLES = ("Scan", "State", "Reviewed")
COUNT_DELAY_MS = 400  # after an edit, since counting takes a pass over the scan
WIDTH = 250


class ScanRows(QAbstractTableModel):
    """Makes only the rows that are in sight, as there may be thousands."""

    def __init__(self) -> None:
        super().__init__()
        self.state: OpenCollection | None = None

    def show(self, state: OpenCollection | None) -> None:
        if state is self.state:
            self.layoutChanged.emit()
            return
        self.beginResetModel()
        self.state = state
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.state.members) if self.state else 0

    def columnCount(self, parent: Index | None = None) -> int:
        return len(SCAN_TITLES)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_title = orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        return SCAN_TITLES[section] if is_title else None

    def data(self, index: Index, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.TextAlignmentRole and index.column() == 2:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role != Qt.ItemDataRole.DisplayRole or self.state is None:
            return None
        row = index.row()
        summary = self.state.summaries.get(row)
        return (
            self.state.members[row].name,
            state_of(summary) if row in self.state.summaries else "",
            f"{int(100 * summary.reviewed_share)}%" if summary else "",
        )[index.column()]


class CollectionPanel(QDockWidget):
    def __init__(self, context: Context, controllers: Controllers, actions: Actions) -> None:
        super().__init__()
        self._context = context
        self.setFeatures(QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
        self.setTitleBarWidget(QWidget())
        self.progress = plain_label()
        self.rows = ScanRows()
        self.scans = QTableView()
        self.scans.setModel(self.rows)
        self.counts = QTableWidget(0, 4)
        self.counts.setHorizontalHeaderLabels(["Class", "Scans", "Objects", "Points"])
        self.findings = QTableWidget(0, 2)
        self.findings.setHorizontalHeaderLabels(["Doubt", "Instance"])
        self.verdict = plain_label(is_faint=True)
        for table in (self.scans, self.counts, self.findings):
            style_as_list(table, stretch_column=0)
            table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
            table.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # so that keys stay shortcuts
        self._lay_out(actions)

        self.scans.clicked.connect(lambda index: controllers.collection.go_to(index.row()))
        self.findings.cellClicked.connect(self._show_finding)
        self.tabs.currentChanged.connect(self._refresh)
        recount = QTimer(self, singleShot=True, interval=COUNT_DELAY_MS)
        recount.timeout.connect(controllers.collection.count_current)
        context.changes.project.connect(recount.start)
        context.changes.collection.connect(self._refresh)
        self.hide()

    def _lay_out(self, actions: Actions) -> None:
        checks = QVBoxLayout(checks_page := QWidget())
        for part in (action_button(actions["check"]), self.verdict, self.findings):
            checks.addWidget(part)
        self.tabs = QTabWidget(usesScrollButtons=False)
        for title, page in (
            ("Scans", self.scans),
            ("Classes", self.counts),
            ("Checks", checks_page),
        ):
            self.tabs.addTab(page, title)
        self.setWidget(inner := QWidget(minimumWidth=WIDTH))
        column = QVBoxLayout(inner)
        column.setContentsMargins(4, 6, 0, 0)
        column.addWidget(self.progress)
        column.addWidget(self.tabs, stretch=1)
        column.addLayout(steps := QHBoxLayout())
        for name in ("previous scan", "next scan"):
            steps.addWidget(action_button(actions[name]))
        column.addWidget(action_button(actions["finish scan"]))

    def _refresh(self) -> None:
        state = self._context.workspace.collection
        self.setVisible(state is not None)
        self.rows.show(state)
        if state is None:
            return
        summaries = list(filter(None, state.summaries.values()))
        done = sum(state_of(summary) == "reviewed" for summary in summaries)
        name = state.collection.folder.name
        self.progress.setText(f"{name}: {done:,} of {len(state.members):,} scans reviewed")
        row = state.neighbour(0)
        if row is not None and row != self.scans.currentIndex().row():
            self.scans.selectRow(row)
        if self.tabs.currentWidget() is self.counts:
            rows = [
                (name, f"{total.scans:,}", f"{total.instances:,}", f"{total.points:,}")
                for name, total in state.collection.totals(summaries).items()
            ]
            fill_table(self.counts, rows)
        findings = state.findings or []
        fill_table(self.findings, [(found.kind, str(found.instance)) for found in findings])
        advice = "Finds scraps, and instances in far-apart pieces."
        verdict = "Click one to see it." if findings else "Nothing looks wrong."
        self.verdict.setText(advice if state.findings is None else verdict)

    def _show_finding(self, row: int) -> None:
        state = self._context.workspace.collection
        corrections = self._context.document.corrections
        assert state is not None and state.findings and corrections is not None
        if (number := state.findings[row].instance) in corrections.labels.records:
            self._context.document.select([number])
            self._context.notifier.focus_requested.emit()
