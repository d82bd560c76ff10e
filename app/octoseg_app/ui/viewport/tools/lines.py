"""The tools that draw a straight line."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainterPath

from octoseg.labels.indices import Indices
from octoseg_app.model.clipping import Section
from octoseg_app.model.tools import Tool
from octoseg_app.ui.viewport.orbit import Vectors
from octoseg_app.ui.viewport.tools.gesture import Gesture, Keys, Note, Stroke

SECTION_THICKNESS = 1 / 12  # of the line's length, to start with


class Cut(Stroke):
    shortcut = "K"
    icon = "knife"
    advice = "Drag a line across the selected instance to split it."

    def _finish(self, keys: Keys) -> None:
        document = self._context.document
        if len(document.pane.selected) != 1:
            hint = "Click one instance first, then draw the line across it."
            self._context.notifier.hinted.emit(hint)
            return
        orbit = self._canvas.orbit
        start, end = self.path

        def is_left(points: Indices) -> NDArray[np.bool_]:
            x, y, _ = orbit.project(document.cloud.points[points])
            return (x - start[0]) * (end[1] - start[1]) > (y - start[1]) * (end[0] - start[0])

        self._controllers.edit.cut(is_left)


class CrossSection(Stroke):
    shortcut = "X"
    icon = "arrow-collapse-horizontal"
    advice = "Drag a line to see an upright slice along it."

    def _finish(self, keys: Keys) -> None:
        document = self._context.document
        surfaces = map(self._surface_at, self._corners())
        start, end = (
            anchor if surface is None else surface
            for surface, anchor in zip(surfaces, self._anchors, strict=True)
        )
        heading = math.atan2(end[1] - start[1], end[0] - start[0])
        normal = (-math.sin(heading), math.cos(heading))
        section = Section(
            normal=normal,
            offset=float((start + end)[:2] / 2 @ normal),
            thickness=float(f"{np.linalg.norm(end - start) * SECTION_THICKNESS:.2g}"),
        )
        document.change_look(clip=replace(document.look.clip, section=section))
        facing = replace(self._canvas.orbit, heading=heading, pitch=0, is_flat=True)
        self._canvas.move_camera(facing.framing(np.array([start, end]), margin=1.3))
        self._context.workspace.use_tool(Tool.POINTER)
        self._context.notifier.reported.emit(
            "The View tab sets the thickness, and Show everything ends the section."
        )


class Distance(Gesture):
    shortcut = "D"
    icon = "ruler"
    advice = "Click two points."

    @property
    def measured(self) -> Vectors | None:
        return self._anchors[1] - self._anchors[0] if len(self._anchors) == 2 else None

    def press(self, at: QPointF, keys: Keys) -> None:
        if (point := self._surface_at(at)) is not None:
            self._anchors = [*self._anchors, point] if len(self._anchors) == 1 else [point]

    def sketch(self, lines: QPainterPath) -> list[Note]:
        notes = super().sketch(lines)
        if (step := self.measured) is not None:
            start, end = self._corners()
            lines.addEllipse(start, 3, 3)
            lines.addEllipse(end, 3, 3)
            across = math.hypot(step[0], step[1])
            text = f"{math.hypot(*step):.3f} m ({across:.3f} across, {abs(step[2]):.3f} up)"
            notes.append((text, end + QPointF(10, 4)))
        return notes

    def _corners(self) -> list[QPointF]:
        corners = super()._corners()
        return [*corners, self._canvas.mouse] if len(corners) == 1 else corners
