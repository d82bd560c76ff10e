"""Requests that write the user's work. Closing the window waits for them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from octoseg import exports
from octoseg.labels.labels import Labels
from octoseg.progress import Progress, Tick
from octoseg.project.project import Project
from octoseg.safe_write import make_folder
from octoseg.scan.scan import Scan
from octoseg_app.jobs.drafting import EarlyDraft, taken
from octoseg_app.jobs.request import Cancellation, Request
from octoseg_app.model.activity import Activity
from octoseg_app.model.cloud import Cloud
from octoseg_app.model.contents import Corrections
from octoseg_app.model.labelling import Labelling


@dataclass(frozen=True, eq=False, kw_only=True)
class TakeLabels(Request[tuple[Project, Corrections]]):
    """Into the project, as one step. Nothing else may touch the project meanwhile."""

    activity = Activity.SAVING
    cancellation = Cancellation.NEVER
    cloud: Cloud
    project: Project | Path  # or where to start one
    shown: Labelling | None
    chosen_model: str | None
    early_draft: EarlyDraft | None = None

    def run(self, progress: Progress) -> tuple[Project, Corrections]:
        progress("Saving", 0)
        project, corrections = self._claimed() or self._made(partial(progress, "Saving"))
        if self.shown is not None:
            project.remember(chosen_model=self.chosen_model)
        return project, corrections

    def _claimed(self) -> tuple[Project, Corrections] | None:
        draft = self.early_draft
        if draft is None or draft.cloud is not self.cloud or draft.shown is not self.shown:
            return None
        return draft.claim(self.project) if isinstance(self.project, Path) else None

    def _made(self, tick: Tick) -> tuple[Project, Corrections]:
        project = self.project
        if isinstance(project, Path):
            make_folder(project.parent)
            project = Project.create(project, self.cloud.scan)
        return project, taken(project, self.cloud, self.shown, tick)


@dataclass(frozen=True, eq=False, kw_only=True)
class Export(Request[None]):
    activity = Activity.EXPORTING
    cancellation = Cancellation.BY_USER
    scan: Scan
    labels: Labels
    path: Path
    options: Mapping[str, Any]  # the keywords of `exports.export`

    def run(self, progress: Progress) -> None:
        tick = partial(progress, f"Writing {self.path.name}")
        tick(0)
        exports.export(self.scan, self.labels, self.path, tick=tick, **self.options)
