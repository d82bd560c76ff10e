"""Small pieces that several panels use."""

from collections.abc import Iterable
from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QLabel, QTableView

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
