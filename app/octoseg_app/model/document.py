"""One open scan with all that belongs to it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from octoseg.labels.matching import Comparison
from octoseg.project.project import Project
from octoseg_app.model.appearance import Appearance, ColorMode, Look
from octoseg_app.model.changes import Changes
from octoseg_app.model.cloud import Cloud
from octoseg_app.model.contents import Corrections, ModelRun
from octoseg_app.model.labelling import Labelling, RunDetails
from octoseg_app.model.pane import Choices, Pane, Side
from octoseg_app.model.selection import PointSelection
from octoseg_app.model.survey import Survey


class Document:
    """Opening a scan makes a new one, so nothing is left over from the last."""

    def __init__(
        self, cloud: Cloud, changes: Changes, *, choices: Choices, look: Look, demo: str | None
    ) -> None:
        self._changes = changes
        self.cloud = cloud
        self.demo = demo  # the domain, if the scan was generated
        self.look = look
        self.spacings: NDArray[np.uint8] | None = None  # once they are measured
        self.project: Project | None = None
        self.corrections: Corrections | None = None  # the project's labels
        self.panes = {
            side: Pane(side=side, suited_model=cloud.suited_model[0], choices=choices)
            for side in Side
        }
        self.pane = self.first  # the active one, which the panels act on
        self._was_shown = False
        self.is_split = False  # whether the second pane shows
        self.comparison: Comparison | None = None
        self.survey = Survey()
        self.selection = PointSelection(len(cloud.scan), changes)
        self.review_place: tuple[float, int] | None = None  # the last instance's confidence and id

    @property
    def first(self) -> Pane:
        return self.panes[Side.A]

    @property
    def second(self) -> Pane:
        return self.panes[Side.B]

    @property
    def labelling(self) -> Labelling | None:
        return self.pane.labelling

    @property
    def has_offer(self) -> bool:
        """Labels are on show that the project has not taken."""
        shown = self.first.labelling
        return not (self.project is None or shown is None or isinstance(shown, Corrections))

    @property
    def appearance(self) -> Appearance:
        return self.appearance_of(self.pane)

    def appearance_of(self, pane: Pane) -> Appearance:
        return Appearance(
            cloud=self.cloud,
            look=self.look,
            labelling=pane.labelling,
            selected=pane.selected,
            differs=self.comparison.differs if self.comparison else None,
            selected_points=self.selection.mask if len(self.selection) else None,
            selection_revision=self.selection.revision,
            spacings=self.spacings,
        )

    def set_spacings(self, spacings: NDArray[np.uint8] | None) -> None:
        self.spacings = spacings
        self._changes.appearance.emit()

    def set_project(self, project: Project, corrections: Corrections) -> None:
        self.project = project
        self.corrections = corrections
        self._changes.project.emit()

    def set_choices(self, pane: Pane, choices: Choices) -> None:
        pane.choices = choices
        self._changes.choices.emit()

    def show(self, pane: Pane, labelling: Labelling | None) -> None:
        if not (labelling and pane.labelling and labelling.labels is pane.labelling.labels):
            pane.ap50 = None
        self._adapt_look(labelling)
        pane.labelling = labelling
        pane.selected = frozenset()
        if isinstance(labelling, ModelRun) and labelling.run.defaults != pane.choices.defaults:
            self.set_choices(pane, replace(pane.choices, defaults=labelling.run.defaults))
        self._announce_labels(pane)
        self._changes.pane_filled.emit(pane)

    def recolor(self, pane: Pane, labelling: Labelling) -> None:
        """The labels that it shows, with other tags."""
        pane.labelling = labelling
        self._announce_labels(pane)

    def attach_run(self, pane: Pane, run: RunDetails) -> None:
        """To labels that came without one, which stay as they are."""
        assert pane.labelling is not None
        explained = replace(pane.labelling, run=run)
        if pane.labelling is self.corrections and isinstance(explained, Corrections):
            self.corrections = explained
        self.recolor(pane, explained)
        self.set_choices(pane, replace(pane.choices, defaults=run.defaults))

    def set_score(self, pane: Pane, ap50: float | None) -> None:
        pane.ap50 = ap50
        self._changes.score.emit()

    def activate(self, pane: Pane) -> None:
        self.pane = pane
        self._changes.choices.emit()
        self._announce_labels(pane)

    def set_split(self, is_split: bool) -> None:
        self.is_split = is_split
        self.activate(self.second if is_split else self.first)
        self._changes.split.emit()

    def set_comparison(self, comparison: Comparison | None) -> None:
        self.comparison = comparison
        self._changes.comparison.emit()
        self._changes.appearance.emit()

    def set_survey(self, survey: Survey) -> None:
        self.survey = survey
        self._changes.survey.emit()

    def select(self, ids: Iterable[int], pane: Pane | None = None) -> None:
        """Instances; by default in the active pane."""
        pane = pane or self.pane
        selected = frozenset(ids)
        if selected == pane.selected:
            return
        pane.selected = selected
        if self.look.isolated_ids:  # so that a part just split off, or the next to review, shows
            self.look = replace(self.look, isolated_ids=self.look.isolated_ids | selected)
        self._changes.appearance.emit()

    def change_look(self, **changes: Any) -> None:
        self.look = replace(self.look, **changes)
        self._changes.appearance.emit()

    def _adapt_look(self, labelling: Labelling | None) -> None:
        is_corrections = isinstance(labelling, Corrections)
        if self.is_split or not is_corrections:  # other ids from here on
            self.look = replace(self.look, hidden_ids=frozenset(), isolated_ids=frozenset())
        # Only the first labels bring their colours: a project's on opening, or a result's.
        is_first = self.first.labelling is None and not (is_corrections and self._was_shown)
        self._was_shown = True
        if labelling and is_first and not self.look.is_mode_chosen:
            has_instances = is_corrections or labelling.labels.instances
            mode = ColorMode.INSTANCE if has_instances else ColorMode.CLASS
            self.look = replace(self.look, mode=mode)

    def _announce_labels(self, pane: Pane) -> None:
        if pane is self.pane:
            self._changes.labels.emit()
        self._changes.appearance.emit()
