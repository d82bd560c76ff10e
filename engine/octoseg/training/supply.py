"""The batches. Each depends only on the seed and the step, so a resumed run sees the same."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import torch.utils.data

from octoseg.models.spec import ModelSpec
from octoseg.scenes.catalogue import Catalogue
from octoseg.scenes.generators import GENERATORS
from octoseg.scenes.rng import Rng
from octoseg.training.augmentation import augmented
from octoseg.training.batches import Batch, batch_of, concatenated
from octoseg.training.examples import Example, allowed_classes
from octoseg.training.paper_augmentation import augmented_as_published
from octoseg.training.pasting import Cutout, pasted
from octoseg.training.schedules import Schedule

STEP_VOXELS = 45_000  # scenes are added to a batch until it has this many
MAX_SCENES = 8
BATCHES, SCENES, VALIDATION = range(3)  # random streams


@dataclass
class Supply(torch.utils.data.Dataset[Batch]):
    spec: ModelSpec
    schedule: Schedule
    generators: Sequence[str]
    scans: Sequence[Example]
    catalogue: Catalogue
    seed: int
    rank: int = 0
    workers: int = 1  # each takes its turn at the steps and keeps a pool of its own
    generated_names: Sequence[str] = ()  # the model's for the generator's classes, if they differ
    cutouts: Sequence[Cutout] = ()  # to stand in the generated scenes
    _pool: dict[tuple[int, int], Example] = field(default_factory=dict)

    def __getitem__(self, step: int) -> Batch:
        rng, spec = Rng(self.seed, BATCHES, self.rank, step), self.spec
        scenes: list[Batch] = []
        while not self._is_full(scenes):
            is_scan = not self.generators or (self.scans and rng.chance(self.schedule.scans_share))
            example = rng.pick(self.scans) if is_scan else self._from_pool(rng, step)
            if self.cutouts and not is_scan:
                first_code = len(example.allowed) - len(spec.classes)
                example = replace(
                    example, scene=pasted(rng, example.scene, self.cutouts, first_code)
                )
            if self.schedule.is_paper:
                limit, scales = self.schedule.max_points, spec.method == "softgroup"
                scene, seen = augmented_as_published(
                    rng, example.scene, spec.voxel_size, limit, scales
                )
            else:
                # A dented roof would pass for a tree.
                reshapes = not is_scan and "indoor" in self.generators
                scene, seen = augmented(rng, example.scene, spec.voxel_size, reshapes), None
            scenes.append(batch_of(replace(example, scene=scene), spec, seen))
        return concatenated(scenes)

    def _is_full(self, scenes: list[Batch]) -> bool:
        if self.schedule.batch_scenes:
            return len(scenes) == self.schedule.batch_scenes
        return len(scenes) == MAX_SCENES or (
            len(scenes) > 1 and sum(len(s.keys) for s in scenes) >= STEP_VOXELS
        )

    def unseen(self, count: int) -> list[Example]:
        """Generated scenes that no step trains on; the same whatever the seed."""
        return [
            self._generate(Rng(0, VALIDATION, index))
            for index in range(count if self.generators else 0)
        ]

    def _from_pool(self, rng: Rng, step: int) -> Example:
        oldest = step // self.workers // self.schedule.steps_a_scene
        self._pool = {key: example for key, example in self._pool.items() if key[1] >= oldest}
        key = step % self.workers, oldest + rng.count(0, self.schedule.pool - 1)
        if key not in self._pool:
            self._pool[key] = self._generate(Rng(self.seed, SCENES, self.rank, *key))
        return self._pool[key]

    def _generate(self, rng: Rng) -> Example:
        generator = GENERATORS[rng.pick(self.generators)]
        while len(scene := generator.training_scene(rng, self.catalogue)) < 1000:
            pass  # a sensor that saw next to nothing
        names = self.generated_names or [entry.name for entry in generator.CLASSES]
        labels = [(), *((name,) for name in (*names, *self.spec.class_names[1:]))]
        return Example(scene, allowed_classes(labels, self.spec))
