"""Setting a comparison up, and the list of what differs."""

from collections import Counter

from PySide6.QtWidgets import QAbstractItemView, QGridLayout, QTableWidget, QVBoxLayout, QWidget

from octoseg.labels.matching import KINDS
from octoseg_app.controllers.context import Context
from octoseg_app.ui.widgets import fill_table, plain_label, style_as_list

MOST_ROWS = 500
ADVICE = "Two results side by side. Click a side, then change its model or settings."


class Differences(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.buttons = QGridLayout()
        self.summary = plain_label(ADVICE)
        self.table = QTableWidget(0, 3)
        self.table.setHorizontalHeaderLabels(["From A to B", "Class", "Points"])
        style_as_list(self.table, stretch_column=1)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.buttons.setSpacing(3)
        layout = QVBoxLayout(self)
        layout.addLayout(self.buttons)
        layout.addWidget(self.summary)
        layout.addWidget(self.table, stretch=1)
        self.table.itemSelectionChanged.connect(self._go_to_change)
        context.changes.comparison.connect(self._refresh)

    def _refresh(self) -> None:
        document = self._context.document
        changes = document.comparison.changes if document.comparison else []
        self.table.clearSelection()
        fill_table(
            self.table,
            [(c.kind, c.class_name, f"{c.points:,}") for c in changes[:MOST_ROWS]],
            text_columns=2,
        )
        if document.comparison is None:
            self.summary.setText("Waiting for both results…" if document.is_split else ADVICE)
            return
        counts = Counter(change.kind for change in changes)
        listed = (
            ", ".join(f"{counts[kind]:,} {kind}" for kind in KINDS if counts[kind])
            or "The same instances"
        )
        cut = f" The {MOST_ROWS} largest are listed." if len(changes) > MOST_ROWS else ""
        self.summary.setText(
            f"{listed}; {document.comparison.differs.mean():.1%} of the points differ.{cut}"
        )

    def _go_to_change(self) -> None:
        document = self._context.document
        rows = self.table.selectionModel().selectedRows()
        if document.comparison is not None and rows:
            change = document.comparison.changes[rows[0].row()]
            document.select(change.first, document.first)
            document.select(change.second, document.second)
            self._context.notifier.focus_requested.emit()
