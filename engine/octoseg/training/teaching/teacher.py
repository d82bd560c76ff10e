"""From corrections to a new model, with its scores beside the old one's."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from octoseg.errors import ModelError
from octoseg.formats.datasets import dataset_of
from octoseg.formats.files import PathLike
from octoseg.formats.folders import scans_in
from octoseg.models.base import Network
from octoseg.models.files import load_model, save_model
from octoseg.progress import Tick, no_tick
from octoseg.registry import DOMAINS
from octoseg.training import trainer
from octoseg.training.preparation import Preparation
from octoseg.training.process_group import join_process_group
from octoseg.training.recipe import TEACHING_MINUTES, LabelFields, Recipe
from octoseg.training.schedules import TEACHING
from octoseg.training.starting_point import load_base
from octoseg.training.state import TrainingState
from octoseg.training.teaching import preparation
from octoseg.training.teaching.class_mapping import map_classes
from octoseg.training.teaching.head_expansion import with_expanded_heads
from octoseg.training.teaching.interpolation import nearest_interpolation
from octoseg.training.teaching.preparation import Source
from octoseg.training.teaching.targets import training_example
from octoseg.training.validation import validate

NEVER_CHOSEN = 1000.0  # logits, which keep the old model from naming a class that it never had
HELD_BACK = "held back"
GENERATED = "generated"


@dataclass(frozen=True)
class Taught:
    path: Path
    state: TrainingState
    new_classes: tuple[str, ...]
    renames: dict[str, str]
    scores: dict[str, tuple[float, float]]  # by title: the old model's and the new one's

    def summary(self) -> list[str]:
        lines = [f"{new} takes the place of {old}" for old, new in self.renames.items()]
        lines += [f"New classes: {', '.join(self.new_classes)}"] * bool(self.new_classes)
        is_scored = any(HELD_BACK in title for title in self.scores)
        return lines + ["Too few labels to hold any back for scoring"] * (not is_scored)


def is_teaching(recipe: Recipe) -> bool:
    """Whether it only asks one of our models to learn from the user's own scans."""
    if recipe.start_from is None or recipe.domains:
        return False
    if recipe.preset or recipe.decoder_width or recipe.validation:
        return False
    if any(dataset_of(path) for entry in recipe.data for path in scans_in(Path(entry))):
        return False
    is_shipped = recipe.start_from in DOMAINS
    return is_shipped or recipe.method in (None, load_model(recipe.start_from).spec.method)


def teach(
    sources: Iterable[Source],
    model: PathLike,
    output: PathLike,
    minutes: float = TEACHING_MINUTES,
    method: str | None = None,
    device: str = "auto",
    *,
    instance_field: str | None = None,
    semantic_field: str | None = None,
    classes: Mapping[int, str] | None = None,
) -> Taught:
    """Fine-tune `model` on what is reviewed in projects, collections or labelled scans.

    The last three say where another tool's labels are, and what its class numbers mean.
    """
    fields = LabelFields(
        instance=instance_field,
        semantic=semantic_field,
        classes=",".join(f"{number}={name}" for number, name in (classes or {}).items()),
    )
    recipe = Recipe(
        data=(),
        start_from=os.fspath(model),
        method=method,
        minutes=minutes,
        fields=None if fields == LabelFields() else fields,
    )
    return teach_by(recipe, list(sources), Path(output), device=device)


def teach_by(
    recipe: Recipe,
    sources: Sequence[Source],
    output: Path,
    device: str = "auto",
    backend: str = "auto",
    on_step: Callable[[TrainingState], None] = lambda state: None,
    tick: Tick = no_tick,
    overwrite: bool = True,
) -> Taught:
    """`tick` follows the preparation, and `on_step` the training."""
    trainer.check_output(output)
    base = load_base(recipe)
    recipe = replace(
        recipe,
        minutes=recipe.minutes or (None if recipe.steps else TEACHING_MINUTES),
        rate=recipe.rate or TEACHING.rate,
    )
    with join_process_group(device, backend) as group:
        backend = group.placement.backend
        base.to(group.placement.device)
        samples = preparation.pseudo_label(
            sources, base, fields=recipe.fields, backend=backend, tick=tick
        )
        mapping = map_classes(samples, base.spec)
        if not mapping.renames and not any(crop.is_truth.any() for crop, _ in samples):
            raise ModelError("there is nothing to learn from yet: edit or accept some instances")
        prepared = preparation.prepare_teaching(
            recipe, name=output.stem, base=base, mapping=mapping, samples=samples, rank=group.rank
        )
        state = trainer.fit(prepared, output, group, on_step=on_step, overwrite=overwrite)

        scores = {}
        if group.rank == 0:
            scored = samples[: preparation.MOST_SCORED_CROPS]
            examples = [training_example(sample, mapping, only_truth=True) for sample in scored]
            new = state.networks["average"]
            assert isinstance(new, Network)
            new = nearest_interpolation(old=base, new=new, examples=examples, backend=backend)
            save_model(new, output)
            old = with_expanded_heads(base, mapping, handicap=NEVER_CHOSEN)
            scores = _compared(prepared, old=old, new=new, backend=backend)
    return Taught(
        path=output,
        state=state,
        new_classes=mapping.spec.class_names[len(base.spec.class_names) :],
        renames=mapping.renames,
        scores=scores,
    )


def _compared(
    prepared: Preparation, *, old: Network, new: Network, backend: str
) -> dict[str, tuple[float, float]]:
    generated = prepared.dataset.unseen(preparation.SCORED_SCENES)
    scores = {}
    for title, examples in ((HELD_BACK, prepared.validation), (GENERATED, generated)):
        before = validate(old, examples, backend)
        after = validate(new, examples, backend)
        for name in before:
            if np.isfinite(before[name]):
                scores[f"{name}, {title}"] = (before[name], after[name])
    return scores
