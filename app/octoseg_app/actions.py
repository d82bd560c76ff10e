"""The window's commands as data, and the menus and toolbar made from them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QToolBar

from octoseg_app.theme import icon


@dataclass(frozen=True)
class Command:
    name: str
    text: str
    shortcut: str
    run: Callable[[], object]
    is_enabled: Callable[[], bool] = lambda: True
    is_checked: Callable[[], bool] | None = None
    icon: str = ""
    toolbar: str = ""
    starts_group: bool = False
    tip: str = ""
    submenu: str = ""


class Actions(QObject):
    def __init__(
        self,
        window: QMainWindow,
        menus: Mapping[str, Sequence[Command]],
        toolbars: Mapping[str, QToolBar],
    ) -> None:
        super().__init__(window)
        self._commands = [command for commands in menus.values() for command in commands]
        self._actions: dict[str, QAction] = {}
        self.usual_shortcuts = {command.name: command.shortcut for command in self._commands}
        self.menus: dict[str, QMenu] = {}
        for title, commands in menus.items():
            self.menus[title] = window.menuBar().addMenu(title)
            for command in commands:
                if command.submenu and command.submenu not in self.menus:
                    self.menus[command.submenu] = self.menus[title].addMenu(command.submenu)
                menu = self.menus[command.submenu or title]
                action = QAction(command.text, window, checkable=bool(command.is_checked))
                if command.icon:
                    action.setIcon(icon(command.icon))
                action.triggered.connect(lambda _=False, command=command: self._run(command))
                holders: list[QMenu | QToolBar | None] = [menu, toolbars.get(command.toolbar)]
                for holder in filter(None, holders):
                    if command.starts_group and holder.actions():
                        holder.addSeparator()
                    holder.addAction(action)
                self._actions[command.name] = action
        self.set_shortcuts({})
        self.refresh()

    def set_shortcuts(self, changed: Mapping[str, str]) -> None:
        """A usual key yields to the user's, who may have chosen it before it was anyone's."""
        taken = [QKeySequence(keys) for keys in changed.values()]
        for command in self._commands:
            usual = "" if QKeySequence(command.shortcut) in taken else command.shortcut
            action, keys = self._actions[command.name], changed.get(command.name, usual)
            action.setShortcut(QKeySequence(keys))
            action.setToolTip((command.tip or action.iconText()) + (f" ({keys})" if keys else ""))

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def refresh(self) -> None:
        for command in self._commands:
            self._actions[command.name].setEnabled(command.is_enabled())
            self._actions[command.name].setChecked(
                bool(command.is_checked and command.is_checked())
            )

    def _run(self, command: Command) -> None:
        if command.is_enabled():
            command.run()
        self.refresh()
