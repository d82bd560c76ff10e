"""The long step: each block is segmented, with a margin of its neighbours' points."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import NoOutlinesError, ScanError
from octoseg.frames.local import SITE_PITCH
from octoseg.inventory.ground import terrain_of
from octoseg.inventory.refinement import refined
from octoseg.inventory.trusting import has_producers_codes
from octoseg.labels.instances import Floats
from octoseg.labels.labels import Labels
from octoseg.pipeline.batch import MADE_BY, TaskOutcome
from octoseg.progress import Progress
from octoseg.safe_write import replacing
from octoseg.scan.scan import AXES, Scan
from octoseg.survey.gathering import Gathered, gather
from octoseg.survey.layout import Layout, is_within, widened
from octoseg.survey.scratch import Step
from octoseg.survey.sizes import BACKBONE_SHARE, budget

MARGIN_VOXELS = 48  # 24 m from the air: more than a house or a crown
LEAST_BUDGET = 0.01  # GiB, that the setting allows


def label_type(heights: bool) -> np.dtype[Any]:
    """Of the rows in a block's file of labels. Its instances are the pieces of objects."""
    fields = [("row", "i4"), ("instance", "i4"), ("semantic", "u1"), ("confidence", "f4")]
    return np.dtype(fields + [("height_above_ground", "f4")] * heights)


def segment_block(task: Step, progress: Progress) -> TaskOutcome:
    from octoseg.pipeline.segmenter import Segmenter

    if task.scratch.facts(f"block{task.number}"):
        return {}
    progress("loading the model", 0)
    layout = Layout.load(task.scratch)
    spec = replace(task.spec, model=task.spec.model or layout.model)
    # A model without weights takes its voxel size from the scan, and all blocks must agree on it.
    model = Segmenter.from_spec(layout.scan_of(layout.sample, layout.points), spec).model
    margin = MARGIN_VOXELS * max(part.voxel_size for part in (model.spec, *model.spec.specialists))
    progress("reading", 0)
    block = gather(task, layout, widened(layout.blocks[task.number], margin))
    scene = block.scan
    if len(scene) == 0:
        raise ScanError(f"{layout.path}: none of its points has finite coordinates")
    segmenter = Segmenter.from_spec(scene, spec, model, shift=_grid_shift(scene, layout.origin))
    changes = {**spec.changes, "memory_budget": max(BACKBONE_SHARE * budget(task), LEAST_BUDGET)}
    result = segmenter.run(progress=progress, **changes)
    del segmenter  # its cache is the larger part of the memory

    options = task.inventory
    options = replace(options, trust_classes=options.trust_classes and has_producers_codes(scene))
    no_outlines = ""
    try:
        labels: Labels = refined(scene, result, options)
    except NoOutlinesError as error:  # a fault only if it holds for every block
        no_outlines = str(error)
        labels = refined(scene, result, replace(options, polygons=None))
    if task.heights:
        heights = terrain_of(scene, labels).heights(scene.local_points)
        labels = replace(labels, height_above_ground=heights)
    report = result.report()
    report["settings"]["memory_budget"] = budget(task)
    facts = {
        "classes": labels.classes,
        "report": {key: report[key] for key in (*MADE_BY, "seconds")},
        "margin": margin,
        "stride": block.stride,
        "no_outlines": no_outlines,
    }
    _save(task, layout, block, labels, facts)
    return {}


def _save(task: Step, layout: Layout, block: Gathered, labels: Labels, facts: Any) -> None:
    """The labels of the block's own points, and what linking needs to know of its pieces."""
    core = np.flatnonzero(block.is_core)
    inside = labels.subset(core)
    numbers = block.numbers[core]
    rows = np.empty(len(core), label_type(task.heights))
    for name, values in ({"row": numbers.astype(np.int32)} | inside.as_fields()).items():
        rows[name] = values
    with replacing(task.scratch.path(f"labels{task.number}"), ScanError) as stream:
        stream.write(rows.view(np.uint8).data)

    members = np.flatnonzero(labels.instance)
    plan = layout.in_plan({axis: block.scan.fields[axis][members] for axis in AXES})
    pieces = labels.instance[members]
    arrays: dict[str, NDArray[Any]] = {}
    seen = widened(layout.blocks, facts["margin"])
    is_near = (seen[:, 0] < seen[task.number, 1]) & (seen[:, 1] > seen[task.number, 0])
    for other in set(np.flatnonzero(is_near.all(axis=1)).tolist()) - {task.number}:
        shared = np.flatnonzero(is_within(plan, seen[other]))
        arrays[f"numbers{other}"] = block.numbers[members[shared]]
        arrays[f"pieces{other}"] = pieces[shared]
    task.scratch.save(
        f"block{task.number}",
        facts,
        table=np.array(inside.instances, float).reshape(-1, 4),
        boxes=_boxes(plan, pieces * block.is_core[members], count=labels.instance.max() + 1),
        chunks=block.chunks,
        # The numbers are in order from chunk to chunk, which is all that this search needs.
        starts=np.append([numbers.searchsorted(first) for first in block.chunks], len(core)),
        **arrays,
    )


def _boxes(plan: Floats, pieces: NDArray[np.int32], count: int) -> Floats:
    """(count, 2, 2), around the points of each."""
    ends = np.full((2, 2, count), np.inf)
    ends[1] = -np.inf
    for axis, values in enumerate(plan):
        np.minimum.at(ends[0, axis], pieces, values)
        np.maximum.at(ends[1, axis], pieces, values)
    return ends.transpose(2, 0, 1)


def _grid_shift(scene: Scan, origin: NDArray[np.float64]) -> list[float]:
    """Puts every block on the voxel grid that the survey would have if it were read whole."""
    is_used = np.isfinite(scene.local_points[:, 2])
    is_used[scene.ignored] = False
    first = is_used.argmax()
    position = np.array([scene.fields[axis][first] for axis in AXES])
    wanted = scene.frame.matrix_at(origin) @ (position - origin)
    shift = wanted - scene.local_points[first]
    shift[:2] -= SITE_PITCH * np.round(shift[:2] / SITE_PITCH)
    return list(shift.tolist())
