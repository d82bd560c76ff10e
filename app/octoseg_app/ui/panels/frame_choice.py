"""The scan's unit and up axis: what they are taken to be, and changing them."""

from PySide6.QtWidgets import QComboBox, QHBoxLayout, QPushButton, QWidget

from octoseg.frames.frame import DEGREES, UNIT_NAMES, UPRIGHT_AXES, Units
from octoseg_app.controllers.context import Context
from octoseg_app.controllers.open import OpenController
from octoseg_app.model.activity import Activity
from octoseg_app.ui.widgets import HINT, Strip

UNIT_TITLES = {
    "m": "Metres",
    "cm": "Centimetres",
    "mm": "Millimetres",
    "ft": "Feet",
    "us-ft": "US feet",
    "in": "Inches",
    DEGREES: "Degrees",
}
BASES = {
    "stated": "As the file says",
    "chosen": "As you chose",
    "inferred": "The file does not say; its shape shows it",
    "assumed": "The file does not say; nothing speaks against it",
    "unclear": "The file does not say, and its shape leaves doubt",
}
QUESTIONS = {
    "inferred": "This file does not say how it is measured. From its shape, it is taken as:",
    "unclear": "Which unit is this scan in, and which way is up? The file does not say.",
}


class FrameChoice(QWidget):
    def __init__(self, context: Context, opener: OpenController) -> None:
        super().__init__()
        self._context = context
        self.unit = QComboBox()
        self.up = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        for name in UNIT_NAMES:
            self.unit.addItem(UNIT_TITLES[name], name)
        for name in UPRIGHT_AXES:
            self.up.addItem(f"{name} up", name)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.unit, stretch=1)
        layout.addWidget(self.up)
        choose = opener.choose_frame
        self.unit.activated.connect(lambda: choose(units=Units.named(self.unit.currentData())))
        self.up.activated.connect(lambda: choose(up=self.up.currentData()))
        context.changes.document.connect(lambda: self.up.removeItem(len(UPRIGHT_AXES)))
        context.worker.activity_changed.connect(self._refresh)

    def _refresh(self) -> None:
        context = self._context
        is_changing = Activity.OPENING in context.activity or self.unit.view().isVisible()
        if is_changing or not context.has_document:
            return
        frame = context.document.cloud.scan.frame
        self.unit.setPlaceholderText(str(frame.units).capitalize())  # if it is two units
        self.unit.setCurrentIndex(self.unit.findData(frame.units.name))
        if self.up.findData(frame.up) < 0:  # geocentric, or tilted
            self.up.addItem(frame.up_title, frame.up)
        self.up.setCurrentIndex(self.up.findData(frame.up))
        self.setToolTip(BASES[frame.basis])


class FrameQuestion(Strip):
    """Shown above the view when the frame is a guess, or not the usual one."""

    def __init__(self, context: Context, opener: OpenController) -> None:
        super().__init__(HINT)
        self._context = context
        self._opener = opener
        self.choice = FrameChoice(context, opener)
        self.confirm = QPushButton("OK")
        self.add(self.choice, self.confirm)
        self.confirm.clicked.connect(self._confirm)
        context.changes.document.connect(self._refresh)

    def _confirm(self) -> None:
        self.hide()
        if self._context.document.cloud.scan.frame.basis == "unclear":
            self._opener.choose_frame()

    def _refresh(self) -> None:
        document = self._context.document
        basis = document.cloud.scan.frame.basis
        is_settled = document.project is not None and basis != "unclear"
        self.message.setText("" if is_settled else QUESTIONS.get(basis, ""))
        self.setVisible(bool(self.message.text()))
