"""Batches that mix real surveys with generated landscapes."""

from dataclasses import dataclass

from octoseg.scenes.rng import Rng
from octoseg.training.dataset import BatchDataset
from octoseg.training.examples import Example, allowed_classes
from octoseg.training.surveys.labels import LABELS
from octoseg.training.surveys.sampler import SurveySampler


@dataclass(kw_only=True)
class SurveyDataset(BatchDataset):
    sampler: SurveySampler

    def _real_example(self, rng: Rng, step: int) -> Example | None:
        if not rng.chance(self.schedule.scans_share):
            return None
        scene = self.sampler.draw(rng, generated=lambda: self._from_pool(rng, step).scene)
        return Example(scene, allowed_classes(LABELS, self.spec))
