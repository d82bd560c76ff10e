"""What is shown and how: the clipping box, the cross-section, point size and blending."""

import math
import weakref
from collections.abc import Callable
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

from octoseg.scan.scan import Scan
from octoseg_app.controllers.assembly import Controllers
from octoseg_app.controllers.context import Context
from octoseg_app.model.clipping import Clip
from octoseg_app.storage import preferences
from octoseg_app.ui.widgets import plain_label, slider

AXIS_TITLES = ("West to east", "South to north", "Height")
STEPS = 400
BELOW_CEILING = 0.35  # metres, to take lamps and beams too
HIGHEST_ROOM = 8.0  # metres
PLAN_CELL = 0.3  # metres
PLAN_ROW = 2**20  # cells
MIN_COVER = 0.2  # of the plan; real rooms with part of a ceiling have 0.25, and those without 0.1


class Viewing(QWidget):
    def __init__(self, context: Context, controllers: Controllers) -> None:
        super().__init__()
        self._context = context
        self._segment = controllers.segment
        self._opened_up: Callable[[], object] = lambda: None
        self.buttons = QGridLayout()
        self.buttons.setSpacing(3)
        self.ranges = [QRangeSlider(Qt.Orientation.Horizontal) for _ in range(3)]
        self.box_size = plain_label()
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
        for title, span in zip(AXIS_TITLES, self.ranges, strict=True):
            span.setRange(0, STEPS)
            span.valueChanged.connect(self._take_ranges)
            form.addRow(title, span)
        form.addRow("Box", self.box_size)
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
        context.changes.collection.connect(self._open_up_new_room)

    def take_ceiling_off(self) -> None:
        """The ceiling is the fullest layer in the upper half."""
        low, high = self._extent()[:, 2]
        heights = self._context.document.cloud.scan.sample[:, 2]
        counts, edges = np.histogram(heights, bins=30, range=((low + high) / 2, high))
        top = (edges[counts.argmax()] - BELOW_CEILING - low) / (high - low)
        self.ranges[2].setValue((0, round(max(top, 0.3) * STEPS)))

    def _open_up_new_room(self) -> None:
        """A ceiling is hidden by its class, which a collection's schema may lack."""
        state = self._context.workspace.collection
        if state is None or state.current is None or not self._context.has_document:
            return
        document = self._context.document
        if self._opened_up() is document:
            return
        self._opened_up = weakref.ref(document)
        if state.collection.schema.named("ceiling") or document.pane.suited_model != "indoor":
            return
        if _has_ceiling(document.cloud.scan):
            self.take_ceiling_off()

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

    def _describe_box(self) -> str:
        low, high = self._extent()
        steps = np.array([span.value() for span in self.ranges]).T
        first, last = (high - low) * steps / STEPS
        width, depth, _ = last - first
        return f"{width:.2f} by {depth:.2f} m, and from {first[2]:.2f} to {last[2]:.2f} m up"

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
        self.box_size.setText(self._describe_box())
        self.limits_run.setChecked(
            look.clip.box is not None and document.pane.spec.box == look.clip.box
        )
        self.limits_run.setEnabled(look.clip.box is not None)
        self._form.setRowVisible(self.thickness, look.clip.section is not None)
        self._form.setRowVisible(self.blend, document.cloud.scan.colors is not None)


def _has_ceiling(scan: Scan) -> bool:
    """A low scan, whose upper half covers some of its plan, and not just in lines, as walls do."""
    low, high = scan.core_box[:, 2]
    cells = np.floor(scan.sample[:, :2] / PLAN_CELL) @ [1, PLAN_ROW]
    covered = np.unique(cells[scan.sample[:, 2] > (low + high) / 2])
    beside = covered[:, None] + [-1, 1, -PLAN_ROW, PLAN_ROW]
    surrounded = np.isin(beside, covered).all(axis=1).sum()
    return bool(2 < high - low < HIGHEST_ROOM and surrounded > MIN_COVER * len(np.unique(cells)))
