"""Through the window: from the command to its outcome on the screen."""

import statistics
import time
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QEventLoop, QPointF, Qt, QTimer
from PySide6.QtWidgets import QApplication

from octoseg_app.model.activity import Activity
from octoseg_app.model.tools import Tool
from octoseg_app.ui.viewport.tools.shapes import CIRCLE
from octoseg_app.ui.window import MainWindow
from tests.benchmarks.timing import once

NO_KEYS = Qt.KeyboardModifier.NoModifier


class Driver:
    def __init__(self):
        self.application = QApplication.instance() or QApplication([])
        self.window = MainWindow()
        self.window.show()
        self.context = self.window.context
        self.controllers = self.window.controllers
        self.view = self.window.viewport.first
        self.context.notifier.failed.connect(print)
        self._frames = []
        self._tick = QTimer(interval=10)  # wakes `wait` where no event would
        self._tick.start()
        self.view.frameSwapped.connect(lambda: self._frames.append(True))

    def paint(self):
        """`repaint` would return at once: Qt gathers those that come close together."""
        self._frames.clear()
        self.view.update()
        self.wait(lambda: self._frames)

    def wait(self, is_done):
        while not is_done():
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def settle(self):
        self.wait(lambda: self.context.worker.is_idle and self.view.is_settled)
        QApplication.processEvents()

    def seconds(self, action, is_done=None):
        """Up to and including the frame that shows it."""
        worker = self.context.worker
        self.settle()
        is_done = is_done or (lambda: not (worker.is_busy or Activity.PICKING in worker.activity()))
        return once(lambda: (action(), self.wait(is_done), self.paint()))[0]

    def command(self, name):
        self.settle()
        assert self.window.commands[name].isEnabled(), name
        return self.seconds(self.window.commands[name].trigger)

    def draw(self, tool, outline):
        self.context.document.selection.clear()
        self.context.workspace.use_tool(tool)
        gesture = self.view.gesture
        middle = QPointF(self.view.rect().center())

        def stroke():
            for index, (x, y) in enumerate(outline):
                is_press = index == 0 or tool == Tool.POLYGON
                at = middle + QPointF(x, y)
                (gesture.press if is_press else gesture.drag)(at, NO_KEYS)
            gesture.release(at, NO_KEYS)
            if tool == Tool.POLYGON:
                gesture.enter(NO_KEYS)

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
            lambda: self.controllers.open.open(path), lambda: self.view.appearance is not before
        )


def measure(paths, scratch):
    driver = Driver()
    context = driver.context
    controllers = driver.controllers
    view = driver.view
    for suffix in (".ply", ".laz"):
        start = time.perf_counter()
        yield f"First picture of a {suffix}", driver.first_picture(paths[suffix])
        driver.wait(lambda: not context.worker.is_busy)
        if suffix == ".laz":
            yield "All of that scan", time.perf_counter() - start
        driver.settle()
    yield "A frame while orbiting", driver.orbit()
    controllers.segment.choose_model("aerial")
    yield "Segment", driver.command("segment")
    yield "Change the radius", driver.seconds(lambda: controllers.segment.set("radius", 0.6))
    yield (
        "Naive against pyramid",
        driver.seconds(
            controllers.compare.naive_against_pyramid,
            lambda: context.document.comparison and context.worker.is_idle,
        ),
    )
    driver.command("keep B")

    labels = context.document.labelling.labels
    largest = [entry.id for entry in sorted(labels.instances, key=lambda entry: -entry.points)[:2]]
    point = int(np.flatnonzero(labels.instance == largest[0])[0])
    driver.settle()
    close_up = replace(view.orbit.about(context.document.cloud.points[point]), distance=80)
    view.move_camera(close_up)
    yield (
        "Full detail, zoomed in",
        driver.seconds(lambda: view.look(view.orbit), lambda: view.is_settled),
    )
    yield (
        "The first edit, which makes the project",
        driver.seconds(lambda: controllers.edit.apply(lambda _: largest)),
    )
    for name in ("merge", "undo", "redo"):
        yield name.capitalize(), driver.command(name)
    yield (
        "Split into two",
        driver.seconds(
            lambda: controllers.edit.apply(lambda project: project.split_into(largest[0], 2))
        ),
    )
    for name in ("set class", "accept", "delete"):
        context.document.select(
            [entry.id for entry in context.document.labelling.labels.instances[:1]]
        )
        yield name.capitalize(), driver.command(name)
    view.move_camera(close_up)
    for tool, outline in (
        (Tool.BRUSH, [(0, 0)]),
        (Tool.RECTANGLE, [(-90, -90), (90, 90)]),
        (Tool.POLYGON, CIRCLE[::5] * 100),
        (Tool.LASSO, CIRCLE * 100),
    ):
        yield tool.value, driver.draw(tool, outline)
        assert len(context.document.selection.indices), tool
    yield "New instance", driver.command("new")
    for tool in (Tool.PLANE, Tool.CONNECTED):
        context.workspace.use_tool(tool)
        middle = QPointF(view.rect().center())
        yield tool.value, driver.seconds(partial(view.gesture.click, middle, NO_KEYS))
    yield "Next patch left to do", driver.command("next patch")
    context.workspace.use_tool(Tool.OBJECT)
    yield "Click an object", driver.seconds(lambda: controllers.pick.click(point, is_inside=True))
    yield "Save as", driver.seconds(lambda: controllers.edit.save_as(scratch / "a.octoseg"))
    export = controllers.export
    yield (
        "Export .laz",
        driver.seconds(lambda: export.export(scratch / "out.laz", export.shown_labels())),
    )
    driver.window.close()
