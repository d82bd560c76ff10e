"""The classes of a room."""

import numpy as np
from numpy.typing import NDArray

from octoseg.models.spec import ClassSpec
from octoseg.scenes.world import Scene

# `clutter` is what is no object at all: pipes, stray points, things seen through a window.
SURFACES = ("floor", "wall", "ceiling", "clutter")
FIRST_OBJECTS = ("door", "window", "chair", "table", "sofa", "bed", "cabinet")
# Older models lack these.
ADDED_OBJECTS = (
    "shelf", "counter", "curtain", "screen", "appliance", "toilet", "sink", "bathtub", "object",
)  # fmt: skip
CLASSES = (
    *(ClassSpec(name, is_object=False) for name in SURFACES),
    *(ClassSpec(name) for name in FIRST_OBJECTS + ADDED_OBJECTS),
)
SHELL = ("floor", "wall", "ceiling")


def is_among(scene: Scene, names: tuple[str, ...]) -> NDArray[np.bool_]:
    """Which points are of one of these classes."""
    return np.array([False, *(entry.name in names for entry in CLASSES)])[scene.semantic]
