"""Errors and hints, in a strip above the view that blocks nothing."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton

from octoseg_app.panels.widgets import plain_label
from octoseg_app.state.drafts import describe_draft
from octoseg_app.state.session import Session

ERROR, HINT = "#fde3e1", "#fff3cd"


class Banner(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.message = plain_label()
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.message.setMinimumWidth(1)  # a long path must not widen the window
        self.restore, self._draft = QPushButton("Restore"), Path()
        self.restore.clicked.connect(lambda: session.open(self._draft))
        dismiss = QPushButton("Dismiss")
        dismiss.clicked.connect(self.hide)
        layout = QHBoxLayout(self)
        layout.addWidget(self.message, stretch=1)
        layout.addWidget(self.restore)
        layout.addWidget(dismiss)
        self.hide()
        session.failed.connect(lambda text: self._show(text, ERROR))
        session.hinted.connect(lambda text: self._show(text, HINT))
        session.draft_found.connect(self._offer_draft)
        session.labels_changed.connect(self.hide)

    def _offer_draft(self, draft: Path) -> None:
        self._draft = draft
        self._show(f"You have unsaved work on {describe_draft(draft)}.", HINT)
        self.restore.show()

    def _show(self, text: str, background: str) -> None:
        self.setStyleSheet(f"QFrame {{ background: {background}; color: #1d2127 }}")
        self.message.setText(text)
        self.restore.hide()
        self.show()
