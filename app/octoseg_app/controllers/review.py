"""Stepping through the instances that nobody has looked at, the most doubtful first."""

from octoseg_app.controllers.context import Controller


class ReviewController(Controller):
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
        self._notifier.focus_requested.emit()
        if place is None:
            self._notifier.reported.emit("Every instance is reviewed.")
