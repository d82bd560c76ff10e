"""The scan's unit and up axis: what they are taken to be, and changing them."""

from PySide6.QtWidgets import QComboBox, QHBoxLayout, QPushButton, QWidget

from octoseg.frames.frame import UNIT_LENGTHS, UPRIGHT_AXES, Units
from octoseg_app.panels.widgets import HINT, Strip
from octoseg_app.state.session import Session

UNIT_TITLES = {
    "m": "Metres",
    "cm": "Centimetres",
    "mm": "Millimetres",
    "ft": "Feet",
    "us-ft": "US feet",
    "in": "Inches",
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
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.unit, self.up = session, QComboBox(), QComboBox()
        for name in UNIT_LENGTHS:
            self.unit.addItem(UNIT_TITLES[name], name)
        for name in UPRIGHT_AXES:
            self.up.addItem(f"{name} up", name)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.unit, stretch=1)
        layout.addWidget(self.up)
        choose = session.opening.choose_frame
        self.unit.activated.connect(lambda: choose(units=Units.named(self.unit.currentData())))
        self.up.activated.connect(lambda: choose(up=self.up.currentData()))
        session.worker.busy_changed.connect(self._follow_session)

    def _follow_session(self) -> None:
        cloud = self._session.cloud
        if cloud is None or self._session.worker.is_doing("open") or self.unit.view().isVisible():
            return
        frame = cloud.scan.frame
        self.unit.setPlaceholderText(str(frame.units).capitalize())  # degrees, or two units
        self.unit.setCurrentIndex(self.unit.findData(str(frame.units)))
        self.up.setCurrentIndex(self.up.findData(frame.up))
        self.setToolTip(BASES[frame.basis])


class FrameQuestion(Strip):
    """Shown above the view when the frame is a guess, or not the usual one."""

    def __init__(self, session: Session) -> None:
        super().__init__(HINT)
        self._session, self.choice, self.confirm = session, FrameChoice(session), QPushButton("OK")
        self.add(self.choice, self.confirm)
        self.confirm.clicked.connect(self._confirm)
        session.scan_changed.connect(self._follow_session)

    def _confirm(self) -> None:
        self.hide()
        if self._session.cloud and self._session.cloud.scan.frame.basis == "unclear":
            self._session.opening.choose_frame()

    def _follow_session(self) -> None:
        cloud = self._session.cloud
        is_new = cloud is not None and self._session.editing.project is None
        self.message.setText(QUESTIONS.get(cloud.scan.frame.basis, "") if cloud and is_new else "")
        self.setVisible(bool(self.message.text()))
