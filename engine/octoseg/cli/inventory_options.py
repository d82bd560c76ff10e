"""The options that `segment` and `export` share for an inventory."""

from pathlib import Path
from typing import Annotated

import typer

from octoseg.errors import OctosegError
from octoseg.inventory.options import InventoryOptions

PANEL = "Inventory"

PolygonsOption = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="Cut buildings along these outlines (GeoJSON, GeoPackage or shapefile).",
        rich_help_panel=PANEL,
    ),
]
PolygonIdOption = Annotated[
    str | None,
    typer.Option(
        metavar="FIELD",
        help="The outlines' field to list as polygon_id. By default, the one that looks like ids.",
        rich_help_panel=PANEL,
    ),
]
TrustClassesOption = Annotated[
    bool,
    typer.Option(
        "--trust-classes",
        help="Keep the file's ASPRS classes, and find instances within them.",
        rich_help_panel=PANEL,
    ),
]
OnlyOption = Annotated[
    str | None,
    typer.Option(metavar="tree,building", help="List only these classes.", rich_help_panel=PANEL),
]
BoxOption = Annotated[
    tuple[float, float, float, float, float, float] | None,
    typer.Option(
        metavar="X Y Z X Y Z",
        help="List only what stands between these corners, in metres from the scan's median point.",
        rich_help_panel=PANEL,
    ),
]
HeightsOption = Annotated[
    bool,
    typer.Option(
        "--heights",
        help="Add the field height_above_ground to a labelled scan.",
        rich_help_panel=PANEL,
    ),
]


def inventory_options(
    *,
    polygons: Path | None = None,
    polygon_id: str | None = None,
    trust_classes: bool = False,
    only: str | None = None,
    box: tuple[float, ...] | None = None,
) -> InventoryOptions:
    if polygon_id and not polygons:
        raise OctosegError("--polygon-id needs --polygons")
    if polygons and not polygons.exists():
        raise OctosegError(f"{polygons}: there is no such file")
    return InventoryOptions(
        trust_classes=trust_classes,
        polygons=str(polygons.absolute()) if polygons else None,
        polygon_id=polygon_id,
        classes=tuple(name.strip() for name in only.split(",")) if only else (),
        box=box,
    )
