"""The work that the worker thread does. torch is imported here, when first needed."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from octoseg.progress import Progress
from octoseg.scan.files import read, write
from octoseg.scan.labels import Labels, stored_labels
from octoseg.scan.scan import Scan
from octoseg_app.state.appearance import Labelling
from octoseg_app.state.cloud import Cloud

if TYPE_CHECKING:
    from octoseg.pipeline.result import Result
    from octoseg.pipeline.segmenter import Segmenter

DEMO_SEEDS = {"indoor": 0, "aerial": 0}
STAGE_TITLES = {
    "frame": "Centring the scan",
    "voxelize": "Voxelizing",
    "backbone": "Running the network",
    "select": "Selecting votes",
    "group": "Grouping",
    "refine": "Refining",
    "flatten": "Settling overlaps",
    "devoxelize": "Labelling points",
}


class Choice(NamedTuple):
    model: str
    method: str | None
    device: str


class Engine:
    """Keeps the last segmenter, and with it the cache. Only the worker thread uses it."""

    def __init__(self) -> None:
        self._last: tuple[tuple[Scan, Choice], Segmenter] | None = None

    def open(self, path: Path, progress: Progress) -> tuple[Cloud, Labelling | None]:
        progress(f"Reading {path.name}", 0)
        scan = read(path, lambda done: progress(f"Reading {path.name}", 0.8 * done))
        cloud, labels = self._show(scan, progress), stored_labels(scan)
        return cloud, Labelling.of(cloud, labels) if labels else None

    def make_demo(self, kind: str, progress: Progress) -> Cloud:
        progress("Making a demo scan", 0)
        from octoseg.scenes.generators import generate

        return self._show(generate(kind, seed=DEMO_SEEDS[kind])[0], progress)

    def segment(
        self, cloud: Cloud, choice: Choice, progress: Progress
    ) -> tuple["Result", Labelling]:
        progress("Loading the model", 0)
        from octoseg.pipeline.segmenter import Segmenter

        if self._last is None or self._last[0] != (cloud.scan, choice):
            self._last = None  # frees its memory first
            self._last = (
                (cloud.scan, choice),
                Segmenter(cloud.scan, choice.model, choice.method, choice.device),
            )
        result = self._last[1].run(progress=lambda stage, done: progress(STAGE_TITLES[stage], done))
        progress("Choosing colours", 1)
        return result, Labelling.of(cloud, result)

    def _show(self, scan: Scan, progress: Progress) -> Cloud:
        self._last = None
        progress("Preparing the view", 0.8)
        return Cloud.of(scan)


def describe_device(device: str, progress: Progress) -> str:
    from octoseg.ops.placement import choose_placement

    return str(choose_placement(device))


def export(scan: Scan, labels: Labels, path: Path, progress: Progress) -> None:
    """The user has confirmed the name, so it may be the input's."""
    tick = partial(progress, f"Writing {path.name}")
    tick(0)
    write(scan, labels, path, overwrite_input=True, tick=tick)
