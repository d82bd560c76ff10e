"""Light and dark."""

from functools import cache

import qtawesome
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from octoseg_app.storage import preferences

THEMES = {"system": "As the &system", "light": "&Light", "dark": "&Dark"}
Role = QPalette.ColorRole


def chosen_theme() -> str:
    """The menu asks at every change of state, so the file is not read once one is in use."""
    application = QApplication.instance()
    in_use = application.property("theme") if application else None
    return in_use or preferences.recall("theme", "system")


def use_theme(name: str) -> None:
    """Through palettes of our own, since Qt cannot ask every desktop for a scheme."""
    preferences.remember("theme", name)
    if application := QApplication.instance():
        application.setProperty("theme", name)
    palette = QPalette()
    if name in ("light", "dark"):
        window = "#2e3238"
        base = "#22252a"
        text = "#e6e8eb"
        if name == "light":
            window = "#efefef"
            base = "#ffffff"
            text = "#16181c"
        palette = QPalette(QColor(window).lighter(112), QColor(window))
        faint = QColor(text)
        faint.setAlpha(150)
        colors = dict.fromkeys((Role.WindowText, Role.Text, Role.ButtonText), QColor(text))
        colors |= {Role.Base: QColor(base), Role.Highlight: QColor("#2f6fed")}
        colors |= {Role.HighlightedText: QColor("white"), Role.PlaceholderText: faint}
        colors[Role.Link] = QColor("#1f5bd0" if name == "light" else "#7fb0ff")
        for role, color in colors.items():
            palette.setColor(role, color)
        for role in (Role.WindowText, Role.Text, Role.ButtonText):
            palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#8a8d93"))
    QApplication.setPalette(palette)
    for widget in QApplication.allWidgets():
        if sheet := widget.styleSheet():  # which has kept the palette that it first met
            widget.setStyleSheet(sheet)


@cache
def icon(name: str) -> QIcon:
    """In a grey that shows in both themes."""
    return qtawesome.icon(f"mdi6.{name}", color="#6f8bb5", color_disabled="#608a8d93")
