"""The main window: puts the controllers, the viewport, the panels and the menus together."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QMimeData, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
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
from octoseg_app.controllers.assembly import Controllers
from octoseg_app.controllers.context import Context
from octoseg_app.model.activity import Activity
from octoseg_app.storage import drafts, preferences
from octoseg_app.storage.shortcuts import saved_shortcuts
from octoseg_app.ui.actions import Actions
from octoseg_app.ui.class_keys import ClassMenu
from octoseg_app.ui.collection_prompts import CollectionPrompts
from octoseg_app.ui.commands.collection import collection_commands
from octoseg_app.ui.commands.edit import edit_commands
from octoseg_app.ui.commands.file import file_commands
from octoseg_app.ui.commands.inventory import inventory_commands
from octoseg_app.ui.commands.review import review_commands
from octoseg_app.ui.commands.run import compare_commands, run_commands
from octoseg_app.ui.commands.tools import tool_commands
from octoseg_app.ui.commands.view import view_commands
from octoseg_app.ui.dialogs import confirm
from octoseg_app.ui.file_prompts import FilePrompts
from octoseg_app.ui.help import help_commands
from octoseg_app.ui.panels.banner import Banner
from octoseg_app.ui.panels.class_box import ClassBox
from octoseg_app.ui.panels.collection import CollectionPanel
from octoseg_app.ui.panels.earlier_work import EarlierWorkOffer
from octoseg_app.ui.panels.frame_choice import FrameQuestion
from octoseg_app.ui.panels.inventory import InventoryPanel
from octoseg_app.ui.panels.offer import Offer
from octoseg_app.ui.panels.reviewing import ReviewStrip
from octoseg_app.ui.panels.scaling import ScalingPanel
from octoseg_app.ui.panels.sidebar import Sidebar
from octoseg_app.ui.panels.similar import SimilarStrip
from octoseg_app.ui.panels.status import Status
from octoseg_app.ui.panels.welcome import Welcome
from octoseg_app.ui.shortcuts import ShortcutForm
from octoseg_app.ui.viewport.split import SplitViewport
from octoseg_app.ui.widgets import stacked


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.context = context = Context()
        self.controllers = controllers = Controllers(context)
        self._is_waiting_to_close = False
        self.setWindowTitle("Octoseg")
        self.setAcceptDrops(True)
        screen = QGuiApplication.primaryScreen()  # PySide may delete what `self.screen()` gives
        self.resize(QSize(1360, 860).boundedTo(screen.availableSize() * 0.94))

        self.viewport = SplitViewport(context, controllers)
        self.scaling = ScalingPanel(context, controllers.scaling)
        self._picture = stacked(self.viewport, self.scaling)  # what a saved picture shows
        self.sidebar = Sidebar(context, controllers)
        self.welcome = Welcome(context, controllers.open)
        self.banner = Banner(context)
        self.earlier_work = EarlierWorkOffer(context, controllers.open)
        self.frame_question = FrameQuestion(context, controllers.open)
        self.status = Status(context)
        self.class_box = ClassBox(context, controllers.edit)
        self.prompts = FilePrompts(self, context, controllers, picture_source=self._picture)
        self.collection_prompts = CollectionPrompts(self, context, controllers)
        self.commands = self._make_commands()
        self.collection = CollectionPanel(context, controllers, self.commands)
        self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, self.collection)
        self.inventory = InventoryPanel(context, controllers.inventory, self.commands)
        self.addDockWidget(Qt.DockWidgetArea.BottomDockWidgetArea, self.inventory)
        self.offer = Offer(context, self.commands)
        self.review = ReviewStrip(context, controllers, self.commands)
        self.similar = SimilarStrip(controllers.similar, self.commands)
        self.class_menu = ClassMenu(self, context, controllers.edit, self.commands)
        self.commands.menus["&Edit"].insertMenu(self.commands["delete"], self.class_menu)
        self.class_menu.keys_changed.connect(self.sidebar.classes.show_keys)
        self.scaling.add_buttons(self.commands)
        self.sidebar.add_buttons(self.commands)
        self._add_recent_menu()
        self._lay_out()

        self.welcome.open_requested.connect(self.prompts.open)
        self.welcome.collection_requested.connect(self.collection_prompts.open)
        context.changes.collection.connect(self.commands.refresh)
        self.sidebar.controls.model_requested.connect(self.prompts.add_model)
        self.viewport.hovered.connect(self.status.readout.setText)
        self.class_box.chosen.connect(self.viewport.first.setFocus)  # so that letters are shortcuts
        context.changes.document.connect(self._show_document)
        context.changes.load_preview.connect(self._show_load_preview)
        context.changes.project.connect(self._show_title)
        context.worker.activity_changed.connect(self._close_if_waiting)
        context.notifier.failed.connect(self._stay_open)
        try:
            self.commands.set_shortcuts(saved_shortcuts())
        except OctosegError as error:
            context.notifier.hinted.emit(str(error))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _local_files(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := _local_files(event.mimeData()):
            self.controllers.open.open(*paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.context.permissions.can_close:
            self._is_waiting_to_close = True
            self.context.notifier.hinted.emit("Octoseg will close when it has finished writing.")
            event.ignore()
            return
        is_teaching = Activity.TEACHING in self.context.activity
        if is_teaching and not confirm(self, "A model is being taught. Stop it and quit?"):
            event.ignore()
            return
        preferences.remember("geometry", self.saveGeometry())
        if self.context.has_document:
            preferences.remember("sidebar", self._splitter.saveState())
        self.hide()
        self.controllers.open.close()
        self.viewport.close_views()

    def _lay_out(self) -> None:
        self._splitter = QSplitter(childrenCollapsible=False)
        self._splitter.addWidget(self._picture)
        self._splitter.addWidget(self.sidebar)
        self._splitter.setStretchFactor(0, 1)
        self._splitter.setSizes([1, 1])  # the sidebar as narrow as it can be
        self._pages = QStackedLayout()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self._splitter)
        self.setCentralWidget(centre := QWidget())
        column = QVBoxLayout(centre)
        column.setSpacing(0)
        column.setContentsMargins(0, 0, 0, 0)
        strips = (self.banner, self.earlier_work, self.offer, self.frame_question)
        for strip in (*strips, self.review, self.similar):
            column.addWidget(strip)
        column.addLayout(self._pages, stretch=1)
        self.setStatusBar(self.status)
        self.restoreGeometry(preferences.recall("geometry", QByteArray()))
        self._splitter.restoreState(preferences.recall("sidebar", QByteArray()))

    def _make_commands(self) -> Actions:
        context = self.context
        controllers = self.controllers
        menus = {
            "&File": file_commands(self, controllers, self.prompts, self._edit_shortcuts),
            "&Edit": edit_commands(context, controllers, self.class_box),
            "&Tools": tool_commands(context),
            "Re&view": review_commands(self, context, controllers),
            "Co&llection": collection_commands(controllers, self.collection_prompts),
            "&Inventory": inventory_commands(self, context, controllers.inventory, self.prompts),
            "&Run": run_commands(context, controllers, self.sidebar),
            "&Compare": compare_commands(controllers),
            "Vie&w": view_commands(context, controllers, self.viewport),
            "&Help": help_commands(self, context),
        }
        return Actions(self, context, menus, self._make_toolbars())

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
                self.context.changes.document.connect(bar.show)
        return bars

    def _add_recent_menu(self) -> None:
        self.recent = QMenu("Open re&cent", self)
        self.commands.menus["&File"].insertMenu(self.commands["save"], self.recent)
        self.recent.aboutToShow.connect(lambda: self.prompts.list_recent(self.recent))

    def _edit_shortcuts(self) -> None:
        ShortcutForm(self, self.commands).ask()

    def _show_load_preview(self) -> None:
        """Or, if its scan never arrives, go back to what was there."""
        is_loading = self.context.workspace.load_preview is not None
        has_picture = is_loading or self.context.has_document
        self._pages.setCurrentWidget(self._splitter if has_picture else self.welcome)
        self.sidebar.setEnabled(not is_loading)
        self.viewport.frame_all()

    def _show_document(self) -> None:
        self._pages.setCurrentWidget(self._splitter)
        self.sidebar.setEnabled(True)
        self.viewport.reset_camera()
        self.viewport.first.setFocus()

    def _show_title(self) -> None:
        title = self.context.document.cloud.scan.name
        if project := self.context.document.project:
            name = "draft" if drafts.is_draft(project.path) else project.path.name
            title += f" ({name}, read-only)" if project.is_read_only else f" ({name})"
        # Doubled, or Qt would take "[*]" for its mark of unsaved changes.
        self.setWindowTitle(f"{title.replace('[*]', '[*][*]')} - Octoseg")

    def _close_if_waiting(self) -> None:
        if self._is_waiting_to_close and self.context.permissions.can_close:
            self._is_waiting_to_close = False
            self.close()

    def _stay_open(self) -> None:
        self._is_waiting_to_close = False


def _local_files(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
