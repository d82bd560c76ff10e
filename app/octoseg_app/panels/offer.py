"""Shown while a new result waits to be taken into the user's corrections."""

from PySide6.QtWidgets import QFrame, QHBoxLayout

from octoseg_app.actions import Actions
from octoseg_app.panels.widgets import action_button, plain_label
from octoseg_app.state.session import Session


class Offer(QFrame):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self._session = session
        self.setStyleSheet("QFrame { background: #dce9ff; color: #1d2127 }")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(9, 3, 9, 3)
        layout.addWidget(
            plain_label(
                "This is a new result. Taking it keeps everything that you edited or accepted."
            ),
            stretch=1,
        )
        for name in ("take", "decline"):
            layout.addWidget(action_button(actions[name]))
        self.hide()
        session.appearance_changed.connect(self._follow_session)

    def _follow_session(self) -> None:
        self.setVisible(self._session.editing.has_offer and not self._session.comparing.is_open)
