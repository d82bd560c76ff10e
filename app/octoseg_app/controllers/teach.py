"""Teaching a model from the user's corrections, in the background."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal

from octoseg.labels.labels import Labels
from octoseg.registry import DEFAULT_DOMAIN, DOMAINS, WEIGHTLESS
from octoseg_app.controllers.context import Context, Controller
from octoseg_app.jobs.models import Teach
from octoseg_app.model.contents import FileLabels
from octoseg_app.model.teaching import Curve, TaughtModel
from octoseg_app.storage import library, preferences


class TeachController(Controller):
    ready_to_compare = Signal()  # a model was taught, and the user is not busy with anything
    _stepped = Signal(object, float, float, object)  # from the worker's thread

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._teaching = context.workspace.teaching
        self._stepped.connect(self._extend_curve)
        context.teaching_worker.activity_changed.connect(context.changes.teaching)

    @property
    def base(self) -> str:
        """The pane's model; in place of one without weights, the one that suits the scan."""
        pane = self._document.pane
        models = (pane.model, pane.suited_model, DEFAULT_DOMAIN)
        return next(model for model in models if model not in WEIGHTLESS)

    @property
    def usual_name(self) -> str:
        return f"{Path(self.base).stem.partition(' taught')[0]} taught"

    @property
    def can_start(self) -> bool:
        return self._context.permissions.can_teach and bool(
            self._document.project or self._file_labels() or self._teaching.others
        )

    def start(self) -> None:
        if not self.can_start:
            return
        document = self._document
        project = document.project
        teaching = self._teaching
        preferences.remember("teaching minutes", teaching.minutes)
        teaching.curve = Curve()
        teaching.taught = None
        open_path = project.path.resolve() if project else None
        others = [path for path in teaching.others if path.resolve() != open_path]
        collection = self._workspace.collection  # whose projects include the open one

        def finish(taught: TaughtModel) -> None:
            teaching.taught = taught
            self._context.changes.models.emit()
            # Not under the hands of a user who is in the middle of something.
            is_occupied = len(document.selection) or self._worker.is_busy or document.is_split
            if document is self._document and not is_occupied:
                self.ready_to_compare.emit()
            else:
                hint = f"{taught.path.stem} is ready. The Teach tab compares it."
                self._notifier.hinted.emit(hint)

        request = Teach(
            scan=document.cloud.scan,
            labels=None if collection else project.labels if project else self._file_labels(),
            others=[collection.collection.folder, *others] if collection else others,
            base=self.base,
            method=document.pane.choices.spec.method if self.base in DOMAINS else None,
            minutes=teaching.minutes,
            device=document.pane.spec.device,
            name=teaching.name.strip() or self.usual_name,
            library=library.folder(),
            on_step=partial(self._stepped.emit, teaching.curve),
        )
        self._context.teaching_worker.submit(request, finish)

    def cancel(self) -> None:
        self._context.teaching_worker.cancel()

    def learn_from(self, others: list[Path]) -> None:
        """Projects and labelled scans, besides the open one."""
        self._teaching.others = list(dict.fromkeys(others))
        self._context.changes.teaching.emit()

    def _file_labels(self) -> Labels | None:
        shown = self._document.labelling
        return shown.labels if isinstance(shown, FileLabels) else None

    def _extend_curve(self, curve: Curve, done: float, loss: float, score: float | None) -> None:
        curve.extend(done, loss, score)
        self._context.changes.teaching.emit()
