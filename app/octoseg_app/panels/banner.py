"""Errors and hints, in a strip above the view that blocks nothing."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from octoseg_app.panels.widgets import ERROR, HINT, Strip
from octoseg_app.state.drafts import describe_draft
from octoseg_app.state.session import Session


class Banner(Strip):
    def __init__(self, session: Session) -> None:
        super().__init__(HINT)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.restore, self._draft = QPushButton("Restore"), Path()
        self.restore.clicked.connect(lambda: session.open(self._draft))
        self.add(self.restore, dismiss := QPushButton("Dismiss"))
        dismiss.clicked.connect(self.hide)
        session.failed.connect(lambda text: self._show(text, ERROR))
        session.hinted.connect(lambda text: self._show(text, HINT))
        session.opening.draft_found.connect(self._offer_draft)
        session.labels_changed.connect(self.hide)

    def _offer_draft(self, draft: Path) -> None:
        self._draft = draft
        self._show(f"You have unsaved work on {describe_draft(draft)}.", HINT)
        self.restore.show()

    def _show(self, text: str, tint: str) -> None:
        self.set_tint(tint)
        self.message.setText(text)
        self.restore.hide()
        self.show()
