"""Setting a comparison up, and the list of what differs."""

from collections import Counter

from PySide6.QtWidgets import QAbstractItemView, QGridLayout, QTableWidget, QVBoxLayout, QWidget

from octoseg.labels.matching import KINDS
from octoseg_app.panels.widgets import fill_table, plain_label, style_as_list
from octoseg_app.state.session import Session

MOST_ROWS = 500
ADVICE = "Two results side by side. Click a side, then change its model or settings."


class Differences(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.buttons, self.summary, self.table = (
            QGridLayout(),
            plain_label(ADVICE),
            QTableWidget(0, 3),
        )
        self.table.setHorizontalHeaderLabels(["From A to B", "Class", "Points"])
        style_as_list(self.table, stretch_column=1)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.buttons.setSpacing(3)
        layout = QVBoxLayout(self)
        layout.addLayout(self.buttons)
        layout.addWidget(self.summary)
        layout.addWidget(self.table, stretch=1)
        self.table.itemSelectionChanged.connect(self._go_to_change)
        session.comparing.changed.connect(self._follow_session)

    def _follow_session(self) -> None:
        comparing = self._session.comparing
        changes = comparing.comparison.changes if comparing.comparison else []
        self.table.clearSelection()
        fill_table(
            self.table,
            [(c.kind, c.class_name, f"{c.points:,}") for c in changes[:MOST_ROWS]],
            text_columns=2,
        )
        if comparing.comparison is None:
            self.summary.setText("Waiting for both results…" if comparing.is_open else ADVICE)
            return
        counts = Counter(change.kind for change in changes)
        listed = (
            ", ".join(f"{counts[kind]:,} {kind}" for kind in KINDS if counts[kind])
            or "The same instances"
        )
        cut = f" The {MOST_ROWS} largest are listed." if len(changes) > MOST_ROWS else ""
        self.summary.setText(
            f"{listed}; {comparing.comparison.differs.mean():.1%} of the points differ.{cut}"
        )

    def _go_to_change(self) -> None:
        comparison, rows = (
            self._session.comparing.comparison,
            self.table.selectionModel().selectedRows(),
        )
        if comparison is not None and rows:
            change = comparison.changes[rows[0].row()]
            for pane, ids in zip(self._session.panes, (change.first, change.second), strict=True):
                self._session.select(ids, pane)
            self._session.focus_requested.emit()
