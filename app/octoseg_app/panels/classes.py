"""The classes that were found: a legend, with a tick to show or hide each."""

from collections import Counter

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QAbstractItemView, QTableWidget, QTableWidgetItem

from octoseg_app.panels.widgets import fill_table, fit_height, style_as_list, swatch
from octoseg_app.state.palette import class_colors
from octoseg_app.state.session import Session


class ClassList(QTableWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(0, 3)
        self._session = session
        self.setHorizontalHeaderLabels(["Class", "Instances", "Points"])
        style_as_list(self, stretch_column=0)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setToolTip("Untick a class to hide it. Exports always hold every point.")
        session.labels_changed.connect(self._fill)
        self.itemChanged.connect(self._toggle)

    def _fill(self) -> None:
        labelling = self._session.labelling
        if labelling is None:
            self.setRowCount(0)
            return
        labels, sizes = labelling.labels, labelling.class_sizes
        counts, present = (
            Counter(entry.semantic for entry in labels.instances),
            sizes.nonzero()[0].tolist(),
        )
        present.sort(key=lambda semantic: not counts[semantic])  # objects first
        fill_table(
            self,
            [
                (labels.classes[c], f"{counts[c]:,}" if counts[c] else "", f"{sizes[c]:,}")
                for c in present
            ],
        )
        with QSignalBlocker(self):
            for row, color in enumerate(class_colors(labels.classes)[present]):
                if item := self.item(row, 0):
                    is_hidden = item.text() in self._session.look.hidden_classes
                    item.setIcon(swatch(color))
                    item.setCheckState(
                        Qt.CheckState.Unchecked if is_hidden else Qt.CheckState.Checked
                    )
        fit_height(self, most_rows=11 if self.window().height() > 800 else 7)

    def _toggle(self, item: QTableWidgetItem) -> None:
        hidden, own = self._session.look.hidden_classes, {item.text()}
        is_shown = item.checkState() == Qt.CheckState.Checked
        self._session.change_look(hidden_classes=hidden - own if is_shown else hidden | own)
