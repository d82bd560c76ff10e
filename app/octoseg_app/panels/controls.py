"""Choosing a model, a method and a device, and starting a run."""

from pathlib import Path

from PySide6.QtWidgets import QComboBox, QFormLayout, QPushButton, QWidget

from octoseg.models.catalogue import METHODS, SHIPPED
from octoseg_app import dialogs
from octoseg_app.panels.frame_choice import FrameChoice
from octoseg_app.panels.widgets import ACCENT_BUTTON, plain_label
from octoseg_app.state.library import added_models
from octoseg_app.state.pane import FILE_LABELS
from octoseg_app.state.session import Session

DEVICES = {"auto": "Automatic", "cpu": "CPU", "cuda": "CUDA GPU"}


class Controls(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.model, self.method, self.device = QComboBox(), QComboBox(), QComboBox()
        self.model.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self._list_models()
        for box, titles in ((self.method, METHODS), (self.device, DEVICES)):
            for value, title in titles.items():
                box.addItem(title, value)
        self.device_note = plain_label(is_faint=True)
        self.segment = QPushButton("Segment")
        self.segment.setStyleSheet(ACCENT_BUTTON)
        self.segment.setToolTip("Find the instances in this scan (Ctrl+R)")

        self._form = QFormLayout(self, verticalSpacing=3)
        self._form.setContentsMargins(0, 0, 0, 0)
        self.frame = FrameChoice(session)
        self._form.addRow("Units", self.frame)
        self._form.addRow("Model", self.model)
        self._form.addRow("Method", self.method)
        self._form.addRow("Device", self.device)
        self._form.addRow("", self.device_note)
        self._form.addRow(self.segment)

        self.model.activated.connect(self._choose_model)
        self.method.activated.connect(lambda: session.pane.choose(method=self.method.currentData()))
        self.device.activated.connect(lambda: session.choose_device(self.device.currentData()))
        self.segment.clicked.connect(session.segment)
        session.models_changed.connect(self._list_models)
        session.variant_needed.connect(self._ask_for_variant)
        session.choices_changed.connect(self._follow_session)
        session.worker.busy_changed.connect(self._follow_session)

    def ask_for_model(self) -> None:
        if path := dialogs.ask_for_model(self):
            self._session.add_model(path)

    def _ask_for_variant(self, path: Path, variants: list[str]) -> None:
        if variant := dialogs.ask_for_variant(self, variants):
            self._session.add_model(path, variant)

    def _list_models(self) -> None:
        self.model.clear()
        self.model.addItem("Automatic", None)
        for name in SHIPPED:
            self.model.addItem(name.capitalize(), name)
        for path in added_models():
            self.model.addItem(path.stem, str(path))
        self.model.addItem(FILE_LABELS.capitalize(), FILE_LABELS)
        self.model.insertSeparator(self.model.count())
        self.model.addItem("Add model…")

    def _choose_model(self, index: int) -> None:
        if index < self.model.count() - 1:
            self._session.pane.choose(model=self.model.itemData(index))
        else:
            self._follow_session()
            self.ask_for_model()

    def _follow_session(self) -> None:
        session, pane = self._session, self._session.pane
        if session.cloud is not None:
            model, reason = session.cloud.suited_model
            self.model.setItemText(0, f"Automatic: {model}")
            self.model.setToolTip(f"This scan is {reason}")
        for box, value in zip(
            (self.model, self.method, self.device),
            (pane.request.model, pane.request.method, pane.request.device),
            strict=True,
        ):
            if not box.view().isVisible():
                box.setCurrentIndex(box.findData(value) if value else 0)
        self._form.setRowVisible(self.method, pane.choice.method is not None)
        self.segment.setText(
            f"Segment side {pane.name}" if session.comparing.is_open else "Segment"
        )
        is_checking = session.worker.is_doing("device") or session.cloud is None
        self.device_note.setText(
            session.device_in_use or ("Checking…" if is_checking else "Not available")
        )
        self.segment.setEnabled(session.can_segment)
