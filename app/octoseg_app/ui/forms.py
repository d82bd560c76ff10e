"""The dialogs that ask for more than a file."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QScrollArea,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from octoseg.formats.asprs import STANDARD_CODES
from octoseg.labels.whole_fields import candidate_fields
from octoseg.scan.scan import Scan
from octoseg_app.ui.widgets import plain_label


class Form(QDialog):
    def __init__(self, parent: QWidget, title: str, advice: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.note = plain_label(advice)
        self.rows = QFormLayout(inner := QWidget())
        scroll = QScrollArea(widgetResizable=True)
        scroll.setWidget(inner)
        self.buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        for part in (self.note, scroll, self.buttons):
            layout.addWidget(part)

    def add(self, title: str, widget: QWidget) -> None:
        label = plain_label(title)
        label.setWordWrap(False)
        self.rows.addRow(label, widget)

    def ask(self) -> bool:
        self.resize(440, min(150 + 32 * self.rows.rowCount(), 600))
        is_accepted = self.exec() == QDialog.DialogCode.Accepted
        self.deleteLater()
        return is_accepted


class AsprsChoice(NamedTuple):
    """Named as the keywords of `exports.export`."""

    classification: dict[str, int]  # codes by class
    keep_ground: bool
    reclassify_all: bool


def ask_for_codes(
    parent: QWidget, classes: Sequence[str], last: Mapping[str, int]
) -> AsprsChoice | None:
    advice = (
        "The code to write to the classification field. It goes to points of class 0 or 1, "
        "and to those that you have reviewed."
    )
    form = Form(parent, "ASPRS classes", advice)
    codes = last or STANDARD_CODES
    boxes = {name: QSpinBox(minimum=-1, maximum=255, value=codes.get(name, -1)) for name in classes}
    for name, box in boxes.items():
        box.setSpecialValueText("as in the file")
        form.add(name, box)
    form.rows.addRow(reclassify_all := QCheckBox("Replace the file's other classes too"))
    form.rows.addRow(keep_ground := QCheckBox("Keep the file's own ground"))
    keep_ground.setChecked(True)
    if not form.ask():
        return None
    return AsprsChoice(
        classification={name: box.value() for name, box in boxes.items() if box.value() >= 0},
        keep_ground=keep_ground.isChecked(),
        reclassify_all=reclassify_all.isChecked(),
    )


def ask_for_fields(parent: QWidget, scan: Scan) -> tuple[str | None, str | None, str] | None:
    """The fields that hold instance ids and classes, and the classes' names."""
    form = Form(parent, "Import labels", "From fields of whole numbers in this scan.")
    names = candidate_fields(scan)
    boxes = []
    for title, usual in (
        ("Instances", ("instance", "treeid", "clusterid", "label")),
        ("Classes", ("semantic", "classification")),
    ):
        boxes.append(box := QComboBox())
        box.addItem("None")
        for name in names:
            box.addItem(name, name)
        box.setCurrentIndex(
            next((names.index(field) + 1 for field in map(scan.find, usual) if field in names), 0)
        )
        form.add(title, box)
    form.add(
        "Class names", classes := QLineEdit(placeholderText="3=chair, 4=table; or leave empty")
    )
    return (boxes[0].currentData(), boxes[1].currentData(), classes.text()) if form.ask() else None
