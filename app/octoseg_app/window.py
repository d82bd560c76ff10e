"""The main window: puts the session, the view and the panels together."""

from pathlib import Path

from PySide6.QtCore import QMimeData, QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QStackedLayout, QVBoxLayout, QWidget

from octoseg_app import commands, dialogs
from octoseg_app.actions import Actions
from octoseg_app.panels.banner import Banner
from octoseg_app.panels.sidebar import Sidebar
from octoseg_app.panels.status import Status
from octoseg_app.panels.welcome import Welcome
from octoseg_app.state.session import Session
from octoseg_app.viewport.stage import Stage


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.session = session = Session()
        self._is_waiting_to_close = False
        self.setWindowTitle("Octoseg")
        self.setAcceptDrops(True)
        self.resize(QSize(1360, 860).boundedTo(self.screen().availableSize() * 0.94))

        self.stage, self.sidebar = Stage(session), Sidebar(session)
        self.welcome, self.banner, self.status = Welcome(session), Banner(session), Status(session)
        self._workspace = QSplitter(childrenCollapsible=False)
        self._workspace.addWidget(self.stage)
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

        menus = {
            "&File": commands.file_commands(self),
            "&Run": commands.run_commands(session),
            "&Compare": commands.compare_commands(session),
            "&View": commands.view_commands(session, self.stage),
        }
        self.commands = Actions(self, menus)
        self.sidebar.add_buttons(self.commands)
        self.welcome.open_requested.connect(self.ask_to_open)
        session.scan_changed.connect(self._show_scan)
        session.appearance_changed.connect(self.commands.refresh)
        session.worker.busy_changed.connect(self.commands.refresh)
        session.worker.busy_changed.connect(self._close_if_waiting)
        session.failed.connect(self._stay_open)

    def _show_scan(self) -> None:
        assert self.session.cloud is not None
        # Doubled, or Qt would take "[*]" for its mark of unsaved changes.
        name = self.session.cloud.scan.name.replace("[*]", "[*][*]")
        self.setWindowTitle(f"{name} - Octoseg")
        self._pages.setCurrentWidget(self._workspace)
        self.stage.show_new_scan()

    def ask_to_open(self) -> None:
        cloud = self.session.cloud
        if path := dialogs.ask_for_scan(self, cloud.scan if cloud else None):
            self.session.open(path)

    def ask_to_export(self) -> None:
        if self.session.cloud and (path := dialogs.ask_for_export(self, self.session.cloud.scan)):
            self.session.export(path)

    def ask_to_save_picture(self) -> None:
        if self.session.cloud and (path := dialogs.ask_for_picture(self, self.session.cloud.scan)):
            is_saved = self.stage.grab().save(str(path))
            report = self.session.reported if is_saved else self.session.failed
            report.emit(f"Saved {path}" if is_saved else f"{path}: cannot be written")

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
        self.stage.close_views()

    def _close_if_waiting(self) -> None:
        if self._is_waiting_to_close and not self.session.worker.is_doing("export"):
            self._is_waiting_to_close = False
            self.close()

    def _stay_open(self) -> None:
        self._is_waiting_to_close = False


def _local_files(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
