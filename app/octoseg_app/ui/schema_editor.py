"""The dialog in which a collection's classes are edited."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QColorDialog,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QHeaderView,
    QInputDialog,
    QPushButton,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from octoseg.errors import SchemaError
from octoseg.labels.schema import Schema, SchemaClass, describe_entry
from octoseg.labels.schema_file import load_schema, preset_names
from octoseg.registry import DOMAINS
from octoseg_app.storage.library import shipped_classes
from octoseg_app.ui.widgets import ERROR, Strip, plain_label, swatch

TITLES = ("Name", "Number", "Key", "Colour", "Instances", "From the model's")
NAME, NUMBER, KEY, COLOR, INSTANCES, SOURCES = range(len(TITLES))
EARLIER_NAMES = Qt.ItemDataRole.UserRole  # of the classes whose labels a row gets
ADVICE = (
    "Every export writes these numbers. A class takes the model's class of its own name, and any "
    "that you list, with commas. The model's other classes are left unlabelled."
)


class SchemaEditor(QDialog):
    """Without `schema`, it starts a new one."""

    def __init__(self, parent: QWidget, schema: Schema | None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Classes")
        self.resize(720, 520)
        self._before = schema
        self._edited: Schema | None = None
        self.table = QTableWidget(0, len(TITLES))
        self.table.setHorizontalHeaderLabels(TITLES)
        self.table.verticalHeader().hide()
        header = self.table.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        for column in (NAME, SOURCES):
            header.setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
        self.table.cellDoubleClicked.connect(self._choose_color)
        self.problem = Strip(ERROR)
        self.presets = QComboBox()
        self.presets.addItems(["Start from a preset", *preset_names()])
        self.presets.textActivated.connect(self._take_preset)
        self.buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        self.buttons.accepted.connect(self._accept_if_sound)
        self.buttons.rejected.connect(self.reject)
        self._lay_out()
        self.presets.setVisible(schema is None)
        for entry in schema.classes if schema else ():
            self._add_row(entry, earlier_names=[entry.name])

    def ask(self) -> Schema | None:
        self.exec()
        self.deleteLater()
        return self._edited

    def add_class(self) -> None:
        texts = (self._text(row, NUMBER) for row in range(self.table.rowCount()))
        number = max((int(text) for text in texts if text.isdecimal()), default=0) + 1
        key = str(number) if number < 10 else None
        self._add_row(SchemaClass(name="", id=number, key=key), earlier_names=[])
        self.table.setCurrentCell(self.table.rowCount() - 1, NAME)
        self.table.setFocus()
        self.table.edit(self.table.currentIndex())

    def merge(self, row: int, into: int) -> None:
        """The merged class's labels and model classes go to the other."""
        earlier = [name for at in (into, row) for name in self._item(at, NAME).data(EARLIER_NAMES)]
        sources = [*self._sources(into), *self._sources(row), self._text(row, NAME)]
        self._item(into, NAME).setData(EARLIER_NAMES, earlier)
        self._item(into, SOURCES).setText(", ".join(dict.fromkeys(sources)))
        self.table.removeRow(row)

    def _lay_out(self) -> None:
        actions = QHBoxLayout()
        for title, run in (
            ("&Add", self.add_class),
            ("&Remove", lambda: self.table.removeRow(self.table.currentRow())),
            ("&Merge into…", self._ask_and_merge),
        ):
            actions.addWidget(button := QPushButton(title, autoDefault=False))
            button.clicked.connect(run)
        actions.addStretch()
        actions.addWidget(self.presets)
        known = (f"{name}: {', '.join(shipped_classes(name))}" for name in DOMAINS)
        layout = QVBoxLayout(self)
        layout.addWidget(plain_label(ADVICE))
        layout.addWidget(self.table, stretch=1)
        layout.addLayout(actions)
        layout.addWidget(plain_label("\n".join(["The models' classes", *known]), is_faint=True))
        layout.addWidget(self.problem)
        layout.addWidget(self.buttons)

    def _add_row(self, entry: SchemaClass, earlier_names: list[str]) -> None:
        row = self.table.rowCount()
        self.table.insertRow(row)
        texts = (entry.name, str(entry.id), entry.key, "", "", ", ".join(entry.sources or ()))
        for column, text in enumerate(texts):
            self.table.setItem(row, column, QTableWidgetItem(text or ""))
        for column in (COLOR, INSTANCES):
            item = self._item(row, column)
            item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
        self._item(row, NAME).setData(EARLIER_NAMES, earlier_names)
        state = Qt.CheckState.Checked if entry.instances else Qt.CheckState.Unchecked
        self._item(row, INSTANCES).setCheckState(state)
        self._set_color(row, entry.color)

    def _set_color(self, row: int, color: str | None) -> None:
        item = self._item(row, COLOR)
        item.setText(f"#{color}" if color else "automatic")
        if color:
            item.setIcon(swatch(bytes.fromhex(color)))

    def _choose_color(self, row: int, column: int) -> None:
        if column == COLOR:
            color = QColorDialog.getColor(QColor(self._text(row, COLOR)), self)
            if color.isValid():
                self._set_color(row, color.name().removeprefix("#"))

    def _take_preset(self, name: str) -> None:
        if name in preset_names():
            self.table.setRowCount(0)
            for entry in load_schema(name).classes:
                self._add_row(entry, earlier_names=[])

    def _ask_and_merge(self) -> None:
        row = self.table.currentRow()
        others = {self._text(at, NAME): at for at in range(self.table.rowCount()) if at != row}
        if row >= 0 and others:
            name, is_chosen = QInputDialog.getItem(
                self, "Merge", "Give its labels to", list(others), editable=False
            )
            if is_chosen:
                self.merge(row, into=others[name])

    def _accept_if_sound(self) -> None:
        try:
            self._edited = self._schema()
        except SchemaError as error:
            self.problem.message.setText(str(error))
            self.problem.show()
        else:
            self.accept()

    def _schema(self) -> Schema:
        classes = list(map(self._class_in, range(self.table.rowCount())))
        if self._before is None:
            return Schema(tuple(classes))
        taken = {name for entry in classes for name in (entry.name, *(entry.sources or ()))}
        renames = {}
        for row, entry in enumerate(classes):
            for earlier in self._item(row, NAME).data(EARLIER_NAMES):
                renames[earlier] = entry.name
                if earlier not in taken:  # a renamed class still gets what the model calls it
                    classes[row] = replace(entry, sources=(*(classes[row].sources or ()), earlier))
        return self._before.edited(classes, renames)

    def _class_in(self, row: int) -> SchemaClass:
        name = self._text(row, NAME)
        if not self._text(row, NUMBER).isdecimal():
            raise SchemaError(f"{describe_entry(row, name)}: its number must be 0 or more")
        color = self._text(row, COLOR)
        return SchemaClass(
            name=name,
            id=int(self._text(row, NUMBER)),
            sources=tuple(self._sources(row)) or None,
            instances=self._item(row, INSTANCES).checkState() == Qt.CheckState.Checked,
            color=color.removeprefix("#") if color.startswith("#") else None,
            key=self._text(row, KEY) or None,
        )

    def _sources(self, row: int) -> list[str]:
        return list(filter(None, map(str.strip, self._text(row, SOURCES).split(","))))

    def _text(self, row: int, column: int) -> str:
        return self._item(row, column).text().strip()

    def _item(self, row: int, column: int) -> QTableWidgetItem:
        item = self.table.item(row, column)
        assert item is not None
        return item
