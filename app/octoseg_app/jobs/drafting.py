"""A large scan's draft, made in the background, so that the first edit need not wait for it."""

import threading
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from octoseg.errors import OctosegError
from octoseg.progress import Progress, Tick
from octoseg.project.project import Project
from octoseg.project.store import SUFFIX
from octoseg.safe_write import make_folder, remove_leftovers, staging_folder
from octoseg_app.jobs.request import Cancellation, Request
from octoseg_app.model.activity import Activity
from octoseg_app.model.cloud import Cloud
from octoseg_app.model.contents import Corrections
from octoseg_app.model.labelling import Labelling


class EarlyDraft:
    """It lies in a hidden folder until it is claimed, so nobody is offered it as earlier work."""

    def __init__(self, cloud: Cloud, shown: Labelling | None, folder: Path) -> None:
        self.cloud = cloud
        self.shown = shown
        self._folder = folder
        self._lock = threading.Lock()  # one worker makes it, and another claims it
        self._cleanup = ExitStack()
        self._made: tuple[Project, Corrections] | None = None
        self._is_over = False

    def make(self, tick: Tick) -> None:
        with self._lock, ExitStack() as cleanup:
            if self._is_over:
                return
            make_folder(self._folder)
            remove_leftovers(self._folder)
            hidden = cleanup.enter_context(staging_folder(self._folder))
            project = Project.create(hidden / f"draft{SUFFIX}", self.cloud.scan)
            cleanup.callback(lambda: project.close() if project.path.parent == hidden else None)
            self._made = project, taken(project, self.cloud, self.shown, tick)
            self._cleanup = cleanup.pop_all()

    def claim(self, path: Path) -> tuple[Project, Corrections] | None:
        """Moves it there, once it is finished. None if it was not begun, or has failed."""
        try:
            with self._lock:
                self._is_over = True
                if self._made:
                    self._made[0].move_to(path)
                return self._made
        finally:
            self.discard()

    def discard(self) -> None:
        with self._lock:
            self._is_over = True
            self._made = None
            self._cleanup.close()


def taken(project: Project, cloud: Cloud, shown: Labelling | None, tick: Tick) -> Corrections:
    """The project's labels, once it has taken those on show."""
    if shown is not None:
        project.accept(shown.labels, tick)
    run = shown.run if shown else None
    return Corrections.of(cloud, project.live_labels, earlier=shown, run=run)


@dataclass(frozen=True, eq=False, kw_only=True)
class MakeDraft(Request[None]):
    activity = Activity.DRAFTING
    is_quiet = True
    draft: EarlyDraft

    def run(self, progress: Progress) -> None:
        with suppress(OctosegError, MemoryError):  # a first edit will try again, and say why
            self.draft.make(lambda done: progress("Saving", done))


@dataclass(frozen=True, eq=False, kw_only=True)
class DiscardDraft(Request[None]):
    activity = Activity.FREEING
    cancellation = Cancellation.NEVER
    is_quiet = True
    draft: EarlyDraft

    def run(self, progress: Progress) -> None:
        self.draft.discard()
