"""Segmenting files: one task a scan, run here one by one or on a Dask cluster."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from octoseg.errors import OctosegError, ScanError
from octoseg.formats.files import read, read_remarks, write
from octoseg.formats.scannet_writer import write_benchmark
from octoseg.labels.labels import stored_labels
from octoseg.models.catalogue import SHIPPED
from octoseg.models.choice import choose_model
from octoseg.progress import Progress, no_progress
from octoseg.safe_write import remove_leftovers

RUN = "run"  # the remark by which an output tells what made it
CONNECT_SECONDS = 10

Outcome = dict[str, Any]  # plain values: an "error", or a "report" and what else is worth telling


@dataclass(frozen=True)
class Options:
    model: str | None = None
    method: str | None = None
    variant: str | None = None
    changes: Mapping[str, Any] = field(default_factory=dict)
    box: tuple[float, ...] | None = None
    unit: str | None = None
    up: str | None = None
    device: str = "auto"
    backend: str = "auto"
    as_masks: bool = False  # in the ScanNet benchmark's format
    may_overwrite: bool = False
    resumes: bool = False
    wants_reports: bool = False


@dataclass(frozen=True)
class Task:
    sources: tuple[Path, ...]  # several are one scene
    destination: Path
    options: Options

    @property
    def fingerprint(self) -> str:
        """Of everything that decides the labels. It is written to files, so it is only a hash."""
        options = self.options
        files = [*self.sources, *([] if options.model in (None, *SHIPPED) else [options.model])]
        stamps = [(own.st_size, own.st_mtime_ns) for own in (Path(str(f)).stat() for f in files)]
        choices = [options.method, options.variant, options.changes, options.box]
        facts = [version("octoseg"), stamps, options.model in SHIPPED and options.model, *choices]
        text = json.dumps([*facts, options.unit, options.up], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:24]


def run_task(task: Task, progress: Progress = no_progress) -> Outcome:
    """A fault of this one scan is an outcome. Any other, such as a wrong model, is raised."""
    try:
        return _earlier_outcome(task) or _segment(task, progress)
    except ScanError as error:
        return {"error": str(error)}
    except MemoryError:
        return {"error": f"{task.sources[0]}: out of memory; lower memory_budget, or split it"}
    except OctosegError as error:
        if not str(error).startswith(task.sources[0].name):  # as when it lacks a model's colour
            raise
        return {"error": str(error)}
    except Exception as error:  # one odd scan must not cost the night's other thousand
        return {"error": f"{task.sources[0]}: something went wrong inside Octoseg: {error!r}"}


def run_here(
    tasks: Sequence[Task],
    watch: Callable[[str], AbstractContextManager[Progress]] = lambda _: nullcontext(no_progress),
) -> Iterator[tuple[Task, Outcome]]:
    for task in tasks:
        with watch(task.sources[0].name) as progress:
            outcome = run_task(task, progress)
        yield task, outcome


def run_on_cluster(tasks: Sequence[Task], address: str) -> Iterator[tuple[Task, Outcome]]:
    """As they finish. The workers must see the files under the same absolute paths."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError as error:
        raise OctosegError('--scheduler needs Dask: pip install "octoseg[cluster]"') from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OctosegError(f"{address}: no Dask scheduler answers there ({error})") from error
    with client:
        futures = {client.submit(_run_remotely, task, pure=False): task for task in tasks}
        for future in as_completed(futures, loop=client.loop):
            task = futures.pop(future)
            try:
                outcome = json.loads(future.result())
            except KilledWorker:
                outcome = {"error": f"{task.sources[0]}: every worker that tried it died"}
            if "fault" in outcome:
                raise OctosegError(outcome["fault"])
            yield task, outcome


def _run_remotely(task: Task) -> str:
    try:
        return json.dumps(run_task(task))
    except OctosegError as error:
        return json.dumps({"fault": str(error)})


def _earlier_outcome(task: Task) -> Outcome | None:
    """Outputs appear whole or not at all, so one with this task's fingerprint is finished."""
    with suppress(ScanError, OSError):
        run = read_remarks(task.destination).get(RUN, {}) if task.options.resumes else {}
        if run and run["fingerprint"] == task.fingerprint:
            labels = stored_labels(read(task.destination)) if task.options.wants_reports else None
            report = labels.report() | run["report"] | {"seconds": {}} if labels else None
            return {"skipped": True, "report": report}
    return None


def _segment(task: Task, progress: Progress) -> Outcome:
    options, destination = task.options, task.destination
    fingerprint = None
    with suppress(OSError):  # `read` names the cause
        fingerprint = task.fingerprint
    scan = read(task.sources, partial(progress, "reading"), unit=options.unit, up=options.up)
    model, why = (options.model, "") if options.model else choose_model(scan)
    progress("loading the model", 0)
    from octoseg.pipeline.segmenter import Segmenter

    segmenter = Segmenter(
        scan, model, options.method, options.device, options.backend, options.variant, options.box
    )
    result = segmenter.run(progress=progress, **options.changes)
    report = result.report()
    if options.as_masks:
        masks = segmenter.masks(**options.changes)
        report["masks"] = write_benchmark(masks, result.classes, len(scan), destination)
    else:
        del segmenter  # its cache is the larger part of the memory
        made_by = {name: report[name] for name in ("model", "method", "device", "settings")}
        write(
            scan,
            result,
            destination,
            overwrite_input=options.may_overwrite,
            remarks={RUN: {"fingerprint": fingerprint, "report": made_by}},
            tick=partial(progress, "writing"),
        )
        remove_leftovers(destination)
    return {
        "report": report,
        "why": why,
        "frame": str(scan.frame),
        "basis": scan.frame.basis,
        "hint": result.hint,
    }
