"""How the user's classes relate to the model's: which are new, and which only have a new name."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from octoseg.metrics.classes import confusion
from octoseg.models.spec import ClassSpec, ModelSpec
from octoseg.settings import Settings
from octoseg.training.teaching.crops import PseudoLabelled
from octoseg.training.teaching.instance_sizes import InstanceSize, instance_sizes
from octoseg.training.teaching.renames import find_renames, is_group

DISPUTED_SHARE = 0.05  # of a user's class that the model takes for another


@dataclass(frozen=True)
class ClassMapping:
    spec: ModelSpec  # the old classes in their places, then the new
    renames: dict[str, str]  # old to new
    taken_for: dict[str, Counter[str]]  # for each of the user's classes, by its points

    def disputed(self, name: str) -> tuple[str, ...]:
        """The classes that a point may have, of which only the model says that it is `name`."""
        others = (
            other
            for other, counts in self.taken_for.items()
            if counts[name] > DISPUTED_SHARE * counts.total()
        )
        return tuple(dict.fromkeys([name, *others]))


def map_classes(samples: Sequence[PseudoLabelled], base: ModelSpec) -> ClassMapping:
    sizes = instance_sizes((sample.crop for sample in samples), base.voxel_size)
    renames = find_renames(samples, base, sizes)
    classes = [replace(entry, name=renames.get(entry.name, entry.name)) for entry in base.classes]
    taken_for: dict[str, Counter[str]] = defaultdict(Counter)
    for crop, pseudo in samples:
        counts = confusion(
            pseudo.semantic[crop.is_truth],
            crop.scene.semantic[crop.is_truth],
            max(len(pseudo.classes), len(crop.classes)),
        )
        for true, predicted in np.argwhere(counts):
            name = crop.classes[true]
            if true and predicted and not is_group(name, base):
                taken_for[name][classes[predicted - 1].name] += int(counts[true, predicted])

    renamed = replace(base, classes=tuple(classes))
    new = {name: sizes[name] for name in taken_for if name not in renamed.class_names}
    return ClassMapping(with_new_classes(renamed, new), renames, dict(taken_for))


def with_new_classes(spec: ModelSpec, sizes: dict[str, list[InstanceSize]]) -> ModelSpec:
    """The least size of an instance is lowered to suit them."""
    settings = Settings().changed(spec.settings)
    added = [_new_class(name, of_class, radius=settings.radius) for name, of_class in sizes.items()]
    smallest = min(map(_smallest, filter(None, sizes.values())), default=np.inf)
    min_size = int(max(min(settings.min_size, smallest / 2), 2))
    return replace(
        spec, classes=(*spec.classes, *added), settings={**spec.settings, "min_size": min_size}
    )


def _smallest(sizes: list[InstanceSize]) -> float:
    """In voxels, fragments aside."""
    voxels = [size.voxels for size in sizes]
    return max(min(voxels), float(np.mean(voxels)) / 8)


def _new_class(name: str, sizes: list[InstanceSize], radius: float) -> ClassSpec:
    """Votes scatter with an object's size, and must not reach those of its neighbour."""
    if not sizes:
        return ClassSpec(name, is_object=False)
    voxels, spreads, gaps, *_ = np.array(sizes).T
    wanted = min(0.3 * np.median(spreads), 0.2 * gaps.min())
    return ClassSpec(
        name,
        mean_voxels=float(voxels.mean().round()),
        radius_scale=float(np.clip(wanted / radius, 0.6, 4)),
    )
