"""The last step for labelled scans: each tile is read again, and written with the survey's ids."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from octoseg.errors import ScanError
from octoseg.formats import provenance
from octoseg.formats.files import write_parts
from octoseg.formats.streaming import read_in_chunks
from octoseg.formats.tiles import SCENE
from octoseg.labels.labels import Labels, merged_report
from octoseg.pipeline.batch import MADE_BY, RUN, TaskOutcome, outcome_with, stamp_of
from octoseg.progress import Progress
from octoseg.safe_write import replacing
from octoseg.scan.scan import Scan
from octoseg.survey.gathering import ROW_BITS
from octoseg.survey.layout import Layout
from octoseg.survey.linking import Links
from octoseg.survey.scratch import Step
from octoseg.survey.spool import joined


def write_tile(task: Step, progress: Progress) -> TaskOutcome:
    layout = Layout.load(task.scratch)
    links = Links(task)
    tile_scratch = task.scratch._replace(key=layout.tile_key)
    facts = tile_scratch.facts(f"tile{task.number}")
    with tile_scratch.load(f"tile{task.number}") as saved:
        extremes = saved["extremes"]
    source = task.sources[0]
    if facts["stamp"] != list(stamp_of(source)):
        raise ScanError(f"{source}: has changed since it was read; run the command again")
    reports = []

    def parts() -> Iterator[tuple[Scan, Labels]]:
        for chunk in read_in_chunks(source, task.needs_only_geometry):
            labels = links.labels(task.number << ROW_BITS | chunk.start, len(chunk.rows))
            reports.append(labels.report())
            rows = chunk.rows
            rows = joined([rows, extremes.view(rows.dtype)]) if len(extremes) else rows
            yield chunk.scan_of(rows).in_frame(layout.frame), labels

    identity = tile_scratch.facts(f"identity{task.number}")
    made_by = {key: links.report[key] for key in MADE_BY}
    if not task.overwrite:  # again, for it may have been changed while the blocks were done
        provenance.check_replaceable(task.destination, lambda: identity)
    with replacing(task.destination, ScanError) as stream:
        write_parts(
            parts(),
            stream,
            path=task.destination,
            count=facts["points"],
            origin=provenance.Origin(identity, provenance.NO_CORRECTIONS),
            remarks={RUN: {"fingerprint": task.fingerprint, "report": made_by}, SCENE: task.survey},
            tick=partial(progress, "writing"),
        )
    return outcome_of(layout, links, merged_report(reports))


def outcome_of(layout: Layout, links: Links, report: dict[str, Any]) -> TaskOutcome:
    """With the share of the survey's seconds that falls to the report's points."""
    share = report["points"] / layout.points
    seconds = {stage: share * total for stage, total in links.report["seconds"].items()}
    return outcome_with(links.report | {"seconds": seconds} | report, layout.frame, why=layout.why)
