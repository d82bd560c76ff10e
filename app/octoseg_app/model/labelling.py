"""Labels made ready for showing: each instance has a colour that outlives runs and edits."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from octoseg.labels.indices import Indices, tally
from octoseg.labels.labels import Labels, count_values
from octoseg.labels.matching import match, shared_points
from octoseg_app.model.cloud import Cloud
from octoseg_app.model.palette import INSTANCE_COLORS, Colors, choose_colors, class_colors

if TYPE_CHECKING:  # they import torch
    from octoseg.pipeline.grouped_cells import GroupedCells
    from octoseg.pipeline.result import BackboneOutputs, Result
    from octoseg.settings import Settings

HUES = len(INSTANCE_COLORS)


@dataclass(frozen=True, eq=False, kw_only=True)
class RunDetails:
    """What is known of labels that a model made."""

    result: "Result"
    defaults: "Settings"
    backbone_outputs: "BackboneOutputs"
    cells: "GroupedCells"
    seconds: dict[str, float]  # each stage's, when it last really ran
    is_preview: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class Labelling(ABC):
    """What a pane shows; `contents` has the three kinds.

    An instance's tag outlives runs, and its remainder by `HUES` is the instance's colour.
    """

    labels: Labels
    tags: NDArray[np.int32]  # by id
    traces: NDArray[np.int32]  # the last tag that each sample point had, even if it has none now
    class_sizes: NDArray[np.intp]
    run: RunDetails | None

    @classmethod
    def of(
        cls,
        cloud: Cloud,
        labels: Labels,
        *,
        earlier: "Labelling | None" = None,
        run: RunDetails | None = None,
    ) -> Self:
        """Objects that `earlier` or its forerunners had keep their colours."""
        traces = earlier.traces if earlier else np.zeros(len(cloud.sample_indices), dtype=np.int32)
        inherited = match(shared_points(traces, labels.instance[cloud.sample_indices]))
        sizes = cls._count_classes(labels)
        untagged = cls(labels=labels, tags=traces[:0], traces=traces, class_sizes=sizes, run=run)
        return untagged._tagged(cloud, inherited)

    @abstractmethod
    def describe(self) -> str:
        """Where the labels come from, for the caption."""

    def following(self, cloud: Cloud, other: "Labelling", twins: dict[int, int]) -> Self:
        """With the colours of these twins in `other`; the rest keep any that `other` lacks."""
        tags = {number: int(other.tags[twin]) for number, twin in twins.items()}
        theirs = set(other.tags.tolist())
        kept = {number: tag for number, tag in enumerate(self.tags.tolist()) if tag not in theirs}
        return self._tagged(cloud, kept | tags)

    @property
    def is_preview(self) -> bool:
        return False

    @cached_property
    def reviewed_ids(self) -> frozenset[int]:
        reviewed = self.labels.reviewed
        return frozenset(() if reviewed is None else tally(self.labels.instance[reviewed > 0]))

    @cached_property
    def locked_ids(self) -> frozenset[int]:
        return frozenset()

    def unlocked(self, points: Indices) -> Indices:
        return points[~np.isin(self.labels.instance[points], list(self.locked_ids))]

    @property
    def class_colors(self) -> Colors:
        return class_colors(self.labels.classes)

    @property
    def instance_colors(self) -> Colors:
        return INSTANCE_COLORS[self.tags % HUES]

    @staticmethod
    def _count_classes(labels: Labels) -> NDArray[np.intp]:
        return count_values(labels.semantic, len(labels.classes))

    def _tagged(self, cloud: Cloud, inherited: dict[int, int]) -> Self:
        fixed = {number: tag % HUES for number, tag in inherited.items()}
        hues = choose_colors(cloud, self.labels, fixed)
        is_new = np.zeros(len(hues), dtype=bool)
        is_new[[entry.id for entry in self.labels.instances if entry.id not in inherited]] = True
        last = max([int(self.traces.max(initial=0)), *inherited.values()]) // HUES
        tags = (((last + is_new.cumsum()) * HUES + hues) * is_new).astype(np.int32)
        tags[list(inherited)] = list(inherited.values())
        owners = self.labels.instance[cloud.sample_indices]
        return replace(self, tags=tags, traces=np.where(owners > 0, tags[owners], self.traces))
