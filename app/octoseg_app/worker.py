"""The one thread that runs the engine. Jobs take snapshots and return values."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from octoseg.errors import Cancelled, OctosegError
from octoseg.progress import Progress

REPORT_EVERY = 0.05  # seconds


@dataclass(eq=False)
class Job:
    kind: str  # a newer job of the same kind replaces this one
    work: Callable[[Progress], Any]  # on the worker thread
    deliver: Callable[[Any], None]  # on the GUI thread, unless cancelled
    is_quiet: bool = False  # shows no progress
    is_precious: bool = False  # only the user's Cancel stops it: not a newer job, not closing
    is_firm: bool = False  # not even that
    grace: float = 0  # seconds from its start within which it may finish though replaced
    is_replaced: bool = False
    cancelled: threading.Event = field(default_factory=threading.Event)


class Worker(QObject):
    progressed = Signal(str, float)
    busy_changed = Signal()
    failed = Signal(str)
    _reported = Signal(object, str, float)
    _ended = Signal(object, object, str)

    def __init__(self) -> None:
        super().__init__()
        self._jobs: list[Job] = []  # the first is running; only the GUI thread touches the list
        self._inbox: SimpleQueue[Job | None] = SimpleQueue()
        self._reported.connect(self._pass_on_progress, Qt.ConnectionType.QueuedConnection)
        self._ended.connect(self._finish, Qt.ConnectionType.QueuedConnection)
        self._thread = threading.Thread(target=self._serve, name="engine", daemon=True)
        self._thread.start()

    @property
    def is_busy(self) -> bool:
        return any(not job.is_quiet and not job.cancelled.is_set() for job in self._jobs)

    @property
    def is_idle(self) -> bool:
        return not self._jobs

    def is_doing(self, kind: str) -> bool:
        return any(job.kind == kind and not job.cancelled.is_set() for job in self._jobs)

    def submit(self, job: Job) -> None:
        for older in self._jobs:
            if older.kind == job.kind and not older.is_precious:
                older.is_replaced = True
                if older is not self._jobs[0] or not (job.grace and older.grace):
                    older.cancelled.set()
        self._drop_cancelled()
        self._jobs.append(job)
        if len(self._jobs) == 1:
            self._inbox.put(job)
        self.busy_changed.emit()

    def cancel(self, kind: str | None = None, spare_precious: bool = False) -> None:
        """Stop the jobs of one kind, or all that show progress."""
        was_waiting = self._pending()
        for job in self._jobs:
            is_meant = job.kind == kind if kind else not job.is_quiet
            if is_meant and not job.is_firm and not (spare_precious and job.is_precious):
                job.cancelled.set()
        self._drop_cancelled()
        if was_waiting != self._pending():
            self.busy_changed.emit()

    def _pending(self) -> int:
        return sum(not job.cancelled.is_set() for job in self._jobs)

    def _drop_cancelled(self) -> None:
        self._jobs[1:] = [job for job in self._jobs[1:] if not job.cancelled.is_set()]

    def stop(self) -> None:
        """End the thread. Wait until no precious job is left before calling this."""
        for job in self._jobs:
            job.cancelled.set()
        self._jobs.clear()
        self._inbox.put(None)
        self._thread.join()

    def _serve(self) -> None:
        while job := self._inbox.get():
            self._run(job)
            del job  # or it would keep its scan alive while the thread waits

    def _run(self, job: Job) -> None:
        last_stage, last_time, start = "", 0.0, time.monotonic()

        def progress(stage: str, done: float) -> None:
            nonlocal last_stage, last_time
            if job.is_replaced and time.monotonic() - start > job.grace:
                job.cancelled.set()
            if job.cancelled.is_set():
                raise Cancelled
            if stage != last_stage or time.monotonic() - last_time > REPORT_EVERY:
                last_stage, last_time = stage, time.monotonic()
                self._reported.emit(job, stage, done)

        value, problem = None, ""
        try:
            value = job.work(progress)
        except Cancelled:
            pass
        except OctosegError as error:
            problem = str(error)
        except MemoryError:
            problem = "There is not enough memory for this scan. Close other programs, or split it."
        except Exception as error:
            logging.getLogger(__name__).exception("%s failed", job.kind)
            problem = f"Something went wrong inside Octoseg: {error!r}"
        self._ended.emit(job, [value], problem)  # in a list, or Qt would convert some types

    def _pass_on_progress(self, job: Job, stage: str, done: float) -> None:
        if not job.cancelled.is_set():
            self.progressed.emit(stage, done)

    def _finish(self, job: Job, values: list[Any], problem: str) -> None:
        if job not in self._jobs:  # stopped meanwhile
            return
        self._jobs.remove(job)
        if self._jobs:
            self._inbox.put(self._jobs[0])
        if not job.cancelled.is_set():
            if problem:
                self.failed.emit(problem)
            else:
                job.deliver(values[0])
        self.busy_changed.emit()
