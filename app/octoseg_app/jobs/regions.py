"""Requests that look at the points' neighbours."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from octoseg.labels.indices import Indices
from octoseg.progress import Progress
from octoseg_app.jobs.request import Request
from octoseg_app.model.activity import Activity
from octoseg_app.model.appearance import Appearance
from octoseg_app.model.cloud import Cloud
from octoseg_app.model.regions import patch_to_do
from octoseg_app.model.spacing import local_spacings

Grower = Callable[[Appearance, int, float], Indices]


@dataclass(frozen=True, eq=False, kw_only=True)
class GrowRegion(Request[Indices]):
    activity = Activity.GROWING
    grower: Grower
    appearance: Appearance
    seed: int
    looseness: float

    def run(self, progress: Progress) -> Indices:
        progress("Selecting", 0)
        return self.grower(self.appearance, self.seed, self.looseness)


@dataclass(frozen=True, eq=False, kw_only=True)
class FindPatchToDo(Request[Indices]):
    activity = Activity.GROWING
    appearance: Appearance
    after: tuple[int, int] | None

    def run(self, progress: Progress) -> Indices:
        progress("Looking for what is left", 0)
        return patch_to_do(self.appearance, self.after)


@dataclass(frozen=True, eq=False, kw_only=True)
class MeasureSpacings(Request[NDArray[np.uint8] | None]):
    activity = Activity.SIZING_POINTS
    is_quiet = True
    cloud: Cloud

    def run(self, progress: Progress) -> NDArray[np.uint8] | None:
        return local_spacings(self.cloud)
