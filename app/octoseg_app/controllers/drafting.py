"""Keeping a draft ready for the labels on show, as long as a large scan has no project."""

from octoseg.project.scan_link import has_file
from octoseg_app.controllers.context import Context, Controller
from octoseg_app.jobs.drafting import DiscardDraft, EarlyDraft, MakeDraft
from octoseg_app.model.activity import Activity
from octoseg_app.storage import drafts

FROM_POINTS = 3_000_000  # a smaller scan's draft is made within a second
UNSETTLED = Activity.OPENING | Activity.SEGMENTING | Activity.PREVIEWING | Activity.SWEEPING


class DraftController(Controller):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._is_closed = False
        context.worker.activity_changed.connect(self._follow)
        context.changes.pane_filled.connect(self._follow)

    def close(self) -> None:
        self._is_closed = True
        self._context.draft_worker.stop()
        if draft := self._context.early_draft:
            draft.discard()

    def _follow(self) -> None:
        context = self._context
        if self._is_closed or Activity.SAVING in self._worker.activity():  # which may claim it
            return
        is_wanted = self._is_wanted()
        if draft := context.early_draft:
            is_current = is_wanted and draft.cloud is self._document.cloud
            if is_current and draft.shown is self._document.first.labelling:
                return
            context.early_draft = None
            context.draft_worker.withdraw(Activity.DRAFTING)
            context.draft_worker.submit(DiscardDraft(draft=draft))
        if is_wanted:
            document = self._document
            draft = EarlyDraft(document.cloud, document.first.labelling, drafts.folder())
            context.early_draft = draft
            context.draft_worker.submit(MakeDraft(draft=draft))

    def _is_wanted(self) -> bool:
        document = self._workspace.document
        if document is None or document.project or self._worker.activity() & UNSETTLED:
            return False
        scan = document.cloud.scan
        return len(scan) >= FROM_POINTS and has_file(scan) and not document.is_split
