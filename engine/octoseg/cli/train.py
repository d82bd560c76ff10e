"""`octoseg train`."""

import os
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from octoseg.cli.common import (
    BackendOption,
    ClassesOption,
    DeviceOption,
    InstanceClassOption,
    InstanceFieldOption,
    MethodOption,
    OverwriteOption,
    SemanticFieldOption,
    progress_bar,
    tell,
)
from octoseg.progress import no_progress
from octoseg.registry import DOMAINS
from octoseg.training.recipe import LabelFields, Recipe


def train(
    data: Annotated[
        list[str],
        typer.Argument(
            help=f"{' or '.join(DOMAINS)} for generated scenes; projects; labelled scans; "
            "folders; collections; data sets."
        ),
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="MODEL.safetensors", help="The model file to write."
        ),
    ],
    start_from: Annotated[
        str | None, typer.Option("--from", metavar="MODEL", help="Go on from this model.")
    ] = None,
    method: MethodOption = None,
    preset: Annotated[
        str | None,
        typer.Option(
            metavar="|".join([*DOMAINS, "scannet", "s3dis", "stpls3d"]),
            help="The network and schedule. By default the data choose.",
        ),
    ] = None,
    minutes: Annotated[
        float | None,
        typer.Option(min=0.001, help="The time budget; by default 60, 3 to teach, or a paper's."),
    ] = None,
    steps: Annotated[
        int | None, typer.Option(min=1, help="A number of steps instead, for a repeatable run.")
    ] = None,
    seed: Annotated[
        int, typer.Option(min=0, help="Chooses the scenes and the first weights.")
    ] = Recipe.seed,
    rate: Annotated[
        float | None, typer.Option(min=1e-6, max=0.1, help="The peak learning rate.")
    ] = None,
    decoder_width: Annotated[
        int | None, typer.Option(min=6, max=64, help="Of DyCo3D's decoder; the paper's is 8.")
    ] = None,
    instance_field: InstanceFieldOption = None,
    semantic_field: SemanticFieldOption = None,
    classes: ClassesOption = "",
    instance_class: InstanceClassOption = None,
    validate: Annotated[
        list[str] | None,
        typer.Option(metavar="SCAN", help="Score on this labelled scan or folder. Repeatable."),
    ] = None,
    furniture: Annotated[
        str | None,
        typer.Option(
            metavar="FOLDERS",
            help="Meshes and Sweet Home 3D libraries for the generators, separated as in PATH.",
        ),
    ] = None,
    workers: Annotated[
        int, typer.Option(min=0, help="Processes that prepare batches; for a GPU.")
    ] = Recipe.workers,
    device: DeviceOption = "auto",
    backend: BackendOption = "auto",
    overwrite: OverwriteOption = False,
) -> None:
    """Train a model, or with --from and your own labels, teach one.

    Run the same command again to resume after an interruption.
    """
    from octoseg.training import trainer
    from octoseg.training.state import TrainingState
    from octoseg.training.teaching import teacher

    fields = None
    if instance_field or semantic_field or classes or instance_class:
        fields = LabelFields(
            instance=instance_field,
            semantic=semantic_field,
            classes=classes,
            instance_class=instance_class,
            has_background=start_from is None and not any(entry in DOMAINS for entry in data),
        )
    recipe = Recipe(
        data=tuple(data),
        start_from=start_from,
        method=method,
        preset=preset,
        minutes=minutes,
        steps=steps,
        seed=seed,
        rate=rate,
        decoder_width=decoder_width,
        furniture=furniture,
        validation=tuple(validate or ()),
        workers=workers,
        fields=fields,
    )
    is_first = os.environ.get("RANK", "0") == "0"  # under torchrun, only the first process speaks
    with progress_bar(output.name) if is_first else nullcontext(no_progress) as progress:
        progress("preparing the data", 0)

        def show(state: TrainingState) -> None:
            progress(f"step {state.step:,}", state.done)
            if is_first and state.report:
                tell("  ".join(f"{name} {round(value, 3)}" for name, value in state.report.items()))

        lines = []
        if teacher.is_teaching(recipe):
            taught = teacher.teach_by(
                recipe,
                data,
                output,
                device=device,
                backend=backend,
                on_step=show,
                overwrite=overwrite,
            )
            state = taught.state
            lines = [*taught.verdict, *taught.changes]
            lines += [
                f"{title}: {old:.3f} before, {new:.3f} after"
                for title, (old, new) in taught.scores.items()
            ]
        else:
            state = trainer.train(
                recipe, output, device=device, backend=backend, on_step=show, overwrite=overwrite
            )
    if is_first:
        folder = trainer.working_folder(output)
        typer.echo("\n".join([*lines, f"{output}: {state.step:,} steps; the curve is in {folder}"]))
