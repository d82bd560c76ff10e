"""Training a teaching's networks, the main one and its specialists, and scoring each."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from octoseg.labels.labels import Labels, blank_labels
from octoseg.models.base import Network
from octoseg.training import trainer
from octoseg.training.examples import Example
from octoseg.training.preparation import Preparation
from octoseg.training.process_group import ProcessGroup
from octoseg.training.state import TrainingState
from octoseg.training.teaching import preparation
from octoseg.training.teaching.class_mapping import ClassMapping
from octoseg.training.teaching.crops import Crop, PseudoLabelled
from octoseg.training.teaching.head_expansion import with_expanded_heads
from octoseg.training.teaching.interpolation import nearest_interpolation
from octoseg.training.teaching.specialists.fitting import fit_specialist
from octoseg.training.teaching.specialists.planning import Plan
from octoseg.training.teaching.tallies import Tally, tallies
from octoseg.training.teaching.targets import training_example
from octoseg.training.teaching.verdict import GENERATED, HELD_BACK
from octoseg.training.validation import run_on, validate

NEVER_CHOSEN = 1000.0  # logits, which keep the old model from naming a class that it never had
MOST_TALLIED_CROPS = 24

Scores = dict[str, tuple[float, float]]  # by title: the old model's and the new one's
OnStep = Callable[[TrainingState], None]


class TaughtPart(NamedTuple):
    network: Network
    state: TrainingState
    scores: Scores
    old: dict[str, Tally]
    new: dict[str, Tally]


def teach_main(
    prepared: Preparation,
    output: Path,
    group: ProcessGroup,
    *,
    base: Network,
    mapping: ClassMapping,
    samples: list[PseudoLabelled],
    on_step: OnStep,
) -> TaughtPart:
    backend = group.placement.backend
    state = trainer.fit(prepared, output, group, on_step=on_step, overwrite=True)
    scored = samples[: preparation.MOST_SCORED_CROPS]
    examples = [training_example(sample, mapping, only_truth=True) for sample in scored]
    new = nearest_interpolation(old=base, new=state.average, examples=examples, backend=backend)
    old = with_expanded_heads(base, mapping, handicap=NEVER_CHOSEN)
    generated = prepared.dataset.unseen(preparation.SCORED_SCENES)
    scores = _compared(old, new, prepared.validation, title=HELD_BACK, backend=backend)
    scores |= _compared(old, new, generated, title=GENERATED, backend=backend)
    ranked = sorted(samples, key=lambda sample: not sample.crop.is_held_back.any())
    # Mostly the crops that hold something back, and a few that do not.
    tallied = ranked[: MOST_TALLIED_CROPS - 4] + ranked[MOST_TALLIED_CROPS - 4 :][-4:]
    names = mapping.spec.class_names
    return TaughtPart(
        network=new,
        state=state,
        scores=scores,
        old=tallies((crop, replace(pseudo, classes=names)) for crop, pseudo in tallied),
        new=tallies(_results(new, (crop for crop, _ in tallied), backend)),
    )


def teach_specialist(
    prepared: Preparation, output: Path, group: ProcessGroup, *, plan: Plan, on_step: OnStep
) -> TaughtPart:
    backend = group.placement.backend
    state = fit_specialist(prepared, output, group, on_step)
    new = state.average
    old = plan.earlier
    if old is not None:
        old.spec = new.spec  # which reads the crops' colours
    part = TaughtPart(
        network=new,
        state=state,
        scores=_compared(old, new, prepared.validation, title=HELD_BACK, backend=backend),
        old=tallies(_results(old, plan.crops, backend)),
        new=tallies(_results(new, plan.crops, backend)),
    )
    new.spec = plan.spec
    return part


def _results(
    network: Network | None, crops: Iterable[Crop], backend: str
) -> list[tuple[Crop, Labels]]:
    return [
        (crop, run_on(network, crop.scene, backend) if network else blank_labels(len(crop.scene)))
        for crop in crops
    ]


def _compared(
    old: Network | None, new: Network, examples: Sequence[Example], *, title: str, backend: str
) -> Scores:
    """No old network scores 0."""
    # Each of the user's objects counts, however small.
    score = partial(validate, min_size=1) if title == HELD_BACK else validate
    after = score(new, examples, backend)
    before = score(old, examples, backend) if old else dict.fromkeys(after, 0.0)
    return {
        f"{name}, {title}": (before[name], after[name])
        for name in after
        if np.isfinite(after[name])
    }
