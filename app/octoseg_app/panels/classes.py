"""The classes that were found: a legend, with a tick to show or hide each."""

from collections import Counter

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QTableWidget, QTableWidgetItem

from octoseg_app.panels.widgets import style_as_list, swatch
from octoseg_app.state.palette import class_colors
from octoseg_app.state.session import Session

SEMANTIC = Qt.ItemDataRole.UserRole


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
        self.setRowCount(0)
        appearance = self._session.appearance
        if appearance is None or appearance.labelling is None:
            return
        labels, sizes = appearance.labelling.labels, appearance.labelling.class_sizes
        counts, colors = (
            Counter(instance.semantic for instance in labels.instances),
            class_colors(labels.classes),
        )
        present = sizes.nonzero()[0].tolist()
        self.setRowCount(len(present))
        self.blockSignals(True)
        for row, semantic in enumerate(present):
            name = QTableWidgetItem(swatch(colors[semantic]), labels.classes[semantic])
            name.setData(SEMANTIC, semantic)
            is_hidden = semantic in appearance.hidden_classes
            name.setCheckState(Qt.CheckState.Unchecked if is_hidden else Qt.CheckState.Checked)
            self.setItem(row, 0, name)
            for column, number in enumerate((counts[semantic], sizes[semantic]), start=1):
                item = QTableWidgetItem(f"{number:,}" if number else "")
                item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                self.setItem(row, column, item)
        self.blockSignals(False)
        rows_height = min(len(present), 12) * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(
            self.horizontalHeader().sizeHint().height() + rows_height + 2 * self.frameWidth()
        )

    def _toggle(self, item: QTableWidgetItem) -> None:
        self._session.show_class(item.data(SEMANTIC), item.checkState() == Qt.CheckState.Checked)
