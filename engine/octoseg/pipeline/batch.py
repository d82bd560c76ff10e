"""Segmenting files: one task a scan, run here one by one or on a Dask cluster."""

import json
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from octoseg import exports
from octoseg.errors import OctosegError, ScanError
from octoseg.formats.files import read, read_remarks
from octoseg.formats.provenance import fingerprint_of, is_untouched
from octoseg.formats.scannet_writer import write_benchmark
from octoseg.formats.streaming import read_in_chunks, streamable_count
from octoseg.frames.frame import Frame
from octoseg.inventory.options import DEFAULT_OPTIONS, InventoryOptions
from octoseg.inventory.scene import check_adjoining
from octoseg.labels.labels import Labels, merged_report, stored_labels
from octoseg.labels.schema import Schema
from octoseg.models.choice import choose_model
from octoseg.pipeline.run_spec import RunSpec
from octoseg.progress import Progress, no_progress
from octoseg.registry import shipped_models

RUN = "run"  # the remark by which an output tells what made it
MADE_BY = ("model", "method", "device", "settings")  # the part of a report that it keeps
CONNECT_SECONDS = 10
JOIN_ADVICE = "add --join if they are of one place, or give them one by one"

# Plain values: an "error", or a "report" and what else is worth telling.
TaskOutcome = dict[str, Any]
Work = Callable[[Any, Progress], TaskOutcome]  # what is done with a task


@dataclass(frozen=True, kw_only=True)
class Task:
    sources: tuple[Path, ...]  # several are one scene
    destination: Path
    spec: RunSpec
    schema: Schema | None = None
    inventory: InventoryOptions = DEFAULT_OPTIONS
    heights: bool = False
    must_adjoin: bool = False  # the sources were joined without being asked for
    unit: str | None = None
    up: str | None = None
    as_masks: bool = False  # in the ScanNet benchmark's format
    overwrite: bool = False  # whatever is there, even the input
    resumes: bool = False
    wants_report: bool = False
    survey: str | None = None  # stands for all the tiles whose ids it shares

    @property
    def title(self) -> str:
        return self.sources[0].name

    @property
    def may_need_appearance(self) -> bool:
        """Colour or intensity, which no shipped model reads."""
        return self.spec.model not in (None, *shipped_models())

    @property
    def needs_only_geometry(self) -> bool:
        """A LAZ output can take the input's other fields as they are compressed."""
        return self.destination.suffix.lower() == ".laz" or exports.is_inventory(self.destination)

    @property
    def fingerprint(self) -> str:
        """Of everything that decides the labels. It is written to files, so it is only a hash."""
        spec = self.spec
        is_file = spec.model not in (None, *shipped_models())
        polygons = self.inventory.polygons
        facts = {
            "version": version("octoseg"),
            "sources": list(map(stamp_of, self.sources)),
            "model": stamp_of(Path(str(spec.model))) if is_file else spec.model,
            "run": [spec.method, spec.variant, spec.changes, spec.box],
            "schema": repr(self.schema and self.schema.classes),
            "survey": self.survey,
            "frame": [self.unit, self.up],
            "inventory": [
                repr(self.inventory),
                polygons and stamp_of(Path(polygons)),
                self.heights,
            ],
        }
        return fingerprint_of(facts)

    def absolute(self) -> Self:
        """For a worker that stands in another folder."""
        model = self.spec.model
        if model is not None and model not in shipped_models():
            model = str(Path(model).absolute())
        return replace(
            self,
            sources=tuple(path.absolute() for path in self.sources),
            destination=self.destination.absolute(),
            spec=replace(self.spec, model=model),
        )


def run_task(task: Task, work: Work, progress: Progress = no_progress) -> TaskOutcome:
    """A fault of this one scan is an outcome. Any other, such as a wrong model, is raised."""
    try:
        return work(task, progress)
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
    work: Work,
    watch: Callable[[str], AbstractContextManager[Progress]],
) -> Iterator[tuple[Task, TaskOutcome]]:
    for task in tasks:
        with watch(task.title) as progress:
            outcome = run_task(task, work, progress)
        yield task, outcome


def run_on_cluster(
    tasks: Sequence[Task], work: Work, address: str
) -> Iterator[tuple[Task, TaskOutcome]]:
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
        futures = {
            client.submit(_run_remotely, task.absolute(), work, pure=False): task for task in tasks
        }
        for future in as_completed(futures, loop=client.loop):
            task = futures.pop(future)
            try:
                outcome = json.loads(future.result())
            except KilledWorker:
                outcome = {"error": f"{task.sources[0]}: every worker that tried it died"}
            if "fault" in outcome:
                raise OctosegError(outcome["fault"])
            yield task, outcome


def _run_remotely(task: Task, work: Work) -> str:
    try:
        return json.dumps(run_task(task, work))
    except OctosegError as error:
        return json.dumps({"fault": str(error)})


def stamp_of(path: Path) -> tuple[str, int, int]:
    """With the path, since tiles of two surveys may agree in name, size and time."""
    status = path.stat()
    return str(path.resolve()), status.st_size, status.st_mtime_ns


def earlier_outcome(task: Task) -> TaskOutcome | None:
    """An output with this task's fingerprint is finished, unless it has since been changed."""
    with suppress(ScanError, OSError):
        run = read_remarks(task.destination).get(RUN, {}) if task.resumes else {}
        if run and run["fingerprint"] == task.fingerprint and is_untouched(task.destination):
            found = _report_of(task.destination) if task.wants_report else None
            return {"skipped": True, "report": found and found | run["report"] | {"seconds": {}}}
    return None


def _report_of(path: Path) -> dict[str, Any] | None:
    scans = (chunk.scan_of(chunk.rows) for chunk in read_in_chunks(path))
    parts = map(stored_labels, scans if streamable_count(path) else [read(path)])
    reports = [labels.report() for labels in parts if labels]
    return merged_report(reports) if reports else None


def outcome_with(
    report: dict[str, Any], frame: Frame, why: str, hint: str | None = None
) -> TaskOutcome:
    return {"report": report, "why": why, "frame": str(frame), "basis": frame.basis, "hint": hint}


def segment_scan(task: Task, progress: Progress) -> TaskOutcome:
    if outcome := earlier_outcome(task):
        return outcome
    spec = task.spec
    fingerprint = None
    with suppress(OSError):  # `read` names the cause
        fingerprint = task.fingerprint
    scan = read(
        task.sources,
        partial(progress, "reading"),
        unit=task.unit,
        up=task.up,
        only_geometry=task.needs_only_geometry and not task.may_need_appearance,
    )
    scan.require_clear_frame()
    if task.must_adjoin:
        check_adjoining(scan, advice=JOIN_ADVICE)
    if not task.as_masks:
        exports.check_ahead(scan, task.destination, task.inventory, overwrite=task.overwrite)
    progress("loading the model", 0)
    with ThreadPoolExecutor(1) as beside:  # importing torch takes a second, and only one core
        centred = beside.submit(lambda: scan.local_points)
        from octoseg.pipeline.segmenter import Segmenter
    centred.result()
    model, why = (spec.model, "") if spec.model else choose_model(scan)
    segmenter = Segmenter.from_spec(scan, replace(spec, model=model))
    result = segmenter.run(progress=progress, **spec.changes)
    report = result.report()
    if task.as_masks:
        report["masks"] = write_benchmark(
            segmenter.masks(**spec.changes),
            classes=result.classes,
            point_count=len(scan),
            path=task.destination,
            overwrite=task.overwrite,
        )
    else:
        del segmenter  # its cache is the larger part of the memory
        made_by = {name: report[name] for name in MADE_BY}
        written = exports.export(
            scan,
            result,
            task.destination,
            schema=task.schema,
            inventory=task.inventory,
            heights=task.heights,
            overwrite=task.overwrite,
            overwrite_input=task.overwrite,
            remarks={RUN: {"fingerprint": fingerprint, "report": made_by}},
            tick=partial(progress, "writing"),
        )
        report |= Labels.report(written.labels)
        if only := task.inventory.classes:
            report["instances"] = [row for row in report["instances"] if row["class"] in only]
    return outcome_with(report, scan.frame, why=why, hint=result.hint)
