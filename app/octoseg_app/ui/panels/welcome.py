"""What the window shows before a scan is open."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from octoseg.data import RESOURCES
from octoseg.errors import OctosegError
from octoseg.registry import DOMAINS
from octoseg.scan.scan import describe_files
from octoseg_app.controllers.context import Context
from octoseg_app.controllers.open import OpenController
from octoseg_app.storage import drafts, preferences
from octoseg_app.ui import dialogs
from octoseg_app.ui.theme import icon
from octoseg_app.ui.widgets import ACCENT_BUTTON, plain_label

MOST_RECENT = 4
MOST_DRAFTS = 5


class Welcome(QWidget):
    open_requested = Signal()
    collection_requested = Signal()

    def __init__(self, context: Context, opener: OpenController) -> None:
        super().__init__()
        self._context = context
        self._opener = opener
        self.setAutoFillBackground(True)
        logo = QLabel(pixmap=QIcon(str(RESOURCES / "icon.svg")).pixmap(96))
        self.open = QPushButton("Open a scan…")
        self.open.setStyleSheet(ACCENT_BUTTON)
        self.open.clicked.connect(self.open_requested)
        self.collection = QPushButton("Label a folder of scans…")
        self.collection.setStyleSheet("padding: 7px 14px")
        self.collection.clicked.connect(self.collection_requested)
        self.demos = {
            name: QPushButton(f"Segment a demo {domain.demo_title}")
            for name, domain in DOMAINS.items()
        }
        demo_row = QWidget()
        demo_layout = QHBoxLayout(demo_row)
        for domain, button in self.demos.items():
            button.setStyleSheet("padding: 7px 14px")
            button.clicked.connect(lambda _=False, domain=domain: opener.open_demo(domain))
            demo_layout.addWidget(button)

        self.scaling_demo = QPushButton("What is pyramid scaling?")
        self.scaling_demo.setStyleSheet("padding: 7px 14px")
        self.scaling_demo.clicked.connect(opener.open_scaling_demo)
        demo_layout.addWidget(self.scaling_demo)

        layout = QVBoxLayout(self)
        layout.addStretch(3)
        for item in (
            logo,
            QLabel("<h1>Octoseg</h1>"),
            QLabel("Finds the separate objects in a 3D scan."),
            18,
            self.open,
            QLabel("or drop one here: LAS, LAZ, PLY, E57, PCD or text; several tiles open as one"),
            10,
            self.collection,
            30,
            QLabel("No scan at hand?"),
            demo_row,
        ):
            if isinstance(item, int):
                layout.addSpacing(item)
            else:
                layout.addWidget(item, alignment=Qt.AlignmentFlag.AlignHCenter)
        self.recent: list[QPushButton] = []
        for paths in [paths for paths in preferences.recent_files() if paths[0].exists()][
            :MOST_RECENT
        ]:
            button = QPushButton(describe_files(paths).replace("&", "&&"), flat=True)
            button.setIcon(icon("history"))
            button.clicked.connect(lambda _=False, paths=paths: opener.open(*paths))
            self.recent.append(button)
            layout.addWidget(button, alignment=Qt.AlignmentFlag.AlignHCenter)
        self.restores: list[QPushButton] = []
        for draft in drafts.drafts()[:MOST_DRAFTS]:
            layout.addWidget(self._draft_row(draft), alignment=Qt.AlignmentFlag.AlignHCenter)
        layout.addStretch(4)

    def _draft_row(self, draft: Path) -> QWidget:
        def discard() -> None:
            try:
                if dialogs.confirm(
                    self, f"Delete the unsaved work on {drafts.describe_draft(draft)}?"
                ):
                    drafts.discard(draft)
                    row.hide()
            except OctosegError as error:
                self._context.notifier.failed.emit(str(error))

        label = plain_label(f"Draft: {drafts.describe_draft(draft)}")
        restore = QPushButton("Restore")
        delete = QPushButton("Discard…")
        label.setWordWrap(False)
        restore.clicked.connect(lambda: self._opener.open(draft))
        delete.clicked.connect(discard)
        self.restores.append(restore)
        layout = QHBoxLayout(row := QWidget())
        layout.setContentsMargins(0, 0, 0, 0)
        for part in (label, restore, delete):
            layout.addWidget(part)
        return row
