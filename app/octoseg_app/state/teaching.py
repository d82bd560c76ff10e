"""Teaching a model in the background, on a thread of its own so that the user can work on."""

import tempfile
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QObject, Qt, Signal

from octoseg.labels.labels import Labels
from octoseg.models.catalogue import GENERIC, SUFFIX, TRAINED
from octoseg.models.choice import MIN_AERIAL_WIDTH
from octoseg.progress import Progress
from octoseg.scan.scan import Scan
from octoseg.training.recipe import TEACHING_MINUTES, Recipe
from octoseg_app.state import library, preferences
from octoseg_app.state.pane import FILE_LABELS
from octoseg_app.worker import Job, Worker

if TYPE_CHECKING:
    from octoseg.training.state import TrainingState
    from octoseg_app.state.session import Session


@dataclass
class Curve:
    """Pairs of the finished share and a value."""

    loss: list[tuple[float, float]] = field(default_factory=list)
    score: list[tuple[float, float]] = field(default_factory=list)  # IoU on the held-back labels


@dataclass(frozen=True)
class Outcome:
    old: str
    method: str | None
    new: Path
    summary: list[str]
    scores: dict[str, tuple[float, float]]


class Teaching(QObject):
    changed = Signal()
    _stepped = Signal(object, float, float, object)

    def __init__(self, session: "Session") -> None:
        super().__init__()
        self._session, self.worker = session, Worker()
        self.name, self.minutes = "", preferences.recall("teaching minutes", TEACHING_MINUTES)
        self.others: list[Path] = []  # projects and labelled scans, besides the open one
        self.curve = Curve()
        self.outcome: Outcome | None = None
        self._stepped.connect(self._extend_curve, Qt.ConnectionType.QueuedConnection)
        self.worker.failed.connect(session.failed)
        self.worker.busy_changed.connect(self.changed)

    @property
    def base(self) -> str:
        """The pane's model; in place of one without weights, the nearer shipped one."""
        model, cloud = self._session.pane.model, self._session.cloud
        if cloud is None or model not in (GENERIC, FILE_LABELS):
            return model
        return (
            "aerial" if np.ptp(cloud.scan.core_box, axis=0).max() > MIN_AERIAL_WIDTH else "indoor"
        )

    @property
    def can_start(self) -> bool:
        session = self._session
        is_busy = self.worker.is_busy or session.worker.is_doing("project")
        has_lesson = session.editing.project or self._file_labels() or self.others
        return bool(session.cloud and has_lesson) and not is_busy

    def start(self) -> None:
        session, cloud, project = self._session, self._session.cloud, self._session.editing.project
        if cloud is None or not self.can_start:
            return
        preferences.remember("teaching minutes", self.minutes)
        labels = project.labels if project else self._file_labels()
        others = [
            own for own in self.others if not project or own.resolve() != project.path.resolve()
        ]
        method = session.pane.request.method if self.base in TRAINED else None
        names = (cloud.scan.name, *(own.name for own in others))
        recipe, self.curve = Recipe(names, self.base, method, minutes=self.minutes), Curve()
        name, device = self.name.strip() or self.usual_name, session.pane.request.device

        def finish(outcome: Outcome) -> None:
            self.outcome = outcome
            session.models_changed.emit()
            # Not under the hands of a user who is in the middle of something.
            is_idle = not (len(session.marking.indices) or session.worker.is_busy)
            if session.cloud is cloud and is_idle and not session.comparing.is_open:
                self.compare()
            else:
                session.hinted.emit(f"{outcome.new.stem} is ready. The Teach tab compares it.")

        self.outcome = None
        work = partial(self._teach, self.curve, recipe, cloud.scan, labels, others, name, device)
        self.worker.submit(Job("teach", work, finish))

    @property
    def usual_name(self) -> str:
        return f"{Path(self.base).stem.partition(' taught')[0]} taught"

    def compare(self) -> None:
        if own := self.outcome:
            self._session.comparing.old_against_new(own.old, own.method, str(own.new))

    def _file_labels(self) -> Labels | None:
        shown = self._session.labelling
        return shown.labels if shown and shown.run is None else None

    def _teach(
        self,
        curve: Curve,
        recipe: Recipe,
        scan: Scan,
        labels: Labels | None,
        others: list[Path],
        name: str,
        device: str,
        progress: Progress,
    ) -> Outcome:
        progress("Reading the labels", 0)
        from octoseg.training.teaching.labelled_scan import LabelledScan
        from octoseg.training.teaching.teacher import teach_by

        def on_step(state: "TrainingState") -> None:
            progress("Teaching", state.done)
            self._stepped.emit(curve, state.done, float(state.loss), state.report.get("mIoU"))

        sources: list[Any] = [*([LabelledScan(scan, labels)] if labels else []), *others]
        with tempfile.TemporaryDirectory() as folder:
            taught = teach_by(
                *(recipe, sources, Path(folder, f"taught{SUFFIX}"), device),
                on_step=on_step,
                tick=lambda _: progress("Reading the labels", 0),
            )
            path = library.add_model(taught.path, None, lambda *_: None, name)
        assert isinstance(path, Path) and recipe.start_from
        return Outcome(recipe.start_from, recipe.method, path, taught.summary(), taught.scores)

    def _extend_curve(self, curve: Curve, done: float, loss: float, score: float | None) -> None:
        smoothing = max(1 / (len(curve.loss) + 1), 0.05)
        last = curve.loss[-1][1] if curve.loss else loss
        curve.loss.append((done, last + (loss - last) * smoothing))
        if score is not None:
            curve.score.append((done, score))
        self.changed.emit()
