"""`octoseg export`."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from octoseg.cli.common import OverwriteOption, SchemaOption, progress_bar, tell
from octoseg.cli.inventory_options import (
    BoxOption,
    HeightsOption,
    OnlyOption,
    PolygonIdOption,
    PolygonsOption,
    TrustClassesOption,
    inventory_options,
)
from octoseg.errors import OctosegError, ScanError
from octoseg.inventory.options import DEFAULT_OPTIONS
from octoseg.safe_write import remove_leftovers
from octoseg.wording import counted

if TYPE_CHECKING:
    from octoseg.collection.export import DatasetOptions
    from octoseg.labels.schema import Schema


def export(
    source: Annotated[
        Path, typer.Argument(help="A project, a labelled scan, or a folder of either.")
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", help=".las, .laz, .ply, .label, .csv, .geojson or .gpkg; or a folder."
        ),
    ],
    layout: Annotated[
        Literal["pointcept", "kitti", "laz", "las", "ply", "instances"] | None,
        typer.Option(
            help="The format of a folder's scans; LAZ by default. "
            "For one scan: a folder of Pointcept arrays, or of one file an instance."
        ),
    ] = None,
    schema: SchemaOption = None,
    validation: Annotated[
        float,
        typer.Option(min=0, max=0.9, metavar="SHARE", help="Set this share of a folder aside."),
    ] = 0,
    reviewed: Annotated[bool, typer.Option("--reviewed", help="Only what is reviewed.")] = False,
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
    polygons: PolygonsOption = None,
    polygon_id: PolygonIdOption = None,
    trust_classes: TrustClassesOption = False,
    only: OnlyOption = None,
    box: BoxOption = None,
    heights: HeightsOption = False,
    overwrite: OverwriteOption = False,
) -> None:
    """Write the labels of a project, a scan or a whole collection in any format."""
    from octoseg.collection.export import DatasetOptions
    from octoseg.exports import is_inventory
    from octoseg.formats.folders import is_folder_of_scans
    from octoseg.labels.schema_file import load_schema

    chosen = load_schema(schema) if schema else None
    inventory = inventory_options(
        polygons=polygons, polygon_id=polygon_id, trust_classes=trust_classes, only=only, box=box
    )
    if is_folder_of_scans(source) and (layout or not is_inventory(output)):
        if heights or inventory != DEFAULT_OPTIONS:
            raise OctosegError("the inventory's options are for one scan, or for one inventory")
        if classification:
            raise OctosegError("--classification is for one scan; for a folder, use --schema asprs")
        options = DatasetOptions(
            layout=layout or DatasetOptions.layout,
            validation=validation,
            reviewed_only=reviewed,
            overwrite=overwrite,
        )
        _export_folder(source, output, chosen, options)
        return
    if validation:
        raise OctosegError("--validation is for a folder of scans")
    _export_one(
        source,
        output,
        chosen,
        layout=layout,
        reviewed_only=reviewed,
        inventory=inventory,
        heights=heights,
        classification=None if classification is None else _parse_mapping(classification),
        keep_ground=keep_ground,
        reclassify_all=reclassify_all,
        overwrite=overwrite,
        overwrite_input=overwrite,
    )


def _export_one(source: Path, output: Path, schema: "Schema | None", **options: Any) -> None:
    from octoseg import exports
    from octoseg.collection.collection import project_or_scan
    from octoseg.collection.scene import read_as_scene
    from octoseg.formats.folders import is_folder_of_scans
    from octoseg.project.project import read_with_labels

    remove_leftovers(output if output.is_dir() else output.parent)
    with progress_bar(source.name) as progress:
        read = read_as_scene if is_folder_of_scans(source) else read_with_labels
        scan, labels = read(
            project_or_scan(source), schema=schema, tick=partial(progress, "reading")
        )
        if labels is None:
            raise ScanError(f"{source}: has no labels from Octoseg")
        written = exports.export(scan, labels, output, tick=partial(progress, "writing"), **options)
    typer.echo(f"{output}: {counted(written.instance_count, 'instance')}")


def _export_folder(
    source: Path, output: Path, schema: "Schema | None", options: "DatasetOptions"
) -> None:
    from octoseg.collection.collection import Collection, is_collection
    from octoseg.collection.export import export_collection
    from octoseg.exports import FILE_SUFFIXES

    if output.suffix.lower() in FILE_SUFFIXES and not output.is_dir():
        raise ScanError(f"{output}: this makes several files, so -o must name a folder")
    if schema is None and not is_collection(source):
        raise OctosegError(
            f"{source}: has no schema.toml, so its scans' class numbers may differ; give --schema"
        )
    counts: Counter[str] = Counter()
    with progress_bar(source.name) as progress:
        for exported in export_collection(Collection(source, schema), output, options, progress):
            counts[exported.status] += 1
            if exported.error:
                tell(f"octoseg: {exported.error}")
            else:
                typer.echo(f"{exported.name}: {exported.status}")
    if counts["failed"]:
        raise OctosegError(
            f"{counts['failed']:,} of {counts.total():,} scans failed; the rest are in {output}"
        )
    if not (counts["written"] or counts["already done"]):
        raise OctosegError(f"{source}: none of its scans has such labels yet")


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
