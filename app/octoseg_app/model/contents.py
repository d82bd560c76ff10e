"""The three things that a pane can show."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from octoseg.labels.labels import Labels
from octoseg.project.state import Corrected
from octoseg.registry import METHODS
from octoseg.settings import SETTING_METADATA, as_text
from octoseg_app.model.cloud import Cloud
from octoseg_app.model.labelling import Labelling, RunDetails
from octoseg_app.model.palette import Colors, class_colors

SCALING_SETTINGS = ("scaling", "cap_levels")
SCALING_TITLES = {"none": "no scaling", "naive": "naive scaling"}


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelRun(Labelling):
    run: RunDetails

    @property
    def is_preview(self) -> bool:
        return self.run.is_preview

    def describe(self, omitted: tuple[str, ...] = ()) -> str:
        """With every changed setting but those `omitted`."""
        result = self.run.result
        settings = result.settings
        pyramid = "pyramid" if settings.cap_levels else "pyramid, the paper's rule"
        scaling = SCALING_TITLES.get(settings.scaling, pyramid)
        changed = (
            f"{metadata.title.lower()} {as_text(getattr(settings, name))} {metadata.unit}".strip()
            for name, metadata in SETTING_METADATA.items()
            if getattr(settings, name) != getattr(self.run.defaults, name)
            and name not in (*SCALING_SETTINGS, *omitted)
        )
        method = METHODS[result.method].title if result.method in METHODS else None
        return " · ".join(filter(None, [result.model, method, scaling, *changed]))


class FileLabels(Labelling):
    """Stored in the scan, or imported from its fields."""

    def describe(self) -> str:
        return "The file's own labels"


@dataclass(frozen=True, eq=False, kw_only=True)
class Corrections(Labelling):
    """The project's labels. `run` is the last result that it took, if that is still known."""

    labels: Corrected

    def describe(self) -> str:
        return "Your labels"

    def edited(self, cloud: Cloud, labels: Corrected) -> Self:
        """The same project after a step. Ids are never reused, so each keeps its tag for good."""
        known = {number: tag for number, tag in enumerate(self.tags.tolist()) if tag}
        return replace(self, labels=labels, class_sizes=labels.class_sizes)._tagged(cloud, known)

    @cached_property
    def reviewed_ids(self) -> frozenset[int]:
        records = self.labels.records
        return frozenset(number for number, record in records.items() if record.is_reviewed)

    @cached_property
    def locked_ids(self) -> frozenset[int]:
        records = self.labels.records
        return frozenset(number for number, record in records.items() if record.is_locked)

    @property
    def class_colors(self) -> Colors:
        return class_colors(self.labels.classes, chosen=self.labels.class_colors)

    @staticmethod
    def _count_classes(labels: Labels) -> NDArray[np.intp]:
        assert isinstance(labels, Corrected)
        return labels.class_sizes  # which a project keeps up to date
