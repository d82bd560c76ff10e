"""Starting Qt and the main window."""

import ctypes
import logging
import os
import signal
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication, QMessageBox

from octoseg.data import RESOURCES
from octoseg_app import opengl
from octoseg_app.storage.log import start_logging
from octoseg_app.ui.theme import chosen_theme, use_theme
from octoseg_app.ui.window import MainWindow

WARM_UP_AFTER_MS = 150  # once the window is on the screen
FILES_TOGETHER_MS = 100  # files that come within this time are tiles of one scene


class Application(QApplication):
    """macOS hands over the Finder's files as events, one each, and not as arguments."""

    files_arrived = Signal(list)

    def __init__(self) -> None:
        super().__init__(["octoseg"])
        self._arrived: list[Path] = []

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent):
            return super().event(event)
        if not self._arrived:
            QTimer.singleShot(FILES_TOGETHER_MS, self._pass_on)
        self._arrived.append(Path(event.file()))
        return True

    def _pass_on(self) -> None:
        self.files_arrived.emit(self._arrived)
        self._arrived = []


def run_window(paths: list[Path]) -> int:
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"} & set(
        os.environ
    ):
        sys.exit("octoseg: there is no display for the window; octoseg --help lists the commands")
    if {"DISPLAY", "WAYLAND_DISPLAY"} <= set(os.environ):  # VTK is surest through XWayland
        os.environ.setdefault("QT_QPA_PLATFORM", "xcb;wayland")
    # Triton and Mesa each bring an LLVM, and Triton crashes the process if it loads second.
    if find_spec("triton"):
        import_module("triton")
    start_logging()
    if sys.platform == "win32":  # or the taskbar would show Python's icon
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("Octoseg")
    application = Application()
    application.setApplicationName("Octoseg")
    application.setDesktopFileName("octoseg")
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    if not opengl.describe():
        _do_without_opengl()
    use_theme(chosen_theme())
    window = MainWindow()
    window.context.notifier.failed.connect(_log_shown)
    application.files_arrived.connect(lambda files: window.controllers.open.open(*files))
    window.show()
    if paths:
        window.controllers.open.open(*paths)
    else:
        QTimer.singleShot(WARM_UP_AFTER_MS, window, window.viewport.first.warm_up)

    # Python handles a signal only while it runs, so wake it now and then.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, window.close))
    heartbeat = QTimer(interval=250)
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start()
    return application.exec()


def _log_shown(message: str) -> None:
    logging.getLogger("octoseg_app.message").info(message)


def _do_without_opengl() -> None:
    """Start again with Mesa's software renderer, which has to be asked for before Qt starts."""
    software = {"LIBGL_ALWAYS_SOFTWARE": "1", "__GLX_VENDOR_LIBRARY_NAME": "mesa"}
    if sys.platform == "linux" and not software.items() <= os.environ.items():
        os.execve(sys.executable, sys.orig_argv, {**os.environ, **software})
    print(f"octoseg: {opengl.ADVICE}", file=sys.stderr)
    if QApplication.platformName() != "offscreen":
        QMessageBox.critical(None, "Octoseg", opengl.ADVICE)
    sys.exit(1)
