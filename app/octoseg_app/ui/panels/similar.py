"""Shown above the view while similar objects are on offer."""

from PySide6.QtWidgets import QPushButton

from octoseg_app.controllers.similar import SimilarController
from octoseg_app.ui.actions import Actions
from octoseg_app.ui.widgets import NEWS, Strip


class SimilarStrip(Strip):
    def __init__(self, similar: SimilarController, actions: Actions) -> None:
        super().__init__(NEWS)
        self._similar = similar
        self._actions = actions
        self.message.setWordWrap(False)
        self.done = QPushButton("Drop the rest")
        self.done.clicked.connect(similar.end)
        self.add(self.done)
        similar.place_changed.connect(self._refresh)

    def _refresh(self) -> None:
        similar = self._similar
        self.setVisible(bool(similar.queue))
        if similar.place >= len(similar.queue):
            return
        effects = {"accept": f"makes it a {similar.class_name}", "next": "skips it"}
        keys = {name: self._actions[name].shortcut().toString() for name in effects}
        hints = ", ".join(f"{key} {effects[name]}" for name, key in keys.items() if key)
        left = f"{len(similar.queue) - similar.place} left."
        if not similar.is_on_show:
            self.message.setText(
                f"{left}   {keys['next'] or 'Next'} goes back to the similar objects."
            )
            return
        self.message.setText(
            f"{left}   Similarity {similar.queue[similar.place].similarity:.2f}.   "
            f"{hints}; a class's key gives that class."
        )
