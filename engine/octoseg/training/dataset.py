"""The batches. Each depends only on the seed and the step, so a resumed run sees the same."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import torch

from octoseg.models.schedule import Schedule
from octoseg.models.spec import ModelSpec
from octoseg.models.targets import Batch
from octoseg.scenes.catalogue import Catalogue
from octoseg.scenes.generators import generator_of
from octoseg.scenes.rng import Rng
from octoseg.training.augmentation import augmented
from octoseg.training.batches import batch_of, concatenated
from octoseg.training.examples import Example, allowed_classes
from octoseg.training.paper_augmentation import augmented_as_published
from octoseg.training.pasting import Cutout, pasted

STEP_VOXELS = 45_000  # scenes are added to a batch until it has this many
MAX_SCENES = 8  # in a batch of the usual size
MIN_SCENE_POINTS = 1000
BATCHES, SCENES, VALIDATION = range(3)  # random streams


@dataclass(kw_only=True)
class BatchDataset(torch.utils.data.Dataset[Batch]):
    spec: ModelSpec
    schedule: Schedule
    domains: Sequence[str]  # whose generators make scenes
    scans: Sequence[Example]
    catalogue: Catalogue
    seed: int
    rank: int = 0
    workers: int = 1  # each takes its turn at the steps and keeps a pool of its own
    generated_names: Sequence[str] = ()  # the model's for the generator's first classes
    cutouts: Sequence[Cutout] = ()  # to paste into the generated scenes
    _pool: dict[tuple[int, int], Example] = field(default_factory=dict)

    def __getitem__(self, step: int) -> Batch:
        rng = Rng(self.seed, BATCHES, self.rank, step)
        scenes: list[Batch] = []
        while not self._is_full(scenes):
            if example := self._real_example(rng, step):
                scenes.append(self._augmented(rng, example, deforms_objects=False))
            else:
                example = self._with_cutouts(rng, self._from_pool(rng, step))
                deforms = any(generator_of(domain).deforms_objects for domain in self.domains)
                scenes.append(self._augmented(rng, example, deforms_objects=deforms))
        return concatenated(scenes)

    def unseen(self, count: int) -> list[Example]:
        """Generated scenes that no step trains on; the same whatever the seed."""
        if not self.domains:
            return []
        return [self._generate(Rng(0, VALIDATION, index)) for index in range(count)]

    def _real_example(self, rng: Rng, step: int) -> Example | None:
        """None when it is a generated scene's turn."""
        if not self.domains or (self.scans and rng.chance(self.schedule.scans_share)):
            return rng.pick(self.scans)
        return None

    def _is_full(self, scenes: list[Batch]) -> bool:
        if self.schedule.batch_scenes:
            return len(scenes) == self.schedule.batch_scenes
        voxels = sum(len(scene.keys) for scene in scenes)
        is_enough = len(scenes) > 1 and voxels >= STEP_VOXELS * self.schedule.batch_share
        return is_enough or len(scenes) >= MAX_SCENES * max(self.schedule.batch_share, 1)

    def _augmented(self, rng: Rng, example: Example, *, deforms_objects: bool) -> Batch:
        size = self.spec.voxel_size
        grid_points = None
        if self.schedule.is_paper:
            scene, grid_points = augmented_as_published(
                rng,
                example.scene,
                voxel_size=size,
                max_points=self.schedule.max_points,
                scales=self.schedule.scales_scenes,
            )
        else:
            scene = augmented(
                rng,
                example.scene,
                voxel_size=size,
                deforms_objects=deforms_objects,
                thinning_chance=self.schedule.thinning_chance,
                thickening_chance=self.schedule.thickening_chance,
            )
        return batch_of(replace(example, scene=scene), self.spec, grid_points)

    def _with_cutouts(self, rng: Rng, example: Example) -> Example:
        if not self.cutouts:
            return example
        first_code = len(example.allowed) - len(self.spec.classes)
        return replace(example, scene=pasted(rng, example.scene, self.cutouts, first_code))

    def _from_pool(self, rng: Rng, step: int) -> Example:
        oldest = int(step // self.workers // self.schedule.steps_a_scene)
        self._pool = {key: example for key, example in self._pool.items() if key[1] >= oldest}
        key = (step % self.workers, oldest + rng.count(0, self.schedule.pool - 1))
        if key not in self._pool:
            self._pool[key] = self._generate(Rng(self.seed, SCENES, self.rank, *key))
        return self._pool[key]

    def _generate(self, rng: Rng) -> Example:
        generator = generator_of(rng.pick(self.domains))
        while len(scene := generator.training_scene(rng, self.catalogue)) < MIN_SCENE_POINTS:
            pass  # a sensor that saw next to nothing
        names = list(self.generated_names or (entry.name for entry in generator.classes))
        names += [""] * (len(generator.classes) - len(names))
        labels = [(), *((name,) for name in (*names, *self.spec.class_names[1:]))]
        return Example(scene, allowed_classes(labels, self.spec))
