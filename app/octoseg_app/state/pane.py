"""One result and the choices behind it. The window has one pane, or two while comparing."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from octoseg.models.catalogue import METHODS, SHIPPED, TRAINED
from octoseg.pipeline.settings import SETTING_METADATA, Settings, as_text
from octoseg_app.state.cloud import Cloud
from octoseg_app.state.jobs import Choice, Engine
from octoseg_app.state.labelling import Labelling, Run
from octoseg_app.worker import Job, Worker

FILE_LABELS = "the file's own labels"  # in place of a model
LATE_STAGES = ("flatten", "devoxelize")  # too quick to need a preview
# A run that a newer value has overtaken may finish if it takes no longer than this. Otherwise
# nothing would ever be shown while a slider moves.
GRACE_SECONDS = 1.0
MOST_POINTS_TO_SCORE = 25_000_000  # unasked; more would take gigabytes and keep edits waiting


@dataclass(frozen=True)
class Request:
    model: str | None = None  # None: whichever suits the scan
    method: str = "softgroup"
    changes: Mapping[str, Any] = field(default_factory=dict)  # from the model's own settings
    device: str = "auto"
    box: tuple[float, ...] | None = None  # that the run is limited to


def restored_request(saved: Mapping[str, Any], otherwise: Request) -> Request:
    """From a project's settings."""
    if "settings" not in saved:
        return otherwise
    changes = {name: value for name, value in saved["settings"].items() if name in SETTING_METADATA}
    method = saved["method"] if saved["method"] in METHODS else otherwise.method
    return Request(
        saved.get("chosen_model") or (saved["model"] if saved["model"] in SHIPPED else None),
        method,
        changes,
        otherwise.device,
    )


class Pane(QObject):
    labels_changed = Signal()
    request_changed = Signal()
    score_changed = Signal()

    def __init__(self, name: str, worker: Worker, engine: Engine) -> None:
        super().__init__()
        self.name, self._worker, self._engine = name, worker, engine
        self.cloud: Cloud | None = None
        self.request = Request()
        self.labelling: Labelling | None = None
        self.defaults: Settings | None = None  # the model's, once it has run
        self.ap50: float | None = None

    @property
    def model(self) -> str:
        return self.request.model or (self.cloud.suited_model[0] if self.cloud else "")

    @property
    def choice(self) -> Choice:
        """A model file has only its own method, and the generic model none."""
        method = self.request.method if self.model in TRAINED else None
        return Choice(self.model, method, self.request.device, self.request.box)

    @property
    def shown_run(self) -> Run | None:
        return self.labelling.run if self.labelling else None

    @property
    def settings(self) -> Settings | None:
        return self.defaults.changed(self.request.changes) if self.defaults else None

    @property
    def is_running(self) -> bool:
        return self._worker.is_doing(f"segment {self.name}")

    def describe(self) -> str:
        if self.labelling and self.labelling.is_project:
            return "Your corrections"
        if self.labelling is None or self.labelling.run is None:
            return "" if self.labelling is None else "The file's own labels"
        result, defaults = self.labelling.run.result, self.labelling.run.defaults
        settings = result.settings
        scaling = {"none": "no scaling", "naive": "naive scaling"}.get(settings.scaling)
        scaling = scaling or ("pyramid" if settings.cap_levels else "pyramid, the paper's rule")
        others = (
            f"{about.title.lower()} {as_text(getattr(settings, name))} {about.unit}".strip()
            for name, about in SETTING_METADATA.items()
            if getattr(settings, name) != getattr(defaults, name)
            and name not in ("scaling", "cap_levels")
        )
        return " · ".join(
            filter(None, [result.model, METHODS.get(result.method), scaling, *others])
        )

    def reset(
        self,
        cloud: Cloud | None,
        labelling: Labelling | None,
        request: Request,
        defaults: Settings | None = None,
    ) -> None:
        self._cancel("preview", "segment", "score")
        self.cloud, self.request, self.defaults = cloud, request, defaults
        self.request_changed.emit()
        self.show(labelling)

    def choose(self, **choices: Any) -> None:
        """Another model, method or device. A result on show is replaced by the new one's."""
        was_live, model = self.labelling is not None or self.is_running, self.model
        self.request = replace(self.request, **choices)
        if self.model != model:  # one model's lengths and sizes mean nothing to another
            self.request, self.defaults = replace(self.request, changes={}), None
        self.request_changed.emit()
        if was_live or self.model == FILE_LABELS:
            self.run()

    def tune(self, changes: Mapping[str, Any]) -> None:
        """Replace all the changed settings, and regroup. Raises `SettingsError` for a bad value."""
        before = self.settings
        if before is None or self.defaults is None:
            return
        after = self.defaults.changed(changes)
        kept = {
            name: getattr(after, name)
            for name in SETTING_METADATA
            if getattr(after, name) != getattr(self.defaults, name)
        }
        self.request = replace(self.request, changes=kept)
        self.request_changed.emit()
        if stages := {
            about.stage
            for name, about in SETTING_METADATA.items()
            if getattr(after, name) != getattr(before, name)
        }:
            self.run(with_preview=not stages <= set(LATE_STAGES), is_live=True)

    def set(self, name: str, value: Any) -> None:
        self.tune({**self.request.changes, name: value})

    def run(self, with_preview: bool = False, is_live: bool = False) -> None:
        if self.cloud is None:
            return
        self._cancel("score", *([] if with_preview else ["preview"]))
        if self.model == FILE_LABELS:
            self._submit(
                "segment", partial(self._engine.show_file_labels, self.cloud, self.labelling)
            )
            return
        work = partial(
            self._engine.segment,
            self.name,
            self.cloud,
            self.choice,
            self.request.changes,
            self.labelling,
        )
        if with_preview:
            self._cancel("segment")
            self._submit("preview", partial(work, True), GRACE_SECONDS)
        self._submit("segment", partial(work, False), GRACE_SECONDS if is_live else 0)

    def import_labels(self, instance_field: str | None, semantic_field: str | None) -> None:
        assert self.cloud is not None
        self._submit(
            "segment",
            partial(self._engine.import_labels, self.cloud, instance_field, semantic_field),
        )

    def show(self, labelling: Labelling | None) -> None:
        is_new = (
            labelling is None
            or self.labelling is None
            or labelling.labels is not self.labelling.labels
        )
        self.labelling = labelling
        if is_new:
            self.ap50 = None
        if (
            labelling
            and labelling.run
            and labelling.run.defaults != self.defaults
            and not labelling.is_project
        ):
            self.defaults = labelling.run.defaults
            self.request_changed.emit()
        self.labels_changed.emit()
        if (
            is_new
            and self.cloud
            and len(self.cloud.scan) <= MOST_POINTS_TO_SCORE
            and labelling
            and labelling.run
            and not (labelling.is_preview or labelling.is_project)
            and not self.is_running
        ):
            work = partial(self._engine.score, self.cloud.scan, labelling.labels)
            self._worker.submit(Job(f"score {self.name}", work, self._show_score, is_quiet=True))

    def _show_score(self, ap50: float | None) -> None:
        self.ap50 = ap50
        self.score_changed.emit()

    def _submit(self, kind: str, work: Any, grace: float = 0) -> None:
        self._worker.submit(Job(f"{kind} {self.name}", work, self.show, grace=grace))

    def _cancel(self, *kinds: str) -> None:
        for kind in kinds:
            self._worker.cancel(f"{kind} {self.name}")
