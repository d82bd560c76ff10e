"""Runs requests one after another off the GUI thread, and hands their values back on it."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import Any

from PySide6.QtCore import QObject, Signal

from octoseg.errors import Cancelled, OctosegError
from octoseg_app.jobs.request import Cancellation, Request
from octoseg_app.model.activity import Activity
from octoseg_app.model.pane import Side

REPORT_EVERY_SECONDS = 0.05
GRACE_SECONDS = 1.0  # from a request's start
REPLACEABLE = (Cancellation.WHEN_REPLACED, Cancellation.AFTER_GRACE)


@dataclass(eq=False)
class _Job:
    request: Request[Any]
    deliver: Callable[[Any], None] | None
    is_replaced: bool = False
    cancelled: threading.Event = field(default_factory=threading.Event)
    value: Any = None
    problem: str = ""


class Worker(QObject):
    """If synchronous, it has no thread: `submit` returns once the value has been delivered."""

    progressed = Signal(str, float)
    activity_changed = Signal()
    failed = Signal(str)
    cancelled = Signal()  # by the user
    # Qt queues these when they come from the worker's thread.
    _reported = Signal(object, str, float)
    _ended = Signal(object)

    def __init__(self, *, is_synchronous: bool = False) -> None:
        super().__init__()
        self._jobs: list[_Job] = []  # the first is running; only the GUI thread touches the list
        self._inbox: SimpleQueue[_Job | None] = SimpleQueue()
        self._reported.connect(self._pass_on_progress)
        self._ended.connect(self._finish)
        self._thread = threading.Thread(target=self._serve, name="engine", daemon=True)
        self._start: Callable[[_Job], None] = self._run if is_synchronous else self._inbox.put
        if not is_synchronous:
            self._thread.start()

    @property
    def is_busy(self) -> bool:
        """With something that the user waits for."""
        return any(not job.request.is_quiet for job in self._pending())

    @property
    def is_idle(self) -> bool:
        return not self._jobs

    def activity(self, side: Side | None = None) -> Activity:
        """Of all pending requests; with `side`, leaving out those for the other pane."""
        activity = Activity.IDLE
        for job in self._pending():
            if side is None or job.request.side in (side, None):
                activity |= job.request.activity
        return activity

    def submit[Value](
        self, request: Request[Value], deliver: Callable[[Value], None] | None = None
    ) -> None:
        """`deliver` gets the value on the GUI thread, unless the request fails or is cancelled."""
        for older in self._replaceable(request.activity, request.side):
            older.is_replaced = True
            policies = {older.request.cancellation, request.cancellation}
            if older is not self._jobs[0] or policies != {Cancellation.AFTER_GRACE}:
                older.cancelled.set()
        self._drop_cancelled()
        self._jobs.append(job := _Job(request, deliver))
        if len(self._jobs) == 1:
            self._start(job)
        self.activity_changed.emit()

    def withdraw(self, activity: Activity, side: Side | None = None) -> None:
        """Stop requests whose values are no longer wanted, as far as their policies allow."""
        self._cancel(self._replaceable(activity, side))

    def cancel(self) -> None:
        """What the Cancel button does."""
        self.cancelled.emit()
        self._cancel(
            job
            for job in self._pending()
            if not job.request.is_quiet and job.request.cancellation is not Cancellation.NEVER
        )

    def stop(self) -> None:
        """End the thread, whatever it is doing. `Permissions.can_close` says when that is safe."""
        for job in self._jobs:
            job.cancelled.set()
        self._jobs.clear()
        if self._thread.is_alive():
            self._inbox.put(None)
            self._thread.join()

    def _pending(self) -> list[_Job]:
        return [job for job in self._jobs if not job.cancelled.is_set()]

    def _replaceable(self, activity: Activity, side: Side | None) -> list[_Job]:
        return [
            job
            for job in self._pending()
            if job.request.activity in activity
            and side in (job.request.side, None)
            and job.request.cancellation in REPLACEABLE
        ]

    def _cancel(self, jobs: Iterable[_Job]) -> None:
        if jobs := list(jobs):
            for job in jobs:
                job.cancelled.set()
            self._drop_cancelled()
            self.activity_changed.emit()

    def _drop_cancelled(self) -> None:
        self._jobs[1:] = [job for job in self._jobs[1:] if not job.cancelled.is_set()]

    def _serve(self) -> None:
        while job := self._inbox.get():
            self._run(job)
            del job  # or it would keep its scan alive while the thread waits

    def _run(self, job: _Job) -> None:
        start = time.monotonic()
        last_stage = ""
        last_time = 0.0

        def progress(stage: str, done: float) -> None:
            nonlocal last_stage, last_time
            now = time.monotonic()
            if job.is_replaced and now - start > GRACE_SECONDS:
                job.cancelled.set()
            if job.cancelled.is_set():
                raise Cancelled
            if stage != last_stage or now - last_time > REPORT_EVERY_SECONDS:
                last_stage = stage
                last_time = now
                self._reported.emit(job, stage, done)

        try:
            job.value = job.request.run(progress)
        except Cancelled:
            job.cancelled.set()
        except OctosegError as error:
            job.problem = str(error)
        except MemoryError:
            job.problem = (
                "There is not enough memory for this scan. Close other programs, or split it."
            )
        except Exception as error:
            logging.getLogger(__name__).exception("%s failed", type(job.request).__name__)
            job.problem = f"Something went wrong inside Octoseg: {error!r}"
        self._ended.emit(job)

    def _pass_on_progress(self, job: _Job, stage: str, done: float) -> None:
        if not job.cancelled.is_set():
            self.progressed.emit(stage, done)

    def _finish(self, job: _Job) -> None:
        if job not in self._jobs:  # stopped meanwhile
            return
        self._jobs.remove(job)
        if self._jobs:
            self._start(self._jobs[0])
        if not job.cancelled.is_set():
            if job.problem:
                self.failed.emit(job.problem)
            elif job.deliver:
                job.deliver(job.value)
        self.activity_changed.emit()
