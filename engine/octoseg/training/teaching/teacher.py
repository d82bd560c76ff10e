"""From corrections to a new model, with its scores beside the old one's."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from octoseg.formats.datasets import dataset_of
from octoseg.formats.files import PathLike
from octoseg.formats.folders import scans_in
from octoseg.models.catalogue import SUFFIX
from octoseg.models.features import needed_field
from octoseg.models.files import load_model, save_model
from octoseg.models.spec import ModelSpec
from octoseg.pipeline.overlay import specialist_classes
from octoseg.progress import Tick, no_tick
from octoseg.registry import DOMAINS
from octoseg.training import trainer
from octoseg.training.preparation import history_of
from octoseg.training.process_group import join_process_group
from octoseg.training.recipe import TEACHING_MINUTES, LabelFields, Recipe
from octoseg.training.schedules import TEACHING
from octoseg.training.starting_point import load_base
from octoseg.training.state import TrainingState
from octoseg.training.teaching import preparation
from octoseg.training.teaching.division import divide
from octoseg.training.teaching.parts import Scores, TaughtPart, teach_main, teach_specialist
from octoseg.training.teaching.preparation import Source
from octoseg.training.teaching.specialists.fitting import prepare_specialist
from octoseg.training.teaching.verdict import verdict


@dataclass(frozen=True, kw_only=True)
class Taught:
    path: Path
    state: TrainingState
    new_classes: tuple[str, ...]
    renames: dict[str, str]
    scores: Scores
    verdict: list[str]  # sentences
    specialists: tuple[ModelSpec, ...]  # those that it trained

    @property
    def changes(self) -> list[str]:
        """Sentences on the classes that are new or renamed."""
        lines = [f"{new} takes the place of {old}." for old, new in self.renames.items()]
        lines += [f"New classes: {', '.join(self.new_classes)}."] * bool(self.new_classes)
        for spec in self.specialists:
            field = needed_field(spec.features)
            names = ", ".join(specialist_classes(spec))
            lines.append(
                f"It finds {names} in voxels of {spec.voxel_size:g} m, "
                + (f"by shape and {field}, so scans need {field}." if field else "by shape.")
            )
        return lines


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
    recipe = replace(recipe, minutes=recipe.minutes or (None if recipe.steps else TEACHING_MINUTES))
    with join_process_group(device, backend) as group:
        base.to(group.placement.device)
        division = divide(sources, base, recipe.fields, backend=group.placement.backend, tick=tick)
        mapping = division.mapping
        share = _share_of(recipe, parts=len(division.plans) + division.needs_main)
        main = None
        spec = replace(base.spec, name=output.stem)
        if division.needs_main:
            main = preparation.prepare_teaching(
                replace(share, rate=recipe.rate or TEACHING.rate),
                name=output.stem,
                base=base,
                mapping=mapping,
                samples=division.samples,
                rank=group.rank,
            )
            spec = main.network.spec
        plans = [
            plan._replace(spec=replace(plan.spec, name=spec.name, recipe=history_of(recipe, None)))
            for plan in division.plans
        ]
        specialists = (*(entry.spec for entry in division.kept), *(plan.spec for plan in plans))
        if not overwrite:
            trainer.check_replaceable(output, replace(spec, specialists=specialists))

        parts: list[TaughtPart] = []

        def follow(state: TrainingState) -> None:
            on_step(_after(parts, state, recipe))

        folder = trainer.working_folder(output)
        for number, plan in enumerate(plans, start=1):
            prepared = prepare_specialist(plan, share, base, rank=group.rank)
            path = folder / f"specialist {number}{SUFFIX}"
            parts.append(teach_specialist(prepared, path, group, plan=plan, on_step=follow))
        taught_specialists = [part.network for part in parts]
        if main is not None:
            samples = division.samples
            parts.append(
                teach_main(
                    main, output, group, base=base, mapping=mapping, samples=samples, on_step=follow
                )
            )
        network = base if main is None else parts[-1].network
        network.spec = spec
        network.set_specialists([*division.kept, *taught_specialists])
        if group.rank == 0:
            save_model(network, output)
    new_classes = division.new_classes
    scores = _joined_scores(parts)
    return Taught(
        path=output,
        state=_after(parts[:-1], parts[-1].state, recipe),
        new_classes=new_classes,
        renames=mapping.renames,
        scores=scores,
        verdict=verdict(
            old={name: tally for part in parts for name, tally in part.old.items()},
            new={name: tally for part in parts for name, tally in part.new.items()},
            scores=scores,
            new_classes=new_classes,
            steps={name: part.state.step for part in parts for name in part.new},
        ),
        specialists=tuple(plan.spec for plan in plans),
    )


def _share_of(recipe: Recipe, parts: int) -> Recipe:
    return replace(
        recipe,
        minutes=recipe.minutes and recipe.minutes / parts,
        steps=recipe.steps and max(recipe.steps // parts, 1),
    )


def _after(done: Sequence[TaughtPart], state: TrainingState, whole: Recipe) -> TrainingState:
    """A part's state, with the progress of the whole teaching."""
    steps = sum(part.state.step for part in done)
    return replace(
        state,
        recipe=whole,
        step=state.step + steps,
        seconds=state.seconds + sum(part.state.seconds for part in done),
        curve=[row | {"step": row["step"] + steps} for row in state.curve],
    )


def _joined_scores(parts: Sequence[TaughtPart]) -> Scores:
    """Where several networks have a score, the mean."""
    pairs = defaultdict(list)
    for part in parts:
        for title, pair in part.scores.items():
            pairs[title].append(pair)
    return {
        title: (fmean(old for old, _ in listed), fmean(new for _, new in listed))
        for title, listed in pairs.items()
    }
