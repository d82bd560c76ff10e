"""Choosing a model, a method and a device, and starting a run."""

from enum import Enum, auto
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QPushButton, QWidget

from octoseg.registry import METHODS, shipped_models
from octoseg_app.controllers.assembly import Controllers
from octoseg_app.controllers.context import Context
from octoseg_app.model.activity import Activity
from octoseg_app.storage.library import added_models
from octoseg_app.ui.panels.frame_choice import FrameChoice
from octoseg_app.ui.widgets import ACCENT_BUTTON, plain_label

DEVICES = {"auto": "Automatic", "cpu": "CPU", "cuda": "CUDA GPU"}


class Entry(Enum):
    """What the list of models holds besides models."""

    FILE_LABELS = auto()
    ADD_MODEL = auto()


class Controls(QWidget):
    model_requested = Signal()  # the user wants to add one

    def __init__(self, context: Context, controllers: Controllers) -> None:
        super().__init__()
        self._context = context
        self._segment = controllers.segment
        self.model = QComboBox()
        self.method = QComboBox()
        self.device = QComboBox()
        self.model.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self._list_models()
        for name, method in METHODS.items():
            self.method.addItem(method.title, name)
        for name, title in DEVICES.items():
            self.device.addItem(title, name)
        self.device_note = plain_label(is_faint=True)
        self.segment = QPushButton("Segment")
        self.segment.setStyleSheet(ACCENT_BUTTON)
        self.segment.setToolTip("Find the instances in this scan (Ctrl+R)")

        self._form = QFormLayout(self, verticalSpacing=3)
        self._form.setContentsMargins(0, 0, 0, 0)
        self.frame = FrameChoice(context, controllers.open)
        self._form.addRow("Units", self.frame)
        self._form.addRow("Model", self.model)
        self._form.addRow("Method", self.method)
        self._form.addRow("Device", self.device)
        self._form.addRow("", self.device_note)
        self._form.addRow(self.segment)

        self.model.activated.connect(self._choose_model)
        self.method.activated.connect(
            lambda: self._segment.choose_method(self.method.currentData())
        )
        self.device.activated.connect(
            lambda: self._segment.choose_device(self.device.currentData())
        )
        self.segment.clicked.connect(self._segment.run)
        context.changes.models.connect(self._list_models)

        context.changes.choices.connect(self._refresh)
        context.worker.activity_changed.connect(self._refresh)

    def _list_models(self) -> None:
        self.model.clear()
        self.model.addItem("Automatic", None)
        for name in shipped_models():
            self.model.addItem(name.capitalize(), name)
        for path in added_models():
            self.model.addItem(path.stem, str(path))
        self.model.addItem("The file's own labels", Entry.FILE_LABELS)
        self.model.insertSeparator(self.model.count())
        self.model.addItem("Add model…", Entry.ADD_MODEL)

    def _choose_model(self, index: int) -> None:
        match self.model.itemData(index):
            case Entry.FILE_LABELS:
                self._segment.choose_file_labels()
            case Entry.ADD_MODEL:
                self._refresh()
                self.model_requested.emit()
            case model:
                self._segment.choose_model(model)

    def _refresh(self) -> None:
        context = self._context
        if not context.has_document:
            return
        document = context.document
        pane = document.pane
        model, reason = document.cloud.suited_model
        self.model.setItemText(0, f"Automatic: {model}")
        self.model.setToolTip(f"This scan is {reason}")
        spec = pane.choices.spec
        if spec.model and self.model.findData(spec.model) < 0:  # such as a collection's
            self.model.insertItem(1, Path(spec.model).stem, spec.model)
        _show_choice(self.model, Entry.FILE_LABELS if pane.choices.reads_file else spec.model)
        _show_choice(self.method, spec.method)
        _show_choice(self.device, spec.device)
        self._form.setRowVisible(self.method, pane.has_methods)
        self.segment.setText(f"Segment side {pane.side}" if document.is_split else "Segment")
        self.segment.setEnabled(context.permissions.can_segment)
        unknown = "Checking…" if Activity.CHECKING_DEVICE in context.activity else "Not available"
        self.device_note.setText(context.workspace.device_in_use or unknown)


def _show_choice(box: QComboBox, value: object) -> None:
    if not box.view().isVisible():  # not while the user is choosing
        values = [box.itemData(index) for index in range(box.count())]
        box.setCurrentIndex(values.index(value) if value in values else -1)
