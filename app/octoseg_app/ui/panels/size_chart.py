"""The classes' sizes as bars, with the pyramid's thresholds as lines to drag."""

import math
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QVBoxLayout, QWidget

from octoseg_app.controllers.context import Context
from octoseg_app.controllers.scaling import ScalingController
from octoseg_app.model.appearance import LEVEL_COLORS

MOST_CLASSES = 8
MARGIN = 1.6  # times the smallest and the largest value, which the axis goes beyond them
SHORTEST = 30  # the largest class over this is the least size that the axis makes room for
Align = Qt.AlignmentFlag


class Bar(NamedTuple):
    name: str
    voxels: int
    level: int
    cell: str
    is_capped: bool


class SizeBars(QWidget):
    def __init__(self, scaling: ScalingController) -> None:
        super().__init__()
        self._scaling = scaling
        self.rows: list[Bar] = []
        self.thresholds: list[int] = []
        self._span = (1.0, 10.0)
        self._dragged: int | None = None
        self.setCursor(Qt.CursorShape.SplitHCursor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setToolTip("A class goes up a level, to coarser cells, past each line. Drag one.")

    def refresh(self) -> None:
        pane = self._scaling.pane
        if pane.run is None or (settings := pane.choices.settings) is None:
            return
        result = pane.run.result
        largest = sorted(result.scaling, key=lambda row: -row.voxels)[:MOST_CLASSES]
        self.rows = [
            Bar(
                name=result.classes[row.semantic],
                voxels=row.voxels,
                level=row.level,
                cell=f"{row.level * result.settings.base_size:g} m",
                is_capped=row.is_capped,
            )
            for row in largest
            if row.voxels
        ]
        if self._dragged is None:  # or the axis would move under the mouse
            self.thresholds = list(settings.pyramid_thresholds)
            sizes = [row.voxels for row in self.rows] or [1]
            low = min([max(min(sizes), max(sizes) / SHORTEST), *self.thresholds])
            self._span = max(low / MARGIN, 1), max(sizes + self.thresholds) * MARGIN
        self.setFixedHeight((len(self.rows) + 2) * self._line + 4)
        self.update()

    def x_of(self, voxels: float) -> float:
        low, high = self._span
        area = self._plot_area()
        return area.left() + area.width() * max(math.log(voxels / low, high / low), 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self._plot_area()
        line = self._line
        text = self.palette().windowText().color()
        metrics = self.fontMetrics()
        with QPainter(self) as painter:
            painter.fillRect(area, self.palette().base())
            painter.drawText(QRectF(self.rect()), Align.AlignLeft, "Voxels in each class")
            painter.drawText(QRectF(self.rect()), Align.AlignRight, "Cell")
            for index, (name, voxels, level, cell, is_capped) in enumerate(self.rows):
                row = QRectF(0, area.top() + index * line, self.width(), line)
                length = max(self.x_of(voxels) - area.left(), 2)
                bar = QRectF(area.left(), row.top() + 2, length, line - 4)
                color = LEVEL_COLORS[min(level, len(LEVEL_COLORS) - 1)]
                painter.fillRect(bar, QColor(*color.tolist()))
                if is_capped:
                    painter.fillRect(bar, QBrush(text, Qt.BrushStyle.BDiagPattern))
                room = int(area.left()) - 4
                title = metrics.elidedText(name, Qt.TextElideMode.ElideRight, room)
                painter.drawText(row, Align.AlignVCenter, title)
                note = f"{cell} capped" if is_capped else cell
                painter.drawText(row, Align.AlignVCenter | Align.AlignRight, note)
            painter.setPen(QPen(text, 2))
            painter.setBrush(text)
            free_from = -math.inf
            for threshold in self.thresholds:
                x = self.x_of(threshold)
                painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom()))
                painter.drawRoundedRect(QRectF(x - 2, area.bottom() - 9, 4, 10), 2, 2)
                label = f"{threshold / 1000:g}k" if threshold >= 1000 else str(threshold)
                width = metrics.horizontalAdvance(label)
                left = max(x - width / 2, free_from)
                painter.drawText(QRectF(left, area.bottom() + 3, width + 2, line), label)
                free_from = left + width + 5

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Takes the nearest line, wherever the press is."""
        x = event.position().x()
        if not self.thresholds:
            self.thresholds = [1]
        gaps = [abs(self.x_of(threshold) - x) for threshold in self.thresholds]
        self._dragged = gaps.index(min(gaps))
        if min(gaps) > self._line / 2:
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragged is None:
            return
        low, high = self._span
        area = self._plot_area()
        share = min(max((event.position().x() - area.left()) / area.width(), 0), 1)
        value = max(round(float(f"{low * (high / low) ** share:.2g}")), 1)
        if value not in self.thresholds:
            self.thresholds[self._dragged] = value
            self.thresholds.sort()  # a line may pass another
            self._dragged = self.thresholds.index(value)
            self._scaling.set_thresholds(tuple(self.thresholds))
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._dragged = None
        self.refresh()

    @property
    def _line(self) -> int:
        return self.fontMetrics().height() + 1

    def _plot_area(self) -> QRectF:
        advance = self.fontMetrics().horizontalAdvance
        left = min(max((advance(row.name) for row in self.rows), default=0), self.width() // 3) + 8
        right = advance(" 0.00 m capped")
        return QRectF(left, self._line, self.width() - left - right, len(self.rows) * self._line)


class SizeChart(QWidget):
    def __init__(self, context: Context, scaling: ScalingController) -> None:
        super().__init__()
        self._context = context
        self._scaling = scaling
        self.bars = SizeBars(scaling)
        self.cap = QCheckBox()
        self.cap.setToolTip(
            "The cap stops a level where the class's objects would span too few cells, whatever "
            "the thresholds say. Without it, only the thresholds count, as in the paper."
        )
        self.cap.clicked.connect(scaling.set_cap)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(self.bars)
        layout.addWidget(self.cap)
        for signal in (
            context.changes.pane_filled,
            context.changes.labels,
            context.changes.choices,
        ):
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        self.bars.refresh()
        settings = self._scaling.pane.choices.settings
        is_overruled = any(row.is_capped for row in self.bars.rows)
        self.cap.setChecked(settings is not None and settings.cap_levels)
        self.cap.setText("Cap by object size" + (" (untick to lift)" if is_overruled else ""))
