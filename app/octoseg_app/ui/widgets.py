"""Small pieces that several panels use."""

from collections.abc import Iterable, Sequence
from functools import cache

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QPainter, QPaintEvent, QPalette, QPixmap
from PySide6.QtWidgets import (
    QAbstractItemView,
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QTableView,
    QTableWidget,
    QTableWidgetItem,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

ERROR = "#44f04438"
HINT = "#48ffc107"
NEWS = "#402f6fed"
ACCENT_BUTTON = """
QPushButton { background: #2f6fed; color: white; border: none; border-radius: 4px; }
QPushButton { padding: 8px 18px; font-weight: bold }
QPushButton:hover, QPushButton:focus { background: #1f5bd0 }
QPushButton:disabled { background: palette(mid) }
"""


def plain_label(text: str = "", is_faint: bool = False) -> QLabel:
    """Never reads its text as markup, so it can show names from files."""
    label = QLabel(text, wordWrap=True, textFormat=Qt.TextFormat.PlainText)
    if is_faint:
        label.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    return label


class Strip(QFrame):
    """A message with its buttons, above the view. The tint lets either theme through."""

    def __init__(self, tint: str, text: str = "") -> None:
        super().__init__()
        self.message = plain_label(text)
        self._row = QHBoxLayout(self)
        self.message.setMinimumWidth(1)  # a long path must not widen the window
        self._row.setContentsMargins(9, 4, 9, 4)
        self._row.addWidget(self.message, stretch=1)
        self.set_tint(tint)
        self.hide()

    def add(self, *widgets: QWidget) -> None:
        for widget in widgets:
            self._row.addWidget(widget)

    def set_tint(self, tint: str) -> None:
        self._tint = QColor(tint)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self._tint)


def swatch(color: Iterable[int]) -> QIcon:
    return _swatch(*map(int, color))


@cache
def _swatch(red: int, green: int, blue: int) -> QIcon:
    pixmap = QPixmap(32, 32)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(red, green, blue))
        painter.drawRoundedRect(4, 4, 24, 24, 6, 6)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)  # or a selected row would tint it
    return icon


def style_as_list(table: QTableView, stretch_column: int) -> None:
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
    table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
    table.verticalHeader().hide()
    table.verticalHeader().setMinimumSectionSize(1)
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 5)
    header = table.horizontalHeader()
    header.setHighlightSections(False)
    header.setResizeContentsPrecision(50)
    header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    header.setSectionResizeMode(stretch_column, QHeaderView.ResizeMode.Stretch)


def fill_table(table: QTableWidget, rows: Sequence[Sequence[str]], text_columns: int = 1) -> None:
    """The columns after the first `text_columns` are numbers, and stand to the right."""
    table.setRowCount(len(rows))
    with QSignalBlocker(table.model()):  # or the columns are measured again for every cell
        for row, texts in enumerate(rows):
            for column, text in enumerate(texts):
                item = QTableWidgetItem(text)
                if column >= text_columns:
                    item.setTextAlignment(
                        Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                    )
                table.setItem(row, column, item)
    table.model().layoutChanged.emit()


def fit_height(table: QTableWidget, most_rows: int) -> None:
    rows = min(table.rowCount(), most_rows) * table.verticalHeader().defaultSectionSize()
    table.setFixedHeight(
        table.horizontalHeader().sizeHint().height() + rows + 2 * table.frameWidth()
    )


def scrolling(inner: QWidget) -> QScrollArea:
    scroll = QScrollArea(widgetResizable=True)
    scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    scroll.setFrameShape(QFrame.Shape.NoFrame)
    scroll.setWidget(inner)
    for part in (inner, scroll.viewport()):  # so that the tab's own colour shows
        part.setAutoFillBackground(False)
    return scroll


def stacked(large: QWidget, small: QWidget) -> QWidget:
    """The first above the second, with all the spare room."""
    column = QVBoxLayout(holder := QWidget())
    column.setContentsMargins(0, 0, 0, 0)
    column.setSpacing(0)
    column.addWidget(large, stretch=1)
    column.addWidget(small)
    holder.setAutoFillBackground(True)
    return holder


def slider(steps: int) -> QSlider:
    made = QSlider(Qt.Orientation.Horizontal)
    made.setMaximum(steps)
    made.setPageStep(steps // 10)
    return made


def action_button(action: QAction) -> QToolButton:
    button = QToolButton()
    button.setDefaultAction(action)
    button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    return button
