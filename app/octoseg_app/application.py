"""Starting Qt and the main window."""

import os
import signal
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from octoseg.data import RESOURCES
from octoseg_app.window import MainWindow


def run_window(scan: Path | None) -> int:
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"} & set(
        os.environ
    ):
        sys.exit("octoseg: there is no display for the window; octoseg --help lists the commands")
    # Triton and Mesa each bring an LLVM, and Triton crashes the process if it loads second.
    if find_spec("triton"):
        import_module("triton")
    application = QApplication(["octoseg"])
    application.setApplicationName("Octoseg")
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    window = MainWindow()
    window.show()
    if scan is not None:
        window.session.open(scan)

    # Python handles a signal only while it runs, so wake it now and then.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, window.close))
    heartbeat = QTimer(interval=250)
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start()
    return application.exec()
