"""Input that comes while a click's selection is still being worked out."""

from collections import deque
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt

from octoseg_app.jobs.worker import Worker
from octoseg_app.model.activity import Activity
from octoseg_app.model.changes import Changes

Input = Callable[[], object]


class InputQueue(QObject):
    """An edit waits for the selection that it is meant for, and later input keeps its order."""

    def __init__(self, worker: Worker, changes: Changes) -> None:
        super().__init__()
        self._worker = worker
        self._waiting: deque[Input] = deque()
        # Queued, since an edit starts jobs of its own before it is complete.
        worker.activity_changed.connect(self._go_on, Qt.ConnectionType.QueuedConnection)
        for signal in (worker.failed, worker.cancelled, changes.document):
            signal.connect(self._drop)

    @property
    def is_selecting(self) -> bool:
        return bool(self._worker.activity() & Activity.SELECTING)

    def edit(self, run: Input) -> None:
        if self.is_selecting:
            self._waiting.append(run)
        else:
            self.in_turn(run)

    def in_turn(self, run: Input) -> None:
        if self._waiting:
            self._waiting.append(run)
        else:
            run()

    def _go_on(self) -> None:
        """The first edit of a scan makes its draft, and is complete only once that is saved."""
        blocking = Activity.SELECTING | Activity.SAVING
        while self._waiting and not self._worker.activity() & blocking:
            self._waiting.popleft()()

    def _drop(self) -> None:
        self._waiting.clear()
