"""Through the window: from the command to its outcome on the screen."""

import statistics
import time
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication

from octoseg_app.state.marking import Tool
from octoseg_app.tools.gestures import CIRCLE
from octoseg_app.window import MainWindow
from tests.benchmarks.timing import once

NO_KEYS = Qt.KeyboardModifier.NoModifier


class Driver:
    def __init__(self):
        self.application = QApplication.instance() or QApplication([])
        self.window = MainWindow()
        self.window.show()
        self.session, self.view = self.window.session, self.window.stage.views[0]
        self.session.failed.connect(print)
        self._frames = []
        self.view.frameSwapped.connect(lambda: self._frames.append(True))

    def paint(self):
        """`repaint` would return at once: Qt gathers those that come close together."""
        self._frames.clear()
        self.view.update()
        self.wait(lambda: self._frames)

    def wait(self, is_done):
        while not is_done():
            QApplication.processEvents()
            time.sleep(0.001)

    def settle(self):
        self.wait(lambda: self.session.worker.is_idle and self.view.is_settled)
        QApplication.processEvents()

    def seconds(self, action, is_done=None):
        """Up to and including the frame that shows it."""
        worker = self.session.worker
        self.settle()
        is_done = is_done or (lambda: not (worker.is_busy or worker.is_doing("click")))
        return once(lambda: (action(), self.wait(is_done), self.paint()))[0]

    def command(self, name):
        self.settle()
        assert self.window.commands[name].isEnabled(), name
        return self.seconds(self.window.commands[name].trigger)

    def draw(self, tool, outline):
        self.session.marking.clear()
        self.session.marking.use(tool)
        gestures, middle = self.view.gestures, QPointF(self.view.rect().center())

        def stroke():
            for index, (x, y) in enumerate(outline):
                is_press = index == 0 or tool == Tool.POLYGON
                (gestures.press if is_press else gestures.move)(middle + QPointF(x, y), NO_KEYS)
            (gestures.close if tool == Tool.POLYGON else gestures.release)(NO_KEYS)

        return self.seconds(stroke)

    def orbit(self):
        def turn():
            self.view.move_camera(self.view.orbit.turned(3, 0))
            self.paint()

        self.settle()
        return statistics.median(once(turn)[0] for _ in range(30))

    def first_picture(self, path):
        before = self.view.appearance
        return self.seconds(
            lambda: self.session.open(path), lambda: self.view.appearance is not before
        )


def measure(paths, scratch):
    driver = Driver()
    session, view = driver.session, driver.view
    for suffix in (".ply", ".laz"):
        start = time.perf_counter()
        yield f"First picture of a {suffix}", driver.first_picture(paths[suffix])
        driver.wait(lambda: not session.worker.is_busy)
        if suffix == ".laz":
            yield "All of that scan", time.perf_counter() - start
        driver.settle()
    yield "A frame while orbiting", driver.orbit()
    session.pane.choose(model="aerial")
    yield "Segment", driver.command("segment")
    yield "Change the radius", driver.seconds(lambda: session.pane.set("radius", 0.6))
    compared = session.comparing
    yield (
        "Naive against pyramid",
        driver.seconds(
            compared.naive_against_pyramid, lambda: compared.comparison and session.worker.is_idle
        ),
    )
    driver.command("keep B")

    labels = session.labelling.labels
    largest = [own.id for own in sorted(labels.instances, key=lambda own: -own.points)[:2]]
    point = int(np.flatnonzero(labels.instance == largest[0])[0])
    driver.settle()
    close_up = replace(view.orbit.about(session.cloud.points[point]), distance=80)
    view.move_camera(close_up)
    yield (
        "Full detail, zoomed in",
        driver.seconds(lambda: view.look(view.orbit), lambda: view.is_settled),
    )
    yield (
        "The first edit, which makes the project",
        driver.seconds(lambda: session.editing.apply(lambda _: largest)),
    )
    for name in ("merge", "undo", "redo"):
        yield name.capitalize(), driver.command(name)
    yield (
        "Split into two",
        driver.seconds(lambda: session.editing.apply(lambda own: own.split_into(largest[0], 2))),
    )
    for name in ("set class", "accept", "delete"):
        session.select([own.id for own in session.labelling.labels.instances[:1]])
        yield name.capitalize(), driver.command(name)
    view.move_camera(close_up)
    for tool, outline in (
        (Tool.BRUSH, [(0, 0)]),
        (Tool.RECTANGLE, [(-90, -90), (90, 90)]),
        (Tool.POLYGON, CIRCLE[::5] * 100),
        (Tool.LASSO, CIRCLE * 100),
    ):
        yield tool.value, driver.draw(tool, outline)
        assert len(session.marking.indices), tool
    yield "New instance", driver.command("new")
    session.marking.use(Tool.OBJECT)
    yield "Click an object", driver.seconds(lambda: session.clicking.click(point, True))
    yield "Save as", driver.seconds(lambda: session.editing.save_as(scratch / "a.octoseg"))
    yield "Export .laz", driver.seconds(lambda: session.export(scratch / "out.laz"))
    driver.window.close()
