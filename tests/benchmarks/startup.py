"""From launch to the window, and to a first picture, beside a bare window and CloudCompare.

xvfb-run -s "-screen 0 1366x768x24" python -m tests.benchmarks.startup SCAN.laz FOLDER
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.features.commands import cloudcompare_seconds
from tests.benchmarks.inputs import as_ply, tiled_las
from tests.benchmarks.timing import hardware

# Each prints the time of day when it gets there, and leaves at once.
BARE = """
import os, time
from PySide6.QtWidgets import QApplication, QMainWindow
from pyvistaqt import QtInteractor
application, window = QApplication([]), QMainWindow()
window.setCentralWidget(QtInteractor(window, auto_update=False))
window.resize(1280, 720)
window.show()
while not window.windowHandle().isExposed():
    application.processEvents()
application.processEvents()
print(time.time(), flush=True)
os._exit(0)
"""
OURS = """
import os, sys, time
from pathlib import Path
from PySide6.QtWidgets import QApplication
def wait_for(is_done):
    while not is_done():
        QApplication.processEvents()
        time.sleep(0.001)
    QApplication.processEvents()
    print(time.time(), flush=True)
def watch(_):
    window = next(top for top in QApplication.topLevelWidgets() if hasattr(top, "controllers"))
    wait_for(window.windowHandle().isExposed)
    if os.environ.get("OPEN_LATER"):  # as a user does, from the welcome page
        later = time.time() + 1.5
        wait_for(lambda: time.time() > later)
        window.controllers.open.open(Path(os.environ["OPEN_LATER"]))
    if sys.argv[1:] or os.environ.get("OPEN_LATER"):
        wait_for(lambda: window.viewport.first.appearance)
    os._exit(0)
QApplication.exec = watch
from octoseg_app.launch import main
main()
"""


def moments(code, *arguments, **variables):
    start = time.time()
    command = [sys.executable, "-c", code, *arguments]
    printed = subprocess.check_output(command, text=True, env=os.environ | variables)
    return [float(line) - start for line in printed.split()]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scan", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    laz = tiled_las(arguments.scan, 10**7, arguments.folder / "10M.laz")
    ply = as_ply(laz, laz.with_suffix(".ply"))
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_DATA_HOME"] = scratch
        for _ in range(5):
            window, opened, picture = moments(OURS, OPEN_LATER=str(ply))
            peer = cloudcompare_seconds(ply) or float("nan")
            rows.append([*moments(BARE), window, picture - opened, moments(OURS, ply)[1], peer])
    print(hardware())
    titles = (
        "A bare pyvistaqt window",
        "Octoseg's window",
        "The first picture of a 10M-point PLY, from Open",
        "The same, from launch",
        "CloudCompare loads that PLY",
    )
    for title, column in zip(titles, zip(*rows, strict=True), strict=True):
        print(f"| {title} | {statistics.median(column):.2f} s |")
