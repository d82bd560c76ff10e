"""What every controller is given."""

from PySide6.QtCore import QObject, Signal

from octoseg.training.recipe import TEACHING_MINUTES
from octoseg_app.controllers.input_queue import InputQueue
from octoseg_app.jobs.cache import EngineCache
from octoseg_app.jobs.drafting import EarlyDraft
from octoseg_app.jobs.worker import Worker
from octoseg_app.model.activity import Activity, Permissions
from octoseg_app.model.document import Document
from octoseg_app.model.teaching import Teaching
from octoseg_app.model.workspace import Workspace
from octoseg_app.storage import preferences


class Notifier(QObject):
    """What there is to tell the user."""

    reported = Signal(str)  # a passing remark
    hinted = Signal(str)
    failed = Signal(str)
    focus_requested = Signal()  # on the selected instances


class Context:
    """The model, the workers and the notifier. It does nothing, and knows no controller."""

    def __init__(self, *, is_synchronous: bool = False) -> None:
        minutes = preferences.recall("teaching minutes", TEACHING_MINUTES)
        self.workspace = Workspace(Teaching(minutes=minutes))
        self.changes = self.workspace.changes
        self.notifier = Notifier()
        self.cache = EngineCache()
        self.worker = Worker(is_synchronous=is_synchronous)
        self.teaching_worker = Worker(is_synchronous=is_synchronous)  # so that the user can work on
        self.collection_worker = Worker(is_synchronous=is_synchronous)  # for the next scan
        self.draft_worker = Worker(is_synchronous=is_synchronous)
        self.input_queue = InputQueue(self.worker, self.changes)
        self.early_draft: EarlyDraft | None = None
        for worker in (self.worker, self.teaching_worker, self.collection_worker):
            worker.failed.connect(self.notifier.failed)

    @property
    def has_document(self) -> bool:
        return self.workspace.document is not None

    @property
    def document(self) -> Document:
        assert self.workspace.document is not None, "no scan is open"
        return self.workspace.document

    @property
    def activity(self) -> Activity:
        """All but the work of the pane that is not active."""
        side = self.document.pane.side if self.has_document else None
        return self.worker.activity(side) | self.teaching_worker.activity()

    @property
    def permissions(self) -> Permissions:
        return Permissions.of(self.workspace.document, self.activity)


class Controller(QObject):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._workspace = context.workspace
        self._worker = context.worker
        self._notifier = context.notifier

    @property
    def _document(self) -> Document:
        return self._context.document
