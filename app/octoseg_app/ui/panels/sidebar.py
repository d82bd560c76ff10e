"""The column beside the view: controls, then a tab for each thing to do with a result."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QVBoxLayout, QWidget

from octoseg_app.controllers.assembly import Controllers
from octoseg_app.controllers.context import Context
from octoseg_app.model.appearance import ColorMode
from octoseg_app.ui.actions import Actions
from octoseg_app.ui.panels.classes import ClassList
from octoseg_app.ui.panels.controls import Controls
from octoseg_app.ui.panels.differences import Differences
from octoseg_app.ui.panels.explaining import Explaining
from octoseg_app.ui.panels.instances import InstanceList
from octoseg_app.ui.panels.sweeping import Sweeping
from octoseg_app.ui.panels.teaching import TeachingPanel
from octoseg_app.ui.panels.tuning import Tuning
from octoseg_app.ui.panels.viewing import Viewing
from octoseg_app.ui.widgets import action_button, plain_label

ADVICE = """Press Segment to find the objects, or cut one out with a click (J) or the lasso (Q).

Left-drag: orbit
Right-drag: pan
Wheel: zoom
Double-click: set the pivot"""
TAB_STYLE = """
QTabBar::tab { padding: 5px 5px; border: none; border-bottom: 3px solid transparent }
QTabBar::tab:selected { border-bottom-color: #2f6fed }
"""
COMPARE_BUTTONS = [
    ("scalings", "methods"),
    ("file", "corrections"),
    ("compare", ColorMode.DIFFERENCE),
    ("keep A", "keep B"),
]
EXPLAIN_BUTTONS = [("cells", ColorMode.LEVEL), (ColorMode.CONFIDENCE, ColorMode.CLASS_SCORE)]
VIEW_BUTTONS = [
    ("top", "front", "side"),
    ("flat", "hide", "isolate"),
    (ColorMode.PROGRESS, ColorMode.ABOVE_GROUND),
]


class Sidebar(QWidget):
    def __init__(self, context: Context, controllers: Controllers) -> None:
        super().__init__()
        self._context = context
        self._segment = controllers.segment
        self.controls = Controls(context, controllers)
        self.classes = ClassList(context)
        self.instances = InstanceList(context)
        self.tuning = Tuning(context, controllers)
        self.explaining = Explaining(context, controllers.scaling)
        self.differences = Differences(context)
        self.sweeping = Sweeping(context, controllers.segment)
        lists = QVBoxLayout(objects := QWidget())
        lists.addWidget(self.classes)
        lists.addWidget(self.instances, stretch=1)
        self.viewing = Viewing(context, controllers)
        self.teaching = TeachingPanel(context, controllers)
        self.tabs = QTabWidget(usesScrollButtons=False)
        self.tabs.setStyleSheet(TAB_STYLE)
        pages = {
            "Objects": objects,
            "View": self.viewing,
            "Tune": self.tuning,
            "Explain": self.explaining,
            "Compare": self.differences,
            "Sweep": self.sweeping,
            "Teach": self.teaching,
        }
        for title, page in pages.items():
            self.tabs.addTab(page, title)
        self._advice = plain_label(ADVICE, is_faint=True)
        self._advice.setAlignment(Qt.AlignmentFlag.AlignTop)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 6, 6, 0)
        layout.addWidget(self.controls)
        layout.addWidget(self.tabs, stretch=1)
        lists.addWidget(self._advice, stretch=1)
        context.changes.labels.connect(self._refresh)
        context.changes.split.connect(self._follow_split)
        context.changes.document.connect(self._leave_tab_that_needs_a_run)
        context.changes.choices.connect(self._refresh)
        self.tabs.currentChanged.connect(self._prepare_tab)
        self._refresh()

    def add_buttons(self, actions: Actions) -> None:
        for grid, rows in (
            (self.differences.buttons, COMPARE_BUTTONS),
            (self.explaining.buttons, EXPLAIN_BUTTONS),
            (self.viewing.buttons, VIEW_BUTTONS),
        ):
            for row, names in enumerate(rows):
                for column, name in enumerate(names):
                    grid.addWidget(action_button(actions[name]), row, column)

    def _refresh(self) -> None:
        labelling = self._context.document.labelling if self._context.has_document else None
        self._advice.setVisible(labelling is None)
        for table in (self.classes, self.instances):
            table.setVisible(labelling is not None)
        has_model = (
            self._context.has_document and not self._context.document.pane.choices.reads_file
        )
        if not has_model:
            self._leave_tab_that_needs_a_run()
        for page in self._pages_that_need_a_run:
            self.tabs.setTabEnabled(self.tabs.indexOf(page), has_model)
            page.setEnabled(bool(labelling and labelling.run))

    @property
    def _pages_that_need_a_run(self) -> tuple[QWidget, ...]:
        return self.tuning, self.explaining, self.sweeping

    def _leave_tab_that_needs_a_run(self) -> None:
        if self.tabs.currentWidget() in self._pages_that_need_a_run:
            self.tabs.setCurrentIndex(0)  # Qt would go to whichever tab is next

    def _prepare_tab(self) -> None:
        if self._context.has_document and self.tabs.currentWidget() in self._pages_that_need_a_run:
            self._segment.ensure_run()

    def _follow_split(self) -> None:
        is_taught = (
            self.tabs.currentWidget() is self.teaching and self._context.workspace.teaching.taught
        )
        if self._context.document.is_split and not is_taught:  # whose scores belong beside it
            self.tabs.setCurrentWidget(self.differences)
