"""`octoseg export`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from octoseg.cli.common import progress_bar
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
    keep_ground: Annotated[
        bool, typer.Option("--keep-ground", help="Leave the file's own ground points as ground.")
    ] = False,
) -> None:
    """Write a project's labels in any format."""
    from octoseg.formats import exports
    from octoseg.formats.files import read
    from octoseg.labels.labels import Labels, stored_labels
    from octoseg.project.project import Project
    from octoseg.project.store import SUFFIX

    mapping = None if classification is None else _parse_mapping(classification)
    with progress_bar(source.name) as progress:
        labels: Labels | None
        if source.suffix.lower() == SUFFIX:
            with Project.open(source, tick=partial(progress, "reading")) as project:
                scan, labels = project.scan, project.live_labels
        else:
            scan = read(source, partial(progress, "reading"))
            labels = stored_labels(scan)
        if labels is None:
            raise ScanError(f"{source}: has no labels from Octoseg")
        exports.export(
            scan, labels, output, layout, mapping, keep_ground, partial(progress, "writing")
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
