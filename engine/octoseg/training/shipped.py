"""The recipes of the shipped outdoor models: every method of a domain, from one command.

    python -m octoseg.training.shipped aerial FOLDER --scans SCANS [--furniture FOLDER]
    python -m octoseg.training.shipped forest FOLDER

SCANS holds the training scans that docs/models.md lists. Run it again to resume.
"""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import torch
import typer

from octoseg.errors import ModelError
from octoseg.formats.files import read
from octoseg.models.catalogue import SUFFIX
from octoseg.registry import DEFAULT_METHOD, METHODS
from octoseg.training import trainer
from octoseg.training.preparation import Preparation, prepare
from octoseg.training.process_group import ProcessGroup, join_process_group
from octoseg.training.recipe import Recipe
from octoseg.training.state import TrainingState
from octoseg.training.surveys.dataset import SurveyDataset
from octoseg.training.surveys.labels import survey_scene
from octoseg.training.surveys.sampler import SurveySampler

VALIDATION_SCENES = 3


class ShippedRecipe(NamedTuple):
    steps: int  # of the default method
    further_steps: int  # of each other method, from the default's weights
    surveys: tuple[str, ...] = ()  # patterns under SCANS; never a check scan
    credits: str = ""
    class_weights: tuple[float, ...] = ()  # by default, from the generated scenes


AERIAL_TILES = (
    "town_?", "houses", "farm", "barn", "riverbank", "field", "bridge", "cliff", "sparse_coast",
    "amsterdam_[13]", "delft_?", "wetland", "power_line_[12]", "terraces/train_?",
)  # fmt: skip
RECIPES = {
    "aerial": ShippedRecipe(
        steps=5300,
        further_steps=500,
        surveys=(*(f"aerial/{tile}.laz" for tile in AERIAL_TILES), "trees/train/*.laz"),
        credits="IGN LiDAR HD; AHN3 and AHN4; City3D (Huang and others 2022); NEON, with crowns by "
        "IDTReeS 2020 and Ben Weinstein; marsh trees by Jinhu Wang",
        # Bridges weigh little though they are rare, or flat roofs would be taken for them.
        class_weights=(1.35, 1.35, 1.35, 2.2, 3.3, 3.8, 3.0, 3.0, 0.8),
    ),
    "indoor": ShippedRecipe(steps=15000, further_steps=1500),
    "forest": ShippedRecipe(steps=550, further_steps=400),
}


def prepare_shipped(recipe: Recipe, scans: Path | None, group: ProcessGroup) -> Preparation:
    (domain,) = recipe.data
    shipped = RECIPES[domain]
    paths = survey_paths(shipped, scans)
    prepared = prepare(recipe, name=domain, group=group)
    schedule = replace(
        prepared.schedule,
        pool=160,
        steps_a_scene=5,
        scans_share=0.75,
        batch_share=0.62,
        loss_weights={"semantic": 2, "offset": 2},
        balances_instances=True,
    )
    dataset = replace(prepared.dataset, schedule=schedule)
    if paths:
        sampler = SurveySampler([survey_scene(read(path)) for path in paths])
        dataset = SurveyDataset(**vars(dataset), sampler=sampler)
        names = [domain, *(path.name for path in paths)]
        prepared.network.spec.recipe.update(data=names, credits=shipped.credits)
    weights = shipped.class_weights
    return replace(
        prepared,
        schedule=schedule,
        dataset=dataset,
        validation=prepared.validation[:VALIDATION_SCENES],
        class_weights=torch.tensor(weights) if weights else prepared.class_weights,
    )


def survey_paths(shipped: ShippedRecipe, scans: Path | None) -> list[Path]:
    paths = []
    for pattern in shipped.surveys:
        found = sorted(scans.glob(pattern)) if scans else []
        if not found:
            raise ModelError(f"--scans must name a folder that holds {pattern}")
        paths += found
    return paths


def _report(state: TrainingState) -> None:
    if state.report:
        print("  ".join(f"{name} {value:.4g}" for name, value in state.report.items()), flush=True)


def main(
    domain: str,
    folder: Path,
    scans: Path | None = None,
    furniture: str | None = None,
    start_from: str = typer.Option("aerial", "--from", help="The weights to go on from."),
    length: float = typer.Option(1.0, min=0, help="Multiplies the numbers of steps."),
    seed: int = 0,
) -> None:
    """Train DOMAIN's model in every method, into FOLDER."""
    if domain not in RECIPES:
        raise typer.BadParameter(f"choose from {', '.join(RECIPES)}", param_hint="DOMAIN")
    steps = RECIPES[domain].steps
    for method in dict.fromkeys([DEFAULT_METHOD, *METHODS]):
        output = folder / f"{domain}-{method}{SUFFIX}"
        recipe = Recipe(
            data=(domain,),
            start_from=start_from,
            method=method,
            preset=domain,
            steps=max(round(steps * length), 1),
            seed=seed,
            rate=0.005,
            furniture=furniture,
        )
        if not output.exists():
            with join_process_group("auto", "auto") as group:
                prepared = prepare_shipped(recipe, scans, group)
                trainer.fit(prepared, output, group, on_step=_report, overwrite=False)
        if method == DEFAULT_METHOD:
            start_from = str(output)
            steps = RECIPES[domain].further_steps


if __name__ == "__main__":
    typer.run(main)
