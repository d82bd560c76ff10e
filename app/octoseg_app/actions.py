"""The window's commands as data, and the menus and toolbar made from them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import qtawesome
from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu


@dataclass(frozen=True)
class Command:
    name: str
    text: str
    shortcut: str
    run: Callable[[], object]
    is_enabled: Callable[[], bool] = lambda: True
    is_checked: Callable[[], bool] | None = None
    icon: str = ""
    on_toolbar: bool = False
    starts_group: bool = False


class Actions(QObject):
    def __init__(self, window: QMainWindow, menus: Mapping[str, Sequence[Command]]) -> None:
        super().__init__(window)
        self._commands = [command for commands in menus.values() for command in commands]
        self._actions: dict[str, QAction] = {}
        menu_of: dict[Command, QMenu] = {}
        for title, commands in menus.items():
            menu_of |= dict.fromkeys(commands, window.menuBar().addMenu(title))
        toolbar = window.addToolBar("Tools")
        toolbar.setMovable(False)
        toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        toolbar.toggleViewAction().setVisible(False)
        for command, menu in menu_of.items():
            action = self._actions[command.name] = QAction(
                command.text, window, checkable=bool(command.is_checked)
            )
            action.setShortcut(QKeySequence(command.shortcut))
            if command.shortcut:
                action.setToolTip(f"{action.iconText()} ({command.shortcut})")
            if command.icon:
                action.setIcon(qtawesome.icon(command.icon))
            action.triggered.connect(lambda _=False, command=command: self._run(command))
            for holder in (menu, toolbar) if command.on_toolbar else (menu,):
                if command.starts_group:
                    holder.addSeparator()
                holder.addAction(action)
        self.refresh()

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def refresh(self) -> None:
        for command in self._commands:
            self._actions[command.name].setEnabled(command.is_enabled())
            self._actions[command.name].setChecked(
                bool(command.is_checked and command.is_checked())
            )

    def _run(self, command: Command) -> None:
        command.run()
        self.refresh()
