"""The status bar: what was done last, or the running stage with its progress and Cancel."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QPushButton, QStatusBar

from octoseg.wording import counted
from octoseg_app.controllers.context import Context
from octoseg_app.ui.viewport.tools.registry import GESTURES
from octoseg_app.ui.widgets import plain_label

STEPS = 1000
REDRAW_MS = 150  # each redraw composes the 3D view too, which takes a core from the engine
FIRST_REDRAW_MS = 600  # so a quick run needs none


class Status(QStatusBar):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._remark = ""
        self._selected = 0  # points
        self._progress = ("Starting", 0.0)
        self._redraw = QTimer(self, singleShot=True)
        self._redraw.timeout.connect(self._show_progress)
        self.bar = QProgressBar(maximum=STEPS, textVisible=False)
        self.cancel = QPushButton("Cancel")
        self.bar.setFixedSize(220, 12)
        self.readout = plain_label()
        self.readout.setWordWrap(False)
        self.addPermanentWidget(self.readout)
        self.addPermanentWidget(self.bar)
        self.addPermanentWidget(self.cancel)
        # Always as tall as with the button, so that the view keeps its size.
        self.setFixedHeight(self.sizeHint().height())
        self.cancel.clicked.connect(context.worker.cancel)
        context.worker.progressed.connect(self._note_progress)
        context.worker.activity_changed.connect(self._follow_worker)
        context.notifier.reported.connect(self._remember)
        context.changes.tool.connect(
            lambda: self._remember(GESTURES[context.workspace.tool].advice)
        )
        context.changes.points.connect(self._count_points)
        self._follow_worker()

    def _count_points(self) -> None:
        if count := len(self._context.document.selection):
            self._remember(f"{counted(count, 'point')} selected")
        elif self._remark.startswith(counted(self._selected, "point")):  # it is about those
            self._remember("")
        self._selected = count

    def _remember(self, remark: str) -> None:
        self._remark = remark
        self.showMessage(remark)

    def _note_progress(self, stage: str, done: float) -> None:
        self._progress = (stage, done)
        if self._context.worker.is_busy and not self._redraw.isActive():
            self._redraw.start(REDRAW_MS)

    def _show_progress(self) -> None:
        stage, done = self._progress
        if self.currentMessage() != f"{stage}…":
            self.showMessage(f"{stage}…")
        self.bar.setValue(round(done * STEPS))

    def _follow_worker(self) -> None:
        is_busy = self._context.worker.is_busy
        if is_busy and self.bar.isHidden():
            self._progress = ("Starting", 0)
            self._show_progress()
            self._redraw.start(FIRST_REDRAW_MS)
        self.bar.setVisible(is_busy)
        self.cancel.setVisible(is_busy)
        if not is_busy:
            self._redraw.stop()
            self.showMessage(self._remark)
