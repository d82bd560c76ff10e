"""Draws a scan within the point budget."""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QTimer, Signal

from octoseg.labels.indices import Indices
from octoseg.scan.scan import Scan
from octoseg_app.model.appearance import Appearance, Look
from octoseg_app.model.cloud import Cloud
from octoseg_app.ui.viewport.detail import Budget, points_in_view
from octoseg_app.ui.viewport.drawn import DrawnFrame
from octoseg_app.ui.viewport.layer import PointLayer
from octoseg_app.ui.viewport.orbit import Orbit
from octoseg_app.ui.viewport.render_widget import RenderWidget

REST_AFTER_MS = 180
MOVING_PIXELS = 12  # the widest disc while the camera moves; wider ones are slow to draw
RESTING_PIXELS = 48


class Canvas(RenderWidget):
    moved = Signal()  # by `move_camera`, which other views follow

    def __init__(self) -> None:
        super().__init__()
        self.appearance: Appearance | None = None
        self.mouse = QPointF(-100, -100)  # where it was last seen
        self.budget = Budget()
        self._coarse = PointLayer(MOVING_PIXELS)
        self._full = PointLayer(RESTING_PIXELS)
        self.layer = self._coarse  # the one on screen
        self._coarse_budget = 0  # that the coarse layer was filled for; 0 if it is stale
        self._full_has_everything = False
        self._searched_cloud: Cloud | None = None  # if the full layer holds only what was in view
        self._search: Iterator[tuple[Indices, float] | None] | None = None
        self._is_repeat = False  # the next frame uploads nothing, so its time is a fair measure
        self._drawn: DrawnFrame | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._add_detail)
        for layer in (self._coarse, self._full):
            self.renderer.AddActor(layer.actor)

    @property
    def is_settled(self) -> bool:
        return not self._timer.isActive()

    def show_appearance(self, appearance: Appearance | None) -> None:
        before = self.appearance
        self.appearance = appearance
        if appearance is None or appearance.cloud is not self._searched_cloud:
            self._searched_cloud = None
        if appearance is None:
            self._timer.stop()
            self._search = self._drawn = None
            for layer in (self._coarse, self._full):
                layer.clear()
            return
        has_same_points = before is not None and before.has_points_of(appearance)
        if before is not None and has_same_points and before.has_colors_of(appearance):
            return
        self._coarse_budget = 0
        # A brush stroke needs quick frames, like a moving camera.
        is_selecting = (
            before is not None and before.selection_revision != appearance.selection_revision
        )
        if has_same_points and self.is_settled and not is_selecting:
            self._full.recolor(appearance)
            self._is_repeat = False
            self._put_on_screen(self._full)
        else:
            drawn = self._drawn
            self._full_has_everything = False
            self.look(self.orbit)
            if has_same_points:  # so that a stroke stays on the surface that it began on
                self._drawn = drawn

    def warm_up(self) -> None:
        """Draw once unseen, so that the first scan does not wait for the shaders to compile."""
        if self.appearance is None:
            cloud = Cloud(Scan.of_points(np.eye(3)), np.arange(3, dtype=np.int32))
            self.show_appearance(Appearance(cloud=cloud, look=Look()))
            self.grabFramebuffer()
            self.show_appearance(None)

    def look(self, orbit: Orbit) -> None:
        """Move the camera: a coarse picture now, and the full one if it then stays still."""
        self.orbit = replace(orbit, width=self.width(), height=self.height())
        self._drawn = None
        if self.appearance is None:
            return
        self._is_repeat = self._coarse_budget == self.budget.moving
        if not self._is_repeat:
            self._coarse_budget = self.budget.moving
            self._fill_coarse(self.appearance)
        self._put_on_screen(self._coarse)
        self._search = None
        self._timer.start(REST_AFTER_MS)

    def move_camera(self, orbit: Orbit) -> None:
        self.look(orbit)
        self.moved.emit()

    @property
    def drawn(self) -> DrawnFrame | None:
        if self._drawn is None and self.appearance is not None and self.isValid():
            self._drawn = DrawnFrame(
                orbit=self.orbit,
                buffer=self._read_depths(),
                clipping=self.renderer.GetActiveCamera().GetClippingRange(),
                points=self.layer.points,
                indices=self.layer.indices,
                disc=self.appearance.disc / self.layer.share**0.5,
            )
        return self._drawn

    def point_at(self, position: QPointF) -> int | None:
        """The scan's point that is drawn there."""
        return self.drawn.point_at(position.x(), position.y()) if self.drawn else None

    def resizeGL(self, width: int, height: int) -> None:
        super().resizeGL(width, height)
        self.look(self.orbit)

    def paintGL(self) -> None:
        start = time.perf_counter()
        super().paintGL()
        if self.appearance is not None and (self._is_repeat or self.layer is self._full):
            self.context().functions().glFinish()
            self.budget.record(
                len(self.layer.indices),
                seconds=time.perf_counter() - start,
                is_moving=self.layer is self._coarse,
            )

    def close(self) -> None:
        self._timer.stop()
        self.appearance = self._searched_cloud = self._drawn = None
        super().close()

    def _fill_coarse(self, appearance: Appearance) -> None:
        """Zoomed in, mostly from what was last in view: a sample of everything would miss it."""
        order = appearance.cloud.order
        budget = self._coarse_budget
        near = self._full
        share = min(budget / max(len(order), 1), 1)
        taken = min(budget * 2 // 3, len(near.indices))
        near_share = near.share * taken / max(len(near.indices), 1)
        if self._searched_cloud is appearance.cloud and near_share > 2 * share:
            order = np.concatenate([near.indices[:taken], order[: budget - taken]])
            share = near_share
        self._coarse.fill(appearance, appearance.shown(order[:budget]), share, budget)

    def _add_detail(self) -> None:
        assert self.appearance is not None
        order = self.appearance.cloud.order
        if not self._full_has_everything and len(order) <= self.budget.resting:
            self._full.fill(
                self.appearance, self.appearance.shown(order), share=1.0, budget=self.budget.resting
            )
            self._full_has_everything = True
            self._searched_cloud = None
        if not self._full_has_everything:
            self._search = self._search or points_in_view(
                self.appearance, self.orbit, self.budget.resting
            )
            if (found := next(self._search)) is None:
                self._timer.start(0)
                return
            self._full.fill(self.appearance, *found, self.budget.resting)
            self._searched_cloud = self.appearance.cloud
            self._coarse_budget = 0
        self._drawn = None
        self._put_on_screen(self._full)

    def _put_on_screen(self, layer: PointLayer) -> None:
        assert self.appearance is not None
        orbit = self.orbit
        cloud = self.appearance.cloud
        self.layer = layer
        for each in (self._coarse, self._full):
            each.actor.SetVisibility(each is layer)
        point_size = self.appearance.look.point_size
        layer.aim(orbit, point_size=point_size, pixel_ratio=self.devicePixelRatioF())

        self._aim_camera(orbit, cloud.scan.core_box)
