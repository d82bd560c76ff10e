"""The column beside the view: controls, then a tab for each thing to do with a result."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QVBoxLayout, QWidget

from octoseg_app.actions import Actions
from octoseg_app.panels.classes import ClassList
from octoseg_app.panels.controls import Controls
from octoseg_app.panels.differences import Differences
from octoseg_app.panels.explaining import Explaining
from octoseg_app.panels.instances import InstanceList
from octoseg_app.panels.sweeping import Sweeping
from octoseg_app.panels.teaching import TeachingPanel
from octoseg_app.panels.tuning import Tuning
from octoseg_app.panels.viewing import Viewing
from octoseg_app.panels.widgets import action_button, plain_label
from octoseg_app.state.appearance import ColorMode
from octoseg_app.state.session import Session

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
VIEW_BUTTONS = [("top", "front", "side"), ("flat", "hide", "isolate")]


class Sidebar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.controls, self.classes, self.instances = (
            Controls(session),
            ClassList(session),
            InstanceList(session),
        )
        self.tuning, self.explaining = Tuning(session), Explaining(session)
        self.differences, self.sweeping = Differences(session), Sweeping(session)
        lists = QVBoxLayout(objects := QWidget())
        lists.addWidget(self.classes)
        lists.addWidget(self.instances, stretch=1)
        self.viewing, self.teaching = Viewing(session), TeachingPanel(session)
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
        session.labels_changed.connect(self._follow_session)
        session.comparing.toggled.connect(self._follow_comparing)
        self._follow_session()

    def add_buttons(self, actions: Actions) -> None:
        for mode in (ColorMode.CONFIDENCE, ColorMode.CLASS_SCORE, ColorMode.LEVEL):
            self.explaining.color_buttons.addWidget(action_button(actions[mode]))
        for grid, rows in (
            (self.differences.buttons, COMPARE_BUTTONS),
            (self.viewing.buttons, VIEW_BUTTONS),
        ):
            for row, names in enumerate(rows):
                for column, name in enumerate(names):
                    grid.addWidget(action_button(actions[name]), row, column)

    def _follow_session(self) -> None:
        labelling = self._session.labelling
        self._advice.setVisible(labelling is None)
        for own in (self.classes, self.instances):
            own.setVisible(labelling is not None)
        for page in (self.tuning, self.explaining, self.sweeping):
            self.tabs.setTabEnabled(self.tabs.indexOf(page), bool(labelling and labelling.run))

    def _follow_comparing(self) -> None:
        is_taught = self.tabs.currentWidget() is self.teaching and self._session.teaching.outcome
        if self._session.comparing.is_open and not is_taught:  # whose scores belong beside it
            self.tabs.setCurrentWidget(self.differences)
