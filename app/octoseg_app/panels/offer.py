"""Shown while a new result waits to be taken into the user's corrections."""

from octoseg_app.actions import Actions
from octoseg_app.panels.widgets import NEWS, Strip, action_button
from octoseg_app.state.session import Session

TEXT = "This is a new result. Taking it keeps everything that you edited or accepted."


class Offer(Strip):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__(NEWS, TEXT)
        self._session = session
        self.add(*(action_button(actions[name]) for name in ("take", "decline")))
        session.appearance_changed.connect(self._follow_session)

    def _follow_session(self) -> None:
        self.setVisible(self._session.editing.has_offer and not self._session.comparing.is_open)
