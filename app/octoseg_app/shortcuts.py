"""The user's own keys for the commands."""

import json
from collections import Counter

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialogButtonBox, QKeySequenceEdit, QWidget

from octoseg.errors import OctosegError
from octoseg.safe_write import make_folder, replacing
from octoseg_app.actions import Actions
from octoseg_app.forms import Form
from octoseg_app.state.folders import user_folder

FILE = "shortcuts.json"


def load_shortcuts(actions: Actions) -> None:
    path = user_folder("preferences") / FILE
    try:
        saved = json.loads(path.read_bytes()) if path.exists() else {}
        actions.set_shortcuts({name: str(keys) for name, keys in saved.items()})
    except (OSError, ValueError, AttributeError) as error:
        raise OctosegError(f"{path}: cannot be read, so the usual shortcuts apply") from error


class ShortcutForm(Form):
    def __init__(self, parent: QWidget, actions: Actions) -> None:
        super().__init__(parent, "Shortcuts", "Click a field and press the keys.")
        self._actions, self.fields = actions, dict[str, QKeySequenceEdit]()
        for name in actions.usual_shortcuts:
            self.fields[name] = field = QKeySequenceEdit(actions[name].shortcut())
            field.setMaximumSequenceLength(1)
            field.setClearButtonEnabled(True)
            self.add(actions[name].text().replace("&", ""), field)
        self.buttons.addButton(QDialogButtonBox.StandardButton.RestoreDefaults).clicked.connect(
            self._restore
        )

    def accept(self) -> None:
        keys = {name: field.keySequence().toString() for name, field in self.fields.items()}
        if shared := [own for own, count in Counter(keys.values()).items() if own and count > 1]:
            names = " and ".join(
                self._actions[name].iconText() for name, own in keys.items() if own == shared[0]
            )
            self.note.setText(f"{shared[0]} is given to both {names}.")
            return
        changed = {
            name: own
            for name, own in keys.items()
            if own != QKeySequence(self._actions.usual_shortcuts[name]).toString()
        }
        try:
            make_folder(user_folder("preferences"))
            with replacing(user_folder("preferences") / FILE) as stream:
                stream.write(json.dumps(changed, indent=2).encode())
        except OctosegError as error:
            self.note.setText(str(error))
            return
        self._actions.set_shortcuts(changed)
        super().accept()

    def _restore(self) -> None:
        for name, keys in self._actions.usual_shortcuts.items():
            self.fields[name].setKeySequence(QKeySequence(keys))
