"""From the user's labels to a network and its batches."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from octoseg.formats.files import PathLike
from octoseg.models.base import Network
from octoseg.models.spec import ModelSpec
from octoseg.ops.batch_norm import NormReLU
from octoseg.progress import Tick, no_tick
from octoseg.project.project import Project
from octoseg.registry import DOMAINS
from octoseg.scenes.generators import generator_of
from octoseg.training.dataset import BatchDataset
from octoseg.training.preparation import Preparation, catalogue_of, history_of, with_statistics
from octoseg.training.recipe import LabelFields, Recipe
from octoseg.training.schedules import TEACHING
from octoseg.training.sources import labelled_paths
from octoseg.training.teaching import targets
from octoseg.training.teaching.class_mapping import ClassMapping
from octoseg.training.teaching.crops import PseudoLabelled, crops_of
from octoseg.training.teaching.exemplars import exemplars_of, with_exemplars
from octoseg.training.teaching.head_expansion import with_expanded_heads
from octoseg.training.teaching.labelled_scan import LabelledScan
from octoseg.training.validation import run_on

MOST_CROPS = 120
FEWEST_CROPS_A_SCAN = 6
MOST_SCORED_CROPS = 8
SCORED_SCENES = 4
NEW_CLASS_SHARE = 0.05  # of the semantic loss, at least

Source = Project | LabelledScan | PathLike


def pseudo_label(
    sources: Sequence[Source],
    base: Network,
    *,
    fields: LabelFields | None = None,
    backend: str = "auto",
    tick: Tick = no_tick,
) -> list[PseudoLabelled]:
    """Crops of the sources, with one scan in memory at a time."""
    entries = listed(sources)
    samples = []
    most = max(MOST_CROPS // max(len(entries), 1), FEWEST_CROPS_A_SCAN)
    for index, labelled in enumerate(opened(entries, fields)):
        tick(index / len(entries))
        crops = crops_of(labelled, base.spec, source=index, most=most)
        for count, crop in enumerate(crops):
            tick((index + count / most) / len(entries))
            samples.append(PseudoLabelled(crop, run_on(base, crop.scene, backend)))
    return samples


def prepare_teaching(
    recipe: Recipe,
    *,
    name: str,
    base: Network,
    mapping: ClassMapping,
    samples: list[PseudoLabelled],
    rank: int,
) -> Preparation:
    spec = mapping.spec
    domain, generated = _generator_of(base.spec)
    dataset = BatchDataset(
        spec=spec,
        schedule=TEACHING,
        domains=[domain] if domain else [],
        scans=[targets.training_example(sample, mapping) for sample in samples],
        catalogue=catalogue_of(recipe),
        seed=recipe.seed,
        rank=rank,
        workers=max(recipe.workers, 1),
        generated_names=spec.class_names[1 : 1 + generated],
        cutouts=[*targets.cutouts(samples, spec), *exemplars_of(base.spec)],
    )
    class_weights = _class_weights(dataset, first_new=len(base.spec.classes))
    history = history_of(recipe, base) | {"generator": domain, "generated_classes": generated}
    history = with_exemplars(history, dataset.cutouts, first_taught=generated)
    named = replace(spec, name=name, recipe=history)
    network = with_expanded_heads(base, replace(mapping, spec=named), handicap=1)
    for norm in network.modules():  # a few scans' statistics would unsettle it on all others
        if isinstance(norm, NormReLU):
            norm.is_pinned = True
    held_back = [crop for crop, _ in samples if crop.is_held_back.any()][:MOST_SCORED_CROPS]
    return Preparation(
        recipe=recipe,
        schedule=TEACHING,
        network=network,
        dataset=dataset,
        validation=[targets.held_back_example(crop, spec) for crop in held_back],
        class_weights=class_weights,
    )


def listed(sources: Sequence[Source]) -> list[Source]:
    """One entry a scan."""
    entries: list[Source] = []
    for source in sources:
        entries += (
            [source] if isinstance(source, Project | LabelledScan) else labelled_paths(Path(source))
        )
    return entries


def opened(entries: Sequence[Source], fields: LabelFields | None) -> Iterator[LabelledScan]:
    for entry in entries:
        if isinstance(entry, Project):
            yield LabelledScan(entry.scan, entry.labels)
        else:
            yield (
                entry
                if isinstance(entry, LabelledScan)
                else LabelledScan.of_file(Path(entry), fields)
            )


def _class_weights(dataset: BatchDataset, first_new: int) -> Tensor:
    """What is to be learnt may be a few hundred voxels among tens of thousands."""
    examples = [*dataset.unseen(SCORED_SCENES), *dataset.scans[:8]]
    _, weights = with_statistics(examples, dataset.spec)
    allowed = torch.cat([dataset[step].allowed for step in range(4)])
    shares = allowed[allowed.sum(dim=1) == 1].float().mean(dim=0)
    for index in range(first_new, len(weights)):
        wanted = NEW_CLASS_SHARE * (weights * shares).sum() / shares[index].clamp(min=1e-3)
        weights[index] = weights[index].maximum(wanted)
    return weights


def _generator_of(spec: ModelSpec) -> tuple[str | None, int]:
    """The domain whose classes the model's begin with, under whatever names, and how many do."""
    if "color" in spec.features:  # which generated scenes lack
        return None, 0
    for domain in DOMAINS:
        generator = generator_of(domain)
        required = generator.required_names
        if spec.recipe.get("generator") == domain:
            return domain, spec.recipe.get("generated_classes", len(required))
        for names in (tuple(entry.name for entry in generator.classes), required):
            if spec.class_names[1 : len(names) + 1] == names:
                return domain, len(names)
    return None, 0
