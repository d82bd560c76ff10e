"""Correcting labels: what each edit does with the selection."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Signal

from octoseg.labels.indices import Indices
from octoseg.project.project import Project
from octoseg_app.controllers.project_steps import Edit, ProjectSteps, Then
from octoseg_app.model.classes import is_painted
from octoseg_app.model.regions import closest_neighbour


class EditController(ProjectSteps):
    settled = Signal(list)  # instances that an edit has dealt with, so that a review can go on
    points_settled = Signal(object)  # likewise

    def new_instance(self) -> None:
        name = self._workspace.class_name
        # Selecting it dims all else, which would hide the next object to click.
        selects = not self._document.selection.clicks
        self._label_points(name, selects=selects)

    def give_class(self, name: str) -> None:
        """To whatever is selected. Points become an instance, if the class has any."""
        self._workspace.choose_class(name)
        if len(self._document.selection):
            self._label_points(name, selects=False)
        elif self._selected:
            self.set_class()

    def add_points(self) -> None:
        """To the selected instance; with none, to the one that they touch most."""
        points = self._document.selection.indices
        if number := self._selected[0] if self._selected else self._neighbour_of(points):
            self._apply_to_points(lambda project, points: project.add_to(number, points))

    def remove_points(self) -> None:
        """From the selected instance; with none or several selected, from any."""
        only = self._selected[0] if len(self._selected) == 1 else None
        self._apply_to_points(lambda project, points: project.remove(points, instance=only))

    def split_off_points(self) -> None:
        (number,) = self._selected
        self._apply_to_points(lambda project, points: [project.split(number, points)])

    def split_into(self, count: int) -> None:
        (number,) = self._selected
        self.apply(lambda project: project.split_into(number, count))

    def cut(self, is_on_one_side: Callable[[Indices], NDArray[np.bool_]]) -> None:
        """Split the selected instance in two. The larger part keeps its id."""
        (number,) = self._selected

        def cut(project: Project) -> list[int]:
            members = project.members(number)
            side = is_on_one_side(members)
            smaller = side if side.mean() < 0.5 else ~side
            return [number, project.split(number, members[smaller] if smaller.any() else members)]

        self.apply(cut)

    def merge(self) -> None:
        """Into the largest; one alone, into the instance that it touches most."""
        ids = self._selected
        if len(ids) > 1:
            self._settle(lambda project: [project.merge(ids)])
        elif neighbour := self._neighbour_of(self._members(ids[0])):
            pair = sorted([neighbour, *ids], key=lambda number: -len(self._members(number)))
            self.apply(lambda project: [project.merge(pair)])  # a review stays, to show the result

    def set_class(self) -> None:
        """Of the selected points, or else of the selected instances."""
        name = self._workspace.class_name
        ids = self._selected
        if len(self._document.selection):
            self._apply_to_points(lambda project, points: project.paint(points, name))
        elif is_painted(self._document, name):
            self._settle(
                lambda project: project.paint(np.concatenate([*map(project.members, ids)]), name)
            )
        else:
            self._settle(lambda project: project.set_class(ids, name))

    def delete(self) -> None:
        ids = self._selected
        self._settle(lambda project: project.delete(ids))

    def lock(self, is_locked: bool) -> None:
        ids = self._selected
        self.apply(lambda project: project.lock(ids, is_locked=is_locked))

    def approve(self, then: Then = None) -> None:
        ids = self._selected
        self.apply(lambda project: project.approve(ids), then)

    def approve_points(self) -> None:
        """The selected ones as they are, if they have one class and no instance."""
        labelling = self._document.labelling
        points = self._document.selection.indices
        classes = np.unique(labelling.labels.semantic[points]) if labelling else [0]
        if (
            not labelling
            or len(classes) > 1
            or not classes[0]
            or labelling.labels.instance[points].any()
        ):
            self._notifier.hinted.emit("Give these points a class with its key, or press Esc.")
            return
        name = labelling.labels.classes[classes[0]]
        self._apply_to_points(lambda project, points: project.paint(points, name))

    def approve_all(self, least_confidence: float) -> None:
        self._settle(lambda project: project.approve_all(least_confidence))

    @property
    def _selected(self) -> list[int]:
        """Ids, the largest instance first."""
        pane = self._document.pane
        instances = pane.labelling.labels.instances if pane.labelling else ()
        selected = (entry for entry in instances if entry.id in pane.selected)
        return [entry.id for entry in sorted(selected, key=lambda entry: -entry.points)]

    def _members(self, number: int) -> Indices:
        labelling = self._document.labelling
        assert labelling is not None
        return np.flatnonzero(labelling.labels.instance == number).astype(np.int32)

    def _neighbour_of(self, points: Indices) -> int | None:
        neighbour = closest_neighbour(self._document.appearance, points)
        if neighbour is None:
            self._notifier.hinted.emit("That touches no instance. Shift+click the one to join.")
        return neighbour

    def _settle(self, edit: Edit) -> None:
        ids = self._selected
        self.apply(edit, then=lambda: self.settled.emit(ids))

    def _label_points(self, name: str, *, selects: bool) -> None:
        paints = is_painted(self._document, name)

        def label(project: Project, points: Indices) -> list[int] | None:
            if paints:
                project.paint(points, name)
                return None
            number = project.add_instance(points, name)
            return [number] if selects else []

        self._apply_to_points(label)

    def _apply_to_points(self, edit: Callable[[Project, Indices], Iterable[int] | None]) -> None:
        """To the selected points that still show, which are then unselected."""
        selection = self._document.selection
        points = self._document.appearance.shown(selection.indices)

        def finish() -> None:
            selection.clear()
            self.points_settled.emit(points)

        self.apply(lambda project: edit(project, points), then=finish)
