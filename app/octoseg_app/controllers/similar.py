"""Find similar: a queue of proposed objects, each shown as selected points until it is settled."""

from functools import partial

import numpy as np
from PySide6.QtCore import Signal

from octoseg.labels.indices import Indices
from octoseg_app.controllers.context import Context, Controller
from octoseg_app.controllers.runs import may_run_model
from octoseg_app.jobs.similar import FindSimilar, Proposal


class SimilarController(Controller):
    place_changed = Signal()
    arrived = Signal()  # at a proposal, which is now selected

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.queue: list[Proposal] = []  # the most similar first
        self.place = 0
        self.class_name = ""  # that accepting gives
        self._last_edited: int | None = None  # a point
        context.changes.document.connect(self._forget)
        context.changes.document.connect(self._forget_last_edit)
        context.changes.points.connect(self.place_changed)  # it may no longer be on show

    @property
    def is_on_show(self) -> bool:
        """Whether the selection is still the proposal, even if the user has touched it up."""
        return bool(self.queue and self._document.selection.mask[self._points].any())

    def find(self) -> None:
        """Like the selected points, or else the selected instances, or else the one made last."""
        document = self._document
        ids = document.pane.selected or self._last_made()
        if not (len(document.selection) or ids):
            self._notifier.hinted.emit("Select an object first, to find others like it.")
            return
        if not may_run_model(self._context):
            return
        labels = document.labelling.labels if document.labelling else None
        name = self._workspace.class_name
        first = []
        if len(document.selection) or labels is None:
            examples = [document.selection.indices]
            first = [Proposal(examples[0], similarity=1)]  # or the user's selection would be lost
        else:
            chosen = [entry for entry in labels.instances if entry.id in ids]
            examples = [
                np.flatnonzero(labels.instance == entry.id).astype(np.int32) for entry in chosen
            ]
            name = labels.classes[chosen[0].semantic]
        reviewed = None if labels is None else labels.reviewed
        request = FindSimilar(
            side=document.pane.side,
            cache=self._context.cache,
            cloud=document.cloud,
            spec=document.pane.spec,
            examples=examples,
            exclude=np.flatnonzero([] if reviewed is None else reviewed),
        )
        self._worker.submit(request, partial(self._begin, first, name, document.selection.revision))

    def step(self, *, forward: bool = True) -> None:
        """Or back to the current proposal, if the user has selected something else."""
        if self.is_on_show:
            self.place = max(self.place + (1 if forward else -1), 0)
        self._show()

    def go_on(self, settled: Indices) -> None:
        """If they are of the proposal on show."""
        self._last_edited = int(settled[0]) if len(settled) else None
        if self.queue and np.isin(self._points, settled).any():
            del self.queue[self.place]
            self._show()

    def end(self) -> None:
        if self.is_on_show:
            self._document.selection.clear()
        self._forget()

    @property
    def _points(self) -> Indices:
        return self.queue[self.place].points

    def _last_made(self) -> frozenset[int]:
        """An object that was clicked and labelled does not stay selected."""
        labelling = self._document.labelling
        if labelling is None or self._last_edited is None:
            return frozenset()
        return frozenset({int(labelling.labels.instance[self._last_edited])} - {0})

    def _forget_last_edit(self) -> None:
        self._last_edited = None

    def _begin(
        self, first: list[Proposal], name: str, revision: int, found: list[Proposal]
    ) -> None:
        if not found:
            self._notifier.hinted.emit("Nothing similar was found near the selection.")
            return
        self._document.review_place = None
        self.queue = [*first, *found]
        self.place = 0
        self.class_name = name
        selection = self._document.selection
        if len(selection) and selection.revision != revision:  # the user has gone on working
            self.place_changed.emit()
        else:
            self._show()

    def _show(self) -> None:
        """Passes over what has been edited, locked or hidden since the search."""
        document = self._document
        document.selection.clear()
        document.select(())
        while self.place < len(self.queue):
            points = document.appearance.selectable(self._points, clicked=[])
            if 2 * len(points) > len(self._points):
                document.selection.add(points)
                self.place_changed.emit()
                self.arrived.emit()
                return
            del self.queue[self.place]
        self._forget()
        self._notifier.reported.emit("That was the last of the similar objects.")

    def _forget(self) -> None:
        self.queue = []
        self.place_changed.emit()
