"""From a recipe to a network, its batches and its validation examples."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from octoseg.errors import ModelError
from octoseg.models.base import Network, build_network
from octoseg.models.schedule import Schedule
from octoseg.models.spec import ModelSpec
from octoseg.scenes.catalogue import Catalogue, read_catalogue
from octoseg.scenes.generators import generator_of
from octoseg.training import sources
from octoseg.training.batches import batch_of
from octoseg.training.dataset import BatchDataset
from octoseg.training.examples import Example, examples_of_scan
from octoseg.training.process_group import ProcessGroup
from octoseg.training.recipe import DEFAULT_MINUTES, Recipe
from octoseg.training.starting_point import choose_start, load_first_weights

MAX_UNSEEN_SCENES = 24
STEPS_A_MINUTE = 200  # roughly, on one core


@dataclass(frozen=True, kw_only=True)
class Preparation:
    recipe: Recipe  # with its length and rate filled in
    schedule: Schedule
    network: Network
    dataset: BatchDataset
    validation: list[Example]
    class_weights: Tensor


def prepare(recipe: Recipe, name: str, group: ProcessGroup) -> Preparation:
    domains = recipe.domains
    entries = [entry for entry in recipe.data if entry not in domains]
    held_back = sources.validation_paths(recipe.validation)
    # Naming the validation scans overrides a data set's own split.
    paths = sources.training_paths(entries, ignore_split=bool(held_back))
    paths = [path for path in paths if path not in held_back]
    if not paths and not domains:
        raise ModelError("nothing is left to train on")
    spec, schedule, base = choose_start(
        recipe, scans=(sources.read_labelled(path, recipe.fields) for path in paths)
    )
    for domain in domains:
        names = set(generator_of(domain).required_names)
        if "color" in spec.features or not names <= set(spec.class_names):
            raise ModelError(
                f"the {spec.name} model cannot learn from the {domain} generator's scenes"
            )

    examples = []
    for scan in sources.training_scans(paths, recipe.fields):
        examples += examples_of_scan(scan, spec, cut=not schedule.is_paper)
    if not examples and not domains:
        raise ModelError(f"{entries[0]}: no tile has enough points and instances to train on")
    validation = []
    held_back = held_back or sources.validation_paths(entries, paths)
    for scan in sources.validation_scans(held_back, recipe.fields):
        validation += examples_of_scan(scan, spec, cut=False)
    recipe = _completed(recipe, schedule, examples=len(examples), processes=group.size)
    dataset = BatchDataset(
        spec=spec,
        schedule=schedule,
        domains=domains,
        scans=examples,
        catalogue=catalogue_of(recipe),
        seed=recipe.seed,
        rank=group.rank,
        workers=max(recipe.workers, 1),
    )
    # A short run should not spend its time on validation.
    steps = recipe.steps or (recipe.minutes or 0) * STEPS_A_MINUTE
    unseen = dataset.unseen(min(2 + int(steps / 100), MAX_UNSEEN_SCENES))

    class_weights = torch.tensor(schedule.class_weights or [1.0] * len(spec.classes))
    if not schedule.is_paper:
        spec, class_weights = with_statistics(unseen or examples[:: len(examples) // 50 + 1], spec)
    torch.manual_seed(recipe.seed)
    network = build_network(replace(spec, name=name, recipe=history_of(recipe, base)))
    load_first_weights(network, recipe, base)
    return Preparation(
        recipe=recipe,
        schedule=schedule,
        network=network,
        dataset=dataset,
        validation=validation or unseen,
        class_weights=class_weights,
    )


def _completed(recipe: Recipe, schedule: Schedule, examples: int, processes: int) -> Recipe:
    if recipe.steps is None and recipe.minutes is None:
        if schedule.is_paper:
            by_passes = max(schedule.passes * examples // (schedule.batch_scenes * processes), 1)
            recipe = replace(recipe, steps=schedule.steps or by_passes)
        else:
            recipe = replace(recipe, minutes=DEFAULT_MINUTES)
    return replace(
        recipe, rate=recipe.rate or schedule.rate * (processes if schedule.passes else 1)
    )


def with_statistics(examples: Sequence[Example], spec: ModelSpec) -> tuple[ModelSpec, Tensor]:
    """Fills in the classes' mean sizes, and gives loss weights that mildly favour the rare ones."""
    voxels, members, instances = torch.zeros(3, len(spec.classes))
    for batch in (batch_of(example, spec) for example in examples):
        voxels += batch.allowed.sum(dim=0)
        members += batch.allowed[batch.instance > 0].sum(dim=0)
        instances += torch.bincount(batch.instance_classes[1:], minlength=len(spec.classes))
    sizes = (members / instances.clamp(min=1)).round().tolist()
    classes = (
        replace(entry, mean_voxels=entry.mean_voxels or size)
        for entry, size in zip(spec.classes, sizes, strict=True)
    )
    return replace(spec, classes=tuple(classes)), (voxels / voxels.sum() + 0.01) ** -0.3


def catalogue_of(recipe: Recipe) -> Catalogue:
    return read_catalogue(*_furniture_folders(recipe))


def _furniture_folders(recipe: Recipe) -> list[Path]:
    return [Path(folder) for folder in (recipe.furniture or "").split(os.pathsep) if folder]


def history_of(recipe: Recipe, base: Network | None) -> dict[str, Any]:
    """Model files get shared, so they name their sources without saying where those lay."""
    shared = asdict(recipe)
    for key in ("data", "validation"):
        shared[key] = [Path(entry).name for entry in shared[key]]
    shared["start_from"] = shared["start_from"] and Path(shared["start_from"]).name
    shared["furniture"] = ", ".join(folder.name for folder in _furniture_folders(recipe))
    shared["before"] = base and base.spec.recipe
    return {key: value for key, value in shared.items() if value}
