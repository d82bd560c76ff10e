"""What a class is to the inventory. It goes by the class's name, and by those that it had."""

from collections.abc import Collection
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from octoseg.labels.labels import Labels


class Kind(IntEnum):
    UNKNOWN = 0  # such as `object`, or a species: it may have a stem
    TREE = 1
    SHRUB = 2
    BUILDING = 3
    MANMADE = 4
    GROUND = 5
    FLOOR = 6


NAMES = {
    Kind.TREE: ("tree",),
    Kind.SHRUB: ("shrub", "bush", "hedge", "vegetation"),
    Kind.BUILDING: ("building", "house", "shed", "garage", "barn"),
    Kind.MANMADE: ("vehicle", "car", "truck", "pole", "wire", "bridge", "fence", "clutter"),
    Kind.GROUND: ("ground", "terrain", "road", "sidewalk", "grass"),
    Kind.FLOOR: ("floor",),
}
KIND_OF_NAME = {name: kind for kind, names in NAMES.items() for name in names}


def kinds_of(labels: Labels) -> list[Kind]:
    """Of each class."""
    return [
        next(filter(None, (KIND_OF_NAME.get(name.casefold()) for name in names)), Kind.UNKNOWN)
        for names in labels.all_names
    ]


def points_of(labels: Labels, kinds: Collection[Kind]) -> NDArray[np.bool_]:
    return np.array([kind in kinds for kind in kinds_of(labels)])[labels.semantic]
