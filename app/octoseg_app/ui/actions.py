"""Commands as data, and the menus and toolbars that are made from them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cache

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QToolBar

from octoseg_app.controllers.context import Context
from octoseg_app.ui.rules import Rule, can_edit
from octoseg_app.ui.theme import icon


@dataclass(frozen=True)
class Command:
    name: str  # under which the user's shortcut is stored
    text: str
    _: KW_ONLY
    run: Callable[[], object]
    shortcut: str = ""
    needs: Sequence[Rule] = ()  # it is enabled while all hold
    is_checked: Rule | None = None
    icon: str = ""
    toolbar: str = ""
    starts_group: bool = False
    tip: str = ""
    submenu: str = ""


class Actions(QObject):
    shortcuts_changed = Signal()

    def __init__(
        self,
        window: QMainWindow,
        context: Context,
        menus: Mapping[str, Sequence[Command]],
        toolbars: Mapping[str, QToolBar],
    ) -> None:
        super().__init__(window)
        self._context = context
        self._commands = [command for commands in menus.values() for command in commands]
        self._actions = {command.name: self._make_action(command) for command in self._commands}
        self.usual_shortcuts = {command.name: command.shortcut for command in self._commands}
        self.menus: dict[str, QMenu] = {}
        for title, commands in menus.items():
            self.menus[title] = window.menuBar().addMenu(title)
            for command in commands:
                if command.submenu and command.submenu not in self.menus:
                    self.menus[command.submenu] = self.menus[title].addMenu(command.submenu)
                self._place(command, self.menus[command.submenu or title])
                if command.toolbar:
                    self._place(command, toolbars[command.toolbar])
        self._reserved: list[str] = []
        self.set_shortcuts({})
        self.refresh()
        for signal in (
            context.changes.appearance,
            context.changes.choices,
            context.changes.tool,
            context.changes.class_name,
            context.changes.teaching,
            context.worker.activity_changed,
        ):
            signal.connect(self.refresh)

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def set_shortcuts(self, changed: Mapping[str, str]) -> None:
        """A usual key yields to the user's, who may have chosen it before it was anyone's."""
        self.users_shortcuts = dict(changed)
        self._assign_keys()
        self.shortcuts_changed.emit()

    def reserve(self, keys: list[str]) -> None:
        """For the classes. Usual keys yield to these too."""
        self._reserved = keys
        self._assign_keys()

    def is_users_key(self, key: str) -> bool:
        return QKeySequence(key) in map(QKeySequence, self.users_shortcuts.values())

    def key_of(self, name: str) -> str:
        """Whether or not a class has borrowed it."""
        usual = self.usual_shortcuts[name]
        return self.users_shortcuts.get(name, "" if self.is_users_key(usual) else usual)

    def _assign_keys(self) -> None:
        reserved = [QKeySequence(key) for key in self._reserved if not self.is_users_key(key)]
        for command in self._commands:
            keys = self.key_of(command.name)
            keys = "" if QKeySequence(keys) in reserved else keys
            action = self._actions[command.name]
            action.setShortcut(QKeySequence(keys))
            action.setToolTip((command.tip or action.iconText()) + (f" ({keys})" if keys else ""))

    def refresh(self) -> None:
        holds = cache(lambda rule: rule(self._context))  # many commands share a rule
        for command in self._commands:
            action = self._actions[command.name]
            action.setEnabled(all(map(holds, command.needs)))
            if command.is_checked:
                action.setChecked(command.is_checked(self._context))

    def _make_action(self, command: Command) -> QAction:
        action = QAction(command.text, self, checkable=command.is_checked is not None)
        if command.icon:
            action.setIcon(icon(command.icon))
        action.triggered.connect(lambda: self._trigger(command))
        return action

    def _place(self, command: Command, holder: QMenu | QToolBar) -> None:
        if command.starts_group and holder.actions():
            holder.addSeparator()
        holder.addAction(self._actions[command.name])

    def _is_enabled(self, command: Command) -> bool:
        return all(rule(self._context) for rule in command.needs)

    def _trigger(self, command: Command) -> None:
        if can_edit in command.needs:
            self._context.input_queue.edit(lambda: self._run(command))
        else:
            self._run(command)

    def _run(self, command: Command) -> None:
        if self._is_enabled(command):
            command.run()
        self.refresh()
