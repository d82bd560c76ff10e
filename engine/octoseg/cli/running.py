"""Running the tasks of `segment`, and telling how each went."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import typer

from octoseg.cli.common import progress_bar, tell
from octoseg.errors import ScanError
from octoseg.pipeline.batch import Task, TaskOutcome, run_here, run_on_cluster
from octoseg.survey.plan import run_batch


def run_tasks(
    tasks: list[Task], scheduler: str | None, *, separate: bool, redo: bool
) -> list[dict[str, Any]]:
    """A report for each task, in their order."""
    run = (
        partial(run_on_cluster, address=scheduler)
        if scheduler
        else partial(run_here, watch=progress_bar)
    )
    reports: dict[Path, dict[str, Any]] = {}
    for task, outcome in run_batch(tasks, run, tell, separate=separate, redo=redo):
        if "error" in outcome and len(tasks) == 1:
            raise ScanError(outcome["error"])
        _announce(task, outcome)
        content = {"error": outcome["error"]} if "error" in outcome else outcome["report"] or {}
        reports[task.destination] = {"scan": str(task.sources[0]), **content}
    return [reports[task.destination] for task in tasks]


def _announce(task: Task, outcome: TaskOutcome) -> None:
    if "error" in outcome:
        tell(f"octoseg: {outcome['error']}")
        return
    if outcome.get("skipped"):
        typer.echo(f"{task.destination}: already done")
        return
    name = task.sources[0].name
    report = outcome["report"]
    why = f" ({outcome['why']})" if outcome["why"] else ""
    if outcome["basis"] == "inferred":
        tell(f"{name}: taken as {outcome['frame']}; --unit and --up change that")
    tell(f"{name}: {report['model']} model{why} on {report['device']}")
    counts = Counter(instance["class"] for instance in report["instances"])
    found = ", ".join(f"{count:,} {class_name}" for class_name, count in counts.most_common())
    found = f"{report['masks']:,} masks" if "masks" in report else found or "no instances"
    typer.echo(f"{task.destination}: {found} in {sum(report['seconds'].values()):.2f} s")
    if outcome["hint"]:
        tell(outcome["hint"])
