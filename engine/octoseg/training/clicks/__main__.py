"""python -m octoseg.training.clicks OUTPUT [--scans SCANS] [--furniture FOLDERS] [--from FILE]"""

from functools import partial
from pathlib import Path

import typer

from octoseg.formats.files import read
from octoseg.models.files import load_model
from octoseg.pipeline.picking.network import save_network
from octoseg.registry import DOMAINS, METHODS
from octoseg.training.clicks.fitting import fit
from octoseg.training.clicks.scenes import draw_scene
from octoseg.training.preparation import catalogue_of
from octoseg.training.recipe import Recipe
from octoseg.training.shipped import RECIPES, report, survey_paths
from octoseg.training.surveys.labels import survey_scene
from octoseg.training.surveys.sampler import SurveySampler
from octoseg.training.trainer import check_output


def main(
    output: Path,
    scans: Path | None = None,
    furniture: str | None = None,
    start_from: str | None = typer.Option(None, "--from", help="A click network to go on from."),
    minutes: float = typer.Option(40.0, min=0.001, help="Of CPU time."),
) -> None:
    """Train the click network into OUTPUT. Run it again to resume."""
    check_output(output)
    recipe = Recipe(tuple(DOMAINS), start_from=start_from, minutes=minutes, furniture=furniture)
    paths = survey_paths(RECIPES["aerial"], scans) if scans else []
    scenes = partial(
        draw_scene,
        catalogue=catalogue_of(recipe),
        surveys=SurveySampler([survey_scene(read(path)) for path in paths]) if paths else None,
        models={name: [load_model(name, method) for method in METHODS] for name in DOMAINS},
    )
    checkpoint = output.with_suffix(".checkpoint")
    save_network(fit(recipe, scenes, checkpoint=checkpoint, on_step=report), output)
    checkpoint.unlink(missing_ok=True)


if __name__ == "__main__":
    typer.run(main)
