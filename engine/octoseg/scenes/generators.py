"""The generators by name, and whole labelled scans from them."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from octoseg.labels.labels import UNLABELLED, Labels
from octoseg.models.spec import ClassSpec
from octoseg.progress import Tick, no_tick
from octoseg.scan.scan import Scan
from octoseg.scenes import aerial, indoor
from octoseg.scenes.catalogue import Catalogue
from octoseg.scenes.rng import Rng
from octoseg.scenes.world import Scene, merged


class Generator(Protocol):
    @property
    def CLASSES(self) -> tuple[ClassSpec, ...]: ...  # noqa: N802

    def training_scene(self, rng: Rng, catalogue: Catalogue) -> Scene: ...

    def survey(self, rng: Rng, points: int) -> Iterator[tuple[Scene, float]]: ...


GENERATORS: dict[str, Generator] = {"indoor": indoor, "aerial": aerial}


def generate(
    kind: str, points: int = 400_000, seed: int = 0, tick: Tick = no_tick
) -> tuple[Scan, Labels]:
    """A scan of exactly `points` points, and its true labels."""
    pieces = []
    for piece, done in GENERATORS[kind].survey(Rng(seed), points):
        pieces.append(piece)
        tick(done)
    scene = merged(pieces)
    classes = (UNLABELLED, *(entry.name for entry in GENERATORS[kind].CLASSES))
    labels = Labels(scene.instance, scene.semantic, np.ones(len(scene), dtype=np.float32), classes)
    return Scan.of_points(scene.points), labels
