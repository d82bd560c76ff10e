"""The first step: each tile is read through, onto disk."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from octoseg.errors import OverwriteError, ScanError
from octoseg.exports import is_inventory
from octoseg.formats import provenance
from octoseg.formats.identity import identity_of
from octoseg.formats.streaming import extreme_points, read_in_chunks
from octoseg.inventory.trusting import has_producers_codes, producers_codes
from octoseg.models.choice import choose_model
from octoseg.pipeline.batch import Task, TaskOutcome, stamp_of
from octoseg.progress import Progress
from octoseg.safe_write import replacing
from octoseg.scan.fields import coordinate
from octoseg.scan.scan import AXES, Scan
from octoseg.scan.stored import random_choice
from octoseg.survey.adjacency import box_around
from octoseg.survey.scratch import Step
from octoseg.survey.sizes import probe_step
from octoseg.survey.spool import Spool, as_points, in_pages, joined


def read_tile(task: Step, progress: Progress) -> TaskOutcome:
    """Its outcome is a refusal if its output would replace somebody's work."""
    if task.scratch.facts(f"tile{task.number}") is None:
        _spool(task, progress)
    if is_inventory(task.destination):
        return {}
    name = f"identity{task.number}"
    if task.scratch.facts(name) is None:
        task.scratch.save(name, spooled_identity([Spool.of(task.scratch, task.number)]))
    try:
        if not task.overwrite:
            provenance.check_replaceable(task.destination, partial(task.scratch.facts, name))
    except OverwriteError as error:
        return {"refusal": str(error)}
    return {}


def spooled_identity(spools: Sequence[Spool]) -> str:
    return identity_of(part for axis in AXES for one in spools for part in one.in_file_order(axis))


def is_converted(task: Task) -> bool:
    """Whether what becomes of the fields depends on their values. From LAS to LAS it does not."""
    suffixes = {path.suffix.lower() for path in (task.sources[0], task.destination)}
    return ".ply" in suffixes and not is_inventory(task.destination)


def _spool(task: Step, progress: Progress) -> None:
    stamp = stamp_of(task.sources[0])
    pages = []
    samples = []
    probes = []
    extremes = []
    has_classes = False
    rng = np.random.default_rng(0)
    only_geometry = not (is_converted(task) or task.may_need_appearance)
    with replacing(task.scratch.path(f"points{task.number}"), ScanError) as stream:
        for chunk in read_in_chunks(task.sources[0], only_geometry):
            progress("reading", chunk.start / chunk.total)
            scan = chunk.scan_of(chunk.rows)
            points = as_points(scan, chunk.start, with_appearance=task.may_need_appearance)
            if chunk.start == 0:
                sampled = random_choice(chunk.total)
            is_here = (sampled >= chunk.start) & (sampled < chunk.start + len(scan))
            samples.append(points.take(np.sort(sampled[is_here]) - chunk.start))
            probe_count = rng.binomial(len(points), 1 / probe_step(task))
            probes.append(points.take(rng.integers(len(points), size=probe_count)))
            extremes.append(chunk.rows.take(extreme_points(scan) if is_converted(task) else []))
            has_classes |= task.inventory.trust_classes and has_producers_codes(scan)
            points, chunk_pages = in_pages(points, scan)
            stream.write(points.view(np.uint8).data)
            pages.append(chunk_pages)
    if task.inventory.trust_classes and not has_classes:
        producers_codes(scan)  # raises

    scalings = [(float(a), float(b)) for _, a, b in (coordinate(scan.fields, x) for x in AXES)]
    spool = Spool(task.scratch, task.number, points.dtype, scalings, np.concatenate(pages))
    sample = joined(samples).take(sampled.argsort().argsort())
    corners = spool.pages["bounds"].reshape(-1, 3)
    corners = corners[np.isfinite(corners).all(axis=1)]
    facts = {
        "points": chunk.total,
        "stamp": stamp,
        "point_type": points.dtype.descr,
        "scalings": scalings,
        "bounds": (box_around(corners) if len(corners) else np.zeros((2, 3))).tolist(),
    }
    stand_in = replace(
        scan,
        fields=spool.columns(sample),
        count=len(sample),
        original=None,
        sampled_from=chunk.total,
    )
    rows = joined(extremes)
    task.scratch.save(
        f"tile{task.number}",
        facts | _findings(stand_in.reframed(task.unit, task.up), task),
        pages=spool.pages,
        sample=sample,
        probes=joined(probes),
        extremes=rows.take(extreme_points(chunk.scan_of(rows)) if len(rows) else []).view(np.uint8),
    )


def _findings(sample: Scan, task: Task) -> dict[str, Any]:
    """What a sample of a tile says of its frame and its model."""
    doubt = ""
    try:
        sample.require_clear_frame()
    except ScanError as error:
        doubt = str(error)
    model, why = (task.spec.model, "") if task.spec.model or doubt else choose_model(sample)
    frame = sample.frame.to_json()
    return {"frame": frame, "crs": sample.crs, "doubt": doubt, "model": model, "why": why}
