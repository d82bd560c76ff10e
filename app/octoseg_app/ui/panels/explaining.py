"""Why the result is as it is: each class's scaling, each stage's time, and the votes."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QTableWidget, QVBoxLayout, QWidget

from octoseg_app.controllers.context import Context
from octoseg_app.controllers.scaling import ScalingController
from octoseg_app.jobs.segmenting import STAGE_TITLES
from octoseg_app.ui.panels.size_chart import SizeChart
from octoseg_app.ui.widgets import (
    fill_table,
    fit_height,
    plain_label,
    scrolling,
    slider,
    style_as_list,
)


class StageBars(QWidget):
    """Bright for the stages that the last change reran; pale for those that it reused."""

    def __init__(self) -> None:
        super().__init__()
        self.seconds: dict[str, float] = {}
        self.rerun: set[str] = set()
        self.setFixedHeight(len(STAGE_TITLES) * self.fontMetrics().height())
        self.setToolTip("Pale stages were reused from the run before")

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics = self.fontMetrics()
        longest = max(self.seconds.values(), default=0) or 1
        left = max(map(metrics.horizontalAdvance, STAGE_TITLES.values())) + 8
        line = metrics.height()
        room = self.width() - left - metrics.horizontalAdvance(" 00,000 ms")
        with QPainter(self) as painter:
            for row, (stage, title) in enumerate(STAGE_TITLES.items()):
                seconds = self.seconds.get(stage, 0)
                area = QRectF(0, row * line, self.width(), line)
                painter.drawText(area, Qt.AlignmentFlag.AlignLeft, title)
                painter.drawText(area, Qt.AlignmentFlag.AlignRight, f"{seconds * 1000:,.0f} ms")
                color = QColor(47, 111, 237, 255 if stage in self.rerun else 80)
                painter.fillRect(
                    QRectF(left, row * line + 3, max(room * seconds / longest, 1), line - 6), color
                )


class Explaining(QWidget):
    def __init__(self, context: Context, scaling: ScalingController) -> None:
        super().__init__()
        self._context = context
        self.table = QTableWidget(0, 5)
        self.bars = StageBars()
        self.chart = SizeChart(context, scaling)
        self.table.setHorizontalHeaderLabels(["Class", "Voxels", "Level", "Scaled", "Radius"])
        style_as_list(self.table, stretch_column=0)
        self.cap_note = plain_label(
            "* Held down by the size of the class's objects.", is_faint=True
        )
        self.shift = slider(100)
        self.shift.setToolTip("Move each point to where it thinks its object's centre is")
        self.shift.valueChanged.connect(
            lambda step: context.document.change_look(vote_shift=step / 100)
        )
        self.buttons = QGridLayout()
        self.buttons.setSpacing(3)

        votes = QHBoxLayout()
        layout = QVBoxLayout(inner := QWidget())
        layout.setContentsMargins(0, 0, 4, 0)
        for widget in (QLabel("Points"), self.shift, QLabel("Votes")):
            votes.addWidget(widget)
        layout.addLayout(self.buttons)
        layout.addLayout(votes)
        for part in (self.chart, self.table, self.cap_note, self.bars):
            layout.addWidget(part)
        layout.addStretch()
        QVBoxLayout(self).addWidget(scrolling(inner))
        context.changes.labels.connect(self._refresh)
        # Tools work on the points' true places.
        for signal in (context.changes.document, context.changes.tool):
            signal.connect(lambda: self.shift.setValue(0))

    def _refresh(self) -> None:
        labelling = self._context.document.labelling
        if labelling is None or labelling.run is None:
            return
        result = labelling.run.result
        rows = [row for row in result.scaling if row.voxels]
        fill_table(
            self.table,
            [
                (
                    result.classes[row.semantic],
                    f"{row.voxels:,}",
                    f"{'*' * row.is_capped} {row.level}",
                    f"{row.cells:,}",
                    f"{row.radius:.2g} m",
                )
                for row in rows
            ],
        )
        fit_height(self.table, most_rows=8)
        self.cap_note.setVisible(any(row.is_capped for row in rows))
        if not labelling.is_preview:
            now = labelling.run.seconds
            before = self.bars.seconds
            self.bars.rerun = {stage for stage in now if now[stage] != before.get(stage)}
            self.bars.seconds = now
            self.bars.update()
