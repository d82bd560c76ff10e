"""`octoseg segment`."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from octoseg.cli.common import (
    BackendOption,
    DeviceOption,
    MethodOption,
    ModelOption,
    OverwriteOption,
    SchemaOption,
    UnitOption,
    UpOption,
    VariantOption,
    tell,
    write_json,
)
from octoseg.cli.inventory_options import (
    HeightsOption,
    OnlyOption,
    PolygonIdOption,
    PolygonsOption,
    TrustClassesOption,
    inventory_options,
)
from octoseg.errors import OctosegError
from octoseg.safe_write import remove_leftovers

if TYPE_CHECKING:
    from octoseg.pipeline.batch import Task


def segment(
    scans: Annotated[
        list[Path],
        typer.Argument(help="Scans, folders of them, or a data set's folder."),
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            help="A file in any export format; for several scans, a folder or one inventory.",
        ),
    ],
    model: ModelOption = None,
    schema: SchemaOption = None,
    method: MethodOption = None,
    variant: VariantOption = None,
    scaling: Annotated[
        str | None,
        typer.Option(metavar="pyramid|naive|none", help="How large classes are coarsened."),
    ] = None,
    radius: Annotated[
        float | None, typer.Option(metavar="METRES", help="Votes this close are joined.")
    ] = None,
    settings: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="Any other settings.")
    ] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Any one setting. Repeatable."),
    ] = None,
    box: Annotated[
        tuple[float, float, float, float, float, float] | None,
        typer.Option(
            metavar="X Y Z X Y Z",
            help="Only between these corners, in metres from the scan's median point.",
        ),
    ] = None,
    unit: UnitOption = None,
    up: UpOption = None,
    join: Annotated[
        bool, typer.Option("--join", help="Read the scans together, as one scene.")
    ] = False,
    separate: Annotated[
        bool, typer.Option("--separate", help="Segment each tile alone, even if they adjoin.")
    ] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Share the scans out on a Dask cluster.")
    ] = None,
    redo: Annotated[
        bool, typer.Option("--redo", help="Also segment the scans that a folder already holds.")
    ] = False,
    device: DeviceOption = "auto",
    backend: BackendOption = "auto",
    layout: Annotated[
        Literal["scan", "scannet"],
        typer.Option("--format", help="A labelled scan, or the ScanNet benchmark's masks."),
    ] = "scan",
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.json", help="Write the instances and timings here.")
    ] = None,
    polygons: PolygonsOption = None,
    polygon_id: PolygonIdOption = None,
    trust_classes: TrustClassesOption = False,
    only: OnlyOption = None,
    heights: HeightsOption = False,
    overwrite: OverwriteOption = False,
) -> None:
    """Find the instances in scans, and write them with their labels."""
    from octoseg import exports
    from octoseg.cli import outputs
    from octoseg.cli.running import run_tasks
    from octoseg.pipeline import batch
    from octoseg.pipeline.run_spec import RunSpec
    from octoseg.scan.scan import Scan

    changes = _changes(settings, assignments or [], scaling=scaling, radius=radius)
    Scan.of_points([[0, 0, 0]]).reframed(unit, up)  # a wrong name fails once, not for every scan
    sources = _sources(scans)
    as_masks = layout == "scannet"
    inventory = inventory_options(
        polygons=polygons, polygon_id=polygon_id, trust_classes=trust_classes, only=only
    )
    exports.check_options(output, inventory, heights=heights)
    if as_masks and (polygons or trust_classes or heights):
        raise OctosegError("--format scannet takes none of the inventory's options")
    if join and separate:
        raise OctosegError("--join does not go with --separate")
    is_one_table = exports.is_inventory(output) and not as_masks
    is_joined = (join or is_one_table) and len(sources) > 1
    if is_joined and as_masks:
        raise OctosegError("--join does not go with --format scannet")
    to_folder = as_masks or output.is_dir() or sources != scans[:1]
    to_folder &= not (is_one_table or (is_joined and output.suffix and not output.is_dir()))
    destinations = outputs.destinations_in(output, sources, as_masks) if to_folder else [output]
    outputs.check_destinations(destinations, sources, as_masks=as_masks, overwrite=overwrite)
    if report:
        outputs.check_report(report, scans=[*sources, *destinations], overwrite=overwrite)

    whole = batch.Task(
        sources=tuple(sources),
        destination=output,
        spec=RunSpec(
            model=model,
            method=method,
            variant=variant,
            changes=changes,
            box=box,
            device=device,
            backend=backend,
        ),
        inventory=inventory,
        heights=heights,
        must_adjoin=is_joined and not join,
        unit=unit,
        up=up,
        as_masks=as_masks,
        overwrite=overwrite,
        resumes=to_folder and not (as_masks or redo or is_joined),
        wants_report=report is not None,
    )
    tasks = [whole]
    if not is_joined:
        pairs = zip(sources, destinations, strict=True)
        tasks = [replace(whole, sources=(source,), destination=to) for source, to in pairs]
    tasks = _with_schemas(tasks, schema)
    folder = destinations[0].parent
    remove_leftovers(folder)
    reports = run_tasks(tasks, scheduler, separate=separate, redo=redo)
    remove_leftovers(folder)  # a worker may have died meanwhile
    if report:
        write_json(reports[0] if len(reports) == 1 else reports, report)
    if failures := sum("error" in entry for entry in reports):
        raise OctosegError(f"{failures:,} of {len(tasks):,} scans failed; the rest are in {output}")


def _changes(file: Path | None, assignments: list[str], **options: Any) -> dict[str, Any]:
    from octoseg.settings import Settings, from_text, read_settings

    changes = read_settings(file) if file else {}
    for assignment in assignments:
        name, _, text = assignment.partition("=")
        changes[name] = from_text(name, text)
    changes |= {name: value for name, value in options.items() if value is not None}
    Settings().changed(changes)
    return changes


def _sources(paths: list[Path]) -> list[Path]:
    from octoseg.formats.folders import list_scans

    sources = []
    for path in paths:
        listing = list_scans(path, split="validation")
        sources += listing.scans
        for entry, reason in listing.passed_over.items():
            tell(f"{entry}: passed over ({reason})")
    return sources


def _with_schemas(tasks: list["Task"], chosen: str | None) -> list["Task"]:
    """A collection's scans take its schema and its model."""
    from octoseg.labels.schema_file import collection_folder, load_schema

    load = cache(load_schema)
    completed = []
    for task in tasks:
        folder = collection_folder(task.sources[0])
        source = chosen or folder
        model = task.spec.model or (load(folder).model_in(folder) if folder else None)
        spec = replace(task.spec, model=model)
        completed.append(replace(task, schema=load(source) if source else None, spec=spec))
    return completed
