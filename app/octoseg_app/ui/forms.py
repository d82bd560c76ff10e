"""The dialogs that ask for more than a file."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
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


def ask_for_codes(
    parent: QWidget, classes: Sequence[str], last: Mapping[str, int]
) -> tuple[dict[str, int], bool] | None:
    """ASPRS codes by class, and whether to keep the file's ground."""
    form = Form(parent, "ASPRS classes", "The code to write to the classification field.")
    boxes = {}
    for name in classes:
        boxes[name] = QSpinBox(
            minimum=-1, maximum=255, value=(last or STANDARD_CODES).get(name, -1)
        )
        boxes[name].setSpecialValueText("as in the file")
        form.add(name, boxes[name])
    form.rows.addRow(keep_ground := QCheckBox("Keep the file's own ground"))
    keep_ground.setChecked(True)
    return (
        ({n: box.value() for n, box in boxes.items() if box.value() >= 0}, keep_ground.isChecked())
        if form.ask()
        else None
    )


def ask_for_fields(parent: QWidget, scan: Scan) -> tuple[str | None, str | None] | None:
    """The fields that hold instance ids and classes."""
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
    return (boxes[0].currentData(), boxes[1].currentData()) if form.ask() else None
