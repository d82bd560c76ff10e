"""The view, and beside it a second with the same camera while comparing."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QWidget

from octoseg_app.controllers.assembly import Controllers
from octoseg_app.controllers.context import Context
from octoseg_app.model.pane import Side
from octoseg_app.storage import preferences
from octoseg_app.ui.viewport.framing import unobstructed, with_surroundings
from octoseg_app.ui.viewport.orbit import Orbit, Vectors
from octoseg_app.ui.viewport.view import View

MOST_POINTS_TO_FRAME = 50_000
DEMO_ZOOM = 1.7


class SplitViewport(QWidget):
    hovered = Signal(str)

    def __init__(self, context: Context, controllers: Controllers) -> None:
        super().__init__()
        self._context = context
        self._controllers = controllers
        self.views: list[View] = []
        self.has_eye_dome = preferences.recall("eye dome", True)
        self._before_split: Orbit | None = None  # until the user moves the camera
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 0, 0)
        self._row.setSpacing(2)
        self.first = self._add_view(Side.A)
        context.changes.split.connect(self._follow_split)
        context.notifier.focus_requested.connect(self.frame_selection)
        controllers.open.scaling_demo_opened.connect(self._close_in)
        controllers.review.arrived.connect(self._inspect_selection)
        controllers.similar.arrived.connect(self._inspect_selection)

    def reset_camera(self) -> None:
        self.first.orbit = Orbit(pivot=np.zeros(3))
        self.frame_all()

    def frame_all(self) -> None:
        workspace = self._context.workspace
        if cloud := workspace.load_preview or (workspace.document and workspace.document.cloud):
            orbit = replace(self.first.orbit, width=self.first.width(), height=self.first.height())
            self.first.move_camera(orbit.framing(cloud.scan.sample))

    def frame_selection(self) -> None:
        if len(points := self._selected_points()):
            appearance = self._context.document.appearance
            self.first.move_camera(with_surroundings(self.first.orbit, appearance, points))

    def face(self, *, heading: float, pitch: float) -> None:
        self.first.move_camera(replace(self.first.orbit, heading=heading, pitch=pitch))

    def toggle_flat(self) -> None:
        self.first.move_camera(replace(self.first.orbit, is_flat=not self.first.orbit.is_flat))

    def back_out(self) -> None:
        """Drop a half-drawn shape; failing that, the last thing that was selected."""
        if drawing := next((view for view in self.views if len(view.gesture.path)), None):
            drawing.gesture.cancel()
            drawing.overlay.update()
        else:
            self._controllers.display.back_out()

    def toggle_eye_dome(self) -> None:
        self.has_eye_dome = not self.has_eye_dome
        preferences.remember("eye dome", self.has_eye_dome)
        for view in self.views:
            view.set_eye_dome(self.has_eye_dome)

    def close_views(self) -> None:
        for view in self.views:
            view.close()

    def _close_in(self) -> None:
        """Until a fine cell can be made out."""
        orbit = self.first.orbit
        self.first.move_camera(replace(orbit, distance=orbit.distance / DEMO_ZOOM))

    def _inspect_selection(self) -> None:
        if len(points := self._selected_points()):
            appearance = self._context.document.appearance
            self.first.move_camera(unobstructed(self.first.orbit, appearance, points))

    def _selected_points(self) -> Vectors:
        """A sample of those selected, and of the instances selected in either pane."""
        document = self._context.document
        members = [document.selection.indices]
        for pane in document.panes.values():
            if pane.labelling and pane.selected:
                is_selected = np.isin(pane.labelling.labels.instance, list(pane.selected))
                members.append(np.flatnonzero(is_selected).astype(np.int32))
        indices = np.concatenate(members)
        points = document.cloud.points[indices[:: len(indices) // MOST_POINTS_TO_FRAME + 1]]
        return points[np.isfinite(points).all(axis=1)]

    def _add_view(self, side: Side) -> View:
        view = View(self._context, self._controllers, side)
        view.set_eye_dome(self.has_eye_dome)
        view.moved.connect(partial(self._follow_camera, view))
        view.hovered.connect(self.hovered)
        self.views.append(view)
        self._row.addWidget(view, stretch=1)
        return view

    def _follow_split(self) -> None:
        """The second view is made once and kept: VTK does not give back all of a closed one."""
        document = self._context.document
        before = self.first.orbit
        was_whole = before.sees(document.cloud.scan.sample).mean() > 0.98
        if len(self.views) == 1:
            self._add_view(Side.B)
        self.views[1].setVisible(document.is_split)
        self._row.activate()
        if self._before_split and not document.is_split:
            self.first.move_camera(self._before_split)
        elif was_whole and document.is_split:  # half the width would cut it
            self.frame_all()
        else:
            self._follow_camera(self.first)
        self._before_split = before if document.is_split else None

    def _follow_camera(self, leader: View) -> None:
        self._before_split = None
        for view in self.views:
            if view is not leader:
                view.look(leader.orbit)
