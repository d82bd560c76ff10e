"""Turns the left button's presses, moves and releases into what the chosen tool does."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, Qt

from octoseg.project.project import Project
from octoseg_app.state.appearance import Indices
from octoseg_app.state.clipping import Section
from octoseg_app.state.marking import Tool
from octoseg_app.state.session import Session
from octoseg_app.tools.selection import points_under
from octoseg_app.viewport.orbit import Vectors

if TYPE_CHECKING:
    from octoseg_app.viewport.view import View

Keys = Qt.KeyboardModifier
LINE_TOOLS = (Tool.RECTANGLE, Tool.CUT, Tool.SECTION)  # a drag from one place to another
MIN_LINE_PIXELS = 4
CIRCLE = np.array(
    [(math.cos(a), math.sin(a)) for a in np.linspace(0, 2 * math.pi, 32, endpoint=False)]
)
ADVICE = {
    Tool.POINTER: "Click an instance. Shift adds.",
    Tool.OBJECT: "Click an object of any kind to select all of it. Enter makes it an instance.",
    Tool.LASSO: "Drag around points. Shift adds, Ctrl subtracts, Alt orbits.",
    Tool.POLYGON: "Click the corners; Enter or a double-click closes. Shift adds, Ctrl subtracts.",
    Tool.RECTANGLE: "Drag over points. Shift adds, Ctrl subtracts, Alt orbits.",
    Tool.BRUSH: "Paint over points. Ctrl subtracts, Ctrl+wheel sizes the brush.",
    Tool.CUT: "Drag a line across the selected instance to split it.",
    Tool.SECTION: "Drag a line to see an upright slice along it.",
    Tool.DISTANCE: "Click two points.",
}


class Gestures:
    def __init__(self, view: "View", session: Session) -> None:
        self._view, self._session, self._marking = view, session, session.marking
        self._anchors: list[Vectors] = []  # in space, so that they follow the camera
        self._is_pressed = False
        self.cursor = QPointF(-100, -100)
        session.marking.tool_changed.connect(self.cancel)
        session.scan_changed.connect(self.cancel)

    @property
    def path(self) -> Vectors:
        """What has been drawn so far, as (n, 2) pixels."""
        x, y, _ = self._view.orbit.project(np.array(self._anchors).reshape(-1, 3))
        if self._marking.tool == Tool.RECTANGLE and len(x) == 2:
            x, y = x[[0, 1, 1, 0]], y[[0, 0, 1, 1]]
        return np.column_stack([x, y])

    @property
    def measured(self) -> Vectors | None:
        is_done = self._marking.tool == Tool.DISTANCE and len(self._anchors) == 2
        return self._anchors[1] - self._anchors[0] if is_done else None

    def cancel(self) -> None:
        self._anchors, self._is_pressed = [], False
        self._view.overlay.update()

    def press(self, at: QPointF, keys: Keys) -> None:
        tool, self._is_pressed = self._marking.tool, True
        if tool == Tool.BRUSH:
            self._dab(at, keys)
        elif tool == Tool.DISTANCE:
            if (point := self._surface_at(at)) is not None:
                self._anchors = [*self._anchors[: len(self._anchors) % 2], point]
        else:
            self._anchors = [*self._anchors * (tool == Tool.POLYGON), self._anchor(at)]

    def move(self, at: QPointF, keys: Keys) -> None:
        tool, last, self.cursor = self._marking.tool, self.cursor, at
        if not self._is_pressed:
            return
        if tool == Tool.BRUSH:
            dabs = int((at - last).manhattanLength() / self._marking.brush_pixels * 2) + 1
            for step in range(dabs):  # a quick stroke must leave no gaps
                self._dab(last + (at - last) * ((step + 1) / dabs), keys)
        elif tool == Tool.LASSO:
            self._anchors.append(self._anchor(at))
        elif tool in LINE_TOOLS:
            self._anchors[1:] = [self._anchor(at)]

    def release(self, keys: Keys) -> bool:
        """False if it was only a click, with a tool that draws by dragging."""
        tool, was_pressed, self._is_pressed = self._marking.tool, self._is_pressed, False
        if not was_pressed or tool not in (Tool.LASSO, *LINE_TOOLS):
            return True
        is_drawn = np.ptp(self.path, axis=0).max() >= MIN_LINE_PIXELS
        if is_drawn and tool in (Tool.CUT, Tool.SECTION):
            (self._cut if tool == Tool.CUT else self._section)()
        elif is_drawn:
            self.close(keys)
        self.cancel()
        return bool(is_drawn)

    def close(self, keys: Keys) -> None:
        if len(path := self.path) > 2:
            if not keys & (Keys.ShiftModifier | Keys.ControlModifier):
                self._marking.clear()
            self._mark(self._under(path), keys)
        self.cancel()

    def _anchor(self, at: QPointF) -> Vectors:
        self.cursor = at
        return self._view.orbit.unproject(at.x(), at.y())

    def _surface_at(self, at: QPointF) -> Vectors | None:
        point, cloud = self._view.point_at(at), self._session.cloud
        return None if point is None or cloud is None else cloud.points[point]

    def _under(self, outline: Vectors) -> Indices:
        appearance, marking = self._view.appearance, self._marking
        assert appearance is not None
        within = appearance.selected if marking.stays_within else ()
        return points_under(appearance, self._view.orbit, outline, marking.goes_through, within)

    def _mark(self, points: Indices, keys: Keys) -> None:
        (self._marking.subtract if keys & Keys.ControlModifier else self._marking.add)(points)

    def _dab(self, at: QPointF, keys: Keys) -> None:
        """A ball around the surface under the cursor."""
        orbit, pixels, cloud, self.cursor = (
            self._view.orbit,
            self._marking.brush_pixels,
            self._session.cloud,
            at,
        )
        if cloud is None or (centre := self._surface_at(at)) is None:
            return
        radius = pixels * orbit.metres_a_pixel_at(orbit.project(centre[None])[2][0])
        points = self._under(CIRCLE * pixels + (at.x(), at.y()))
        self._mark(points[np.linalg.norm(cloud.points[points] - centre, axis=1) <= radius], keys)

    def _cut(self) -> None:
        session, orbit, (start, end) = self._session, self._view.orbit, self.path
        if len(session.selected) != 1 or session.cloud is None:
            session.hinted.emit("Click one instance first, then draw the line across it.")
            return
        (number,), points = session.selected, session.cloud.points

        def cut(project: Project) -> list[int]:
            members = project.members(number)
            x, y, _ = orbit.project(points[members])
            is_left = (x - start[0]) * (end[1] - start[1]) > (y - start[1]) * (end[0] - start[0])
            smaller = is_left if is_left.mean() < 0.5 else ~is_left
            return [number, project.split(number, members[smaller] if smaller.any() else members)]

        session.editing.apply(cut)

    def _section(self) -> None:
        orbit, session = self._view.orbit, self._session
        surfaces = [self._surface_at(QPointF(*end)) for end in self.path]
        start, end = (
            anchor if own is None else own
            for own, anchor in zip(surfaces, self._anchors, strict=True)
        )
        heading = math.atan2(end[1] - start[1], end[0] - start[0])
        normal, middle = (-math.sin(heading), math.cos(heading)), (start + end) / 2
        length = float(np.linalg.norm(end - start))
        section = Section(normal, float(middle[:2] @ normal), float(f"{length / 12:.2g}"))
        session.change_look(clip=replace(session.look.clip, section=section))
        facing = replace(orbit, heading=heading, pitch=0, is_flat=True)
        self._view.move_camera(facing.framing(np.array([start, end]), margin=1.3))
        self._marking.use(Tool.POINTER)
        session.reported.emit(
            "The View tab sets the thickness, and Show everything ends the section."
        )
