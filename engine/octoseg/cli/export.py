"""`octoseg export`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from octoseg.cli.common import OverwriteOption, progress_bar
from octoseg.errors import OctosegError, ScanError


def export(
    source: Annotated[Path, typer.Argument(help="A project, or a scan that Octoseg labelled.")],
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", help=".las, .laz, .ply, .label, .csv or .geojson; or a new folder."
        ),
    ],
    layout: Annotated[
        Literal["pointcept", "instances"] | None,
        typer.Option(help="A folder of NumPy arrays, or of one file an instance."),
    ] = None,
    classification: Annotated[
        str | None,
        typer.Option(
            metavar="standard|tree=5,pole=15", help="Also write ASPRS classes, by this mapping."
        ),
    ] = None,
    reclassify_all: Annotated[
        bool,
        typer.Option(
            "--reclassify-all",
            help="Change any point's ASPRS class, not only those of class 0 or 1, or reviewed.",
        ),
    ] = False,
    keep_ground: Annotated[
        bool, typer.Option("--keep-ground", help="Leave the file's own ground points as ground.")
    ] = False,
    overwrite: OverwriteOption = False,
) -> None:
    """Write a project's labels in any format."""
    from octoseg.formats import exports
    from octoseg.project.project import read_with_labels

    mapping = None if classification is None else _parse_mapping(classification)
    with progress_bar(source.name) as progress:
        scan, labels = read_with_labels(source, tick=partial(progress, "reading"))
        if labels is None:
            raise ScanError(f"{source}: has no labels from Octoseg")
        exports.export(
            scan,
            labels,
            output,
            layout=layout,
            classification=mapping,
            keep_ground=keep_ground,
            reclassify_all=reclassify_all,
            overwrite=overwrite,
            tick=partial(progress, "writing"),
        )
    typer.echo(f"{output}: {len(labels.instances):,} instances")


def _parse_mapping(text: str) -> dict[str, int]:
    from octoseg.formats.asprs import STANDARD_CODES

    mapping: dict[str, int] = {}
    for entry in map(str.strip, text.split(",")):
        name, _, code = entry.rpartition("=")
        if entry == "standard":
            mapping |= STANDARD_CODES
        elif name and code.strip().isdecimal():
            mapping[name.strip()] = int(code)
        else:
            raise OctosegError(f"--classification: {entry!r} is not of the form NAME=NUMBER")
    return mapping
