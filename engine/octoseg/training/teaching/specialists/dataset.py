"""A specialist's batches: small crops with the examples pasted in, where all else is background.

The user has seldom labelled every object of the kind. So the network is run now and then: what it
finds that is like the examples is no longer taught as background, and the rest is shown more often.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import torch

from octoseg.labels.labels import Labels
from octoseg.models.targets import UNKNOWN_INSTANCE
from octoseg.pipeline.picking.sites import OUTWARDS, Sites
from octoseg.pipeline.similar.traits import traits_of, unlikeness
from octoseg.scenes.rng import Rng
from octoseg.scenes.shapes import Points, turn, waves
from octoseg.scenes.world import Scene
from octoseg.training.dataset import BatchDataset
from octoseg.training.examples import Example, allowed_classes
from octoseg.training.pasting import pasted_on_level_ground, standing
from octoseg.training.teaching.crops import Crop, instance_members

IGNORED, BACKGROUND = range(2)  # a scene's labels; the specialist's classes follow
LEAST_REACH = 20  # voxels from a crop's middle to its side
CROP_SHARES = {"example": 0.35, "mistake": 0.3, "anywhere": 0.35}
MOST_UNLIKENESS = 2.2  # of what may be an unlabelled example
LEAST_CONFIDENCE = 0.4


@dataclass(kw_only=True)
class SpecialistDataset(BatchDataset):
    crops: Sequence[Crop]  # one a labelled scan
    scenes: list[Scene] = field(init=False)  # with the labels to learn
    _spots: dict[str, list[tuple[int, Points]]] = field(init=False)  # a scene and a place in it

    def __post_init__(self) -> None:
        size = self.spec.voxel_size
        self._sites = [Sites(torch.from_numpy(crop.scene.points), size) for crop in self.crops]
        self._allowed = allowed_classes([(), *zip(self.spec.class_names[1:])], self.spec)
        self.scenes = [self._ignoring(crop, crop.is_held_back) for crop in self.crops]
        self._spots = {"example": [], "mistake": []}
        self._examples: list[Scene] = []
        self._mistakes: list[Scene] = []
        for index, scene in enumerate(self.scenes):
            for members in instance_members(scene.instance).values():
                self._spots["example"].append((index, scene.points[members].mean(axis=0)))
                self._examples.append(self._cutout(index, members))
        self._traits = [traits_of(entry.points, entry.colors, size) for entry in self._examples]
        across = np.median([np.ptp(entry.points, axis=0).max() for entry in self._examples])
        self._reach = max(LEAST_REACH * size, 1.1 * float(across))

    def learn_from_mistakes(self, results: Sequence[Labels]) -> None:
        """`results` are the network's on the crops."""
        self._mistakes = []
        self._spots["mistake"] = []
        for index, (crop, result) in enumerate(zip(self.crops, results, strict=True)):
            is_ignored = crop.is_held_back.copy()
            for members in instance_members(result.instance).values():
                found = crop.scene.subset(members)
                if (found.semantic != BACKGROUND).mean() > 0.2:
                    continue
                traits = traits_of(found.points, found.colors, self.spec.voxel_size)
                is_alike = unlikeness(traits, self._traits) < MOST_UNLIKENESS
                if crop.is_truth[members].mean() > 0.5 or not is_alike:
                    self._spots["mistake"].append((index, found.points.mean(axis=0)))
                    self._mistakes.append(self._cutout(index, members))
                elif result.confidence[members[0]] > LEAST_CONFIDENCE:
                    around = self._inside(index, found.points, margin=self.spec.voxel_size)
                    is_ignored[around] |= ~crop.is_truth[around]
            self.scenes[index] = self._ignoring(crop, is_ignored)

    def _real_example(self, rng: Rng, step: int) -> Example:
        if spots := self._spots.get(rng.weighted(CROP_SHARES)):
            index, spot = rng.pick(spots)
        else:
            index = rng.count(0, len(self.scenes) - 1)
            spot = self.scenes[index].points[rng.count(0, len(self.scenes[index]) - 1)]
        shift = rng.uniform(-0.5, 0.5, 3) * self._reach
        near = self._inside(index, spot[None] + shift, margin=self._reach)
        scene = self.scenes[index].subset(near if len(near) else [0]).displaced(-spot)
        for cutouts in [self._examples] * rng.count(0, 3) + [self._mistakes] * rng.count(0, 2):
            if cutouts:
                scene = pasted_on_level_ground(rng, scene, _varied(rng, rng.pick(cutouts)))
        if "tones" in self.spec.features and rng.chance(0.3):
            scene = replace(scene, colors=_shaded(rng, scene, across=self._reach))
        slope = turn(rng.normal(0, 0.05), axis=0) * rng.log_between(0.88, 1.14)
        scene = replace(scene, points=scene.points @ slope.astype(np.float32))
        # A voxel takes the label of its last point.
        return Example(
            _relit(rng, scene, spread=0.1).subset(rng.permutation(len(scene))), self._allowed
        )

    def _inside(self, index: int, points: Points, margin: float) -> np.ndarray:
        box = np.array([points.min(axis=0), points.max(axis=0)]) + margin * OUTWARDS
        return self._sites[index].points_of(self._sites[index].inside(box))

    def _cutout(self, index: int, members: np.ndarray) -> Scene:
        scene = self.crops[index].scene
        cutout = scene.subset(members)
        around = self._inside(index, cutout.points, margin=2 * self.spec.voxel_size)
        # A mistake may reach into an example.
        semantic = np.full_like(cutout.semantic, np.bincount(cutout.semantic).argmax())
        return standing(replace(cutout, semantic=semantic), on=scene.points[around])

    @staticmethod
    def _ignoring(crop: Crop, is_ignored: np.ndarray) -> Scene:
        semantic = crop.scene.semantic * ~is_ignored
        instance = np.where(semantic == IGNORED, UNKNOWN_INSTANCE, crop.scene.instance)
        return replace(crop.scene, semantic=semantic, instance=instance.astype(np.int32))


def _varied(rng: Rng, cutout: Scene) -> Scene:
    """A few examples have to stand for all of their kind. It keeps its density of points."""
    stretch = np.exp(rng.normal(0, (0.12, 0.12, 0.22)) + rng.between(-0.45, 0.25))
    stretch[0] *= rng.pick([-1, 1])
    points = cutout.points @ turn(rng.angle())
    points = points * stretch
    points = points @ turn(rng.angle())
    across = float(np.ptp(points, axis=0).max()) + 1e-6
    points += waves(rng, points, wavelength=across, height=across * rng.between(0, 0.04))
    varied = _relit(rng, replace(cutout, points=points.astype(np.float32)), spread=0.14)
    count = max(round(len(cutout) * min(abs(stretch[0] * stretch[1]), 1)), 1)
    return varied.subset(rng.permutation(len(cutout))[:count])


def _relit(rng: Rng, scene: Scene, spread: float) -> Scene:
    if scene.colors is None:
        return scene
    gains = np.exp(rng.normal(0, spread) + rng.normal(0, spread / 6, 3))
    return replace(scene, colors=(scene.colors * gains).clip(0, 255).astype(np.uint8))


def _shaded(rng: Rng, scene: Scene, across: float) -> np.ndarray:
    """Its colours under patches of shadow, which the sky makes blue."""
    assert scene.colors is not None
    pattern = waves(rng, scene.points * (1, 1, 0), across * rng.log_between(0.5, 3), height=1)
    depth = (3 * pattern[:, :1]).clip(0, 1) * rng.between(0.3, 1)
    tint = (1.1, 1.0, 1 - rng.between(0, 0.45))
    return np.asarray(scene.colors * np.exp(-depth * tint)).astype(np.uint8)
