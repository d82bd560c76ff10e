"""Selecting the region around a click: by its plane, by its colour or by connection."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from octoseg.labels.indices import Indices
from octoseg_app.controllers.context import Context, Controller
from octoseg_app.jobs.regions import Grower, GrowRegion

LOOSEST = 8.0


class _Grown(NamedTuple):
    request: GrowRegion
    base: Indices  # the selection that it adds to, or cuts from
    is_cut: bool


class RegionController(Controller):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._last: _Grown | None = None  # for as long as it is what is selected
        self._looseness: dict[Grower, float] = {}
        context.changes.labels.connect(self._forget)
        context.changes.points.connect(self._forget)

    def select(self, grower: Grower, seed: int, *, keeps: bool, is_cut: bool) -> None:
        """`keeps` the selection, and adds the region to it or cuts it out."""
        document = self._document
        document.select(document.pane.selected if keeps else ())  # which would dim all else
        request = GrowRegion(
            grower=grower,
            appearance=document.appearance,
            seed=seed,
            looseness=self._looseness.get(grower, 1.0),
        )
        selected = document.selection.indices
        self._submit(_Grown(request, base=selected if keeps else selected[:0], is_cut=is_cut))

    def loosen(self, factor: float) -> bool:
        """Grow the last region again, more or less strictly. False if there is none."""
        if (last := self._last) is None:
            return False
        looseness = min(max(last.request.looseness * factor, 1 / LOOSEST), LOOSEST)
        self._looseness[last.request.grower] = looseness
        self._submit(last._replace(request=replace(last.request, looseness=looseness)))
        return True

    def _forget(self) -> None:
        self._last = None
        self._worker.withdraw(GrowRegion.activity)

    def _submit(self, grown: _Grown) -> None:
        self._last = grown
        self._worker.submit(grown.request, partial(self._show, grown))

    def _show(self, grown: _Grown, points: Indices) -> None:
        document = self._document
        selection = document.selection
        selection.replace(grown.base)
        if grown.is_cut:
            selection.subtract(points)
        else:
            selection.add(document.appearance.selectable(points, clicked=[grown.request.seed]))
        self._last = grown
        self._notifier.reported.emit(
            f"{len(selection):,} points. Ctrl+wheel takes more or less; a class's key labels them."
        )
