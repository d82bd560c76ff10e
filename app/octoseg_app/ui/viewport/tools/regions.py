"""The tools that select a region from one click."""

from functools import partial
from typing import ClassVar

from PySide6.QtCore import QPointF

from octoseg_app.jobs.regions import Grower
from octoseg_app.model import regions
from octoseg_app.ui.viewport.tools.gesture import Gesture, Keys, extends


class Region(Gesture):
    grower: ClassVar[Grower]
    takes_drags = False

    def click(self, at: QPointF, keys: Keys) -> None:
        if (point := self._canvas.point_at(at)) is not None:
            is_cut = bool(keys & Keys.ControlModifier)
            select = partial(self._controllers.regions.select, type(self).grower, point)
            self._context.input_queue.in_turn(partial(select, keeps=extends(keys), is_cut=is_cut))

    def resize(self, factor: float) -> bool:
        return self._controllers.regions.loosen(factor)


class Plane(Region):
    shortcut = "P"
    icon = "rhombus-outline"
    advice = "Click a floor, a wall or a roof. Shift adds, Ctrl subtracts."
    grower = regions.planar


class Connected(Region):
    shortcut = "Shift+J"
    icon = "graph-outline"
    advice = (
        "Click to select all that hangs together and has one label. Shift adds, Ctrl subtracts."
    )
    grower = regions.connected


class SimilarColor(Region):
    shortcut = "Shift+P"
    icon = "eyedropper-variant"
    advice = "Click to select the stretch that has this colour. Shift adds, Ctrl subtracts."
    grower = regions.alike_in_color

    def click(self, at: QPointF, keys: Keys) -> None:
        if self._context.document.cloud.scan.colors is None:
            self._context.notifier.hinted.emit("This scan has no colours to select by.")
        else:
            super().click(at, keys)
