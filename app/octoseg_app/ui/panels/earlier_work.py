"""Offers the project and the draft that belong to the scan that was opened."""

from PySide6.QtWidgets import QPushButton

from octoseg_app.controllers.context import Context
from octoseg_app.controllers.open import OpenController
from octoseg_app.jobs.opening import EarlierWork
from octoseg_app.storage.drafts import describe_draft
from octoseg_app.ui.widgets import NEWS, Strip


class EarlierWorkOffer(Strip):
    """It stays through runs, until the user edits or opens something."""

    def __init__(self, context: Context, opener: OpenController) -> None:
        super().__init__(NEWS)
        self._found = EarlierWork(projects=[], drafts=[])
        self.open_project = QPushButton("Open the project")
        self.restore = QPushButton("Restore")
        self.add(self.open_project, self.restore, dismiss := QPushButton("Dismiss"))
        self.open_project.clicked.connect(lambda: opener.open(self._found.projects[0]))
        self.restore.clicked.connect(lambda: opener.open(self._found.drafts[0]))
        dismiss.clicked.connect(self.hide)
        opener.work_found.connect(self._offer)
        context.changes.project.connect(self.hide)

    def _offer(self, found: EarlierWork) -> None:
        self._found = found
        sentences = [
            *(f"This scan has a project, {path.name}." for path in found.projects[:1]),
            *(f"You have unsaved work on {describe_draft(path)}." for path in found.drafts[:1]),
        ]
        self.message.setText(" ".join(sentences))
        self.open_project.setVisible(bool(found.projects))
        self.restore.setVisible(bool(found.drafts))
        self.show()
