"""`octoseg generate`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from octoseg.cli.common import progress_bar

MAX_POINTS = 200_000_000


def generate(
    kind: Annotated[
        Literal["indoor", "aerial"], typer.Argument(help="Rooms, or a suburb from the air.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="A LAS, LAZ or PLY file.")],
    points: Annotated[
        int, typer.Option(min=1, max=MAX_POINTS, help="More points make a larger scene.")
    ] = 400_000,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same scan.")] = 0,
) -> None:
    """Make a synthetic scan with its true labels."""
    from octoseg.formats.files import check_destination, write

    check_destination(output)
    with progress_bar(output.name) as progress:
        from octoseg.scenes import generators

        scan, labels = generators.generate(kind, points, seed, partial(progress, "scanning"))
        write(scan, labels, output, tick=partial(progress, "writing"))
    typer.echo(f"{output}: {len(scan):,} points, {labels.instance.max():,} instances")
