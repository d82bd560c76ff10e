"""Under the two panes while scalings are compared: the chart, the figures and what they mean."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QHBoxLayout,
    QPushButton,
    QSizePolicy,
    QTableWidget,
    QVBoxLayout,
    QWidget,
)

from octoseg_app.controllers.context import Context
from octoseg_app.controllers.scaling import ScalingController
from octoseg_app.model.scaling import HEADINGS
from octoseg_app.ui import dialogs
from octoseg_app.ui.actions import Actions
from octoseg_app.ui.panels.size_chart import SizeChart
from octoseg_app.ui.widgets import (
    action_button,
    fill_table,
    fit_height,
    plain_label,
    scrolling,
    style_as_list,
)

SIDES = 3  # none, naive and pyramid
TEXT_LINES = 6  # always, so that the panes keep their size while the words change


class ScalingPanel(QWidget):
    def __init__(self, context: Context, scaling: ScalingController) -> None:
        super().__init__()
        self._context = context
        self._scaling = scaling
        self.chart = SizeChart(context, scaling)
        self.table = QTableWidget(SIDES, len(HEADINGS))
        self.table.setHorizontalHeaderLabels(HEADINGS)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        style_as_list(self.table, stretch_column=0)
        fit_height(self.table, most_rows=SIDES)
        self.table.setMinimumWidth(self.fontMetrics().horizontalAdvance("    ".join(HEADINGS)))
        self.words = plain_label()
        self.words.setAlignment(Qt.AlignmentFlag.AlignTop)
        words = scrolling(self.words)
        words.setFixedHeight(TEXT_LINES * self.fontMetrics().lineSpacing() + 2)
        self.save_table = QPushButton("Save table")
        self.save_table.clicked.connect(self._ask_for_table)
        self._buttons = QHBoxLayout()
        self._buttons.addWidget(self.save_table)

        left = QVBoxLayout()
        left.addWidget(self.chart)
        left.addStretch()
        left.addLayout(self._buttons)
        right = QVBoxLayout()
        right.addWidget(words)
        right.addStretch()
        right.addWidget(self.table)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(6, 6, 0, 2)
        layout.setSpacing(10)
        layout.addLayout(left, stretch=2)
        layout.addLayout(right, stretch=3)
        self.setSizePolicy(
            QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed
        )  # never widens the window
        self.hide()
        changes = context.changes
        for signal in (changes.choices, changes.comparison, changes.score, scaling.measured):
            signal.connect(self._refresh)

    def add_buttons(self, actions: Actions) -> None:
        for place, name in enumerate(("cells", "picture")):
            self._buttons.insertWidget(place, action_button(actions[name]))
        for button in self.findChildren(QAbstractButton):  # on a small screen the table comes first
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def _refresh(self) -> None:
        self.setVisible(self._scaling.is_comparing)
        summary = self._scaling.summary()
        self.save_table.setEnabled(summary is not None)
        self.words.setText("\n".join(summary.sentences()) if summary else "Running both…")
        sides = summary.sides if summary else []
        fill_table(self.table, [side.texts() for side in sides])
        self.table.setColumnHidden(len(HEADINGS) - 1, all(side.ap50 is None for side in sides))

    def _ask_for_table(self) -> None:
        source = self._context.document.cloud.scan.path or Path("demo")
        suggestion = source.with_name(f"{source.stem}_scaling.csv")
        filters = {".csv": "A table (*.csv)"}
        if path := dialogs.ask_for_output(self, "Save the table", suggestion, filters):
            self._scaling.save_table(path)
