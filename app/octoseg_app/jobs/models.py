"""Requests that give the user's library a model: from a file, or by teaching."""

import re
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from octoseg.errors import AmbiguousModelError
from octoseg.labels.labels import Labels
from octoseg.models.catalogue import SUFFIX
from octoseg.progress import Progress
from octoseg.safe_write import make_folder
from octoseg.scan.scan import Scan
from octoseg.training.recipe import Recipe
from octoseg_app.jobs.request import Request
from octoseg_app.model.activity import Activity
from octoseg_app.model.teaching import TaughtModel

if TYPE_CHECKING:  # it imports torch
    from octoseg.training.state import TrainingState


@dataclass(frozen=True, eq=False, kw_only=True)
class AddModel(Request[Path | AmbiguousModelError]):
    """Gives the copy's path, or the question to put to the user."""

    activity = Activity.ADDING_MODEL
    source: Path
    variant: str | None
    library: Path

    def run(self, progress: Progress) -> Path | AmbiguousModelError:
        progress(f"Checking {self.source.name}", 0)
        try:
            return copy_model(self.source, self.library, self.source.stem, variant=self.variant)
        except AmbiguousModelError as question:
            return question


@dataclass(frozen=True, eq=False, kw_only=True)
class Teach(Request[TaughtModel]):
    activity = Activity.TEACHING
    scan: Scan
    labels: Labels | None
    others: Sequence[Path]  # projects and labelled scans
    base: str
    method: str | None
    minutes: float
    device: str
    name: str
    library: Path
    on_step: Callable[[float, float, float | None], None]  # the finished share, loss and score

    def run(self, progress: Progress) -> TaughtModel:
        progress("Reading the labels", 0)
        from octoseg.training.teaching.labelled_scan import LabelledScan
        from octoseg.training.teaching.teacher import teach_by

        def report(state: "TrainingState") -> None:
            progress("Teaching", state.done)
            self.on_step(state.done, float(state.loss), state.report.get("mIoU"))

        names = (self.scan.name, *(path.name for path in self.others))
        recipe = Recipe(names, start_from=self.base, method=self.method, minutes=self.minutes)
        sources: list[Any] = [LabelledScan(self.scan, self.labels)] if self.labels else []
        with tempfile.TemporaryDirectory() as folder:
            taught = teach_by(
                recipe,
                [*sources, *self.others],
                Path(folder, f"taught{SUFFIX}"),
                device=self.device,
                on_step=report,
                tick=lambda _: progress("Reading the labels", 0),
            )
            path = copy_model(taught.path, self.library, self.name)
        return TaughtModel(
            path=path,
            base=self.base,
            method=self.method,
            verdict=taught.verdict,
            changes=taught.changes,
            scores=taught.scores,
        )


def copy_model(source: Path, library: Path, name: str, variant: str | None = None) -> Path:
    """Never replaces an earlier model."""
    from octoseg.models.files import load_model, save_model

    network = load_model(source, variant=variant)
    make_folder(library)
    name = re.sub(r'[\0-\37/\\:*?"<>|]|^\.', "_", name)  # it becomes a file's name
    stems = (f"{name} {number}" if number > 1 else name for number in count(1))
    paths = (library / f"{stem}{SUFFIX}" for stem in stems)
    path = next(path for path in paths if not path.exists())
    network.spec = replace(network.spec, name=path.stem)
    save_model(network, path, compact=False)
    return path
