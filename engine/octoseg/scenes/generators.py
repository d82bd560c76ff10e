"""What a domain's generator offers, and whole labelled scans from one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module

import numpy as np

from octoseg.labels.labels import UNLABELLED, Labels
from octoseg.models.spec import ClassSpec, ModelSpec
from octoseg.progress import Tick, no_tick
from octoseg.registry import DOMAINS
from octoseg.scan.scan import Scan
from octoseg.scenes.catalogue import Catalogue
from octoseg.scenes.rng import Rng
from octoseg.scenes.world import Scene, merged


@dataclass(frozen=True, kw_only=True)
class Generator:
    classes: tuple[ClassSpec, ...]  # the first is the ground
    training_scene: Callable[[Rng, Catalogue], Scene]
    # The parts of a scan with this many points, each with the share that is done after it.
    survey: Callable[[Rng, int], Iterator[tuple[Scene, float]]]
    added_classes: int = 0  # this many of the last are missing from older models
    deforms_objects: bool = False  # whether training may bend and dent them
    click_training_weight: float = 0  # how often click to object trains on these scenes

    @property
    def required_names(self) -> tuple[str, ...]:
        """What a model must know to learn from the scenes. It ignores the classes that it lacks."""
        return tuple(entry.name for entry in self.classes[: len(self.classes) - self.added_classes])


def generator_of(domain: str) -> Generator:
    return import_module(DOMAINS[domain].module).GENERATOR


def preset_of(domain: str) -> ModelSpec:
    """The network and default settings that the domain's new models start from."""
    return import_module(DOMAINS[domain].module).PRESET


def generate(
    domain: str, points: int = 400_000, seed: int = 0, tick: Tick = no_tick
) -> tuple[Scan, Labels]:
    """A scan of exactly `points` points, and its true labels."""
    generator = generator_of(domain)
    parts = []
    for part, done in generator.survey(Rng(seed), points):
        parts.append(part)
        tick(done)
    scene = merged(parts)
    labels = Labels(
        instance=scene.instance,
        semantic=scene.semantic,
        confidence=np.ones(len(scene), dtype=np.float32),
        classes=(UNLABELLED, *(entry.name for entry in generator.classes)),
    )
    return Scan.of_points(scene.points), labels
