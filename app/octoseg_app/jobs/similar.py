"""The request behind Find similar."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from numpy.typing import ArrayLike

from octoseg.labels.indices import Indices
from octoseg.progress import Progress
from octoseg_app.jobs.segmenting import ModelRequest
from octoseg_app.model.activity import Activity


class Proposal(NamedTuple):
    points: Indices
    similarity: float


@dataclass(frozen=True, eq=False, kw_only=True)
class FindSimilar(ModelRequest[list[Proposal]]):
    activity = Activity.FINDING_SIMILAR
    examples: Sequence[ArrayLike]
    exclude: ArrayLike

    def run(self, progress: Progress) -> list[Proposal]:
        found = self._segmenter(progress).find_similar(
            self.examples,
            exclude=self.exclude,
            progress=lambda _, done: progress("Finding similar objects", done),
        )
        return [Proposal(*entry) for entry in found]
