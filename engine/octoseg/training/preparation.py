"""From a recipe to a network, its supply of batches and its validation examples."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from octoseg.errors import ModelError
from octoseg.models.catalogue import choose_model
from octoseg.models.files import load_model
from octoseg.models.softgroup import SoftGroup
from octoseg.models.spec import ClassSpec, ModelSpec
from octoseg.scan.files import read, scans_in
from octoseg.scan.labels import stored_labels
from octoseg.scan.scan import Scan
from octoseg.scenes.catalogue import Catalogue, read_catalogue
from octoseg.scenes.generators import GENERATORS
from octoseg.training.batches import batch_of
from octoseg.training.examples import Example, examples_of_scan
from octoseg.training.presets import PRESETS
from octoseg.training.recipe import Recipe
from octoseg.training.supply import Supply

MAX_UNSEEN_SCENES = 24


@dataclass(frozen=True)
class Preparation:
    network: SoftGroup
    supply: Supply
    validation: list[Example]
    class_weights: Tensor


def prepare(recipe: Recipe, name: str, rank: int) -> Preparation:
    generators = [entry for entry in recipe.data if entry in GENERATORS]
    scans = list(_read_scans([entry for entry in recipe.data if entry not in GENERATORS]))
    base = load_model(recipe.start_from) if recipe.start_from else None
    spec = base.spec if base else PRESETS[generators[0]] if generators else _spec_for(scans)
    for generator in generators:
        if not {entry.name for entry in GENERATORS[generator].CLASSES} <= set(spec.class_names):
            raise ModelError(
                f"the {spec.name} model lacks the classes of the {generator} generator"
            )

    examples = [example for scan in scans for example in examples_of_scan(scan, spec)]
    catalogue = read_catalogue(Path(recipe.furniture)) if recipe.furniture else Catalogue()
    supply = Supply(
        spec, generators, examples, catalogue, recipe.seed, rank, max(recipe.workers, 1)
    )
    # A short run should not spend its time on validation.
    steps = recipe.steps or recipe.minutes * 200
    unseen = supply.unseen(min(2 + int(steps / 100), MAX_UNSEEN_SCENES))
    held_out = [
        example
        for scan in _read_scans(recipe.validation)
        for example in examples_of_scan(scan, spec)
    ]

    mean_sizes, class_weights = _class_statistics(
        unseen or examples[:: len(examples) // 50 + 1], spec
    )
    classes = (
        replace(entry, mean_voxels=entry.mean_voxels or size)
        for entry, size in zip(spec.classes, mean_sizes, strict=True)
    )
    history = {**_without_folders(recipe), "before": spec.recipe or None}
    torch.manual_seed(recipe.seed)
    network = SoftGroup(replace(spec, name=name, classes=tuple(classes), recipe=history))
    if base:
        network.load_state_dict(base.state_dict())
    return Preparation(network, supply, held_out or unseen, class_weights)


def _read_scans(entries: Sequence[str]) -> Iterator[Scan]:
    return (read(path) for entry in entries for path in scans_in(Path(entry)))


def _spec_for(scans: Sequence[Scan]) -> ModelSpec:
    """The preset that suits the scans, with their own classes if they have a list."""
    preset = PRESETS[choose_model(scans[0])[0]]
    is_object: dict[str, bool] = {}
    for scan in scans:
        labels = stored_labels(scan)
        if labels is None:
            return preset
        with_instances = {instance.semantic for instance in labels.instances}
        for index, name in enumerate(scan.classes[1:], start=1):
            is_object[name] = is_object.get(name, False) or index in with_instances
    if not any(is_object.values()):
        raise ModelError(f"{scans[0].path}: has no instances to learn from")
    return replace(preset, classes=tuple(ClassSpec(*entry) for entry in is_object.items()))


def _class_statistics(examples: Sequence[Example], spec: ModelSpec) -> tuple[list[float], Tensor]:
    """Each class's mean instance size, and a loss weight that mildly favours the rare ones."""
    voxels, members, instances = torch.zeros(3, len(spec.classes))
    for batch in (batch_of(example, spec) for example in examples):
        voxels += batch.allowed.sum(dim=0)
        members += batch.allowed[batch.instance > 0].sum(dim=0)
        instances += torch.bincount(batch.instance_classes[1:], minlength=len(spec.classes))
    return (members / instances.clamp(min=1)).round().tolist(), (
        voxels / voxels.sum() + 0.01
    ) ** -0.3


def _without_folders(recipe: Recipe) -> dict[str, Any]:
    """Model files get shared, so they name their sources without saying where those lay."""
    shared = asdict(recipe)
    for key in ("data", "validation"):
        shared[key] = [Path(entry).name for entry in shared[key]]
    for key in ("start_from", "furniture"):
        shared[key] = shared[key] and Path(shared[key]).name
    return shared
