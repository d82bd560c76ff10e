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

from octoseg.errors import ModelError, OverwriteError
from octoseg.models.catalogue import SUFFIX
from octoseg.models.files import has_spec, save_model
from octoseg.models.spec import ModelSpec
from octoseg.models.targets import Batch
from octoseg.safe_write import make_folder
from octoseg.training.curve import save_curve
from octoseg.training.losses import batch_losses
from octoseg.training.optimizer import make_optimizers, set_rate, update_average
from octoseg.training.preparation import Preparation, prepare
from octoseg.training.process_group import ProcessGroup, join_process_group
from octoseg.training.recipe import Recipe
from octoseg.training.state import TrainingState
from octoseg.training.validation import validate

REPORTS = 20  # in a run, but at least this many steps apart:
MIN_REPORT_STEPS = 50


def working_folder(output: Path) -> Path:
    return output.with_suffix(".training")


def train(
    recipe: Recipe,
    output: Path,
    device: str = "auto",
    backend: str = "auto",
    on_step: Callable[[TrainingState], None] = lambda state: None,
    overwrite: bool = True,
) -> TrainingState:
    """Train a model into `output`, going on from where an interrupted run of the recipe stopped."""
    check_output(output)
    with join_process_group(device, backend) as group:
        prepared = prepare(recipe, name=output.stem, group=group)
        return fit(prepared, output, group, on_step=on_step, overwrite=overwrite)


def check_output(output: Path) -> None:
    if output.suffix != SUFFIX:  # which also keeps it from replacing a scan
        raise ModelError(f"{output}: a model's name must end in {SUFFIX}")


def check_replaceable(output: Path, spec: ModelSpec) -> None:
    if output.exists() and not has_spec(output, spec):
        raise OverwriteError(output, "it was not trained with these data and options")


def fit(
    prepared: Preparation,
    output: Path,
    group: ProcessGroup,
    *,
    on_step: Callable[[TrainingState], None],
    overwrite: bool,
) -> TrainingState:
    """Without `overwrite`, only an earlier output of the same recipe is replaced."""
    if not overwrite:
        check_replaceable(output, prepared.network.spec)
    folder = working_folder(output)
    checkpoint = folder / f"checkpoint{SUFFIX}"
    latest = folder / f"latest{SUFFIX}"
    make_folder(folder)
    network = prepared.network.to(group.placement.device).train()
    average = copy.deepcopy(network).eval()
    optimizers = make_optimizers(
        network,
        rate=prepared.recipe.rate or 0,
        plain_adam=prepared.schedule.is_paper,
        head_boost=prepared.schedule.head_boost,
    )
    state = TrainingState(
        prepared.recipe, nn.ModuleDict({"current": network, "average": average}), optimizers
    )
    if checkpoint.exists():
        state.load(checkpoint)

    recent: dict[str, list[Tensor]] = defaultdict(list)
    reported_step = state.step
    reported_done = state.done
    start = time.monotonic() - state.seconds
    workers = prepared.recipe.workers
    batches = iter(
        DataLoader(
            prepared.dataset,
            batch_size=None,
            sampler=count(state.step),
            num_workers=workers,
            pin_memory=workers > 0 and group.placement.device.type == "cuda",
        )
    )
    while state.done < 1:
        for name, loss in _take_step(state, prepared, next(batches), group).items():
            recent[name].append(loss.detach())
        update_average(average, network, state.step)
        state.seconds = group.agree_on(time.monotonic() - start)
        is_due = (
            state.done - reported_done >= 1 / REPORTS
            and state.step - reported_step >= MIN_REPORT_STEPS
        )
        if is_due or state.done >= 1:
            if group.rank == 0:
                row = {name: float(torch.stack(losses).mean()) for name, losses in recent.items()}
                row |= validate(average, prepared.validation, group.placement.backend)
                state.curve.append({"step": state.step, "minutes": state.seconds / 60, **row})
                state.save(checkpoint)
                save_model(average, latest)
                save_curve(state.curve, folder)
            reported_step = state.step
            reported_done = state.done
            recent.clear()
        on_step(state)
    if group.rank == 0:
        save_model(average, output)
        checkpoint.unlink()
        latest.unlink(missing_ok=True)
    return state


def _take_step(
    state: TrainingState, prepared: Preparation, batch: Batch, group: ProcessGroup
) -> dict[str, Tensor]:
    network = prepared.network
    schedule = prepared.schedule
    device = group.placement.device
    torch.manual_seed(hash((state.recipe.seed, group.rank, state.step)))
    rate_share, trains_instance_head, is_frozen = schedule.phase(state.done)
    if is_frozen:
        network.freeze_backbone()
    if not schedule.is_paper:
        rate_share *= min((state.step + 1) / schedule.warm_up_steps, 1)
        trains_instance_head &= state.step % network.head_step_interval == 0
    losses = batch_losses(
        network,
        batch.to(device),
        class_weights=prepared.class_weights.to(device),
        schedule=schedule,
        trains_instance_head=trains_instance_head,
        backend=group.placement.backend,
    )
    network.zero_grad()
    weighted = [loss * schedule.loss_weights.get(name, 1) for name, loss in losses.items()]
    total = torch.stack(weighted).sum()
    if total.requires_grad:  # not with a frozen backbone that proposed nothing
        total.backward()
    group.average_gradients(network)
    if not schedule.is_paper:
        nn.utils.clip_grad_norm_(network.parameters(), max_norm=3.0, foreach=True)
    set_rate(state.optimizers, rate_share)
    for optimizer in state.optimizers:
        optimizer.step()
    state.step += 1
    state.loss = (losses["semantic"] + losses["offset"]).detach()  # the two that every step has
    return losses
