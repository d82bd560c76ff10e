"""Requests that read a file's labels, or measure one set of labels against another."""

from dataclasses import dataclass
from typing import NamedTuple

from octoseg.errors import ScanError
from octoseg.labels.labels import Labels
from octoseg.labels.matching import Comparison, compare
from octoseg.progress import Progress
from octoseg.scan.scan import Scan
from octoseg_app.jobs.cache import EngineCache
from octoseg_app.jobs.request import Request
from octoseg_app.model.activity import Activity
from octoseg_app.model.cloud import Cloud
from octoseg_app.model.contents import FileLabels
from octoseg_app.model.labelling import Labelling


@dataclass(frozen=True, eq=False, kw_only=True)
class ReadFileLabels(Request[FileLabels]):
    activity = Activity.SEGMENTING  # it takes a run's place
    cache: EngineCache
    cloud: Cloud
    earlier: Labelling | None  # whose colours carry over

    def run(self, progress: Progress) -> FileLabels:
        progress("Reading the file's labels", 0)
        labels = self.cache.file_labels(self.cloud.scan)
        if labels is None:
            raise ScanError(f"{self.cloud.scan.name} has no labels of its own.")
        return FileLabels.of(self.cloud, labels, earlier=self.earlier)


@dataclass(frozen=True, eq=False, kw_only=True)
class ImportLabels(Request[FileLabels]):
    activity = Activity.SEGMENTING
    cloud: Cloud
    instance_field: str | None
    semantic_field: str | None
    classes: str = ""  # as in "3=chair,4=table"

    def run(self, progress: Progress) -> FileLabels:
        progress("Reading the fields", 0)
        from octoseg.metrics.truth import imported_labels, parse_classes

        labels = imported_labels(
            self.cloud.scan,
            instance_field=self.instance_field,
            semantic_field=self.semantic_field,
            classes=parse_classes(self.classes),
        )
        if labels is None:
            raise ScanError("Those fields hold no labels.")
        return FileLabels.of(self.cloud, labels)


@dataclass(frozen=True, eq=False, kw_only=True)
class Score(Request[float | None]):
    activity = Activity.SCORING
    is_quiet = True
    cache: EngineCache
    scan: Scan
    labels: Labels

    def run(self, progress: Progress) -> float | None:
        return ap50_against_file(self.cache, self.scan, self.labels)


class Compared(NamedTuple):
    comparison: Comparison
    second: Labelling  # in the colours of the first


@dataclass(frozen=True, eq=False, kw_only=True)
class Compare(Request[Compared]):
    activity = Activity.COMPARING
    is_quiet = True
    cloud: Cloud
    first: Labelling
    second: Labelling

    def run(self, progress: Progress) -> Compared:
        comparison = compare(self.first.labels, self.second.labels)
        return Compared(comparison, self.second.following(self.cloud, self.first, comparison.twins))


def ap50_against_file(cache: EngineCache, scan: Scan, labels: Labels) -> float | None:
    """None if the file has no instances that can be set against these."""
    from octoseg.metrics.precision import pooled_ap50

    try:
        truth = cache.file_labels(scan)
    except ScanError:  # nobody asked for these labels
        return None
    if not (truth and truth.instances):
        return None
    shared = set(labels.classes[1:]) & set(truth.classes)
    if shared and shared.isdisjoint(truth.classes[entry.semantic] for entry in truth.instances):
        return None  # its objects go by other names, as after teaching, so 0 would mislead
    return pooled_ap50([(labels, truth)])
