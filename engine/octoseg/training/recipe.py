"""What a training run is asked to do."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    data: tuple[str, ...]  # generator names, labelled scans and folders of them
    start_from: str | None = None  # a model's name or file
    minutes: float = 60.0
    steps: int | None = None  # replaces the time budget, and makes the run repeatable
    seed: int = 0
    rate: float = 0.01
    furniture: str | None = None  # a folder of Sweet Home 3D libraries
    validation: tuple[str, ...] = ()  # labelled scans; by default, unseen generated scenes
    workers: int = 0  # processes that prepare batches
