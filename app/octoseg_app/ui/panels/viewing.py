"""What is shown and how: the clipping box, the cross-section, point size and blending."""

import math
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDoubleSpinBox,
    QFormLayout,
    QGridLayout,
    QPushButton,
    QWidget,
)
from superqt import QRangeSlider

from octoseg_app.controllers.assembly import Controllers
from octoseg_app.controllers.context import Context
from octoseg_app.model.clipping import Clip
from octoseg_app.storage import preferences
from octoseg_app.ui.widgets import slider

STEPS = 400
BELOW_CEILING = 0.35  # metres, to take lamps and beams too


class Viewing(QWidget):
    def __init__(self, context: Context, controllers: Controllers) -> None:
        super().__init__()
        self._context = context
        self._segment = controllers.segment
        self.buttons = QGridLayout()
        self.buttons.setSpacing(3)
        self.ranges = [QRangeSlider(Qt.Orientation.Horizontal) for _ in range(3)]
        self.ceiling = QPushButton("Ceiling off")
        self.unclip = QPushButton("Show everything")
        self.limits_run = QCheckBox("Segment only inside the box")
        self.thickness = QDoubleSpinBox(minimum=0.01, maximum=1000, suffix=" m thick")
        self.thickness.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
        self.point_size = slider(100)
        self.blend = slider(100)
        self.point_size.setValue(
            round(50 + 50 * math.log(preferences.recall("point size", 1.0), 4))
        )

        self._form = form = QFormLayout(self)
        form.addRow(self.buttons)
        for title, span in zip(
            ("West to east", "South to north", "Height"), self.ranges, strict=True
        ):
            span.setRange(0, STEPS)
            span.valueChanged.connect(self._take_ranges)
            form.addRow(title, span)
        form.addRow(self.ceiling, self.unclip)
        form.addRow(self.limits_run)
        form.addRow("Cross-section", self.thickness)
        form.addRow("Point size", self.point_size)
        form.addRow("Labels to RGB", self.blend)

        self.ceiling.clicked.connect(self.take_ceiling_off)
        self.unclip.clicked.connect(controllers.display.show_everything)
        self.limits_run.clicked.connect(self._limit_run)
        self.thickness.valueChanged.connect(self._take_thickness)
        self.point_size.valueChanged.connect(self._take_point_size)
        self.blend.valueChanged.connect(
            lambda step: context.document.change_look(rgb_share=step / 100)
        )
        context.changes.appearance.connect(self._refresh)

    def take_ceiling_off(self) -> None:
        """The ceiling is the fullest layer in the upper half."""
        low, high = self._extent()[:, 2]
        heights = self._context.document.cloud.scan.sample[:, 2]
        counts, edges = np.histogram(heights, bins=30, range=((low + high) / 2, high))
        top = (edges[counts.argmax()] - BELOW_CEILING - low) / (high - low)
        self.ranges[2].setValue((0, round(max(top, 0.3) * STEPS)))

    def _extent(self) -> np.ndarray:
        return self._context.document.cloud.scan.core_box + np.array([[-0.01], [0.01]])

    def _take_ranges(self) -> None:
        """A handle at its end clips nothing, not even strays."""
        low, high = self._extent()
        steps = np.array([span.value() for span in self.ranges]).T
        box = np.select(
            [steps == 0, steps == STEPS],
            [-math.inf, math.inf],
            (low + (high - low) * steps / STEPS).round(3),
        )
        is_whole = (steps[0] == 0).all() and (steps[1] == STEPS).all()
        clip = self._context.document.look.clip
        self._set_clip(replace(clip, box=None if is_whole else tuple(box.ravel().tolist())))

    def _take_point_size(self, step: int) -> None:
        preferences.remember("point size", size := 4 ** (step / 50 - 1))
        self._context.document.change_look(point_size=size)

    def _take_thickness(self, thickness: float) -> None:
        clip = self._context.document.look.clip
        if clip.section:
            self._set_clip(replace(clip, section=clip.section._replace(thickness=thickness)))

    def _set_clip(self, clip: Clip) -> None:
        self._context.document.change_look(clip=clip)

    def _limit_run(self, is_limited: bool) -> None:
        self._segment.choose_box(self._context.document.look.clip.box if is_limited else None)

    def _refresh(self) -> None:
        document = self._context.document
        look = document.look
        for span in self.ranges if look.clip.box is None else ():
            with QSignalBlocker(span):
                span.setValue((0, STEPS))
        for widget, value in (
            (self.thickness, look.clip.section and look.clip.section.thickness),
            (self.blend, round(look.rgb_share * 100)),
        ):
            with QSignalBlocker(widget):
                widget.setValue(value or 0)  # type: ignore[arg-type]
        self.limits_run.setChecked(
            look.clip.box is not None and document.pane.spec.box == look.clip.box
        )
        self.limits_run.setEnabled(look.clip.box is not None)
        self._form.setRowVisible(self.thickness, look.clip.section is not None)
        self._form.setRowVisible(self.blend, document.cloud.scan.colors is not None)
