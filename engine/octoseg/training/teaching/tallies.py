"""Counting which of the user's objects a model finds, and what else it finds."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from octoseg.labels.labels import Labels
from octoseg.training.teaching.crops import Crop, instance_members

MATCH_IOU = 0.5


@dataclass
class Tally:
    """Of one class."""

    held_back: list[bool] = field(default_factory=list)  # whether each was found
    taught: list[bool] = field(default_factory=list)
    points: list[int] = field(default_factory=list)  # of each of both
    wrong: int = 0  # objects where the user has labelled something else
    unchecked: int = 0  # objects where the user has labelled nothing


def tallies(results: Iterable[tuple[Crop, Labels]]) -> dict[str, Tally]:
    """By class. An object that several crops hold counts once, in the one with most of it."""
    fullest: dict[tuple[int, int], tuple[int, str, bool, bool]] = {}
    # By their places, since crops overlap.
    wrong: dict[str, set[tuple[float, ...]]] = defaultdict(set)
    unchecked: dict[str, set[tuple[float, ...]]] = defaultdict(set)
    by_class: dict[str, Tally] = defaultdict(Tally)
    for crop, result in results:
        scene = crop.scene
        sizes = np.bincount(result.instance)
        for number, members in instance_members(scene.instance * crop.is_truth).items():
            name = crop.classes[scene.semantic[members[0]]]
            is_named = np.array(result.classes)[result.semantic[members]] == name
            shared = np.bincount(result.instance[members] * is_named, minlength=len(sizes))
            ious = (shared / (len(members) + sizes - shared))[1:]
            is_found = bool((ious > MATCH_IOU).any())
            row = len(members), str(name), bool(crop.is_held_back[members[0]]), is_found
            fullest[crop.source, number] = max(row, fullest.get((crop.source, number), row))
        for members in instance_members(result.instance).values():
            name = result.classes[result.semantic[members[0]]]
            is_named = np.array(crop.classes)[scene.semantic[members]] == name
            place = np.round(scene.points[members].mean(axis=0) + crop.middle, 1)
            if (crop.is_truth[members] & ~is_named).mean() > 0.5:
                wrong[name].add((crop.source, *place))
            elif crop.is_truth[members].mean() < 0.2:
                unchecked[name].add((crop.source, *place))
    for count, name, is_held_back, is_found in fullest.values():
        tally = by_class[name]
        (tally.held_back if is_held_back else tally.taught).append(is_found)
        tally.points.append(count)
    for name, tally in by_class.items():
        tally.wrong = len(wrong[name])
        tally.unchecked = len(unchecked[name])
    return by_class
