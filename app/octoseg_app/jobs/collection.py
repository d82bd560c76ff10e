"""Requests about a collection: listing it, making a scan ready, labelling and exporting the lot."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from octoseg.collection.collection import Collection, Member, state_of
from octoseg.collection.export import DatasetOptions, export_collection
from octoseg.collection.labelling import label_project, label_unreviewed
from octoseg.errors import OctosegError
from octoseg.labels.checks import Suspect, check_instances
from octoseg.labels.labels import Labels
from octoseg.pipeline.run_spec import RunSpec
from octoseg.progress import Progress
from octoseg.project.project import Project
from octoseg.project.summary import Summary
from octoseg.registry import shipped_models
from octoseg.scan.scan import Scan
from octoseg_app.jobs.models import copy_model
from octoseg_app.jobs.opening import Opened, prepared
from octoseg_app.jobs.request import Cancellation, Request
from octoseg_app.model.activity import Activity
from octoseg_app.model.cloud import Cloud
from octoseg_app.model.contents import Corrections


class Listed(NamedTuple):
    collection: Collection
    first: int  # the member to show


@dataclass(frozen=True, eq=False, kw_only=True)
class ListCollection(Request[Listed]):
    """It starts at `chosen`, a scan or project; or else at the first that is not reviewed."""

    activity = Activity.OPENING
    folder: Path
    chosen: Path | None

    def run(self, progress: Progress) -> Listed:
        progress(f"Listing {self.folder.name}", 0)
        collection = Collection(self.folder)
        for index, member in enumerate(collection.members):
            if self.chosen:
                is_first = self.chosen.absolute() in (member.scan, member.project)
            else:
                is_first = state_of(_summary_of(member)) != "reviewed"
            if is_first:
                return Listed(collection, index)
        return Listed(collection, first=0)


@dataclass(frozen=True, eq=False, kw_only=True)
class Summarize(Request[dict[int, Summary | None]]):
    activity = Activity.SUMMARIZING
    is_quiet = True
    members: Sequence[Member]
    indices: Sequence[int]

    def run(self, progress: Progress) -> dict[int, Summary | None]:
        return {index: _summary_of(self.members[index]) for index in self.indices}


class Ready(NamedTuple):
    opened: Opened | None
    problem: str = ""  # with `opened`, it only kept the model from labelling the scan


@dataclass(frozen=True, eq=False, kw_only=True)
class PrepareMember(Request[Ready]):
    """Opens its project, and labels it if it is new. A fault waits until the user gets there."""

    activity = Activity.OPENING
    member: Member
    spec: RunSpec
    delay: float = 0.0  # seconds, in which the scan just opened has the cores for its picture

    def run(self, progress: Progress) -> Ready:
        time.sleep(self.delay)
        try:
            project = self.member.open(tick=lambda done: progress("Reading", done))
        except OctosegError as error:
            return Ready(opened=None, problem=str(error))
        try:
            problem = ""
            try:
                if project.undo_title is None and project.redo_title is None:
                    label_project(project, self.spec, progress)
            except OctosegError as error:
                problem = str(error)
            opened = prepared(project.scan, project.live_labels, progress)
            _ = opened.cloud.blocks
            return Ready(replace(opened, project=project), problem)
        except BaseException:
            project.close()
            raise


@dataclass(frozen=True, eq=False, kw_only=True)
class CheckInstances(Request[list[Suspect]]):
    activity = Activity.CHECKING
    scan: Scan
    labels: Labels

    def run(self, progress: Progress) -> list[Suspect]:
        progress("Checking the instances", 0)
        return check_instances(self.scan, self.labels)


@dataclass(frozen=True, eq=False, kw_only=True)
class LabelOpenScan(Request[tuple[str | None, Corrections]]):
    """Also gives the model as the collection names it: a file is first copied there."""

    activity = Activity.SAVING
    cancellation = Cancellation.NEVER
    folder: Path
    project: Project
    cloud: Cloud
    shown: Corrections | None
    spec: RunSpec

    def run(self, progress: Progress) -> tuple[str | None, Corrections]:
        progress("Labelling", 0)
        model = self.spec.model
        spec = self.spec
        if model is not None and model not in shipped_models():
            path = Path(model)
            if path.parent != self.folder:
                path = copy_model(path, library=self.folder, name=path.stem)
            model = path.name
            spec = replace(spec, model=str(path))
        label_project(self.project, spec, progress)
        return model, Corrections.of(self.cloud, self.project.live_labels, earlier=self.shown)


@dataclass(frozen=True, eq=False, kw_only=True)
class LabelOthers(Request[list[str]]):
    """Gives a fault, or nothing, for each scan that was not wholly reviewed."""

    activity = Activity.LABELLING
    cancellation = Cancellation.BY_USER
    collection: Collection
    members: list[Member]
    spec: RunSpec

    def run(self, progress: Progress) -> list[str]:
        outcomes = label_unreviewed(self.collection, self.spec, self.members, progress)
        return [str(fault or "") for _, fault in outcomes]


class ExportTally(NamedTuple):
    statuses: Counter[str]
    first_error: str


@dataclass(frozen=True, eq=False, kw_only=True)
class ExportCollection(Request[ExportTally]):
    activity = Activity.EXPORTING
    cancellation = Cancellation.BY_USER
    collection: Collection
    folder: Path
    options: DatasetOptions

    def run(self, progress: Progress) -> ExportTally:
        outcomes = list(export_collection(self.collection, self.folder, self.options, progress))
        errors = (outcome.error for outcome in outcomes if outcome.error)
        return ExportTally(Counter(outcome.status for outcome in outcomes), next(errors, ""))


def _summary_of(member: Member) -> Summary | None:
    with suppress(OctosegError):  # opening it will say why
        return member.summary()
    return None
