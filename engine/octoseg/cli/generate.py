"""`octoseg generate`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from octoseg.cli.common import OverwriteOption, progress_bar
from octoseg.registry import DOMAINS

MAX_POINTS = 200_000_000


def generate(
    domain: Annotated[
        str,
        typer.Argument(
            metavar="|".join(DOMAINS),
            help="; ".join(f"{name}: a {entry.demo_title}" for name, entry in DOMAINS.items()),
        ),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="A LAS, LAZ or PLY file.")],
    points: Annotated[
        int, typer.Option(min=1, max=MAX_POINTS, help="More points make a larger scene.")
    ] = 400_000,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same scan.")] = 0,
    overwrite: OverwriteOption = False,
) -> None:
    """Make a synthetic scan with its true labels."""
    from octoseg.formats.files import check_destination, write

    if domain not in DOMAINS:
        raise typer.BadParameter(f"{domain!r} is not one of {', '.join(DOMAINS)}")
    check_destination(output)
    with progress_bar(output.name) as progress:
        from octoseg.scenes import generators

        scan, labels = generators.generate(
            domain, points=points, seed=seed, tick=partial(progress, "scanning")
        )
        write(scan, labels, output, overwrite=overwrite, tick=partial(progress, "writing"))
    typer.echo(f"{output}: {len(scan):,} points, {labels.instance.max():,} instances")
