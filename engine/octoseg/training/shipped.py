"""The recipes of the shipped models: every method of a domain, from one command.

    python -m octoseg.training.shipped aerial FOLDER --scans SCANS [--furniture FOLDER]
    python -m octoseg.training.shipped forest FOLDER
    python -m octoseg.training.shipped indoor FOLDER [--furniture FOLDERS]

SCANS holds the training scans that docs/models.md lists. Run it again to resume.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import torch
import typer

from octoseg.errors import ModelError
from octoseg.formats.files import read
from octoseg.models.catalogue import SUFFIX
from octoseg.models.files import load_model, save_model
from octoseg.models.schedule import Schedule
from octoseg.registry import DEFAULT_METHOD, METHODS
from octoseg.training import trainer
from octoseg.training.preparation import Preparation, prepare
from octoseg.training.process_group import ProcessGroup, join_process_group
from octoseg.training.recipe import Recipe
from octoseg.training.starting_point import load_base
from octoseg.training.state import TrainingState
from octoseg.training.surveys.dataset import SurveyDataset
from octoseg.training.surveys.labels import survey_scene
from octoseg.training.surveys.sampler import SurveySampler
from octoseg.training.teaching.interpolation import interpolated

VALIDATION_SCENES = 3


class ShippedRecipe(NamedTuple):
    steps: int  # of the default method
    further_steps: int  # of each other method, from the default's weights
    schedule: Mapping[str, Any]  # changes to the usual one
    rate: float = 0.005
    # Of the way from the first weights to the last. Each errs in its own way on real scans.
    new_share: float = 1
    surveys: tuple[str, ...] = ()  # patterns under SCANS; never a check scan
    credits: str = ""
    class_weights: tuple[float, ...] = ()  # by default, from the generated scenes


OUTDOOR_SCHEDULE = {
    "pool": 80,
    "steps_a_scene": 8,
    "scans_share": 0.75,
    "batch_share": 0.55,
    "loss_weights": {"semantic": 2, "offset": 2},
    "balances_instances": True,
}
INDOOR_SCHEDULE = {
    "pool": 100,
    "steps_a_scene": 4,
    "batch_share": 0.6,
    "thinning_chance": 0.12,
    "thickening_chance": 0.45,
    "loss_weights": {"semantic": 1.5},
    "balances_instances": True,
    "has_cluster_loss": True,
}
FURNITURE_CREDITS = (
    "Sweet Home 3D's libraries; Amazon Berkeley Objects; Kenney; Poly Haven; AWS RoboMaker; "
    "osrf/servicesim"
)
AERIAL_TILES = (
    "town_?", "houses", "farm", "barn", "riverbank", "field", "bridge", "cliff", "sparse_coast",
    "amsterdam_[13]", "delft_?", "wetland", "power_line_[12]", "terraces/train_?",
)  # fmt: skip
RECIPES = {
    "aerial": ShippedRecipe(
        steps=2500,
        further_steps=1000,
        schedule=OUTDOOR_SCHEDULE,
        rate=0.004,
        new_share=0.5,
        surveys=(*(f"aerial/{tile}.laz" for tile in AERIAL_TILES), "trees/train/*.laz"),
        credits="IGN LiDAR HD; AHN3 and AHN4; City3D (Huang and others 2022); NEON, with crowns by "
        "IDTReeS 2020 and Ben Weinstein; marsh trees by Jinhu Wang",
        # Bridges weigh little though they are rare, or flat roofs would be taken for them.
        class_weights=(1.35, 1.35, 1.35, 2.2, 3.3, 3.8, 3.0, 3.0, 0.8),
    ),
    "indoor": ShippedRecipe(
        steps=6000,
        further_steps=1000,
        schedule=INDOOR_SCHEDULE,
        rate=0.007,
        credits=FURNITURE_CREDITS,
    ),
    "forest": ShippedRecipe(steps=550, further_steps=400, schedule=OUTDOOR_SCHEDULE),
}


def prepare_shipped(
    recipe: Recipe, scans: Path | None, group: ProcessGroup, batch: int = 1
) -> Preparation:
    (domain,) = recipe.data
    shipped = RECIPES[domain]
    paths = survey_paths(shipped, scans)
    prepared = prepare(recipe, name=domain, group=group)
    schedule = _enlarged(replace(prepared.schedule, **shipped.schedule), batch, recipe.workers)
    dataset = replace(prepared.dataset, schedule=schedule)
    if paths:
        sampler = SurveySampler([survey_scene(read(path)) for path in paths])
        dataset = SurveyDataset(**vars(dataset), sampler=sampler)
        names = [domain, *(path.name for path in paths)]
        prepared.network.spec.recipe["data"] = names
    if shipped.credits:
        prepared.network.spec.recipe["credits"] = shipped.credits
    weights = shipped.class_weights
    return replace(
        prepared,
        schedule=schedule,
        dataset=dataset,
        validation=prepared.validation[:VALIDATION_SCENES],
        class_weights=torch.tensor(weights) if weights else prepared.class_weights,
    )


def _enlarged(schedule: Schedule, batch: int, workers: int) -> Schedule:
    """For batches so many times as large. Each scene is seen as often as before."""
    return replace(
        schedule,
        batch_share=schedule.batch_share * batch,
        max_proposals=schedule.max_proposals * batch,
        steps_a_scene=schedule.steps_a_scene / batch,
        pool=schedule.pool // min(max(workers, 1), 3),  # each worker has one to fill
    )


def survey_paths(shipped: ShippedRecipe, scans: Path | None) -> list[Path]:
    paths = []
    for pattern in shipped.surveys:
        found = sorted(scans.glob(pattern)) if scans else []
        if not found:
            raise ModelError(f"--scans must name a folder that holds {pattern}")
        paths += found
    return paths


def _train(recipe: Recipe, output: Path, scans: Path | None, new_share: float, batch: int) -> None:
    last = output.with_stem(f"{output.stem}-last")
    with join_process_group("auto", "auto") as group:
        prepared = prepare_shipped(recipe, scans, group, batch=batch)
        trainer.fit(prepared, last, group, on_step=report, overwrite=False)
        if group.rank == 0:
            network = load_model(last)
            if new_share < 1:
                network = interpolated(old=load_base(recipe), new=network, share=new_share)
            save_model(network, output)
            last.unlink()


def report(state: TrainingState) -> None:
    if state.report:
        print("  ".join(f"{name} {value:.4g}" for name, value in state.report.items()), flush=True)


def main(
    domain: str,
    folder: Path,
    scans: Path | None = None,
    furniture: str | None = None,
    start_from: Annotated[
        str | None, typer.Option("--from", help="By default, the shipped weights.")
    ] = None,
    length: Annotated[float, typer.Option(min=0, help="Multiplies the numbers of steps.")] = 1.0,
    batch: Annotated[int, typer.Option(min=1, help="Multiplies the batch size, for a GPU.")] = 1,
    workers: Annotated[int, typer.Option(min=0, help="Processes that prepare batches.")] = 0,
    seed: int = 0,
) -> None:
    """Train DOMAIN's model in every method, into FOLDER."""
    if domain not in RECIPES:
        raise typer.BadParameter(f"choose from {', '.join(RECIPES)}", param_hint="DOMAIN")
    shipped = RECIPES[domain]
    start_from = start_from or domain
    steps = shipped.steps
    for method in dict.fromkeys([DEFAULT_METHOD, *METHODS]):
        output = folder / f"{domain}-{method}{SUFFIX}"
        recipe = Recipe(
            data=(domain,),
            start_from=start_from,
            method=method,
            preset=domain,
            steps=max(round(steps * length), 1),
            seed=seed,
            rate=shipped.rate,
            furniture=furniture,
            workers=workers,
        )
        if not output.exists():
            new_share = shipped.new_share if method == DEFAULT_METHOD else 1
            _train(recipe, output, scans=scans, new_share=new_share, batch=batch)
        if method == DEFAULT_METHOD:
            start_from = str(output)
            steps = shipped.further_steps


if __name__ == "__main__":
    typer.run(main)
