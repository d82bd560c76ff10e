"""Errors and hints, in a strip above the view that blocks nothing."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton

from octoseg_app.panels.widgets import plain_label
from octoseg_app.state.session import Session

ERROR, HINT = "#fde3e1", "#fff3cd"


class Banner(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.message = plain_label()
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.message.setMinimumWidth(1)  # a long path must not widen the window
        dismiss = QPushButton("Dismiss")
        dismiss.clicked.connect(self.hide)
        layout = QHBoxLayout(self)
        layout.addWidget(self.message, stretch=1)
        layout.addWidget(dismiss)
        self.hide()
        session.failed.connect(lambda text: self._show(text, ERROR))
        session.hinted.connect(lambda text: self._show(text, HINT))
        session.labels_changed.connect(self.hide)

    def _show(self, text: str, background: str) -> None:
        self.setStyleSheet(f"QFrame {{ background: {background}; color: #1d2127 }}")
        self.message.setText(text)
        self.show()
