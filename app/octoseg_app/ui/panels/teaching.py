"""Teaching the model from the user's corrections: setting it up, its curve, and its scores."""

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import (
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QTableWidget,
    QVBoxLayout,
    QWidget,
)

from octoseg_app.controllers.assembly import Controllers
from octoseg_app.controllers.context import Context
from octoseg_app.model.activity import Activity
from octoseg_app.model.pane import Side
from octoseg_app.model.teaching import Teaching
from octoseg_app.ui import dialogs
from octoseg_app.ui.widgets import fill_table, fit_height, plain_label, scrolling, style_as_list

ADVICE = "Makes a new model from what you have edited or accepted. You can work on meanwhile."
NOTHING_YET = "Edit or accept some instances first. The model then learns from those."
LOSS = QColor("#3d8bff")
SCORE = QColor("#2fb35a")


class CurvePlot(QWidget):
    def __init__(self, teaching: Teaching) -> None:
        super().__init__()
        self._teaching = teaching
        self.setFixedHeight(6 * self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        curve = self._teaching.curve
        line = self.fontMetrics().height()
        area = QRectF(self.rect()).adjusted(2, line + 4, -2, -2)
        highest = max((value for _, value in curve.loss), default=0) or 1
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(area, self.palette().base())
            for title, points, top, color, side in (
                ("Loss", curve.loss, highest, LOSS, Qt.AlignmentFlag.AlignLeft),
                ("IoU, held back", curve.score, 1, SCORE, Qt.AlignmentFlag.AlignRight),
            ):
                if points:
                    painter.setPen(QPen(color, 2))
                    painter.drawText(QRectF(self.rect()), side, f"{title} {points[-1][1]:.2f}")
                    spots = [
                        area.bottomLeft()
                        + QPointF(done * area.width(), -value / top * area.height())
                        for done, value in points[:: len(points) // 400 + 1]
                    ]
                    painter.drawPolyline(spots)
                    painter.drawEllipse(spots[-1], 1.5, 1.5)


class TeachingPanel(QWidget):
    def __init__(self, context: Context, controllers: Controllers) -> None:
        super().__init__()
        self._context = context
        self._teach = controllers.teach
        self._teaching = context.workspace.teaching
        teaching = context.workspace.teaching
        self._shown = object()
        self.note = plain_label(is_faint=True)
        self.name = QLineEdit(maxLength=60)
        self.minutes = QDoubleSpinBox(minimum=0.1, maximum=1440, decimals=1, suffix=" minutes")
        self.minutes.setValue(teaching.minutes)
        self.add = QPushButton("Add…")
        self.drop = QPushButton("Clear")
        self.others = plain_label()
        self.add.setToolTip("Learn from other projects or labelled scans as well")
        self.start = QPushButton()
        self.plot = CurvePlot(teaching)
        self.scores = QTableWidget(0, 3)
        self.summary = plain_label()
        self.scores.setHorizontalHeaderLabels(["Score", "Old", "New"])
        style_as_list(self.scores, stretch_column=0)
        self.compare = QPushButton("Compare old | new")
        self.keep_old = QPushButton("Keep the old")
        self.keep_new = QPushButton("Use the new")

        more = QHBoxLayout()
        form = QFormLayout(verticalSpacing=3)
        more.addWidget(self.add)
        more.addWidget(self.drop)
        form.addRow("Name", self.name)
        form.addRow("Time", self.minutes)
        form.addRow("More labels", more)
        column = QVBoxLayout(inner := QWidget())
        column.setContentsMargins(0, 0, 4, 0)
        column.addWidget(self.note)
        column.addLayout(form)
        for part in (self.others, self.start, self.plot, self.summary, self.scores):
            column.addWidget(part)
        column.addLayout(choices := QHBoxLayout())
        for button in (self.compare, self.keep_old, self.keep_new):
            choices.addWidget(button)
        column.addStretch()
        self._scroll = scrolling(inner)
        QVBoxLayout(self).addWidget(self._scroll)

        self.name.textChanged.connect(lambda text: setattr(teaching, "name", text))
        self.minutes.valueChanged.connect(lambda value: setattr(teaching, "minutes", value))
        self.add.clicked.connect(self._add_others)
        self.drop.clicked.connect(lambda: self._teach.learn_from([]))
        self.start.clicked.connect(self._start_or_cancel)
        self.compare.clicked.connect(controllers.compare.old_against_taught)
        self.keep_old.clicked.connect(lambda: controllers.compare.keep(Side.A))
        self.keep_new.clicked.connect(lambda: controllers.compare.keep(Side.B))
        changes = context.changes
        for signal in (changes.teaching, changes.choices, context.worker.activity_changed):
            signal.connect(self._refresh)

    def _add_others(self) -> None:
        chosen = dialogs.ask_for_scans(self, "Other projects or labelled scans")
        self._teach.learn_from([*self._teaching.others, *chosen])

    def _start_or_cancel(self) -> None:
        if Activity.TEACHING in self._context.activity:
            self._teach.cancel()
        else:
            self._teach.start()

    def _refresh(self) -> None:
        if not self._context.has_document:
            return
        document = self._context.document
        teaching = self._teaching
        taught = teaching.taught
        curve = teaching.curve
        is_running = Activity.TEACHING in self._context.activity
        models = [pane.model for pane in document.panes.values()]
        is_comparing = document.is_split and taught and models == [taught.base, str(taught.path)]
        done = f"Teaching: {curve.loss[-1][0]:.0%} done." if curve.loss else "Reading your labels…"
        self.note.setText(done if is_running else ADVICE if self._teach.can_start else NOTHING_YET)
        self.name.setPlaceholderText(self._teach.usual_name)
        self.others.setText(", ".join(path.name for path in teaching.others))
        self.start.setText("Cancel" if is_running else "Teach")
        self.start.setEnabled(self._teach.can_start or is_running)
        self.drop.setEnabled(bool(teaching.others))
        for part, is_shown in (
            (self.others, teaching.others),
            (self.plot, curve.loss),
            (self.summary, taught),
            (self.scores, taught and taught.scores),
            (self.compare, taught and not is_comparing),
            (self.keep_old, taught and is_comparing),
            (self.keep_new, taught and is_comparing),
        ):
            part.setVisible(bool(is_shown))
        self.plot.update()
        if taught and taught is not self._shown:
            self._shown = taught
            changes = " ".join([f"Saved as {taught.path.stem}.", *taught.changes])
            self.summary.setText(f"{' '.join(taught.verdict)}\n\n{changes}")
            rows = [
                (name, f"{old:.2f}", f"{new:.2f}") for name, (old, new) in taught.scores.items()
            ]
            fill_table(self.scores, rows)
            fit_height(self.scores, most_rows=4)
            QTimer.singleShot(
                50, self, lambda: self._scroll.ensureWidgetVisible(self.scores, 0, 60)
            )
