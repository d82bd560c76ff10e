"""The settings that apply to the active pane, with presets."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QHBoxLayout,
    QInputDialog,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from octoseg.errors import OctosegError
from octoseg.settings import SETTING_METADATA, read_settings
from octoseg_app.controllers.assembly import Controllers
from octoseg_app.controllers.context import Context
from octoseg_app.storage import presets
from octoseg_app.ui import dialogs
from octoseg_app.ui.panels.setting_row import SettingRow
from octoseg_app.ui.widgets import scrolling


class Tuning(QWidget):
    def __init__(self, context: Context, controllers: Controllers) -> None:
        super().__init__()
        self._context = context
        self._controllers = controllers
        self.rows = {
            name: SettingRow(name, apply=controllers.segment.set) for name in SETTING_METADATA
        }
        column = QVBoxLayout(inner := QWidget())
        column.setContentsMargins(0, 0, 6, 0)
        for row in self.rows.values():
            column.addWidget(row)
            for control in filter(None, (row.slider, row.editor)):
                control.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
                control.installEventFilter(self)
        column.addStretch()

        self.presets = QComboBox(placeholderText="Presets")
        self.copy = QPushButton("Copy as command")
        self.presets.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self._list_presets()
        bottom = QHBoxLayout()
        layout = QVBoxLayout(self)
        bottom.addWidget(self.presets, stretch=1)
        bottom.addWidget(self.copy)
        layout.addWidget(scrolling(inner))
        layout.addLayout(bottom)
        self.presets.activated.connect(self._choose_preset)
        self.copy.clicked.connect(self._copy_command)
        context.changes.choices.connect(self._refresh)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The wheel scrolls the panel, and never changes a setting that passes under the cursor."""
        if event.type() == QEvent.Type.Wheel:
            event.ignore()
            return True
        return False

    def _refresh(self) -> None:
        pane = self._context.document.pane
        if (settings := pane.choices.settings) is None or (run := pane.run) is None:
            return
        for name, row in self.rows.items():
            row.setVisible(settings.applies(name, pane.spec.method or run.result.method))
            row.show_value(getattr(settings, name), getattr(pane.choices.defaults, name))

    def _list_presets(self) -> None:
        self.presets.clear()
        self.presets.addItem("The model's own")
        for name, path in presets.saved_presets().items():
            self.presets.addItem(name, path)
        self.presets.insertSeparator(self.presets.count())
        self.presets.addItem("Save as…")

    def _choose_preset(self, index: int) -> None:
        path = self.presets.itemData(index)
        is_save = index == self.presets.count() - 1
        self.presets.setCurrentIndex(-1)
        try:
            if is_save:
                self._save_preset()
            else:
                self._controllers.segment.tune(read_settings(path) if path else {})
        except OctosegError as error:
            self._context.notifier.failed.emit(str(error))

    def _save_preset(self) -> None:
        name, is_given = QInputDialog.getText(self, "Save the settings", "Name of the preset")
        name = name.strip()
        if (
            not is_given
            or not name
            or (presets.preset_path(name).exists() and not dialogs.may_replace(self, name))
        ):
            return
        path = presets.save_preset(name, self._context.document.pane.choices.spec.changes)
        self._list_presets()
        self._context.notifier.reported.emit(f"Saved to {path}, which --settings reads too")

    def _copy_command(self) -> None:
        command = self._controllers.export.as_command()
        QApplication.clipboard().setText(command)
        self._context.notifier.reported.emit(f"Copied: {command}")
