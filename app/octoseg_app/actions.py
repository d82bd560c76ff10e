"""The window's commands as data, and the menus and toolbar made from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import qtawesome
from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow


@dataclass(frozen=True)
class Command:
    name: str
    menu: str
    text: str
    shortcut: str
    run: Callable[[], object]
    is_enabled: Callable[[], bool] = lambda: True
    is_checked: Callable[[], bool] | None = None
    icon: str = ""
    on_toolbar: bool = False
    starts_group: bool = False


class Actions(QObject):
    def __init__(self, window: QMainWindow, commands: Sequence[Command]) -> None:
        super().__init__(window)
        self._commands = commands
        self._actions: dict[str, QAction] = {}
        menus = {
            title: window.menuBar().addMenu(title)
            for title in dict.fromkeys(c.menu for c in commands)
        }
        toolbar = window.addToolBar("Tools")
        toolbar.setMovable(False)
        toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        toolbar.toggleViewAction().setVisible(False)
        for command in commands:
            action = self._actions[command.name] = QAction(
                command.text, window, checkable=bool(command.is_checked)
            )
            action.setShortcut(QKeySequence(command.shortcut))
            action.setToolTip(f"{action.iconText()} ({command.shortcut})")
            if command.icon:
                action.setIcon(qtawesome.icon(command.icon))
            action.triggered.connect(lambda _=False, command=command: self._run(command))
            for holder in (
                (menus[command.menu], toolbar) if command.on_toolbar else (menus[command.menu],)
            ):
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
