"""One key for each class, which gives the selection that class."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from octoseg_app.controllers.context import Context
from octoseg_app.controllers.edit import EditController
from octoseg_app.model.classes import class_keys, class_names
from octoseg_app.ui.actions import Actions


class ClassMenu(QMenu):
    """A key that the user has given to a command wins over a class's, and that over a usual one."""

    keys_changed = Signal(object)  # by class, those that work

    def __init__(
        self, parent: QWidget, context: Context, edit: EditController, actions: Actions
    ) -> None:
        super().__init__("&Give a class", parent)
        self._context = context
        self._edit = edit
        self._actions = actions
        self._listed: list[tuple[str, str]] = []
        context.changes.labels.connect(self._refresh)
        actions.shortcuts_changed.connect(self._refresh)
        self.setEnabled(False)

    def _refresh(self) -> None:
        if not self._context.has_document:
            return
        document = self._context.document
        keys = {
            name: key
            for name, key in class_keys(document).items()
            if not self._actions.is_users_key(key)
        }
        listed = [(name, keys.get(name, "")) for name in class_names(document)]
        if listed == self._listed:
            return
        self._listed = listed
        self.clear()
        self.setEnabled(bool(listed))
        for name, key in listed:
            action = self.addAction(name.replace("&", "&&"))
            action.setShortcut(QKeySequence(key))
            action.triggered.connect(partial(self._give, name))
        self._actions.reserve(list(keys.values()))
        self.keys_changed.emit(keys)

    def _give(self, name: str, is_checked: bool = False) -> None:
        self._context.input_queue.edit(partial(self._edit.give_class, name))
