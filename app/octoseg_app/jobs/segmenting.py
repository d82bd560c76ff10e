"""Requests that run a pane's model: to segment, to sweep a setting, and to pick an object."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from octoseg.errors import ModelError, ScanError, SettingsError
from octoseg.labels.indices import Indices
from octoseg.pipeline.run_spec import RunSpec
from octoseg.progress import Progress
from octoseg_app.jobs.cache import EngineCache
from octoseg_app.jobs.labels import ap50_against_file
from octoseg_app.jobs.request import Cancellation, Request
from octoseg_app.model.activity import Activity
from octoseg_app.model.cloud import Cloud
from octoseg_app.model.contents import ModelRun
from octoseg_app.model.labelling import Labelling, RunDetails
from octoseg_app.model.pane import Side
from octoseg_app.model.selection import Click

if TYPE_CHECKING:  # it imports torch
    from octoseg.pipeline.result import Result
    from octoseg.pipeline.segmenter import Segmenter

STAGE_TITLES = {
    "frame": "Centring",
    "voxelize": "Voxelizing",
    "backbone": "Running the network",
    "select": "Selecting and scaling",
    "group": "Grouping",
    "refine": "Refining",
    "flatten": "Settling overlaps",
    "consensus": "Comparing rotations",
    "devoxelize": "Labelling points",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelRequest[Value](Request[Value]):
    side: Side
    cache: EngineCache
    cloud: Cloud
    spec: RunSpec

    def _segmenter(self, progress: Progress) -> "Segmenter":
        return self.cache.segmenter(self.side, self.cloud.scan, self.spec, progress)


@dataclass(frozen=True, eq=False, kw_only=True)
class Segment(ModelRequest[ModelRun]):
    activity = Activity.SEGMENTING
    earlier: Labelling | None  # whose colours carry over
    is_live: bool = False  # one of a stream, as from a slider

    @property
    def cancellation(self) -> Cancellation:
        return Cancellation.AFTER_GRACE if self.is_live else Cancellation.WHEN_REPLACED

    def run(self, progress: Progress) -> ModelRun:
        segmenter = self._segmenter(progress)
        result = self._result(segmenter, _titled(progress))
        from octoseg.pipeline.grouped_cells import GroupedCells

        elements, classes = segmenter.selection()
        cells = GroupedCells(
            elements=elements,
            classes=classes,
            base_size=result.settings.base_size,
            local_points=self.cloud.points,
        )
        details = RunDetails(
            result=result,
            defaults=segmenter.defaults,
            backbone_outputs=segmenter.backbone_outputs(),
            cells=cells,
            seconds=segmenter.seconds,
            is_preview=self.activity is Activity.PREVIEWING,
        )
        earlier = self.cache.first_rotations.pop(self.side, self.earlier)
        return ModelRun.of(self.cloud, result, earlier=earlier, run=details)

    def _result(self, segmenter: "Segmenter", progress: Progress) -> "Result":
        return segmenter.run(progress=progress, **self.spec.changes)


class Preview(Segment):
    """The raw groups, which come much sooner."""

    activity = Activity.PREVIEWING

    def _result(self, segmenter: "Segmenter", progress: Progress) -> "Result":
        return segmenter.preview(progress=progress, **self.spec.changes)


@dataclass(frozen=True, eq=False, kw_only=True)
class FirstRotation(Request[ModelRun | None]):
    """One run, to show while a consensus is on its way. None if there will be no consensus."""

    activity = Activity.PREVIEWING
    side: Side
    final: Segment

    @property
    def cancellation(self) -> Cancellation:
        return self.final.cancellation

    def run(self, progress: Progress) -> ModelRun | None:
        final = self.final
        with suppress(ModelError, ScanError, SettingsError):  # the final request reports them
            segmenter = final.cache.segmenter(self.side, final.cloud.scan, final.spec, progress)
            if segmenter.rotation_count(**final.spec.changes) > 1:
                spec = replace(final.spec, changes={**final.spec.changes, "rotations": 1})
                first = replace(final, spec=spec).run(progress)
                final.cache.first_rotations[self.side] = first
                return first
        return None


class Explain(Segment):
    """A run whose details are wanted, but not its labels."""

    activity = Activity.EXPLAINING


class SweepPoint(NamedTuple):
    value: Any
    instances: int
    seconds: float
    ap50: float | None


@dataclass(frozen=True, eq=False, kw_only=True)
class Sweep(ModelRequest[list[SweepPoint]]):
    activity = Activity.SWEEPING
    setting: str
    values: Sequence[Any]

    def run(self, progress: Progress) -> list[SweepPoint]:
        start = self._segmenter(progress)
        points: list[SweepPoint] = []

        def report(stage: str, done: float) -> None:
            progress("Sweeping", (len(points) + done) / len(self.values))

        for value in self.values:
            # Each from the same cache, so that the times can be compared.
            result = start.fork().run(progress=report, **{**self.spec.changes, self.setting: value})
            point = SweepPoint(
                value=value,
                instances=len(result.instances),
                seconds=sum(result.seconds.values()),
                ap50=ap50_against_file(self.cache, self.cloud.scan, result),
            )
            points.append(point)
        return points


class Picked(NamedTuple):
    points: Indices
    likeliest_class: str | None
    model_classes: tuple[str, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class Pick(ModelRequest[Picked]):
    activity = Activity.PICKING
    clicks: tuple[Click, ...]
    is_prepared: bool  # so that it will be over at once

    @property
    def is_quiet(self) -> bool:
        return self.is_prepared

    def run(self, progress: Progress) -> Picked:
        segmenter = self._segmenter(progress)
        picker = self.cache.picker(segmenter, self.spec.changes, _titled(progress))
        inside = [click.point for click in self.clicks if click.is_inside]
        outside = [click.point for click in self.clicks if not click.is_inside]
        points = picker.pick(inside, outside)
        name = picker.likeliest_class(points, clicked=inside[0]) if inside else None
        return Picked(points, name, segmenter.model.spec.class_names)


class PreparePicks(Pick):
    """A pick without clicks, which the first click does not replace."""

    activity = Activity.PREPARING_PICKS


@dataclass(frozen=True, eq=False, kw_only=True)
class FreeSegmenter(Request[None]):
    activity = Activity.FREEING
    is_quiet = True
    side: Side
    cache: EngineCache

    def run(self, progress: Progress) -> None:
        self.cache.forget(self.side)


@dataclass(frozen=True, eq=False, kw_only=True)
class DescribeDevice(Request[str]):
    activity = Activity.CHECKING_DEVICE
    is_quiet = True
    device: str

    def run(self, progress: Progress) -> str:
        from octoseg.ops.placement import choose_placement

        return str(choose_placement(self.device))


def _titled(progress: Progress) -> Progress:
    return lambda stage, done: progress(STAGE_TITLES[stage], done)
