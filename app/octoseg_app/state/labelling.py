"""Labels made ready for showing."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from octoseg.labels.indices import tally
from octoseg.labels.labels import Labels, count_values
from octoseg.labels.matching import match, shared_points
from octoseg.project.state import Corrected
from octoseg_app.state.cloud import Cloud
from octoseg_app.state.palette import INSTANCE_COLORS, Colors, choose_colors, class_colors

if TYPE_CHECKING:
    from octoseg.pipeline.result import BackboneOutputs, Result
    from octoseg.pipeline.settings import Settings

HUES = len(INSTANCE_COLORS)


@dataclass(frozen=True, eq=False)
class Run:
    """What is known of labels that a model made."""

    result: "Result"
    defaults: "Settings"
    backbone_outputs: "BackboneOutputs"
    seconds: dict[str, float]  # each stage's, when it last really ran
    is_preview: bool


@dataclass(frozen=True, eq=False)
class Labelling:
    """An instance's tag outlives runs, and its remainder by `HUES` is the instance's colour."""

    labels: Labels
    tags: NDArray[np.int32]  # by id
    traces: NDArray[np.int32]  # the last tag that each of some points had, even if it has none now
    class_sizes: NDArray[np.intp]
    run: Run | None = None

    @classmethod
    def of(
        cls,
        cloud: Cloud,
        labels: Labels,
        earlier: "Labelling | None" = None,
        run: Run | None = None,
    ) -> "Labelling":
        """Objects that `earlier` or its forerunners had keep their colours."""
        traces = earlier.traces if earlier else np.zeros(len(cloud.witnesses), dtype=np.int32)
        inherited = match(shared_points(traces, labels.instance[cloud.witnesses]))
        sizes = (
            labels.class_sizes
            if isinstance(labels, Corrected)
            else count_values(labels.semantic, len(labels.classes))
        )
        return cls(labels, traces[:0], traces, sizes, run)._tagged(cloud, inherited)

    def following(self, cloud: Cloud, other: "Labelling", twins: dict[int, int]) -> "Labelling":
        """With the colours of these twins in `other`; the rest keep any that is their own."""
        tags = {own: int(other.tags[twin]) for own, twin in twins.items()}
        theirs = set(other.tags.tolist())
        kept = {own: tag for own, tag in enumerate(self.tags.tolist()) if tag not in theirs}
        return self._tagged(cloud, kept | tags)

    def edited(self, cloud: Cloud, labels: Corrected) -> "Labelling":
        """The same project after a step. Ids are never reused, so each keeps its tag for good."""
        known = {own: tag for own, tag in enumerate(self.tags.tolist()) if tag}
        return replace(self, labels=labels, class_sizes=labels.class_sizes)._tagged(cloud, known)

    @property
    def is_project(self) -> bool:
        return isinstance(self.labels, Corrected)

    @cached_property
    def reviewed_ids(self) -> frozenset[int]:
        if isinstance(self.labels, Corrected):
            return frozenset(
                own for own, record in self.labels.records.items() if record.is_reviewed
            )
        reviewed = self.labels.reviewed
        return frozenset(() if reviewed is None else tally(self.labels.instance[reviewed > 0]))

    @cached_property
    def locked_ids(self) -> frozenset[int]:
        records = self.labels.records if isinstance(self.labels, Corrected) else {}
        return frozenset(own for own, record in records.items() if record.is_locked)

    def unlocked(self, points: NDArray[np.int32]) -> NDArray[np.int32]:
        return points[~np.isin(self.labels.instance[points], list(self.locked_ids))]

    @property
    def class_colors(self) -> Colors:
        return class_colors(self.labels.classes, getattr(self.labels, "class_colors", ()))

    @property
    def instance_colors(self) -> Colors:
        return INSTANCE_COLORS[self.tags % HUES]

    @property
    def is_preview(self) -> bool:
        return self.run is not None and self.run.is_preview and not self.is_project

    def _tagged(self, cloud: Cloud, inherited: dict[int, int]) -> "Labelling":
        hues = choose_colors(
            cloud, self.labels, {own: tag % HUES for own, tag in inherited.items()}
        )
        is_new = np.zeros(len(hues), dtype=bool)
        is_new[[own.id for own in self.labels.instances if own.id not in inherited]] = True
        last = max([int(self.traces.max(initial=0)), *inherited.values()]) // HUES
        tags = (((last + is_new.cumsum()) * HUES + hues) * is_new).astype(np.int32)
        tags[list(inherited)] = list(inherited.values())
        owners = self.labels.instance[cloud.witnesses]
        return replace(self, tags=tags, traces=np.where(owners > 0, tags[owners], self.traces))
