"""Going through what nobody has looked at: instances by doubt, and patches of points by size."""

from PySide6.QtCore import Signal

from octoseg.labels.indices import Indices
from octoseg_app.controllers.context import Context, Controller
from octoseg_app.jobs.regions import FindPatchToDo

USUAL_CONFIDENCE = 0.5


class ReviewController(Controller):
    place_changed = Signal()
    arrived = Signal()  # at something to look at, which is now selected

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._last_patch: tuple[int, int] | None = None  # its size and first point
        context.changes.document.connect(self._forget_patch)

    def waiting(self) -> list[tuple[float, int]]:
        """The confidence and id of each that is neither reviewed nor of a hidden class."""
        labelling = self._document.labelling
        if labelling is None:
            return []
        labels = labelling.labels
        return sorted(
            (entry.confidence, entry.id)
            for entry in labels.instances
            if entry.id not in labelling.reviewed_ids
            and labels.classes[entry.semantic] not in self._document.look.hidden_classes
        )

    @property
    def usual_confidence(self) -> float:
        """To accept all from: where the review stands, since the rest are surer still."""
        place = self._document.review_place
        if place is None:
            return USUAL_CONFIDENCE if self.waiting() else 0
        return int(place[0] * 100) / 100

    def step(self, *, forward: bool = True) -> None:
        """From the remembered place, since an edit changes an instance's confidence."""
        document = self._document
        last = document.review_place
        waiting = self.waiting()[:: 1 if forward else -1]
        beyond = [
            place for place in waiting if last and place != last and (place > last) == forward
        ]
        document.review_place = place = next(iter(beyond or waiting), None)
        document.select([place[1]] if place else [])
        self.place_changed.emit()
        if place is None:
            self._notifier.reported.emit("Every instance is reviewed.")
        else:
            self.arrived.emit()

    def go_on(self, settled: list[int]) -> None:
        """If the instance under review is among these."""
        place = self._document.review_place
        if place and place[1] in settled:
            self.step()

    def go_on_from_points(self, settled: Indices) -> None:
        """If they are the patch that was jumped to."""
        if len(settled) and self._last_patch == (len(settled), int(settled[0])):
            self.next_patch()

    def end(self) -> None:
        self._document.review_place = None
        self._document.select(())
        self.place_changed.emit()

    def next_patch(self) -> None:
        """Select the next-largest patch of points that are unlabelled or unreviewed."""
        request = FindPatchToDo(appearance=self._document.appearance, after=self._last_patch)
        self._worker.submit(request, self._show_patch)

    def _forget_patch(self) -> None:
        self._last_patch = None

    def _show_patch(self, points: Indices) -> None:
        document = self._document
        document.selection.clear()
        if len(points) == 0:
            self._notifier.reported.emit("Every point on show is labelled and reviewed.")
            return
        self._last_patch = len(points), int(points[0])
        labels = document.labelling.labels if document.labelling else None
        number = int(labels.instance[points[0]]) if labels else 0
        semantic = labels.semantic[points[0]] if labels else 0
        document.select([number] if number else [])
        if not number:
            document.selection.add(points)
        self.arrived.emit()
        state = f"{labels.classes[semantic]}, not reviewed" if labels and semantic else "unlabelled"
        self._notifier.reported.emit(f"{len(points):,} points: {state}")
