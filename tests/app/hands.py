import numpy as np
import plyfile
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest

from octoseg_app.model.tools import Tool

LEFT = Qt.MouseButton.LeftButton
Keys = Qt.KeyboardModifier


class Hands:
    """Works the window at places given as shares of the squares' side."""

    def __init__(self, window, settle):
        self.window = window
        self.context = window.context
        self.controllers = window.controllers
        self.view = window.viewport.first
        self._settle = settle
        points = self.context.document.cloud.points
        self._corner = points.min(axis=0)
        self.x, self.y, height = (points - self._corner).T
        self.is_upper = height > 0.25

    def at(self, x, y):
        across, down, _ = self.view.orbit.project(self._corner + np.array([[x, y, 0.5]]))
        return QPoint(round(across[0]), round(down[0]))

    def do(self, *names):
        for name in names:
            assert self.window.commands[name].isEnabled(), name
            self.window.commands[name].trigger()
            self._settle()

    def press(self, *keys):
        assert QTest.qWaitForWindowActive(self.window)
        for key in keys:
            QTest.keySequence(self.view, QKeySequence(key))
            self._settle()

    def drag(self, *places, keys=Keys.NoModifier):
        QTest.mousePress(self.view, LEFT, keys, self.at(*places[0]))
        for place in places[1:]:
            QTest.mouseMove(self.view, self.at(*place))
        QTest.mouseRelease(self.view, LEFT, keys, self.at(*places[-1]))
        self._settle()

    def assert_selected(self, expected):
        assert (
            expected.any()
            and (self.context.document.selection.mask != expected).sum() <= 0.06 * expected.sum()
        )

    def make(self, low, high):
        self.do(Tool.RECTANGLE)
        self.drag((low, -0.02), (high, 1.02))
        self.do("new")
        return next(iter(self.context.document.pane.selected))

    @property
    def instance(self):
        return self.context.document.labelling.labels.instance


def write_ply(path, points, colors=None):
    columns = [*points.T] if colors is None else [*points.T, *colors.astype(np.uint8).T]
    names = ["x", "y", "z", "red", "green", "blue"][: len(columns)]
    vertices = np.rec.fromarrays(columns, names=names)
    plyfile.PlyData([plyfile.PlyElement.describe(vertices, "vertex")]).write(path)
    return path
