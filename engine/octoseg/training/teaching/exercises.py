"""Examples from a piece: the user's labels are truth, and elsewhere the model keeps its view."""

from dataclasses import replace

import numpy as np

from octoseg.training.examples import UNKNOWN_INSTANCE, Example, allowed_classes
from octoseg.training.pasting import Cutout
from octoseg.training.teaching.syllabus import Reading, Syllabus, is_group

SURE_ENOUGH = 0.6  # for the model to be held to a class or an instance


def exercise(reading: Reading, syllabus: Syllabus, only_truth: bool = False) -> Example:
    """For training. What is held back is ignored."""
    (piece, opinion), spec = reading, syllabus.spec
    said = spec.class_names[: len(opinion.classes)]
    objects = {own.name for own in spec.classes if own.is_object}
    true = _true_classes(reading, syllabus)
    kept = [(), *(syllabus.disputed(name) for name in said[1:])]
    # Points that were taken out of an instance, or deleted with it, are anything but that.
    denied = [tuple(set(spec.class_names) - ({name} & objects)) for name in said]
    allowed = allowed_classes([*true, *kept, *denied], spec)

    scene, is_sure = piece.scene, (opinion.confidence > SURE_ENOUGH) & (not only_truth)
    codes = np.select(
        [piece.is_held_back, piece.is_truth & (scene.semantic > 0), piece.is_truth, is_sure],
        [0, scene.semantic, len(true) + len(kept) + opinion.semantic, len(true) + opinion.semantic],
    )
    touched = np.unique(opinion.instance[piece.is_truth])
    is_settled = is_sure & (allowed.sum(axis=1) == 1)[codes] & ~np.isin(opinion.instance, touched)
    ids = np.where(
        piece.is_truth,
        scene.instance * ~piece.is_held_back,
        (opinion.instance + scene.instance.max()) * (is_settled & (opinion.instance > 0)),
    )
    return _example(reading, syllabus, allowed, codes, ids)


def held_back_example(reading: Reading, syllabus: Syllabus) -> Example:
    """For scoring: only what is held back."""
    scene, is_held = reading.piece.scene, reading.piece.is_held_back
    allowed = allowed_classes(_true_classes(reading, syllabus), syllabus.spec)
    return _example(reading, syllabus, allowed, scene.semantic * is_held, scene.instance * is_held)


def cutouts(reading: Reading, syllabus: Syllabus) -> dict[tuple[int, int], Cutout]:
    """By lesson and id, the user's objects to which the model gave another class."""
    (piece, opinion), names, found = reading, syllabus.spec.class_names, {}
    scene = piece.scene
    for number in np.unique(scene.instance[piece.is_truth & ~piece.is_held_back]):
        is_own = scene.instance == number
        name = piece.classes[scene.semantic[is_own][0]]
        if (
            number
            and name in names
            and (opinion.semantic[is_own] == names.index(name)).mean() < 0.5
        ):
            found[piece.source, int(number)] = Cutout.of(
                scene.points, is_own, names.index(name) - 1
            )
    return found


def _true_classes(reading: Reading, syllabus: Syllabus) -> list[tuple[str, ...]]:
    names = reading.piece.classes[1:]
    return [(), *(tuple(n.split("+")) if is_group(n, syllabus.spec) else (n,) for n in names)]


def _example(
    reading: Reading, syllabus: Syllabus, allowed: np.ndarray, codes: np.ndarray, ids: np.ndarray
) -> Example:
    """A point without an instance is known to have none only if it is surely no object."""
    is_no_object = allowed.any(axis=1) & ~allowed[:, syllabus.spec.object_classes].any(axis=1)
    ids = np.where((ids > 0) | np.take(is_no_object, codes), ids, UNKNOWN_INSTANCE)
    scene = replace(
        reading.piece.scene, semantic=codes.astype(np.int32), instance=ids.astype(np.int32)
    )
    return Example(scene, allowed)
