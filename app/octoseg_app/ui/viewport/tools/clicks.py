"""The tools that only click, so that a drag still orbits."""

from functools import partial

from PySide6.QtCore import QPointF, Qt

from octoseg_app.ui.viewport.tools.gesture import Gesture, Keys


class Pointer(Gesture):
    shortcut = "V"
    icon = "cursor-default-outline"
    advice = "Click an instance. Shift adds."
    cursor = Qt.CursorShape.ArrowCursor
    takes_drags = False


class ClickObject(Gesture):
    shortcut = "J"
    icon = "auto-fix"
    advice = "Click an object of any kind to select all of it. Enter makes it an instance."
    takes_drags = False

    def click(self, at: QPointF, keys: Keys) -> None:
        if (point := self._canvas.point_at(at)) is not None:
            is_inside = not keys & Keys.ControlModifier
            self._context.input_queue.in_turn(partial(self._add_click, point, is_inside=is_inside))

    def enter(self, keys: Keys) -> None:
        self._context.input_queue.edit(self._make_instance)

    def backspace(self) -> None:
        self._take_click_back()

    def _take_click_back(self) -> None:
        self._context.input_queue.in_turn(self._controllers.pick.take_back)

    def _add_click(self, point: int, *, is_inside: bool) -> None:
        self._context.document.select(())  # which would dim everything else
        self._controllers.pick.click(point, is_inside=is_inside)

    def _make_instance(self) -> None:
        if self._context.document.selection.clicks:
            self._controllers.edit.new_instance()
