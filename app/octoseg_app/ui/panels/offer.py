"""Shown while a new result waits to be taken into the user's corrections."""

from octoseg_app.controllers.context import Context
from octoseg_app.ui.actions import Actions
from octoseg_app.ui.widgets import NEWS, Strip, action_button

TEXT = "This is a new result. Taking it keeps everything that you edited or accepted."


class Offer(Strip):
    def __init__(self, context: Context, actions: Actions) -> None:
        super().__init__(NEWS, TEXT)
        self._context = context
        self.add(*(action_button(actions[name]) for name in ("take", "decline")))
        context.changes.appearance.connect(self._refresh)

    def _refresh(self) -> None:
        self.setVisible(self._context.document.has_offer and not self._context.document.is_split)
