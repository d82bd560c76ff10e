"""The training loop."""

import copy
import time
from collections import defaultdict
from collections.abc import Callable
from itertools import count
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader

from octoseg.errors import ModelError
from octoseg.models.files import save_model
from octoseg.models.softgroup import SoftGroup
from octoseg.training.batches import Batch
from octoseg.training.curve import save_curve
from octoseg.training.forward import batch_losses
from octoseg.training.optimizer import make_optimizers, set_rate
from octoseg.training.preparation import Preparation, prepare
from octoseg.training.recipe import Recipe
from octoseg.training.state import TrainingState
from octoseg.training.team import Team, join_team
from octoseg.training.validation import validate

REFINEMENT_FROM = 0.25  # of a run from scratch; before that the proposals are noise
AVERAGE_OVER = 200  # steps
REPORTS = 20  # a run, but no closer than:
MIN_REPORT_STEPS = 50


def working_folder(output: Path) -> Path:
    return output.with_suffix(".training")


def train(
    recipe: Recipe,
    output: Path,
    device: str = "auto",
    backend: str = "auto",
    on_step: Callable[[TrainingState], None] = lambda state: None,
) -> TrainingState:
    """Train a model into `output`, going on from where an interrupted run of this recipe stopped."""
    if output.suffix != ".safetensors":  # which also keeps it from replacing a scan
        raise ModelError(f"{output}: a model's name must end in .safetensors")
    folder = working_folder(output)
    checkpoint = folder / "checkpoint.safetensors"
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise ModelError(f"{output}: cannot be written: {error.strerror}") from error
    with join_team(device, backend) as team:
        backend = team.placement.backend
        prepared = prepare(recipe, output.stem, team.rank)
        network = prepared.network.to(team.placement.device).train()
        average = copy.deepcopy(network).eval()
        networks = nn.ModuleDict({"current": network, "average": average})
        state = TrainingState(recipe, networks, make_optimizers(network, recipe.rate))
        if checkpoint.exists():
            state.load(checkpoint)

        recent: dict[str, list[Tensor]] = defaultdict(list)
        reported_step, reported_done, start = (
            state.step,
            state.done,
            time.monotonic() - state.seconds,
        )
        batches = DataLoader(
            prepared.supply, None, sampler=count(state.step), num_workers=recipe.workers
        )
        for batch in batches:
            if state.done >= 1:
                break
            for name, loss in _take_step(state, prepared, batch, team, backend).items():
                recent[name].append(loss.detach())
            _update_average(average, network, state.step)
            state.seconds = team.agree_on(time.monotonic() - start)
            is_due = (
                state.done - reported_done >= 1 / REPORTS
                and state.step - reported_step >= MIN_REPORT_STEPS
            )
            if team.rank == 0 and (is_due or state.done >= 1):
                row = {name: float(torch.stack(losses).mean()) for name, losses in recent.items()}
                scores = (
                    validate(average, prepared.validation, backend) if prepared.validation else {}
                )
                state.curve.append(
                    {"step": state.step, "minutes": state.seconds / 60, **row, **scores}
                )
                state.save(checkpoint)
                save_model(average, folder / "latest.safetensors")
                save_curve(state.curve, folder)
                reported_step, reported_done = state.step, state.done
            if is_due:
                recent.clear()
            on_step(state)
        if team.rank == 0:
            save_model(average, output)
            checkpoint.unlink()
            (folder / "latest.safetensors").unlink(missing_ok=True)
    return state


def _take_step(
    state: TrainingState, prepared: Preparation, batch: Batch, team: Team, backend: str
) -> dict[str, Tensor]:
    network, recipe = prepared.network, state.recipe
    torch.manual_seed(hash((recipe.seed, team.rank, state.step)))
    # Every other step is enough for the small refinement network, and saves a tenth of the time.
    with_refinement = (
        recipe.start_from is not None or state.done >= REFINEMENT_FROM
    ) and state.step % 2 == 0
    losses = batch_losses(
        network,
        batch.to(team.placement.device),
        prepared.class_weights.to(team.placement.device),
        with_refinement,
        backend,
    )
    network.zero_grad()
    torch.stack(list(losses.values())).sum().backward()  # type: ignore[no-untyped-call]
    team.average_gradients(network)
    nn.utils.clip_grad_norm_(network.parameters(), 3.0, foreach=True)
    set_rate(state.optimizers, state.step, state.done)
    for optimizer in state.optimizers:
        optimizer.step()
    state.step += 1
    return losses


@torch.no_grad()
def _update_average(average: SoftGroup, network: SoftGroup, steps: int) -> None:
    share = 1 / min(1 + steps / 20, AVERAGE_OVER)
    for mean, value in zip(
        *([*n.parameters(), *n.buffers()] for n in (average, network)), strict=True
    ):
        if mean.is_floating_point():
            mean.lerp_(value, share)
