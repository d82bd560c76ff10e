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

from octoseg_app.panels.widgets import slider
from octoseg_app.state import preferences
from octoseg_app.state.clipping import Clip
from octoseg_app.state.session import Session

STEPS = 400
BELOW_CEILING = 0.35  # metres, to take lamps and beams too


class Viewing(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.buttons = QGridLayout()
        self.buttons.setSpacing(3)
        self.ranges = [QRangeSlider(Qt.Orientation.Horizontal) for _ in range(3)]
        self.ceiling, self.unclip = (
            QPushButton("Ceiling off"),
            QPushButton("Show everything"),
        )
        self.limits_run = QCheckBox("Segment only inside the box")
        self.thickness = QDoubleSpinBox(minimum=0.01, maximum=1000, suffix=" m thick")
        self.thickness.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
        self.point_size, self.blend = slider(100), slider(100)
        self.point_size.setValue(
            round(50 + 50 * math.log(preferences.recall("point size", 1.0), 4))
        )

        self._form = form = QFormLayout(self)
        form.addRow(self.buttons)
        for title, own in zip(
            ("West to east", "South to north", "Height"), self.ranges, strict=True
        ):
            own.setRange(0, STEPS)
            own.valueChanged.connect(self._take_ranges)
            form.addRow(title, own)
        form.addRow(self.ceiling, self.unclip)
        form.addRow(self.limits_run)
        form.addRow("Cross-section", self.thickness)
        form.addRow("Point size", self.point_size)
        form.addRow("Labels to RGB", self.blend)

        self.ceiling.clicked.connect(self.take_ceiling_off)
        self.unclip.clicked.connect(session.show_everything)
        self.limits_run.clicked.connect(self._limit_run)
        self.thickness.valueChanged.connect(self._take_thickness)
        self.point_size.valueChanged.connect(self._take_point_size)
        self.blend.valueChanged.connect(lambda step: session.change_look(rgb_share=step / 100))
        session.appearance_changed.connect(self._follow_session)

    def take_ceiling_off(self) -> None:
        """The ceiling is the fullest layer in the upper half."""
        if self._session.cloud is not None:
            low, high = self._extent()[:, 2]
            counts, edges = np.histogram(
                self._session.cloud.scan.sample[:, 2], 30, ((low + high) / 2, high)
            )
            top = (edges[counts.argmax()] - BELOW_CEILING - low) / (high - low)
            self.ranges[2].setValue((0, round(max(top, 0.3) * STEPS)))

    def _extent(self) -> np.ndarray:
        assert self._session.cloud is not None
        return self._session.cloud.scan.core_box + np.array([[-0.01], [0.01]])

    def _take_ranges(self) -> None:
        """A handle at its end clips nothing, not even strays."""
        (low, high), steps = self._extent(), np.array([own.value() for own in self.ranges]).T
        box = np.select(
            [steps == 0, steps == STEPS],
            [-math.inf, math.inf],
            (low + (high - low) * steps / STEPS).round(3),
        )
        is_whole = (steps[0] == 0).all() and (steps[1] == STEPS).all()
        self._set_clip(
            replace(self._session.look.clip, box=None if is_whole else tuple(box.ravel().tolist()))
        )

    def _take_point_size(self, step: int) -> None:
        preferences.remember("point size", size := 4 ** (step / 50 - 1))
        self._session.change_look(point_size=size)

    def _take_thickness(self, thickness: float) -> None:
        clip = self._session.look.clip
        if clip.section:
            self._set_clip(replace(clip, section=clip.section._replace(thickness=thickness)))

    def _set_clip(self, clip: Clip) -> None:
        self._session.change_look(clip=clip)

    def _limit_run(self, is_limited: bool) -> None:
        self._session.pane.choose(box=self._session.look.clip.box if is_limited else None)

    def _follow_session(self) -> None:
        session, look = self._session, self._session.look
        for own in self.ranges if look.clip.box is None else ():
            with QSignalBlocker(own):
                own.setValue((0, STEPS))
        for widget, value in (
            (self.thickness, look.clip.section and look.clip.section.thickness),
            (self.blend, round(look.rgb_share * 100)),
        ):
            with QSignalBlocker(widget):
                widget.setValue(value or 0)  # type: ignore[arg-type]
        self.limits_run.setChecked(
            look.clip.box is not None and session.pane.request.box == look.clip.box
        )
        self.limits_run.setEnabled(look.clip.box is not None)
        self._form.setRowVisible(self.thickness, look.clip.section is not None)
        self._form.setRowVisible(
            self.blend, bool(session.cloud and session.cloud.scan.colors is not None)
        )
