"""Turning the clicks that describe one object into a selection of its points."""

from octoseg_app.controllers.context import Context, Controller
from octoseg_app.controllers.runs import may_run_model
from octoseg_app.jobs.segmenting import Pick, Picked, PreparePicks
from octoseg_app.model.selection import Click
from octoseg_app.model.tools import Tool
from octoseg_app.model.workspace import DEFAULT_CLASS


class PickController(Controller):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._is_prepared = False
        context.changes.tool.connect(self._follow_tool)
        context.changes.document.connect(self._put_tool_away)
        context.changes.choices.connect(self._need_preparing)
        context.changes.clicks.connect(self._follow_clicks)

    def click(self, point: int, *, is_inside: bool) -> None:
        selection = self._document.selection
        if is_inside or selection.clicks:
            selection.set_clicks((*selection.clicks, Click(point, is_inside)))

    def take_back(self) -> None:
        selection = self._document.selection
        if len(selection.clicks) > 1:
            selection.set_clicks(selection.clicks[:-1])
        elif selection.clicks:
            selection.clear()

    def _put_tool_away(self) -> None:
        """Or it would start a run on a scan that has only just been opened."""
        if self._workspace.tool == Tool.OBJECT:
            self._workspace.use_tool(Tool.POINTER)

    def _need_preparing(self) -> None:
        self._is_prepared = False

    def _follow_tool(self) -> None:
        self._document.selection.set_clicks(())
        self._need_preparing()
        if self._workspace.tool == Tool.OBJECT:
            self._submit(PreparePicks)  # gets the scan ready while the user aims

    def _follow_clicks(self) -> None:
        self._worker.withdraw(Pick.activity)
        if self._document.selection.clicks:
            self._submit(Pick)

    def _submit(self, kind: type[Pick]) -> None:
        if not may_run_model(self._context):
            return
        document = self._document
        request = kind(
            side=document.pane.side,
            cache=self._context.cache,
            cloud=document.cloud,
            spec=document.pane.spec,
            clicks=document.selection.clicks,
            is_prepared=self._is_prepared,
        )
        self._worker.submit(request, self._select)

    def _select(self, picked: Picked) -> None:
        self._is_prepared = True
        if len(picked.points) == 0:
            return
        selection = self._document.selection
        clicked = [click.point for click in selection.clicks if click.is_inside]
        selection.replace(self._document.appearance.selectable(picked.points, clicked))
        # A class of the user's own stays chosen: the model cannot know better.
        is_models_class = self._workspace.class_name in (*picked.model_classes, DEFAULT_CLASS)
        if picked.likeliest_class and len(selection.clicks) == 1 and is_models_class:
            self._workspace.choose_class(picked.likeliest_class)
        self._notifier.reported.emit(
            f"{len(selection):,} points. Click adds, Ctrl+click cuts, Backspace takes a click "
            f"back, Enter makes a new {self._workspace.class_name}."
        )
