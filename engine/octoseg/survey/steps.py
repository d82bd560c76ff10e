"""The three things that are done to each tile. Each is a task of its own, for any worker."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from octoseg import exports
from octoseg.errors import NoOutlinesError
from octoseg.formats.files import read, write
from octoseg.formats.tiles import SCENE
from octoseg.frames.local import SITE_PITCH
from octoseg.inventory.ground import terrain_of
from octoseg.inventory.refinement import check_inputs, refined
from octoseg.labels.labels import Labels, blank_labels
from octoseg.models.choice import choose_model
from octoseg.pipeline.batch import MADE_BY, RUN, Task, TaskOutcome
from octoseg.progress import Progress
from octoseg.scan.fields import coordinate
from octoseg.scan.scan import AXES, Scan
from octoseg.survey.adjacency import Extent
from octoseg.survey.scratch import Scratch

MARGIN_VOXELS = 48  # 24 m from the air: more than a house or a crown


@dataclass(frozen=True, kw_only=True)
class TileTask(Task):
    number: int  # the tile's, in its survey
    neighbours: dict[int, Extent]
    borders: Scratch
    pieces: Scratch | None = None
    model: str | None = None  # the survey's
    origin: tuple[float, ...] = ()  # the survey's median point

    def absolute(self) -> Self:
        folder = self.borders.folder.absolute()
        return replace(
            super().absolute(),
            borders=self.borders._replace(folder=folder),
            pieces=self.pieces and self.pieces._replace(folder=folder),
        )

    def read(self, progress: Progress, *others: Path) -> Scan:
        tick = partial(progress, "reading")
        return read([*self.sources, *others], tick, unit=self.unit, up=self.up)


def cut_borders(task: TileTask, progress: Progress) -> TaskOutcome:
    """Saves the points that each neighbour needs, and the counts for the survey's median."""
    from octoseg.pipeline.segmenter import Segmenter

    name = f"tile{task.number}"
    if facts := task.borders.facts(name):
        return dict(facts)
    scan = task.read(progress)
    check_inputs(scan, replace(task.inventory, polygons=None, polygon_id=None))
    model, why = (task.spec.model, "") if task.spec.model else choose_model(scan)
    voxel_size = Segmenter.from_spec(scan, replace(task.spec, model=model)).model.spec.voxel_size
    metres_per_unit = np.linalg.norm(scan.frame.matrix_at(scan.bounds[0]), axis=0)[:2]
    margin = MARGIN_VOXELS * voxel_size / metres_per_unit
    plan = [scan.fields[axis] for axis in AXES[:2]]
    arrays = {}
    for other, (low, high, _) in task.neighbours.items():
        near = np.flatnonzero(_is_within(plan, low - margin, high + margin))
        # Where tiles have buffers, the neighbour has those points already.
        near = near[~_is_within([column[near] for column in plan], low, high, has_edge=False)]
        arrays[f"for{other}"] = near
        if len(near):
            path = task.borders.path(f"{task.number}for{other}.las")
            write(scan.subset(near), blank_labels(len(near)), path)
    for axis in AXES:
        stored, scale, offset = coordinate(scan.fields, axis)
        values, arrays[f"{axis}_counts"] = np.unique(
            np.delete(stored, scan.noise), return_counts=True
        )
        arrays[axis] = values * scale + offset
    facts = {"model": model, "why": why, "points": len(scan)}
    task.borders.save(name, facts, **arrays)
    return facts


def segment_tile(task: TileTask, progress: Progress) -> TaskOutcome:
    """With its neighbours' borders. What it makes of those tells which pieces are one object."""
    from octoseg.pipeline.segmenter import Segmenter

    assert task.pieces is not None
    name = f"pieces{task.number}"
    if facts := task.pieces.facts(name):
        return dict(facts)
    paths = {other: task.borders.path(f"{other}for{task.number}.las") for other in task.neighbours}
    paths = {other: path for other, path in paths.items() if path.exists()}
    scene = task.read(progress, *paths.values())
    spec = replace(task.spec, model=task.spec.model or task.model)
    segmenter = Segmenter.from_spec(scene, spec, shift=_grid_shift(scene, task.origin))
    result = segmenter.run(progress=progress, **task.spec.changes)
    del segmenter  # its cache is the larger part of the memory
    no_outlines = ""
    try:
        labels = refined(scene, result, task.inventory)
    except NoOutlinesError as error:  # a fault only if it holds for every tile
        no_outlines = str(error)
        labels = refined(scene, result, replace(task.inventory, polygons=None, polygon_id=None))

    ends = np.cumsum([len(part) for part in scene.tiles or (scene,)])
    inside = labels.subset(slice(ends[0]))
    arrays = inside.as_fields()
    if task.heights:
        above = terrain_of(scene, labels).heights(scene.local_points)
        arrays["height_above_ground"] = above[: ends[0]]
    seen = dict(zip(paths, np.split(labels.instance, ends)[1:], strict=False))
    with task.borders.load(f"tile{task.number}") as given:
        for other in task.neighbours:
            arrays[f"given{other}"] = labels.instance[given[f"for{other}"]]
            arrays[f"seen{other}"] = seen.get(other, labels.instance[:0])
    report = result.report()
    facts = {
        "classes": labels.classes,
        "report": {key: report[key] for key in (*MADE_BY, "seconds")},
        "frame": scene.frame.to_json(),
        "no_outlines": no_outlines,
    }
    table = np.array(inside.instances, float).reshape(-1, 4)
    task.pieces.save(name, facts, table=table, highest=labels.instance.max(), **arrays)
    return facts


def write_tile(task: TileTask, progress: Progress) -> TaskOutcome:
    """With the survey's ids."""
    assert task.pieces is not None
    facts = task.pieces.facts(f"pieces{task.number}")
    scan = task.read(progress).in_stored_frame(facts["frame"])
    with (
        task.pieces.load(f"pieces{task.number}") as pieces,
        task.pieces.load(f"ids{task.number}") as linked,
    ):
        classes = task.pieces.facts(f"ids{task.number}")
        piece = pieces["instance"]
        is_member = piece > 0
        class_of = np.array([classes.index(name) for name in facts["classes"]], np.int32)
        labels = Labels(
            instance=linked["instance"][piece],
            semantic=np.where(is_member, linked["semantic"][piece], class_of[pieces["semantic"]]),
            confidence=np.where(is_member, linked["confidence"][piece], pieces["confidence"]),
            classes=tuple(classes),
        )
        heights = pieces.get("height_above_ground")
    labels = task.schema.apply(labels) if task.schema else labels
    made_by = {key: facts["report"][key] for key in MADE_BY}
    exports.export(
        scan,
        replace(labels, height_above_ground=heights),
        task.destination,
        overwrite=task.overwrite,
        overwrite_input=task.overwrite,
        remarks={RUN: {"fingerprint": task.fingerprint, "report": made_by}, SCENE: task.survey},
        tick=partial(progress, "writing"),
    )
    return {
        "report": facts["report"] | labels.report(),
        "why": task.borders.facts(f"tile{task.number}")["why"],
        "frame": str(scan.frame),
        "basis": scan.frame.basis,
        "hint": None,
    }


def _is_within(
    plan: list[NDArray[Any]], low: Any, high: Any, has_edge: bool = True
) -> NDArray[np.bool_]:
    is_below = np.less_equal if has_edge else np.less
    x, y = plan
    return is_below(low[0], x) & is_below(x, high[0]) & is_below(low[1], y) & is_below(y, high[1])


def _grid_shift(scene: Scan, origin: tuple[float, ...]) -> list[float]:
    """Puts every tile on the voxel grid that the survey would have if it were read whole."""
    first = np.setdiff1d(np.arange(len(scene.ignored) + 1), scene.ignored)[:1] % len(scene)
    position = np.concatenate([scene.taken(first).fields[axis] for axis in AXES])
    wanted = scene.frame.matrix_at(np.array(origin)) @ (position - origin)
    shift = wanted - scene.local_points[first[0]]
    shift[:2] -= SITE_PITCH * np.round(shift[:2] / SITE_PITCH)
    return list(shift.tolist())
