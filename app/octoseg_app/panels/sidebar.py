"""The column beside the view: controls, then classes and instances once there are any."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from octoseg_app.panels.classes import ClassList
from octoseg_app.panels.controls import Controls
from octoseg_app.panels.instances import InstanceList
from octoseg_app.panels.widgets import plain_label
from octoseg_app.state.session import Session

ADVICE = """Press Segment to find the objects in this scan.

Left-drag: orbit
Right-drag: pan
Wheel: zoom
Double-click: set the pivot"""


class Sidebar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.controls, self.classes, self.instances = (
            Controls(session),
            ClassList(session),
            InstanceList(session),
        )
        self._advice = plain_label(ADVICE, is_faint=True)
        self._advice.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setMinimumWidth(self.fontMetrics().averageCharWidth() * 52)
        layout = QVBoxLayout(self)
        layout.addWidget(self.controls)
        layout.addWidget(self.classes)
        layout.addWidget(self.instances, stretch=1)
        layout.addWidget(self._advice, stretch=1)
        session.labels_changed.connect(self._follow_session)

    def _follow_session(self) -> None:
        has_labels = self._session.labelling is not None
        self.classes.setVisible(has_labels)
        self.instances.setVisible(has_labels)
        self._advice.setVisible(not has_labels)
