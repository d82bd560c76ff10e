"""Hiding, isolating and unselecting, and the sizes that points are drawn in."""

from octoseg_app.controllers.context import Context, Controller
from octoseg_app.jobs.regions import MeasureSpacings
from octoseg_app.model.clipping import Clip
from octoseg_app.model.tools import Tool


class DisplayController(Controller):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        context.changes.document.connect(self._measure_spacings)

    def toggle_cells(self) -> None:
        self._document.change_look(shows_cells=not self._document.look.shows_cells)

    def hide_selected(self) -> None:
        document = self._document
        hidden = document.look.hidden_ids | document.pane.selected
        document.select(())
        document.change_look(hidden_ids=hidden)

    def toggle_isolation(self) -> None:
        document = self._document
        isolated = frozenset() if document.look.isolated_ids else document.pane.selected
        document.change_look(isolated_ids=isolated)

    def show_everything(self) -> None:
        self._document.change_look(
            hidden_classes=frozenset(),
            hidden_ids=frozenset(),
            isolated_ids=frozenset(),
            clip=Clip(),
        )

    def back_out(self) -> None:
        """Drop the selected points; if there are none, the instances; failing that, the tool."""
        document = self._document
        if len(document.selection):
            document.selection.clear()
        elif any(pane.selected for pane in document.panes.values()):
            for pane in document.panes.values():
                document.select((), pane)
        else:
            self._workspace.use_tool(Tool.POINTER)

    def _measure_spacings(self) -> None:
        document = self._document
        self._worker.submit(MeasureSpacings(cloud=document.cloud), document.set_spacings)
