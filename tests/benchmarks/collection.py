"""Going through a collection: python -m tests.benchmarks.collection ROOMS

ROOMS is a folder of scans, which is copied. Needs a display, such as xvfb-run gives.
"""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import psutil
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import octoseg
from octoseg.formats.folders import scans_in
from octoseg_app.ui.window import MainWindow
from tests.benchmarks.timing import hardware

LISTED_SCANS = 5000
ROUNDS = 3


def wait_until(condition):
    while not condition():
        QApplication.processEvents()
        time.sleep(0.001)


def listing(folder, scan):
    folder.mkdir()
    for number in range(LISTED_SCANS):
        (folder / f"{number}{scan.suffix}").hardlink_to(scan)
    octoseg.Collection.create(folder, "scannet20")
    start = time.perf_counter()
    count = len(octoseg.Collection(folder).members)
    print(f"Listing {count:,} scans: {time.perf_counter() - start:.2f} s")


def stepping(folder):
    count = len(octoseg.Collection.create(folder, "scannet20").members)
    window = MainWindow()
    window.show()
    window.activateWindow()
    context = window.context
    view = window.viewport.first
    window.controllers.open.open(folder)
    wait_until(lambda: context.has_document)
    for index in range(1, count):
        wait_until(lambda: context.collection_worker.is_idle and view.is_settled)
        start = time.perf_counter()
        QTest.keyClick(window, Qt.Key.Key_PageDown)
        wait_until(lambda index=index: context.workspace.collection.current == index)
        view.repaint()
        seconds = time.perf_counter() - start
        scan = context.document.cloud.scan
        memory = psutil.Process().memory_info().rss / 2**20
        print(f"{scan.name:28}{len(scan):>10,} points{seconds:7.2f} s{memory:7.0f} MiB")
    window.close()


def main(rooms):
    print(hardware())
    application = QApplication([])
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["XDG_DATA_HOME"] = temporary
        (folder := Path(temporary, "rooms")).mkdir()
        for number in range(ROUNDS):
            for scan in scans_in(Path(rooms)):
                shutil.copyfile(scan, folder / f"{number}_{scan.name}")
        listing(Path(temporary, "many"), next(folder.iterdir()))
        stepping(folder)
    application.quit()


if __name__ == "__main__":
    main(*sys.argv[1:])
