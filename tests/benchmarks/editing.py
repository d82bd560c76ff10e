"""Edits in the real window, from the command to the labels on show, against a coarse frame.

xvfb-run python -m tests.benchmarks.editing
"""

import os
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

import octoseg
from octoseg.scenes.generators import generate
from octoseg_app.tools.gestures import CIRCLE
from octoseg_app.tools.selection import points_under
from octoseg_app.window import MainWindow
from tests.benchmarks.timing import hardware, tiled


def measure(window, path):
    session, view = window.session, window.stage.views[0]

    def settle():
        while not (session.worker.is_idle and view.is_settled):
            QApplication.processEvents()
            time.sleep(0.002)

    def seconds(work):
        settle()
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    def lasso():
        outline = CIRCLE * 20 / view.orbit.metres_a_pixel + (view.width() / 2, view.height() / 2)
        session.marking.add(points_under(view.appearance, view.orbit, outline, goes_through=False))
        sizes.append(len(session.marking.indices))
        window.commands["new"].trigger()

    def frame():
        view.move_camera(view.orbit.turned(3, 0))
        view.repaint()

    session.open(path)
    settle()
    view.move_camera(
        view.orbit.zoomed(view.orbit.distance / 150, view.width() / 2, view.height() / 2)
    )
    first_edit = seconds(lambda: (session.editing.apply(lambda _: None), settle()))
    rows, sizes = [], []
    for step in range(5):
        drawn = seconds(lasso)
        session.select([step * 2 + 1, step * 2 + 2])
        rows.append(
            [
                drawn,
                *(seconds(window.commands[name].trigger) for name in ("merge", "undo")),
                seconds(frame),
            ]
        )
        window.commands["undo"].trigger()
    times = " | ".join(
        f"{statistics.median(column) * 1000:.0f} ms" for column in zip(*rows, strict=True)
    )
    counts = f"{len(session.cloud.scan) / 1e6:.0f}M points, "
    counts += f"{len(session.labelling.labels.instances):,} instances"
    print(f"| {counts} | {np.median(sizes):,.0f} | {times} | {first_edit:.1f} s |")


def main():
    application = QApplication([])
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_DATA_HOME"] = folder
        window, (scan, labels) = MainWindow(), generate("aerial", 1_000_000)
        window.show()
        print(
            hardware(),
            "\n\n| Scan | Lassoed points | Lasso and New | Merge | Undo |",
            "Coarse frame | First edit |",
        )
        print("|---" * 7 + "|")
        for copies in (1, 10):
            many = labels.subset(np.tile(np.arange(len(scan)), copies))
            many.instance[:] += (
                (many.instance > 0)
                * np.arange(copies, dtype=np.int32).repeat(len(scan))
                * labels.instance.max()
            )
            octoseg.write(tiled(scan, copies), many, path := Path(folder, f"{copies}.ply"))
            measure(window, path)
        window.close()
    application.quit()


if __name__ == "__main__":
    main()
