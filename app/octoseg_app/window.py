"""The main window: puts the session, the view and the panels together."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QMimeData, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QMainWindow,
    QMenu,
    QSplitter,
    QStackedLayout,
    QToolBar,
    QVBoxLayout,
    QWidget,
)

from octoseg.errors import OctosegError
from octoseg_app import commands, edit_commands
from octoseg_app.actions import Actions
from octoseg_app.dialogs import confirm
from octoseg_app.files import Files
from octoseg_app.panels.banner import Banner
from octoseg_app.panels.class_box import ClassBox
from octoseg_app.panels.frame_choice import FrameQuestion
from octoseg_app.panels.offer import Offer
from octoseg_app.panels.sidebar import Sidebar
from octoseg_app.panels.status import Status
from octoseg_app.panels.welcome import Welcome
from octoseg_app.shortcuts import load_shortcuts
from octoseg_app.state import drafts, preferences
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
        self._workspace.setSizes([1, 1])  # the sidebar as narrow as it can be
        self._pages = QStackedLayout()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self._workspace)
        self.setCentralWidget(centre := QWidget())
        column = QVBoxLayout(centre)
        column.setSpacing(0)
        column.setContentsMargins(0, 0, 0, 0)
        self.frame_question = FrameQuestion(session)
        column.addWidget(self.banner)
        column.addWidget(self.frame_question)
        column.addLayout(self._pages, stretch=1)
        self.setStatusBar(self.status)

        self.files, self.class_box = Files(self, session, self.stage), ClassBox(session)
        menus = {
            "&File": commands.file_commands(self),
            "&Edit": edit_commands.edit_commands(session, self.class_box),
            "&Tools": edit_commands.tool_commands(session),
            "Re&view": edit_commands.review_commands(session),
            "&Run": commands.run_commands(self),
            "&Compare": commands.compare_commands(session),
            "Vie&w": commands.view_commands(session, self.stage),
        }
        self.commands = Actions(self, menus, self._make_toolbars())
        self.offer = Offer(session, self.commands)
        column.insertWidget(1, self.offer)
        self.sidebar.add_buttons(self.commands)
        self.welcome.open_requested.connect(self.files.open)
        self._add_recent_menu()
        self.restoreGeometry(preferences.recall("geometry", QByteArray()))
        self._workspace.restoreState(preferences.recall("sidebar", QByteArray()))
        session.scan_changed.connect(self._show_scan)
        session.opening.glimpsed.connect(self._show_glimpse)
        session.appearance_changed.connect(self.commands.refresh)
        session.worker.busy_changed.connect(self.commands.refresh)
        session.worker.busy_changed.connect(self._close_if_waiting)
        session.teaching.worker.busy_changed.connect(self.commands.refresh)
        session.failed.connect(self._stay_open)
        session.marking.tool_changed.connect(self.commands.refresh)
        session.editing.changed.connect(self._show_title)
        self.class_box.chosen.connect(self.stage.views[0].setFocus)  # so that letters are shortcuts
        self.class_box.editTextChanged.connect(self.commands.refresh)
        try:
            load_shortcuts(self.commands)
        except OctosegError as error:
            session.hinted.emit(str(error))

    def _make_toolbars(self) -> dict[str, QToolBar]:
        bars = {name: QToolBar(name, movable=False) for name in ("main", "edit", "tools")}
        self.addToolBar(bars["main"])
        self.addToolBarBreak()
        self.addToolBar(bars["edit"])
        self.addToolBar(Qt.ToolBarArea.LeftToolBarArea, bars["tools"])
        bars["main"].setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        bars["main"].setIconSize(QSize(18, 18))
        bars["edit"].addWidget(self.class_box)
        for name, bar in bars.items():
            bar.toggleViewAction().setVisible(False)
            if name != "main":
                bar.hide()
                self.session.scan_changed.connect(bar.show)
        return bars

    def _add_recent_menu(self) -> None:
        self.recent = QMenu("Open re&cent", self)
        self.commands.menus["&File"].insertMenu(self.commands["save"], self.recent)
        self.recent.aboutToShow.connect(lambda: self.files.list_recent(self.recent))

    def _show_glimpse(self) -> None:
        """Of a scan on its way; or, if it never arrives, back to what was there."""
        glimpse, cloud = self.session.opening.glimpse, self.session.cloud
        self._pages.setCurrentWidget(self._workspace if glimpse or cloud else self.welcome)
        self.sidebar.setEnabled(glimpse is None)
        self.stage.frame_all()

    def _show_scan(self) -> None:
        self._pages.setCurrentWidget(self._workspace)
        self.sidebar.setEnabled(True)
        self.stage.show_new_scan()
        self.stage.views[0].setFocus()

    def _show_title(self) -> None:
        if self.session.cloud is None:
            return
        project, title = self.session.editing.project, self.session.cloud.scan.name
        if project is not None:
            title += " (draft)" if drafts.is_draft(project.path) else f" ({project.path.name})"
        # Doubled, or Qt would take "[*]" for its mark of unsaved changes.
        self.setWindowTitle(f"{title.replace('[*]', '[*][*]')} - Octoseg")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _local_files(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := _local_files(event.mimeData()):
            self.session.open(*paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._is_writing():  # closing must not lose it
            self._is_waiting_to_close = True
            self.session.hinted.emit("Octoseg will close when it has finished writing.")
            event.ignore()
            return
        teaching = self.session.teaching.worker
        if teaching.is_busy and not confirm(self, "A model is being taught. Stop it and quit?"):
            event.ignore()
            return
        preferences.remember("geometry", self.saveGeometry())
        if self.session.cloud is not None:
            preferences.remember("sidebar", self._workspace.saveState())
        self.hide()
        teaching.stop()
        self.session.worker.stop()
        self.session.editing.adopt(None, None)
        self.stage.close_views()

    def _is_writing(self) -> bool:
        return any(map(self.session.worker.is_doing, ("export", "project")))

    def _close_if_waiting(self) -> None:
        if self._is_waiting_to_close and not self._is_writing():
            self._is_waiting_to_close = False
            self.close()

    def _stay_open(self) -> None:
        self._is_waiting_to_close = False


def _local_files(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
