"""Requests of the scaling comparison: its demo, and the run without scaling that it measures by."""

from dataclasses import dataclass

from octoseg.labels.labels import labelled
from octoseg.progress import Progress
from octoseg_app.jobs.labels import ap50_against_file
from octoseg_app.jobs.opening import Opened, OpenRequest, prepared
from octoseg_app.jobs.segmenting import ModelRequest
from octoseg_app.model.activity import Activity
from octoseg_app.model.scaling import Figures


@dataclass(frozen=True, eq=False, kw_only=True)
class OpenedDemo(Opened):
    model: str
    thresholds: tuple[int, ...]


class MakeScalingDemo(OpenRequest[OpenedDemo]):
    def _open(self, progress: Progress) -> OpenedDemo:
        progress("Making a demo scan", 0)
        from octoseg.scenes.scaling_demo import DOMAIN, scaling_demo

        demo = scaling_demo()
        opened = prepared(labelled(demo.scan, demo.truth), labels=None, progress=progress)
        return OpenedDemo(
            cloud=opened.cloud, labelling=None, model=DOMAIN, thresholds=demo.thresholds
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class MeasureUnscaled(ModelRequest[Figures]):
    activity = Activity.MEASURING_UNSCALED
    is_quiet = True
    is_scored: bool

    def run(self, progress: Progress) -> Figures:
        segmenter = self._segmenter(progress).fork()
        result = segmenter.run(progress=progress, **self.spec.changes)
        ap50 = ap50_against_file(self.cache, self.cloud.scan, result) if self.is_scored else None
        return Figures.of(result, segmenter.seconds, ap50)
