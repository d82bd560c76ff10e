"""What the commands share: options, progress bars and JSON output."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from octoseg.progress import Progress
from octoseg.registry import DEFAULT_METHOD, METHODS, shipped_models
from octoseg.safe_write import replacing

DeviceOption = Annotated[str, typer.Option(metavar="auto|cpu|cuda", help="Where to run.")]
BackendOption = Annotated[
    str,
    typer.Option(metavar="auto|native|triton|spconv|torch", help="The sparse convolution to use."),
]
MethodOption = Annotated[
    str | None,
    typer.Option(
        metavar="|".join(METHODS),
        help=f"The kind of network; {METHODS[DEFAULT_METHOD].title} by default.",
    ),
]
VariantOption = Annotated[
    str | None,
    typer.Option(
        metavar="softgroup|softgroup++",
        help="Which of the published S3DIS checkpoints the model is.",
    ),
]
UnitOption = Annotated[
    str | None,
    typer.Option(
        metavar="m|cm|mm|ft|us-ft|in|deg",
        help="The unit of the coordinates. By default the file or its shape tells.",
    ),
]
UpOption = Annotated[
    str | None,
    typer.Option(
        metavar="z|y|x|-z|-y|-x|earth|X,Y,Z",
        help="What points up: an axis, `earth` if geocentric, or a direction. Likewise.",
    ),
]
OverwriteOption = Annotated[
    bool,
    typer.Option(
        "--overwrite",
        help="Replace a file even if Octoseg did not make it from this input, or it has changed.",
    ),
]
ModelOption = Annotated[
    str | None,
    typer.Option(
        metavar="|".join([*shipped_models(), "FILE"]),
        help="By default a collection's own model, or else the scan's shape chooses.",
    ),
]
SchemaOption = Annotated[
    str | None,
    typer.Option(
        metavar="FILE|PRESET",
        help="Your classes and their numbers; by default those of the folder's schema.toml. "
        "Presets: asprs, s3dis, scannet20, scannet20-nyu40, semantickitti.",
    ),
]
InstanceFieldOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The field of true instance ids.")
]
SemanticFieldOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The field of true class numbers.")
]
ClassesOption = Annotated[
    str,
    typer.Option(
        metavar="1=floor,2=sofa+bed", help="What those numbers mean. The others are background."
    ),
]
InstanceClassOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The class of every instance, if the file has no classes."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def tell(message: str) -> None:
    """Remarks go to stderr, so that stdout holds only results."""
    typer.echo(message, err=True)


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """Drawn only on a terminal, and gone when the work ends."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(title, total=1)
        yield lambda stage, done: bar.update(task, description=f"{title}: {stage}", completed=done)


def write_json(value: Any, path: Path) -> None:
    with replacing(path) as stream:
        stream.write(json.dumps(value, indent=2).encode() + b"\n")
