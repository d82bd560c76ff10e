"""The guide, the list of keys and the bug report, each in a window of its own."""

from html import escape
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QTextBrowser

from octoseg.data import RESOURCES
from octoseg_app.controllers.context import Context
from octoseg_app.ui.actions import Command

DOCS = RESOURCES.parent / "docs"
WIDTH = 860
HEIGHT = 680
MOUSE = {
    "Orbit": "Left-drag; Alt+drag inside a tool",
    "Pan": "Right-drag",
    "Zoom": "Wheel",
    "Set the pivot": "Double-click",
    "Add to the selection; take from it": "Shift; Ctrl",
    "Size the brush; take more or less of a region": "Ctrl+wheel",
    "Close a polygon; take a corner or a click back": "Enter; Backspace",
}


class HelpPage(QTextBrowser):
    def __init__(self, window: QMainWindow, title: str) -> None:
        super().__init__(window, openExternalLinks=True)
        self.setWindowFlag(Qt.WindowType.Window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.document().setDocumentMargin(18)
        self.resize(WIDTH, min(HEIGHT, window.height()))

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """Pictures are fitted to the page."""
        picture = QImage(str(DOCS / QUrl(name).path()))
        if picture.isNull():
            return super().loadResource(kind, name)
        picture.setDevicePixelRatio(max(picture.width() / (WIDTH - 70), 1))
        return picture


def help_commands(window: QMainWindow, context: Context) -> list[Command]:
    return [
        Command("guide", "&Guide", run=lambda: show_guide(window), shortcut="F1"),
        Command("keys", "&Keys", run=lambda: show_keys(window), shortcut="Ctrl+/"),
        Command("report", "&Report a problem...", run=lambda: show_report(window, context)),
    ]


def show_guide(window: QMainWindow) -> None:
    page = HelpPage(window, "Octoseg guide")
    page.setSource(QUrl.fromLocalFile(DOCS / "guide.md"))
    page.show()


def show_report(window: QMainWindow, context: Context) -> None:
    from octoseg_app.ui.report import ReportDialog  # it would slow the start

    ReportDialog(window, context).show()


def show_keys(window: QMainWindow) -> None:
    """As they are now, with the user's own and the classes'."""
    menus = window.menuBar().findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly)
    sections = {"Mouse and tools": MOUSE}
    sections |= {menu.menuAction().iconText(): _keys_in(menu) for menu in menus}
    rows = []
    for title, keys in sections.items():
        rows += [f"<tr><td colspan=2><br><b>{escape(title)}</b></td></tr>"] if keys else []
        rows += [
            f"<tr><td>{escape(text)}</td><td>{escape(key)}</td></tr>" for text, key in keys.items()
        ]
    page = HelpPage(window, "Octoseg keys")
    page.setHtml(f"File &gt; Shortcuts changes them.<table cellpadding=3>{''.join(rows)}</table>")
    page.show()


def _keys_in(menu: QMenu) -> dict[str, str]:
    submenus = {submenu.menuAction(): submenu for submenu in menu.findChildren(QMenu)}
    keys: dict[str, str] = {}
    for action in menu.actions():
        if action in submenus:
            inner = _keys_in(submenus[action])
            keys |= {f"{action.iconText()}: {text}": key for text, key in inner.items()}
        elif key := action.shortcut().toString(QKeySequence.SequenceFormat.NativeText):
            keys[action.iconText()] = key
    return keys
