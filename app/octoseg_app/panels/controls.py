"""Choosing a model and a device, and starting a run."""

from pathlib import Path

from PySide6.QtWidgets import QComboBox, QFileDialog, QFormLayout, QPushButton, QWidget

from octoseg.models.catalogue import SHIPPED
from octoseg_app.panels.widgets import ACCENT_BUTTON, plain_label
from octoseg_app.state.session import Session

DEVICES = {"Automatic": "auto", "CPU": "cpu", "CUDA GPU": "cuda"}


class Controls(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.model, self.device = QComboBox(), QComboBox()
        self.model.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.model.addItem("Automatic", None)
        for name in SHIPPED:
            self.model.addItem(name.capitalize(), name)
        self.model.addItem("From a file…")
        for title, device in DEVICES.items():
            self.device.addItem(title, device)
        self.model_note, self.device_note = plain_label(is_faint=True), plain_label(is_faint=True)
        self.segment = QPushButton("Segment")
        self.segment.setStyleSheet(ACCENT_BUTTON)
        self.segment.setToolTip("Find the instances in this scan (Ctrl+R)")

        layout = QFormLayout(self, verticalSpacing=3)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addRow("Model", self.model)
        layout.addRow("", self.model_note)
        layout.addRow("Device", self.device)
        layout.addRow("", self.device_note)
        layout.addRow(self.segment)

        self.model.activated.connect(self._choose_model)
        self.device.activated.connect(lambda: session.choose_device(self.device.currentData()))
        self.segment.clicked.connect(session.segment)
        session.choices_changed.connect(self._follow_session)
        session.worker.busy_changed.connect(self._follow_session)

    def _choose_model(self, index: int) -> None:
        if index < self.model.count() - 1:
            self._session.choose_model(self.model.itemData(index))
            return
        path, _ = QFileDialog.getOpenFileName(
            self, "Choose a model", "", "Octoseg models (*.safetensors)"
        )
        if path and self.model.findData(path) < 0:
            self.model.insertItem(index, Path(path).stem, path)
        self._session.choose_model(path or self._session.model)

    def _follow_session(self) -> None:
        session = self._session
        if session.appearance is not None:
            self.model.setItemText(0, f"Automatic: {session.appearance.cloud.model}")
            self.model_note.setText(session.appearance.cloud.model_reason)
        if not self.model.view().isVisible():
            self.model.setCurrentIndex(self.model.findData(session.model) if session.model else 0)
        self.device_note.setText(
            session.device_in_use
            or ("Checking…" if session.worker.is_doing("device") else "Not available")
        )
        self.segment.setEnabled(session.can_segment)
