"""Trying one setting over a range, and plotting what it does."""

from typing import Any

import numpy as np
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from octoseg.errors import SettingsError
from octoseg.settings import SETTING_METADATA, Settings, as_text, from_text
from octoseg_app.controllers.context import Context
from octoseg_app.controllers.segment import SegmentController
from octoseg_app.jobs.segmenting import SweepPoint
from octoseg_app.ui.panels.setting_row import Scale
from octoseg_app.ui.widgets import plain_label

NUMBERS = [name for name in SETTING_METADATA if type(getattr(Settings, name)) in (int, float)]
ADVICE = "Runs the active side at each value. Click the plot to take one."


class Sweeping(QWidget):
    def __init__(self, context: Context, segment: SegmentController) -> None:
        super().__init__()
        self._context = context
        self._segment = segment
        self._offered: object = None
        self.swept = ""
        self.points = list[SweepPoint]()
        self.canvas: Any = None  # matplotlib is slow to import, so it comes with the first plot
        self.setting = QComboBox()
        self.low = QLineEdit()
        self.high = QLineEdit()
        self.steps = QSpinBox(minimum=2, maximum=100, value=12, suffix=" steps")
        self.start = QPushButton("Sweep")
        self.note = plain_label(ADVICE, is_faint=True)
        form = QGridLayout()
        self._layout = QVBoxLayout(self)
        form.addWidget(self.setting, 0, 0, 1, 3)
        form.addWidget(self.steps, 0, 3)
        for column, widget in enumerate((self.low, QLabel("to"), self.high, self.start)):
            form.addWidget(widget, 1, column)
        self._layout.addLayout(form)
        self._layout.addWidget(self.note)
        self._layout.addStretch()
        self.setting.currentIndexChanged.connect(self._suggest_range)
        self.start.clicked.connect(self._sweep)
        context.changes.choices.connect(self._refresh)
        context.changes.document.connect(lambda: self._plot("", []))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.points:
            self._plot(self.swept, self.points)

    def _refresh(self) -> None:
        pane = self._context.document.pane
        if (settings := pane.choices.settings) is None or (run := pane.run) is None:
            return
        names = [name for name in NUMBERS if settings.applies(name, run.result.method)]
        if (names, pane.choices.defaults) != self._offered:
            self._offered = names, pane.choices.defaults
            self.setting.clear()
            for name in names:
                self.setting.addItem(SETTING_METADATA[name].title, name)
            self._plot("", [])
        elif self.points and self._marked != getattr(settings, self.swept):
            self._plot(self.swept, self.points)

    def _suggest_range(self) -> None:
        if (name := self.setting.currentData()) and self._context.document.pane.choices.defaults:
            scale = Scale(name, getattr(self._context.document.pane.choices.defaults, name))
            margin = 0 if SETTING_METADATA[name].useful else 0.2
            self.low.setText(as_text(scale.value(margin)))
            self.high.setText(as_text(scale.value(1 - margin)))

    def _sweep(self) -> None:
        name = self.setting.currentData()
        try:
            low, high = (from_text(name, box.text()) for box in (self.low, self.high))
        except SettingsError as error:
            self.note.setText(str(error))
            return
        self.note.setText(ADVICE)
        count = self.steps.value()
        is_even = SETTING_METADATA[name].useful
        spaced = np.linspace(low, high, count) if is_even else np.geomspace(low, high, count)
        values = sorted(
            {round(value) if isinstance(low, int) else float(f"{value:.3g}") for value in spaced}
        )
        self._segment.sweep(name, values, lambda points: self._plot(name, points))

    def _plot(self, name: str, points: list[SweepPoint]) -> None:
        self.swept = name
        self.points = points
        if self.canvas is None and points:
            from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
            from matplotlib.figure import Figure

            self.canvas = FigureCanvasQTAgg(Figure(layout="constrained"))
            self.canvas.mpl_connect("button_press_event", self._take_value)
            self._layout.insertWidget(2, self.canvas, stretch=100)
        if self.canvas is not None:
            self.canvas.setVisible(bool(points))
        if not points:
            return
        values, *columns = zip(*points, strict=True)
        curves = {
            title: curve
            for title, curve in zip(("instances", "seconds", "AP50"), columns, strict=True)
            if curve[0] is not None
        }
        self._marked = getattr(self._context.document.pane.choices.settings, name, values[0])
        paper = self.palette().base().color().name()
        ink = self.palette().text().color().name()
        self.canvas.figure.clear()
        self.canvas.figure.set_facecolor(paper)
        for axes, (title, curve) in zip(
            self.canvas.figure.subplots(len(curves), sharex=True), curves.items(), strict=True
        ):
            axes.plot(values, curve, ".-", color="#2f6fed")
            axes.axvline(self._marked, color="#d92d20", linewidth=1)
            axes.set_facecolor(paper)
            axes.spines[:].set_color(ink)
            axes.set_ylabel(title, fontsize=8, color=ink)
            axes.set_ylim(0, max(curve) * 1.1 or 1)
            axes.tick_params(labelsize=7, colors=ink)
            axes.grid(alpha=0.3)
        metadata = SETTING_METADATA[name]
        axes.set_xlabel(
            f"{metadata.title} {metadata.unit and f'({metadata.unit})'}", fontsize=8, color=ink
        )
        self.canvas.draw_idle()

    def _take_value(self, event: Any) -> None:
        if event.xdata is not None:
            nearest = min(self.points, key=lambda point: abs(point.value - event.xdata))
            self._segment.set(self.swept, nearest.value)
