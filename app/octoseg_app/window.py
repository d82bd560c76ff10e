"""The main window: puts the session, the view and the panels together."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QStackedLayout, QVBoxLayout, QWidget

from octoseg_app import dialogs
from octoseg_app.actions import Actions, Command
from octoseg_app.panels.banner import Banner
from octoseg_app.panels.sidebar import Sidebar
from octoseg_app.panels.status import Status
from octoseg_app.panels.welcome import Welcome
from octoseg_app.state.appearance import ColorMode
from octoseg_app.state.session import Session
from octoseg_app.viewport.view import View


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.session = session = Session()
        self._is_waiting_to_close = False
        self.setWindowTitle("Octoseg")
        self.setAcceptDrops(True)
        self.resize(QSize(1360, 860).boundedTo(self.screen().availableSize() * 0.94))

        self.view, self.sidebar = View(session), Sidebar(session)
        self.welcome, self.banner, self.status = Welcome(session), Banner(session), Status(session)
        self._workspace = QSplitter(childrenCollapsible=False)
        self._workspace.addWidget(self.view)
        self._workspace.addWidget(self.sidebar)
        self._workspace.setStretchFactor(0, 1)
        self._pages = QStackedLayout()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self._workspace)
        self.setCentralWidget(centre := QWidget())
        column = QVBoxLayout(centre)
        column.setSpacing(0)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.banner)
        column.addLayout(self._pages, stretch=1)
        self.setStatusBar(self.status)

        self.commands = Actions(self, self._commands())
        self.welcome.open_requested.connect(self._ask_to_open)
        session.scan_changed.connect(self._show_scan)
        session.appearance_changed.connect(self.commands.refresh)
        session.worker.busy_changed.connect(self.commands.refresh)
        session.worker.busy_changed.connect(self._close_if_waiting)
        session.failed.connect(self._stay_open)

    def _commands(self) -> list[Command]:
        session, view = self.session, self.view

        def has_scan() -> bool:
            return session.appearance is not None

        def has_selection() -> bool:
            return bool(session.appearance and session.appearance.selected)

        def color_command(key: int, mode: ColorMode) -> Command:
            return Command(
                mode, "&View", mode, str(key), partial(session.color_by, mode),
                lambda: bool(session.appearance and session.appearance.offers(mode)),
                lambda: bool(session.appearance and session.appearance.mode == mode),
                on_toolbar=True, starts_group=key == 1,
            )  # fmt: skip

        return [
            Command(
                "open",
                "&File",
                "&Open…",
                "Ctrl+O",
                self._ask_to_open,
                icon="mdi6.folder-open-outline",
                on_toolbar=True,
            ),
            Command(
                "export",
                "&File",
                "&Export…",
                "Ctrl+E",
                self._ask_to_export,
                lambda: session.labelling is not None,
                icon="mdi6.export",
                on_toolbar=True,
            ),
            Command("add model", "&File", "Add &model…", "", self.sidebar.controls.ask_for_model),
            Command(
                "demo room",
                "&File",
                "Demo &room",
                "",
                partial(session.open_demo, "indoor"),
                starts_group=True,
            ),
            Command(
                "demo suburb", "&File", "Demo &suburb", "", partial(session.open_demo, "aerial")
            ),
            Command("quit", "&File", "&Quit", "Ctrl+Q", self.close, starts_group=True),
            Command(
                "segment",
                "&Run",
                "&Segment",
                "Ctrl+R",
                session.segment,
                lambda: session.can_segment,
            ),
            Command(
                "cancel",
                "&Run",
                "&Cancel",
                "Ctrl+.",
                session.worker.cancel,
                lambda: session.worker.is_busy,
            ),
            *(color_command(key, mode) for key, mode in enumerate(ColorMode, start=1)),
            Command(
                "eye dome",
                "&View",
                "Eye-dome &lighting",
                "L",
                lambda: view.set_eye_dome(not view.has_eye_dome),
                has_scan,
                lambda: view.has_eye_dome,
                "mdi6.brightness-6",
                on_toolbar=True,
                starts_group=True,
            ),
            Command(
                "frame all",
                "&View",
                "Show &all",
                "Home",
                view.frame_all,
                has_scan,
                icon="mdi6.fit-to-screen-outline",
                on_toolbar=True,
            ),
            Command(
                "frame selection",
                "&View",
                "&Go to selection",
                "F",
                view.frame_selection,
                has_selection,
                icon="mdi6.target",
                on_toolbar=True,
            ),
            Command(
                "deselect",
                "&View",
                "Select &none",
                "Esc",
                partial(session.select, ()),
                has_selection,
            ),
        ]

    def _show_scan(self) -> None:
        assert self.session.appearance is not None
        # Doubled, or Qt would take "[*]" for its mark of unsaved changes.
        name = self.session.appearance.cloud.scan.name.replace("[*]", "[*][*]")
        self.setWindowTitle(f"{name} - Octoseg")
        self._pages.setCurrentWidget(self._workspace)
        self.view.show_new_scan()

    def _ask_to_open(self) -> None:
        appearance = self.session.appearance
        if path := dialogs.ask_for_scan(self, appearance.cloud.scan if appearance else None):
            self.session.open(path)

    def _ask_to_export(self) -> None:
        appearance = self.session.appearance
        if appearance and (path := dialogs.ask_for_export(self, appearance.cloud.scan)):
            self.session.export(path)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _local_files(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = _local_files(event.mimeData())
        if len(paths) == 1:
            self.session.open(paths[0])
        else:
            self.session.hinted.emit("Drop one scan at a time.")

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.session.worker.is_doing("export"):  # closing must not lose it
            self._is_waiting_to_close = True
            self.session.hinted.emit("Octoseg will close when the export is done.")
            event.ignore()
            return
        self.hide()
        self.session.worker.stop()
        self.view.close()

    def _close_if_waiting(self) -> None:
        if self._is_waiting_to_close and not self.session.worker.is_doing("export"):
            self._is_waiting_to_close = False
            self.close()

    def _stay_open(self) -> None:
        self._is_waiting_to_close = False


def _local_files(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
