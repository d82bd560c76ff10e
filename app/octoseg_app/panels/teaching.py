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

from octoseg_app import dialogs
from octoseg_app.panels.widgets import fill_table, fit_height, plain_label, scrolling, style_as_list
from octoseg_app.state.session import Session
from octoseg_app.state.teaching import Teaching

ADVICE = "Makes a new model from what you have edited or accepted. You can work on meanwhile."
NOTHING_YET = "Edit or accept some instances first. The model then learns from those."
LOSS, SCORE = QColor("#3d8bff"), QColor("#2fb35a")


class CurvePlot(QWidget):
    def __init__(self, teaching: Teaching) -> None:
        super().__init__()
        self._teaching = teaching
        self.setFixedHeight(6 * self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        curve, line = self._teaching.curve, self.fontMetrics().height()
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
                        area.bottomLeft() + QPointF(done * area.width(), -own / top * area.height())
                        for done, own in points[:: len(points) // 400 + 1]
                    ]
                    painter.drawPolyline(spots)
                    painter.drawEllipse(spots[-1], 1.5, 1.5)


class TeachingPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._teaching = session, session.teaching
        teaching, self._shown = session.teaching, object()
        self.note, self.name = plain_label(is_faint=True), QLineEdit(maxLength=60)
        self.minutes = QDoubleSpinBox(minimum=0.1, maximum=1440, decimals=1, suffix=" minutes")
        self.minutes.setValue(teaching.minutes)
        self.add, self.drop, self.others = QPushButton("Add…"), QPushButton("Clear"), plain_label()
        self.add.setToolTip("Learn from other projects or labelled scans as well")
        self.start = QPushButton()
        self.plot, self.scores, self.summary = (
            CurvePlot(teaching),
            QTableWidget(0, 3),
            plain_label(),
        )
        self.scores.setHorizontalHeaderLabels(["Score", "Old", "New"])
        style_as_list(self.scores, stretch_column=0)
        self.compare = QPushButton("Compare old | new")
        self.keep_old, self.keep_new = QPushButton("Keep the old"), QPushButton("Use the new")

        more, form = QHBoxLayout(), QFormLayout(verticalSpacing=3)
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
        self.drop.clicked.connect(self._drop_others)
        self.start.clicked.connect(
            lambda: teaching.worker.cancel() if teaching.worker.is_busy else teaching.start()
        )
        self.compare.clicked.connect(teaching.compare)
        for button, pane in zip((self.keep_old, self.keep_new), session.panes, strict=True):
            button.clicked.connect(lambda _=False, pane=pane: session.comparing.keep(pane))
        for signal in (teaching.changed, session.worker.busy_changed, session.choices_changed):
            signal.connect(self._follow_session)

    def _add_others(self) -> None:
        chosen = dialogs.ask_for_scans(self, "Other projects or labelled scans")
        self._teaching.others = list(dict.fromkeys([*self._teaching.others, *chosen]))
        self._follow_session()

    def _drop_others(self) -> None:
        self._teaching.others = []
        self._follow_session()

    def _follow_session(self) -> None:
        teaching, outcome = self._teaching, self._teaching.outcome
        is_running, curve = teaching.worker.is_busy, teaching.curve
        is_comparing = [pane.model for pane in self._session.panes if pane.cloud] == (
            outcome and [outcome.old, str(outcome.new)]
        )
        done = f"Teaching: {curve.loss[-1][0]:.0%} done." if curve.loss else "Reading your labels…"
        self.note.setText(done if is_running else ADVICE if teaching.can_start else NOTHING_YET)
        self.name.setPlaceholderText(teaching.usual_name)
        self.others.setText(", ".join(path.name for path in teaching.others))
        self.start.setText("Cancel" if is_running else "Teach")
        self.start.setEnabled(teaching.can_start or is_running)
        self.drop.setEnabled(bool(teaching.others))
        for part, is_shown in (
            (self.others, teaching.others),
            (self.plot, curve.loss),
            (self.summary, outcome),
            (self.scores, outcome and outcome.scores),
            (self.compare, outcome and not is_comparing),
            (self.keep_old, outcome and is_comparing),
            (self.keep_new, outcome and is_comparing),
        ):
            part.setVisible(bool(is_shown))
        self.plot.update()
        if outcome and outcome is not self._shown:
            self._shown = outcome
            self.summary.setText("\n".join([f"Saved as {outcome.new.stem}", *outcome.summary]))
            rows = [
                (name, f"{old:.2f}", f"{new:.2f}") for name, (old, new) in outcome.scores.items()
            ]
            fill_table(self.scores, rows)
            fit_height(self.scores, most_rows=4)
            QTimer.singleShot(
                50, self, lambda: self._scroll.ensureWidgetVisible(self.scores, 0, 60)
            )
