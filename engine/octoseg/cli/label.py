"""`octoseg label`."""

from pathlib import Path
from typing import Annotated

import typer

from octoseg.cli.common import (
    DeviceOption,
    MethodOption,
    ModelOption,
    SchemaOption,
    progress_bar,
    tell,
)
from octoseg.errors import OctosegError


def label(
    folder: Annotated[
        Path, typer.Argument(help="A collection, or with --schema any scans' folder.")
    ],
    schema: SchemaOption = None,
    model: ModelOption = None,
    method: MethodOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Label a collection's scans, in their projects, wherever they are not reviewed."""
    from octoseg.collection.collection import Collection
    from octoseg.collection.labelling import label_unreviewed
    from octoseg.pipeline.run_spec import RunSpec

    collection = Collection.create(folder, schema) if schema else Collection(folder)
    spec = RunSpec(model=model, method=method, device=device)
    faults = []
    with progress_bar("Labelling") as progress:
        for member, fault in label_unreviewed(collection, spec, progress=progress):
            faults.append(fault)
            if fault:
                tell(f"octoseg: {fault}")
            else:
                typer.echo(f"{member.project}: labelled")
    if failures := sum(map(bool, faults)):
        raise OctosegError(f"{failures:,} of {len(faults):,} scans failed")
