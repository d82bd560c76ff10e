"""From a specialist's plan to its trained network."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from octoseg.models.base import Network, build_network
from octoseg.models.features import feature_width
from octoseg.scenes.catalogue import Catalogue
from octoseg.training import trainer
from octoseg.training.preparation import Preparation
from octoseg.training.process_group import ProcessGroup
from octoseg.training.recipe import Recipe
from octoseg.training.schedules import SPECIALIST
from octoseg.training.state import TrainingState
from octoseg.training.teaching.crops import Crop
from octoseg.training.teaching.specialists.dataset import SpecialistDataset
from octoseg.training.teaching.specialists.planning import Plan
from octoseg.training.teaching.targets import held_back_example
from octoseg.training.validation import run_on

OBJECT_WEIGHT = 2.5  # in the semantic loss
MISTAKE_ROUNDS = (0.2, 0.4, 0.65)  # shares of the run
FEWEST_STEPS_A_ROUND = 25
LEAST_MISTAKE_CONFIDENCE = 0.08
AROUND_HELD_BACK = 24  # voxels


def prepare_specialist(plan: Plan, recipe: Recipe, base: Network, rank: int) -> Preparation:
    """Its crops hold intensity as grey, so it trains under a spec that reads their colours."""
    features = tuple("grey" if name == "intensity" else name for name in plan.spec.features)
    spec = replace(plan.spec, features=features)
    torch.manual_seed(recipe.seed)
    network = build_network(spec)
    if plan.earlier is None:
        _start_from_backbone(network, base)
    else:
        network.load_state_dict(plan.earlier.state_dict())
    dataset = SpecialistDataset(
        spec=spec,
        schedule=SPECIALIST,
        domains=(),
        scans=(),
        catalogue=Catalogue(),
        seed=recipe.seed,
        rank=rank,
        crops=plan.crops,
    )
    reach = AROUND_HELD_BACK * spec.voxel_size
    held_back = [_around_held_back(crop, reach) for crop in plan.crops if crop.is_held_back.any()]
    return Preparation(
        recipe=replace(recipe, rate=recipe.rate or SPECIALIST.rate, workers=0),
        schedule=SPECIALIST,
        network=network,
        dataset=dataset,
        validation=[held_back_example(crop, spec) for crop in held_back],
        class_weights=torch.tensor([1] + [OBJECT_WEIGHT] * (len(spec.classes) - 1)),
    )


def fit_specialist(
    prepared: Preparation,
    output: Path,
    group: ProcessGroup,
    on_step: Callable[[TrainingState], None],
) -> TrainingState:
    dataset = prepared.dataset
    assert isinstance(dataset, SpecialistDataset)
    rounds = list(MISTAKE_ROUNDS)
    last_round = 0

    def follow(state: TrainingState) -> None:
        nonlocal rounds, last_round
        if (
            rounds
            and rounds[0] <= state.done < 1
            and state.step - last_round >= FEWEST_STEPS_A_ROUND
        ):
            rounds = [share for share in rounds if share > state.done]
            last_round = state.step
            run = partial(
                run_on,
                state.average,
                backend=group.placement.backend,
                min_confidence=LEAST_MISTAKE_CONFIDENCE,
            )
            dataset.learn_from_mistakes([run(crop.scene) for crop in dataset.crops])
        on_step(state)

    return trainer.fit(prepared, output, group, on_step=follow, overwrite=True)


@torch.no_grad()
def _start_from_backbone(network: Network, base: Network) -> None:
    """Whatever fits by name and shape, and the stem's weights for the inputs that both have."""
    wanted = network.state_dict()
    fitting = {
        name: tensor
        for name, tensor in base.state_dict().items()
        if name in wanted and tensor.shape == wanted[name].shape and name != "stem"
    }
    network.load_state_dict(fitting, strict=False)
    given = base.spec.features
    for place, name in enumerate(network.spec.features):
        if (source := name.removeprefix("near_")) in given:
            width = feature_width([name])
            rows = base.stem.narrow(1, feature_width(given[: given.index(source)]), width)
            network.stem.narrow(1, feature_width(network.spec.features[:place]), width).copy_(rows)


def _around_held_back(crop: Crop, reach: float) -> Crop:
    squares = np.floor(crop.scene.points[:, :2] / reach).astype(np.int64) @ (1, 2**32)
    steps = np.add.outer([-1, 0, 1], [-(2**32), 0, 2**32]).ravel()
    is_near = np.isin(squares, np.add.outer(np.unique(squares[crop.is_held_back]), steps))
    return replace(
        crop,
        scene=crop.scene.subset(is_near),
        is_truth=crop.is_truth[is_near],
        is_held_back=crop.is_held_back[is_near],
    )
