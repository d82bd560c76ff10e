"""The form in which the user gives commands other keys."""

from collections import Counter

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialogButtonBox, QKeySequenceEdit, QWidget

from octoseg.errors import OctosegError
from octoseg_app.storage.shortcuts import save_shortcuts
from octoseg_app.ui.actions import Actions
from octoseg_app.ui.forms import Form


class ShortcutForm(Form):
    def __init__(self, parent: QWidget, actions: Actions) -> None:
        super().__init__(parent, "Shortcuts", "Click a field and press the keys.")
        self._actions = actions
        self.fields = dict[str, QKeySequenceEdit]()
        for name in actions.usual_shortcuts:
            self.fields[name] = field = QKeySequenceEdit(QKeySequence(actions.key_of(name)))
            field.setMaximumSequenceLength(1)
            field.setClearButtonEnabled(True)
            self.add(actions[name].text().replace("&", ""), field)
        self.buttons.addButton(QDialogButtonBox.StandardButton.RestoreDefaults).clicked.connect(
            self._restore
        )

    def accept(self) -> None:
        keys = {name: field.keySequence().toString() for name, field in self.fields.items()}
        if shared := [key for key, count in Counter(keys.values()).items() if key and count > 1]:
            names = " and ".join(
                self._actions[name].iconText() for name, key in keys.items() if key == shared[0]
            )
            self.note.setText(f"{shared[0]} is given to both {names}.")
            return
        changed = {
            name: key
            for name, key in keys.items()
            if key != QKeySequence(self._actions.usual_shortcuts[name]).toString()
        }
        try:
            save_shortcuts(changed)
        except OctosegError as error:
            self.note.setText(str(error))
            return
        self._actions.set_shortcuts(changed)
        super().accept()

    def _restore(self) -> None:
        for name, keys in self._actions.usual_shortcuts.items():
            self.fields[name].setKeySequence(QKeySequence(keys))
