"""Errors and hints, in a strip above the view that blocks nothing."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from octoseg_app.controllers.context import Context
from octoseg_app.controllers.open import OpenController
from octoseg_app.storage.drafts import describe_draft
from octoseg_app.ui.widgets import ERROR, HINT, Strip


class Banner(Strip):
    def __init__(self, context: Context, opener: OpenController) -> None:
        super().__init__(HINT)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.restore = QPushButton("Restore")
        self._draft = Path()
        self.restore.clicked.connect(lambda: opener.open(self._draft))
        self.add(self.restore, dismiss := QPushButton("Dismiss"))
        dismiss.clicked.connect(self.hide)
        context.notifier.failed.connect(lambda text: self._show(text, ERROR))
        context.notifier.hinted.connect(lambda text: self._show(text, HINT))
        opener.work_found.connect(self._offer_draft)
        context.changes.labels.connect(self.hide)

    def _offer_draft(self, draft: Path) -> None:
        self._draft = draft
        self._show(f"You have unsaved work on {describe_draft(draft)}.", HINT)
        self.restore.show()

    def _show(self, text: str, tint: str) -> None:
        self.set_tint(tint)
        self.message.setText(text)
        self.restore.hide()
        self.show()
