"""The settings that apply to the active pane, with presets."""

from typing import Any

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
from octoseg.pipeline.settings import SETTING_METADATA, read_settings
from octoseg_app import dialogs
from octoseg_app.panels.setting_row import SettingRow
from octoseg_app.panels.widgets import scrolling
from octoseg_app.state import presets
from octoseg_app.state.session import Session


class Tuning(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.rows = {name: SettingRow(name, self._apply) for name in SETTING_METADATA}
        column = QVBoxLayout(inner := QWidget())
        column.setContentsMargins(0, 0, 6, 0)
        for row in self.rows.values():
            column.addWidget(row)
            for control in filter(None, (row.slider, row.editor)):
                control.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
                control.installEventFilter(self)
        column.addStretch()

        self.presets, self.copy = (
            QComboBox(placeholderText="Presets"),
            QPushButton("Copy as command"),
        )
        self.presets.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self._list_presets()
        bottom, layout = QHBoxLayout(), QVBoxLayout(self)
        bottom.addWidget(self.presets, stretch=1)
        bottom.addWidget(self.copy)
        layout.addWidget(scrolling(inner))
        layout.addLayout(bottom)
        self.presets.activated.connect(self._choose_preset)
        self.copy.clicked.connect(self._copy_command)
        session.choices_changed.connect(self._follow_session)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The wheel scrolls the panel, and never changes a setting that passes under the cursor."""
        if event.type() == QEvent.Type.Wheel:
            event.ignore()
            return True
        return False

    def _apply(self, name: str, value: Any) -> None:
        self._session.pane.set(name, value)

    def _follow_session(self) -> None:
        pane = self._session.pane
        if (settings := pane.settings) is None or (run := pane.shown_run) is None:
            return
        for name, row in self.rows.items():
            row.setVisible(settings.applies(name, pane.choice.method or run.result.method))
            row.show_value(getattr(settings, name), getattr(pane.defaults, name))

    def _list_presets(self) -> None:
        self.presets.clear()
        self.presets.addItem("The model's own")
        for name, path in presets.saved_presets().items():
            self.presets.addItem(name, path)
        self.presets.insertSeparator(self.presets.count())
        self.presets.addItem("Save as…")

    def _choose_preset(self, index: int) -> None:
        path, is_save = self.presets.itemData(index), index == self.presets.count() - 1
        self.presets.setCurrentIndex(-1)
        try:
            if is_save:
                self._save_preset()
            else:
                self._session.pane.tune(read_settings(path) if path else {})
        except OctosegError as error:
            self._session.failed.emit(str(error))

    def _save_preset(self) -> None:
        name, is_given = QInputDialog.getText(self, "Save the settings", "Name of the preset")
        name = name.strip()
        if (
            not is_given
            or not name
            or (name in presets.saved_presets() and not dialogs.may_replace(self, name))
        ):
            return
        path = presets.save_preset(name, self._session.pane.request.changes)
        self._list_presets()
        self._session.reported.emit(f"Saved to {path}, which --settings reads too")

    def _copy_command(self) -> None:
        command = presets.as_command(self._session.pane, self._session.demo)
        QApplication.clipboard().setText(command)
        self._session.reported.emit(f"Copied: {command}")
