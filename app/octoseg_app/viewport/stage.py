"""The view, and beside it a second with the same camera while comparing."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QHBoxLayout, QWidget

from octoseg_app.state import preferences
from octoseg_app.state.marking import Tool
from octoseg_app.state.session import Session
from octoseg_app.viewport.orbit import Orbit
from octoseg_app.viewport.view import View


class Stage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.views: list[View] = []
        self.has_eye_dome = preferences.recall("eye dome", True)
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 0, 0)
        self._row.setSpacing(2)
        self._add_view()
        session.comparing.toggled.connect(self._follow_comparing)
        session.focus_requested.connect(self.frame_selection)

    def show_new_scan(self) -> None:
        first = self.views[0]
        first.orbit = Orbit(np.zeros(3), width=first.width(), height=first.height())
        self.frame_all()

    def frame_all(self) -> None:
        first = self.views[0]
        if cloud := self._session.opening.glimpse or self._session.cloud:
            orbit = replace(first.orbit, width=first.width(), height=first.height())
            first.move_camera(orbit.framing(cloud.scan.sample))

    def frame_selection(self) -> None:
        members = [np.empty((0, 3), dtype=np.float32)]
        for appearance in map(self._session.appearance_of, self._session.panes):
            if appearance and appearance.labelling and appearance.selected:
                indices = np.flatnonzero(
                    np.isin(appearance.labelling.labels.instance, list(appearance.selected))
                )
                members.append(appearance.cloud.points[indices[:: len(indices) // 50_000 + 1]])
        points = np.concatenate(members)
        if len(points := points[np.isfinite(points).all(axis=1)]):
            self.views[0].move_camera(self.views[0].orbit.framing(points, margin=2))

    def face(self, heading: float, pitch: float) -> None:
        self.views[0].move_camera(replace(self.views[0].orbit, heading=heading, pitch=pitch))

    def toggle_flat(self) -> None:
        self.views[0].move_camera(
            replace(self.views[0].orbit, is_flat=not self.views[0].orbit.is_flat)
        )

    def back_out(self) -> None:
        """Drop the last thing: a half-drawn shape, the selected points, the instances, the tool."""
        session = self._session
        if drawing := [view.gestures for view in self.views if len(view.gestures.path)]:
            drawing[0].cancel()
        elif len(session.marking.indices) or any(
            own and own.selected for own in map(session.appearance_of, session.panes)
        ):
            session.select_none()
        else:
            session.marking.use(Tool.POINTER)

    def toggle_eye_dome(self) -> None:
        self.has_eye_dome = not self.has_eye_dome
        preferences.remember("eye dome", self.has_eye_dome)
        for view in self.views:
            view.set_eye_dome(self.has_eye_dome)

    def close_views(self) -> None:
        for view in self.views:
            view.close()

    def _add_view(self) -> None:
        view = View(self._session, self._session.panes[len(self.views)])
        view.set_eye_dome(self.has_eye_dome)
        view.moved.connect(partial(self._follow_camera, view))
        self.views.append(view)
        self._row.addWidget(view, stretch=1)

    def _follow_comparing(self) -> None:
        """The second view is made once and kept: VTK does not give back all of a closed one."""
        is_open = self._session.comparing.is_open
        cloud = self._session.cloud
        was_whole = cloud and self.views[0].orbit.sees(cloud.scan.sample).mean() > 0.98
        if is_open and len(self.views) == 1:
            self._add_view()
        if len(self.views) > 1:
            self.views[1].setVisible(is_open)
            self._row.activate()
            self.frame_all() if was_whole else self._follow_camera(self.views[0])

    def _follow_camera(self, leader: View) -> None:
        for view in self.views:
            if view is not leader:
                view.look(leader.orbit)
