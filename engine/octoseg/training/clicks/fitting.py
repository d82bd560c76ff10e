"""The training loop. Each answer of the network decides its episode's next crop."""

import copy
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from octoseg.pipeline.picking.crops import Crop
from octoseg.pipeline.picking.network import ClickNetwork, load_network
from octoseg.scenes.rng import Rng
from octoseg.training.clicks.episodes import Episode
from octoseg.training.clicks.scenes import ClickScene
from octoseg.training.optimizer import Muon, set_rate, update_average
from octoseg.training.recipe import Recipe
from octoseg.training.state import TrainingState

RATE = 0.0035
CROPS_A_STEP = 10
EPISODES = 80  # under way at once, so that a step's crops have little in common
SCENES = 32
EPISODES_A_SCENE = 16
LOSS_SITES = 6000
WARM_UP_STEPS = 60
REPORT_STEPS = 400


def fit(
    recipe: Recipe,
    draw_scene: Callable[[Rng], ClickScene],
    checkpoint: Path,
    on_step: Callable[[TrainingState], None] = lambda state: None,
) -> ClickNetwork:
    """Goes on from `checkpoint` if that exists. The recipe's minutes are of CPU time."""
    network = _starting_network(recipe.start_from).train().requires_grad_()
    average = copy.deepcopy(network).eval().requires_grad_(False)
    rate = recipe.rate or RATE
    convolutions = [weight for weight in network.parameters() if weight.ndim == 3]
    others = [weight for weight in network.parameters() if weight.ndim != 3]
    optimizers = [
        Muon(convolutions, lr=rate, weight_decay=0.03),
        torch.optim.AdamW(others, lr=rate / 2, weight_decay=0, fused=True),
    ]
    networks = nn.ModuleDict({"current": network, "average": average})
    state = TrainingState(recipe, networks, optimizers)
    if checkpoint.exists():
        state.load(checkpoint)
    rng = Rng(recipe.seed, state.step)
    new_episodes = _episodes(rng, draw_scene)
    waiting = deque(next(new_episodes) for _ in range(EPISODES))
    recent: dict[str, list[float]] = defaultdict(list)
    start = time.process_time() - state.seconds
    while state.done < 1:
        episodes = [waiting.popleft() for _ in range(CROPS_A_STEP)]
        crops = [episode.crop(rng) for episode in episodes]
        answers = list(zip(episodes, crops, network(crops), strict=True))
        loss = torch.stack([_loss(rng, *answer) for answer in answers]).mean()
        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), max_norm=2.0, foreach=True)
        state.step += 1
        set_rate(optimizers, min(state.step / WARM_UP_STEPS, 1, (1.01 - state.done) / 0.85))
        for optimizer in optimizers:
            optimizer.step()
        update_average(average, network, state.step)
        recent["loss"].append(loss.item())
        for episode, crop, planes in answers:
            if episode.advance(rng, crop, crop.mask(planes.detach())):
                waiting.append(episode)
            else:
                recent["first_iou"].append(episode.ious[0])
                recent["last_iou"].append(episode.ious[-1])
                recent["clicks"].append(len(episode.ious))
                waiting.append(next(new_episodes))
        state.seconds = time.process_time() - start
        if state.step % REPORT_STEPS == 0:
            means = {name: float(np.mean(values)) for name, values in recent.items()}
            state.curve.append({"step": state.step, "minutes": state.seconds / 60, **means})
            state.save(checkpoint)
            recent.clear()
        on_step(state)
    return average


def _starting_network(start_from: str | None) -> ClickNetwork:
    network = ClickNetwork()
    if start_from is not None:
        network.load_state_dict(load_network(Path(start_from)).state_dict())
    return network


def _episodes(rng: Rng, draw_scene: Callable[[Rng], ClickScene]) -> Iterator[Episode]:
    scenes: deque[ClickScene] = deque(maxlen=SCENES)
    while True:
        scenes.append(draw_scene(rng))
        # A scene with few objects is soon used up.
        objects = np.array([np.count_nonzero(scene.odds) for scene in scenes]).clip(max=25)
        for index in rng.choice(len(scenes), size=EPISODES_A_SCENE, p=objects / objects.sum()):
            yield Episode(rng, scenes[index])


def _loss(rng: Rng, episode: Episode, crop: Crop, planes: Tensor) -> Tensor:
    """Over sites, not voxels, and relative to the object's size, as IoU is."""
    sample = crop.sites[rng.count(0, 1) :: len(crop.sites) // LOSS_SITES + 1]
    sample = np.concatenate([sample, episode.clicks.inside])
    logits = crop.mask(planes).logits(episode.scene.sites.positions_of(sample))
    wanted = torch.from_numpy(episode.is_wanted[sample]).float()
    chances = logits.sigmoid()
    both = (chances * wanted).sum()
    either = chances.sum() + wanted.sum() - both
    entropy = binary_cross_entropy_with_logits(logits, wanted, reduction="sum")
    return 1 - both / either + 0.5 * entropy / (either.detach() + 20)
