"""Errors and hints, in a strip above the view that blocks nothing."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from octoseg_app.controllers.context import Context
from octoseg_app.ui.widgets import ERROR, HINT, Strip


class Banner(Strip):
    def __init__(self, context: Context) -> None:
        super().__init__(HINT)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.add(dismiss := QPushButton("Dismiss"))
        dismiss.clicked.connect(self.hide)
        context.notifier.failed.connect(lambda text: self._show(text, ERROR))
        context.notifier.hinted.connect(lambda text: self._show(text, HINT))
        context.changes.labels.connect(self.hide)

    def _show(self, text: str, tint: str) -> None:
        self.set_tint(tint)
        self.message.setText(text)
        self.show()
