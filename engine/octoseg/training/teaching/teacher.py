"""From corrections to a new model, with its scores beside the old one's."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from octoseg.errors import ModelError
from octoseg.formats.datasets import layout_of
from octoseg.formats.files import PathLike
from octoseg.formats.folders import scans_in
from octoseg.models.base import Network
from octoseg.models.catalogue import TRAINED
from octoseg.models.files import load_model, save_model
from octoseg.models.spec import ModelSpec
from octoseg.ops.batch_norm import NormReLU
from octoseg.pipeline.segmenter import Segmenter
from octoseg.progress import Tick, no_tick
from octoseg.project.project import Project
from octoseg.scenes.generators import GENERATORS
from octoseg.training import trainer
from octoseg.training.pasting import Cutout
from octoseg.training.preparation import Preparation, catalogue_of, history_of, with_statistics
from octoseg.training.recipe import TEACHING_MINUTES, Recipe
from octoseg.training.schedules import TEACHING
from octoseg.training.state import TrainingState
from octoseg.training.supply import Supply
from octoseg.training.teaching import exercises
from octoseg.training.teaching.labelled_scan import LabelledScan, pieces_of
from octoseg.training.teaching.restraint import restrained
from octoseg.training.teaching.syllabus import Reading, Syllabus, draw_up
from octoseg.training.teaching.widening import widened
from octoseg.training.team import Team, join_team
from octoseg.training.validation import scan_of, validate

MOST_PIECES, FEWEST_A_LESSON = 120, 6
MOST_SCORED_PIECES, SCORED_SCENES = 8, 4
NEW_CLASS_SHARE = 0.05  # of the semantic loss, at least
MUTE = 1000.0  # logits, which keep the old model from naming a class that it never had
HELD_BACK, GENERATED = "held back", "generated"

Source = Project | LabelledScan | PathLike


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
    if recipe.start_from is None or set(recipe.data) & set(GENERATORS):
        return False
    if recipe.preset or recipe.decoder_width or recipe.validation:
        return False
    if any(layout_of(path) for entry in recipe.data for path in scans_in(Path(entry))):
        return False
    is_shipped = recipe.start_from in TRAINED
    return is_shipped or recipe.method in (None, load_model(recipe.start_from).spec.method)


def teach(
    sources: Iterable[Source],
    model: PathLike,
    output: PathLike,
    minutes: float = TEACHING_MINUTES,
    method: str | None = None,
    device: str = "auto",
) -> Taught:
    """Fine-tune `model` on what is reviewed in projects or labelled scans, into a new file."""
    recipe = Recipe((), os.fspath(model), method, minutes=minutes)
    return teach_by(recipe, list(sources), Path(output), device)


def teach_by(
    recipe: Recipe,
    sources: Sequence[Source],
    output: Path,
    device: str = "auto",
    backend: str = "auto",
    on_step: Callable[[TrainingState], None] = lambda state: None,
    tick: Tick = no_tick,
) -> Taught:
    """`tick` follows the preparation, and `on_step` the training."""
    trainer.check_output(output)
    assert recipe.start_from is not None
    base = load_model(recipe.start_from, recipe.method if recipe.start_from in TRAINED else None)
    recipe = replace(
        recipe,
        minutes=recipe.minutes or (None if recipe.steps else TEACHING_MINUTES),
        rate=recipe.rate or TEACHING.rate,
    )
    with join_team(device, backend) as team:
        readings = read_sources(sources, base.to(team.placement.device), team, tick)
        syllabus = draw_up(readings, base.spec)
        if not syllabus.renames and not any(own.piece.is_truth.any() for own in readings):
            raise ModelError("there is nothing to learn from yet: edit or accept some instances")
        prepared = _prepare(recipe, output.stem, base, syllabus, readings, team)
        state = trainer.fit(prepared, output, team, on_step)

        new, taught = state.networks["average"], readings[:MOST_SCORED_PIECES]
        assert isinstance(new, Network)
        if team.rank == 0:
            examples = [exercises.exercise(own, syllabus, only_truth=True) for own in taught]
            save_model(new := restrained(base, new, examples, team.placement.backend), output)

        scored = {
            HELD_BACK: prepared.validation,
            GENERATED: prepared.supply.unseen(SCORED_SCENES),
        }
        old, scores = widened(base, syllabus, MUTE), {}
        for title, own in scored.items() if team.rank == 0 else ():
            before, after = (validate(net, own, team.placement.backend) for net in (old, new))
            for name in (name for name in before if np.isfinite(before[name])):
                scores[f"{name}, {title}"] = before[name], after[name]
    new_classes = syllabus.spec.class_names[len(base.spec.class_names) :]
    return Taught(output, state, new_classes, syllabus.renames, scores)


def read_sources(
    sources: Sequence[Source], base: Network, team: Team, tick: Tick = no_tick
) -> list[Reading]:
    """One scan in memory at a time."""
    listed = [
        own
        for source in sources
        for own in (
            [source] if isinstance(source, Project | LabelledScan) else scans_in(Path(source))
        )
    ]
    readings, most = [], max(MOST_PIECES // max(len(listed), 1), FEWEST_A_LESSON)
    for index, source in enumerate(listed):
        tick(index / len(listed))
        if isinstance(source, Project):
            source = LabelledScan(source.scan, source.labels)
        lesson = source if isinstance(source, LabelledScan) else LabelledScan.of_file(source)
        for count, piece in enumerate(pieces_of(lesson, base.spec, index, most)):
            tick((index + count / most) / len(listed))
            segmenter = Segmenter(
                scan_of(piece.scene), base, None, base.device.type, team.placement.backend
            )
            readings.append(Reading(piece, segmenter.run()))
    return readings


def _prepare(
    recipe: Recipe,
    name: str,
    base: Network,
    syllabus: Syllabus,
    readings: Sequence[Reading],
    team: Team,
) -> Preparation:
    cutouts: dict[tuple[int, int], Cutout] = {}
    for reading in readings:
        for key, own in exercises.cutouts(reading, syllabus).items():
            cutouts[key] = max(cutouts.get(key, own), own, key=lambda cutout: len(cutout.points))
    generator, spec = _generator_of(base.spec), syllabus.spec
    examples = [exercises.exercise(reading, syllabus) for reading in readings]
    supply = Supply(
        *(spec, TEACHING, [generator] if generator else [], examples, catalogue_of(recipe)),
        *(recipe.seed, team.rank, max(recipe.workers, 1)),
        generated_names=spec.class_names[1:],
        cutouts=list(cutouts.values()),
    )
    held = [own for own in readings if own.piece.is_held_back.any()][:MOST_SCORED_PIECES]
    weights = with_statistics([*supply.unseen(SCORED_SCENES), *examples[:8]], spec)[1]
    # What is to be learnt may be a few hundred voxels among tens of thousands.
    shares = torch.cat([supply[step].allowed for step in range(4)])
    shares = shares[shares.sum(dim=1) == 1].float().mean(dim=0)
    for index in range(len(base.spec.classes), len(spec.classes)):
        wanted = NEW_CLASS_SHARE * (weights * shares).sum() / shares[index].clamp(min=1e-3)
        weights[index] = weights[index].maximum(wanted)
    history = history_of(recipe, base) | {"generator": generator}
    network = widened(base, replace(syllabus, spec=replace(spec, name=name, recipe=history)), 1)
    for norm in network.modules():  # a few scans' statistics would unsettle it on all others
        if isinstance(norm, NormReLU):
            norm.is_pinned = True
    scored = [exercises.held_back_example(reading, syllabus) for reading in held]
    return Preparation(recipe, TEACHING, network, supply, scored, weights)


def _generator_of(spec: ModelSpec) -> str | None:
    """The one whose classes the model's begin with, under whatever names they have by now."""
    names = spec.class_names[1:]
    for name, generator in GENERATORS.items():
        own = tuple(entry.name for entry in generator.CLASSES)
        if "color" not in spec.features and (
            names[: len(own)] == own or spec.recipe.get("generator") == name
        ):
            return name
    return None
