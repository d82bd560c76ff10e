"""The classes: a legend, with each one's key and a tick to show or hide it."""

from collections import Counter

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QAbstractItemView, QTableWidget, QTableWidgetItem

from octoseg_app.controllers.context import Context
from octoseg_app.ui.widgets import fill_table, fit_height, style_as_list, swatch


class ClassList(QTableWidget):
    def __init__(self, context: Context) -> None:
        super().__init__(0, 4)
        self._context = context
        self._names = list[str]()
        self._keys: dict[str, str] = {}
        self.setHorizontalHeaderLabels(["Class", "Key", "Instances", "Points"])
        style_as_list(self, stretch_column=0)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setToolTip(
            "Untick to hide, double-click to show alone. Exports always hold every point."
        )
        context.changes.labels.connect(self._fill)
        context.changes.appearance.connect(self._tick)
        self.itemChanged.connect(self._toggle)
        self.cellClicked.connect(lambda row: context.workspace.choose_class(self._names[row]))
        self.cellDoubleClicked.connect(self._isolate)

    def show_keys(self, keys: dict[str, str]) -> None:
        self._keys = keys
        self._fill()

    def _fill(self) -> None:
        labelling = self._context.document.labelling
        if labelling is None:
            self.setRowCount(0)
            return
        labels = labelling.labels
        sizes = labelling.class_sizes
        counts = Counter(entry.semantic for entry in labels.instances)
        present = [c for c, name in enumerate(labels.classes) if sizes[c] or name in self._keys]
        present.sort(
            key=lambda semantic: (not counts[semantic], not sizes[semantic])
        )  # objects first
        self._names = [labels.classes[semantic] for semantic in present]
        fill_table(
            self,
            [
                (
                    name,
                    self._keys.get(name, "").replace("Shift+", "⇧"),
                    f"{counts[c]:,}" if counts[c] else "",
                    f"{sizes[c]:,}" if sizes[c] else "",
                )
                for c, name in zip(present, self._names, strict=True)
            ],
            text_columns=2,
        )
        with QSignalBlocker(self):
            for row, color in enumerate(labelling.class_colors[present]):
                if item := self.item(row, 0):
                    item.setIcon(swatch(color))
        self._tick()
        fit_height(self, most_rows=11 if self.window().height() > 800 else 5)

    def _tick(self) -> None:
        with QSignalBlocker(self):
            for item in filter(None, (self.item(row, 0) for row in range(self.rowCount()))):
                is_hidden = item.text() in self._context.document.look.hidden_classes
                item.setCheckState(Qt.CheckState.Unchecked if is_hidden else Qt.CheckState.Checked)

    def _isolate(self, row: int) -> None:
        others = frozenset(self._names) - {self._names[row]}
        self._context.document.change_look(
            hidden_classes=frozenset()
            if others == self._context.document.look.hidden_classes
            else others
        )

    def _toggle(self, item: QTableWidgetItem) -> None:
        hidden = self._context.document.look.hidden_classes
        toggled = {item.text()}
        is_shown = item.checkState() == Qt.CheckState.Checked
        self._context.document.change_look(
            hidden_classes=hidden - toggled if is_shown else hidden | toggled
        )
