"""Examples from a crop: the user's labels are truth, and elsewhere the model's pseudo-labels."""

from dataclasses import replace

import numpy as np

from octoseg.models.spec import ModelSpec
from octoseg.models.targets import UNKNOWN_INSTANCE
from octoseg.training.examples import Example, allowed_classes
from octoseg.training.pasting import Cutout
from octoseg.training.teaching.class_mapping import ClassMapping
from octoseg.training.teaching.crops import Crop, PseudoLabelled
from octoseg.training.teaching.renames import is_group

MIN_CONFIDENCE = 0.6  # of a pseudo-label


def training_example(
    sample: PseudoLabelled, mapping: ClassMapping, *, only_truth: bool = False
) -> Example:
    """What is held back is ignored."""
    crop, pseudo = sample
    spec = mapping.spec
    scene = crop.scene
    predicted = spec.class_names[: len(pseudo.classes)]
    objects = {entry.name for entry in spec.classes if entry.is_object}
    true = _true_classes(crop, spec)
    kept = [(), *(mapping.disputed(name) for name in predicted[1:])]
    # Points that were taken out of an instance, or deleted with it, are anything but that.
    denied = [tuple(set(spec.class_names) - ({name} & objects)) for name in predicted]
    allowed = allowed_classes([*true, *kept, *denied], spec)

    is_sure = (pseudo.confidence > MIN_CONFIDENCE) & (not only_truth)
    codes = np.select(
        [crop.is_held_back, crop.is_truth & (scene.semantic > 0), crop.is_truth, is_sure],
        [0, scene.semantic, len(true) + len(kept) + pseudo.semantic, len(true) + pseudo.semantic],
    )
    touched = np.unique(pseudo.instance[crop.is_truth])
    is_settled = is_sure & (allowed.sum(axis=1) == 1)[codes] & ~np.isin(pseudo.instance, touched)
    ids = np.where(
        crop.is_truth,
        scene.instance * ~crop.is_held_back,
        (pseudo.instance + scene.instance.max()) * (is_settled & (pseudo.instance > 0)),
    )
    return _example(crop, spec, allowed=allowed, codes=codes, ids=ids)


def held_back_example(crop: Crop, spec: ModelSpec) -> Example:
    """For scoring: only what is held back."""
    return _example(
        crop,
        spec,
        allowed=allowed_classes(_true_classes(crop, spec), spec),
        codes=crop.scene.semantic * crop.is_held_back,
        ids=crop.scene.instance * crop.is_held_back,
    )


def cutouts(samples: list[PseudoLabelled], spec: ModelSpec) -> list[Cutout]:
    """The user's objects to which the model gave another class, each from its fullest crop."""
    found: dict[tuple[int, int], Cutout] = {}
    for crop, pseudo in samples:
        scene = crop.scene
        for number in np.unique(scene.instance[crop.is_truth & ~crop.is_held_back]):
            is_member = scene.instance == number
            name = crop.classes[scene.semantic[is_member][0]]
            if not number or name not in spec.class_names:
                continue
            semantic = spec.class_names.index(name)
            key = (crop.source, int(number))
            is_fuller = key not in found or is_member.sum() > len(found[key].points)
            if is_fuller and (pseudo.semantic[is_member] == semantic).mean() < 0.5:
                found[key] = Cutout.of(scene.points, is_member, class_index=semantic - 1)
    return list(found.values())


def _true_classes(crop: Crop, spec: ModelSpec) -> list[tuple[str, ...]]:
    names = crop.classes[1:]
    return [(), *(tuple(name.split("+")) if is_group(name, spec) else (name,) for name in names)]


def _example(
    crop: Crop, spec: ModelSpec, *, allowed: np.ndarray, codes: np.ndarray, ids: np.ndarray
) -> Example:
    """A point without an instance is known to have none only if it is surely no object."""
    is_no_object = allowed.any(axis=1) & ~allowed[:, spec.object_classes].any(axis=1)
    ids = np.where((ids > 0) | np.take(is_no_object, codes), ids, UNKNOWN_INSTANCE)
    scene = replace(crop.scene, semantic=codes.astype(np.int32), instance=ids.astype(np.int32))
    return Example(scene, allowed)
