"""A model's labels for a collection's scans, wherever the user has not reviewed them."""

from collections.abc import Iterator
from dataclasses import replace

from octoseg.collection.collection import Collection, Member, state_of
from octoseg.errors import OctosegError, ProjectError, ScanError, SchemaError
from octoseg.pipeline.run_spec import RunSpec
from octoseg.progress import Progress, no_progress
from octoseg.project.project import Project


def label_project(project: Project, spec: RunSpec, progress: Progress = no_progress) -> None:
    """One undo step."""
    from octoseg.pipeline.segmenter import Segmenter

    segmenter = Segmenter.from_spec(project.scan, spec)
    project.accept(segmenter.run(progress=progress, **spec.changes))
    project.remember(chosen_model=spec.model)


def label_unreviewed(
    collection: Collection,
    spec: RunSpec,
    members: list[Member] | None = None,
    progress: Progress = no_progress,
) -> Iterator[tuple[Member, OctosegError | None]]:
    """Each scan that is not wholly reviewed, with the fault that stopped it, if any."""
    spec = replace(spec, model=spec.model or collection.model)
    members = collection.members if members is None else members
    for index, member in enumerate(members):
        progress(member.name, index / len(members))

        def tick(stage: str, done: float, index: int = index, name: str = member.name) -> None:
            progress(name, (index + done) / len(members))

        fault = None
        try:
            if state_of(member.summary()) == "reviewed":
                continue
            with member.open() as project:
                label_project(project, spec, progress=tick)
        except (ScanError, ProjectError, SchemaError) as error:
            fault = error
        yield member, fault
