"""What is drawn flat over a view: its caption, a colour key, the scale and the tool's lines."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from octoseg_app.controllers.context import Context
from octoseg_app.model.appearance import (
    DIFFERENCE_COLORS,
    LEVEL_COLORS,
    PROGRESS_COLORS,
    SCORE_RAMP,
    ColorMode,
)
from octoseg_app.model.contents import Corrections, ModelRun
from octoseg_app.model.pane import Side
from octoseg_app.ui.viewport.canvas import Canvas
from octoseg_app.ui.viewport.measures import height_key, sketch_measures
from octoseg_app.ui.viewport.sketch import sketch_radius, sketch_scale
from octoseg_app.ui.viewport.tools.gesture import Note

SCORE_KEY = [(f"{step / 4:g}", SCORE_RAMP[step * 255 // 4]) for step in range(5)]
KEYS = {
    ColorMode.CONFIDENCE: SCORE_KEY,
    ColorMode.CLASS_SCORE: SCORE_KEY,
    ColorMode.LEVEL: list(zip(("not grouped", "1", "2", "3", "4+"), LEVEL_COLORS, strict=True)),
    ColorMode.DIFFERENCE: list(zip(("the same", "differs"), DIFFERENCE_COLORS, strict=True)),
    ColorMode.PROGRESS: list(
        zip(("unlabelled", "not reviewed", "reviewed"), PROGRESS_COLORS, strict=True)
    ),
}
CLICK_COLORS = QColor("#d92d20"), QColor("#12a150")  # off the object, and on it
SHADE = QColor(20, 23, 28, 215)
ACCENT = QColor("#4d8dff")
MARGIN = 8
LOW_PIXELS = 300  # in a lower view, the whole caption would hide the scan


class Overlay(QWidget):
    def __init__(
        self,
        canvas: Canvas,
        context: Context,
        side: Side,
        sketch_tool: Callable[[QPainterPath], list[Note]],
    ) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._context = context
        self._side = side
        self._sketch_tool = sketch_tool
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        context.changes.score.connect(self.update)
        context.changes.survey.connect(self.update)
        context.changes.clicks.connect(self.update)

    def caption(self) -> list[str]:
        pane = self._context.document.panes[self._side]
        labelling = pane.labelling
        if labelling is None:
            return []
        noun = "raw groups" if labelling.is_preview else "instances"
        facts = [f"{len(labelling.labels.instances):,} {noun}"]
        if isinstance(labelling, Corrections):
            facts.append(
                f"{len(labelling.labels.instances) - len(labelling.reviewed_ids):,} left to review"
            )
        elif labelling.run and not labelling.is_preview:
            facts.append(f"{sum(labelling.run.seconds.values()):.2f} s")
        title = labelling.describe()
        if self._context.document.appearance_of(pane).cells and isinstance(labelling, ModelRun):
            title = labelling.describe(omitted=("pyramid_thresholds",))  # the chart has them
            facts.append(f"{sum(row.cells for row in labelling.run.result.scaling):,} cells")
        if pane.ap50 is not None and self._context.document.cloud.has_true_instances:
            facts.append(f"AP50 {pane.ap50:.2f} against the file")
        elif pane.ap50 is not None and self._context.document.is_split:
            facts.append(f"AP50 {pane.ap50:.2f} on building blocks")
        name = f"{pane.side}:  " if self._context.document.is_split else ""
        return [name + title, " · ".join(facts)]

    def paintEvent(self, event: QPaintEvent) -> None:
        appearance = self._canvas.appearance
        document = self._context.workspace.document
        if appearance is None or document is None or self._context.workspace.load_preview:
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            caption = self.caption()[: 1 if self.height() < LOW_PIXELS else None]
            self._draw_lines(painter, caption, x=MARGIN, y=MARGIN)
            key = KEYS.get(appearance.mode) or height_key(appearance)
            if appearance.mode == ColorMode.CLASS and (labelling := appearance.labelling):
                entries = zip(
                    labelling.labels.classes,
                    labelling.class_colors,
                    labelling.class_sizes,
                    strict=True,
                )
                key = [(name, color) for name, color, size in entries if size]
            if key:
                self._draw_key(painter, appearance.mode, key)
            lines = QPainterPath()
            orbit = self._canvas.orbit
            notes = [
                *sketch_scale(lines, orbit),
                *sketch_radius(lines, orbit, appearance),
                *sketch_measures(lines, orbit, document, self._side),
                *self._sketch_tool(lines),
            ]
            for color, width in ((SHADE, 4), (QColor("white"), 1.5)):
                painter.strokePath(lines, QPen(color, width))
            for text, at in notes:
                self._draw_lines(painter, [text], x=int(at.x()), y=int(at.y()))
            self._draw_clicks(painter)
            if document.is_split and document.pane.side is self._side:
                painter.setPen(QPen(ACCENT, 4))
                painter.drawRect(self.rect())

    def _draw_clicks(self, painter: QPainter) -> None:
        document = self._context.document
        orbit = self._canvas.orbit
        for point, is_inside in document.selection.clicks:
            (x,), (y,), depth = orbit.project(document.cloud.points[[point]])
            if not orbit.is_ahead(depth)[0]:
                continue
            at = QPointF(x, y)
            painter.setPen(QPen(SHADE, 1.5))
            painter.setBrush(CLICK_COLORS[is_inside])
            painter.drawEllipse(at, 7, 7)
            painter.setPen(QPen(QColor("white"), 2))
            for arm in (QPointF(3, 0), QPointF(0, 3))[: 1 + is_inside]:
                painter.drawLine(at - arm, at + arm)
        painter.setBrush(Qt.BrushStyle.NoBrush)

    def _draw_lines(self, painter: QPainter, lines: Sequence[str], x: int, y: int) -> None:
        if lines:
            text = "\n".join(lines)
            flags = Qt.TextFlag.TextWordWrap
            area = painter.boundingRect(
                QRect(x + 6, y + 3, max(self.width() - x - 3 * MARGIN, 80), self.height()),
                flags,
                text,
            )
            painter.fillRect(area.adjusted(-6, -3, 6, 3), SHADE)
            painter.setPen(Qt.GlobalColor.white)
            painter.drawText(area, flags, text)

    def _draw_key(
        self, painter: QPainter, title: str, key: Sequence[tuple[str, Sequence[int]]]
    ) -> None:
        """A column in the lower left, which leaves the scale bar free in a narrow pane."""
        metrics = painter.fontMetrics()
        side = metrics.height()
        rows = [(title, None), *key]
        if len(rows) > (most := max(self.height() * 2 // 3 // side, 2)):
            rows[most - 1 :] = [(f"and {len(rows) - most + 1} more", None)]
        widest = min(max(metrics.horizontalAdvance(text) for text, _ in rows), self.width() // 2)
        top = self.height() - MARGIN - 3 - side * len(rows)
        area = QRect(MARGIN + 6, top, side + widest + 2, side * len(rows))
        painter.fillRect(area.adjusted(-6, -3, 6, 3), SHADE)
        painter.setPen(Qt.GlobalColor.white)
        for index, (text, color) in enumerate(rows):
            row = QRect(area.left(), top + index * side, area.width(), side)
            if color is not None:
                painter.fillRect(row.x(), row.y() + 2, side - 4, side - 4, QColor(*map(int, color)))
                row.setLeft(row.left() + side)
            painter.drawText(row, Qt.AlignmentFlag.AlignVCenter, text)
