"""The work that the worker thread does. torch is imported here, when first needed."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from octoseg.errors import ScanError
from octoseg.formats import exports
from octoseg.labels.indices import Indices
from octoseg.labels.labels import Labels
from octoseg.labels.matching import Comparison, compare
from octoseg.progress import Progress, no_progress
from octoseg.scan.scan import Scan
from octoseg_app.state.cloud import Cloud
from octoseg_app.state.labelling import Labelling, Run

if TYPE_CHECKING:
    from octoseg.pipeline.picking.picker import Picker
    from octoseg.pipeline.segmenter import Segmenter

STAGE_TITLES = {
    "frame": "Centring",
    "voxelize": "Voxelizing",
    "backbone": "Running the network",
    "select": "Selecting and scaling",
    "group": "Grouping",
    "refine": "Refining",
    "flatten": "Settling overlaps",
    "devoxelize": "Labelling points",
}


class Choice(NamedTuple):
    model: str
    method: str | None
    device: str
    box: tuple[float, ...] | None


class SweepPoint(NamedTuple):
    value: Any
    instances: int
    seconds: float
    ap50: float | None


class Engine:
    """Keeps each pane's segmenter, and with it the cache. Only the worker thread uses it."""

    def __init__(self) -> None:
        self._segmenters: dict[object, tuple[Choice, Segmenter]] = {}
        self._truth: tuple[Scan, Labels | None] | None = None
        self._picker: tuple[Segmenter, Mapping[str, Any], Picker] | None = None

    def segment(
        self,
        pane: object,
        cloud: Cloud,
        choice: Choice,
        changes: Mapping[str, Any],
        earlier: Labelling | None,
        is_preview: bool,
        progress: Progress,
    ) -> Labelling:
        segmenter = self._segmenter(pane, cloud.scan, choice, progress)
        work = segmenter.preview if is_preview else segmenter.run
        result = work(progress=_titled(progress), **changes)
        run = Run(
            result, segmenter.defaults, segmenter.backbone_outputs(), segmenter.seconds, is_preview
        )
        return Labelling.of(cloud, result, earlier, run)

    def pick(
        self,
        pane: object,
        scan: Scan,
        choice: Choice,
        changes: Mapping[str, Any],
        inside: Sequence[int],
        outside: Sequence[int],
        progress: Progress,
    ) -> tuple[Indices, str | None, tuple[str, ...]]:
        """The clicked object's points and likeliest class, and all the model's classes."""
        segmenter = self._segmenter(pane, scan, choice, progress)
        if self._picker is None or self._picker[:2] != (segmenter, changes):
            self._picker = None  # frees its memory first
            picker = segmenter.picker(progress=_titled(progress), **changes)
            self._picker = segmenter, changes, picker
        points = self._picker[2].pick(inside, outside)
        return points, self._picker[2].likeliest_class(points), segmenter.model.spec.class_names

    def show_file_labels(
        self, cloud: Cloud, earlier: Labelling | None, progress: Progress
    ) -> Labelling:
        progress("Reading the file's labels", 0)
        labels = self._file_labels(cloud.scan)
        if labels is None:
            raise ScanError(f"{cloud.scan.name} has no labels of its own.")
        return Labelling.of(cloud, labels, earlier)

    def import_labels(
        self,
        cloud: Cloud,
        instance_field: str | None,
        semantic_field: str | None,
        progress: Progress,
    ) -> Labelling:
        progress("Reading the fields", 0)
        from octoseg.metrics.truth import imported_labels

        labels = imported_labels(cloud.scan, instance_field, semantic_field)
        if labels is None:
            raise ScanError("Those fields hold no labels.")
        return Labelling.of(cloud, labels)

    def score(self, scan: Scan, labels: Labels, progress: Progress = no_progress) -> float | None:
        """AP50 against the file's own instances, if it has any."""
        from octoseg.metrics.precision import pooled_ap50

        try:
            truth = self._file_labels(scan)
        except ScanError:  # nobody asked for these labels
            return None
        if not (truth and truth.instances):
            return None
        shared = set(labels.classes[1:]) & set(truth.classes)
        if shared and shared.isdisjoint(truth.classes[own.semantic] for own in truth.instances):
            return None  # its objects go by other names, as after teaching, so 0 would mislead
        return pooled_ap50([(labels, truth)])

    def sweep(
        self,
        pane: object,
        scan: Scan,
        choice: Choice,
        changes: Mapping[str, Any],
        name: str,
        values: Sequence[Any],
        progress: Progress,
    ) -> list[SweepPoint]:
        start, points = self._segmenter(pane, scan, choice, progress), []
        for index, value in enumerate(values):
            # Each from the same cache, so that the times can be compared.
            result = start.fork().run(
                progress=lambda _, done, index=index: progress(
                    "Sweeping", (index + done) / len(values)
                ),  # type: ignore[misc]
                **{**changes, name: value},
            )
            points.append(
                SweepPoint(
                    value,
                    len(result.instances),
                    sum(result.seconds.values()),
                    self.score(scan, result),
                )
            )
        return points

    def forget(self, pane: object, progress: Progress) -> None:
        self._segmenters.pop(pane, None)

    def forget_all(self) -> None:
        self._segmenters, self._truth, self._picker = {}, None, None

    def _segmenter(
        self, pane: object, scan: Scan, choice: Choice, progress: Progress
    ) -> "Segmenter":
        suitable = {
            key: own
            for key, (chosen, own) in self._segmenters.items()
            if chosen == choice and own.scan is scan
        }
        if pane in suitable:
            return suitable[pane]
        progress("Loading the model", 0)
        from octoseg.pipeline.segmenter import Segmenter

        self._segmenters.pop(pane, None)  # frees its memory first
        twin = next(iter(suitable.values()), None)
        self._segmenters[pane] = (
            choice,
            twin.fork() if twin else Segmenter(scan, *choice[:3], box=choice.box),
        )
        return self._segmenters[pane][1]

    def _file_labels(self, scan: Scan) -> Labels | None:
        from octoseg.metrics.truth import file_labels

        if self._truth is None or self._truth[0] is not scan:
            self._truth = scan, file_labels(scan)
        return self._truth[1]


def _titled(progress: Progress) -> Progress:
    return lambda stage, done: progress(STAGE_TITLES[stage], done)


def compare_panes(
    cloud: Cloud, first: Labelling, second: Labelling, progress: Progress
) -> tuple[Comparison, Labelling]:
    """Also the second again, in the colours of the first."""
    comparison = compare(first.labels, second.labels)
    return comparison, second.following(cloud, first, comparison.twins)


def describe_device(device: str, progress: Progress) -> str:
    from octoseg.ops.placement import choose_placement

    return str(choose_placement(device))


def export(
    scan: Scan, labels: Labels, path: Path, options: Mapping[str, Any], progress: Progress
) -> None:
    tick = partial(progress, f"Writing {path.name}")
    tick(0)
    exports.export(scan, labels, path, **options, tick=tick)
