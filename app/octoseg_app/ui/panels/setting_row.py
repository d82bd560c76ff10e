"""One setting: its name, value and unit, a slider, a line of explanation and a reset button."""

import math
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QSlider,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from octoseg.errors import SettingsError
from octoseg.settings import SETTING_METADATA, Settings, as_text, from_text
from octoseg_app.ui.theme import icon
from octoseg_app.ui.widgets import plain_label, slider

STEPS = 200


class Scale:
    """Maps a share from 0 to 1 to a setting's useful values, and back."""

    def __init__(self, name: str, default: Any) -> None:
        self._metadata = SETTING_METADATA[name]
        self._default = default
        self._middle = _first(default)

    def value(self, share: float) -> Any:
        useful = self._metadata.useful
        (low, high) = self._metadata.allowed
        number = (
            useful[0] + (useful[1] - useful[0]) * share
            if useful
            else self._middle * 100 ** (share - 0.5)
        )
        if isinstance(self._default, tuple):  # all the thresholds move together
            return tuple(
                dict.fromkeys(
                    min(max(round(_tidy(item * number / self._middle)), low), high)
                    for item in self._default
                )
            )
        number = min(max(_tidy(number), low), high)
        return round(number) if isinstance(self._default, int) else number

    def share(self, value: Any) -> float:
        if useful := self._metadata.useful:
            return (_first(value) - useful[0]) / (useful[1] - useful[0])
        return 0.5 + math.log(_first(value) / self._middle, 100)


def _first(value: Any) -> float:
    return (value or (1,))[0] if isinstance(value, tuple) else value


def _tidy(number: float) -> float:
    return float(f"{number:.3g}")


class SettingRow(QWidget):
    def __init__(self, name: str, apply: Callable[[str, Any], None]) -> None:
        super().__init__()
        self._name = name
        self._apply = apply
        self._metadata = SETTING_METADATA[name]
        self._default = self._value = getattr(Settings, name)
        self.note = plain_label(self._metadata.help, is_faint=True)
        self.reset = QToolButton(autoRaise=True)
        self.reset.setIcon(icon("restore"))
        self.reset.setToolTip("Back to the model's own value")
        self.reset.clicked.connect(lambda: apply(name, self._default))
        self.slider: QSlider | None = None
        self.editor: QCheckBox | QComboBox | QLineEdit
        if isinstance(self._default, bool):
            self.editor = QCheckBox()
            self.editor.clicked.connect(lambda is_on: apply(name, is_on))
        elif isinstance(self._default, str):
            self.editor = QComboBox()
            self.editor.addItems(self._metadata.allowed)
            self.editor.textActivated.connect(lambda word: apply(name, word))
        else:
            self.editor = QLineEdit(alignment=Qt.AlignmentFlag.AlignRight)
            self.editor.setFixedWidth(
                self.fontMetrics().horizontalAdvance(
                    "0" * (14 if isinstance(self._default, tuple) else 8)
                )
            )
            self.editor.editingFinished.connect(self._take_text)
            self.slider = slider(STEPS)
            self.slider.valueChanged.connect(
                lambda step: apply(name, Scale(name, self._default).value(step / STEPS))
            )

        top = QHBoxLayout()
        layout = QVBoxLayout(self)
        top.addWidget(QLabel(self._metadata.title), stretch=1)
        unit = QLabel(self._metadata.unit)
        unit.setFixedWidth(self.fontMetrics().horizontalAdvance("voxels "))  # so that rows line up
        for widget in (self.editor, unit, self.reset):
            top.addWidget(widget)
        top.setSpacing(4)
        layout.setContentsMargins(0, 0, 0, 6)
        layout.setSpacing(0)
        layout.addLayout(top)
        if self.slider:
            layout.addWidget(self.slider)
        layout.addWidget(self.note)

    def show_value(self, value: Any, default: Any) -> None:
        is_new = (value, default) != (self._value, self._default)
        self._value = value
        self._default = default
        self.reset.setEnabled(value != default)
        if isinstance(self.editor, QCheckBox):
            self.editor.setChecked(value)
        elif isinstance(self.editor, QComboBox):
            self.editor.setCurrentText(value)
        elif is_new or not self.editor.isModified():  # leave what the user is typing
            self.editor.setText(as_text(value))
            self._explain(self._metadata.help, is_problem=False)
        scale = Scale(self._name, default)
        if self.slider and scale.value(self.slider.value() / STEPS) != value:
            self.slider.blockSignals(True)
            self.slider.setValue(round(scale.share(value) * STEPS))
            self.slider.blockSignals(False)

    def _take_text(self) -> None:
        assert isinstance(self.editor, QLineEdit)
        try:
            value = from_text(self._name, self.editor.text())
        except SettingsError as error:
            self._explain(str(error), is_problem=True)
            return
        self.editor.setModified(False)
        self._apply(self._name, value)

    def _explain(self, text: str, is_problem: bool) -> None:
        if text != self.note.text():
            self.note.setText(text)
            self.note.setStyleSheet("color: #d92d20" if is_problem else "")
