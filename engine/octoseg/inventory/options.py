"""What the user asks of an inventory, as plain values."""

from dataclasses import dataclass

INVENTORY_SUFFIXES = (".csv", ".geojson", ".gpkg")


@dataclass(frozen=True, kw_only=True)
class InventoryOptions:
    # These change the labels, through `refinement.refined`.
    trust_classes: bool = False  # the file's ASPRS classes outrank the model's
    polygons: str | None = None  # a file of outlines to cut buildings along
    polygon_id: str | None = None  # its field that names them; by default the likeliest
    # These choose the rows.
    classes: tuple[str, ...] = ()  # none is all
    reviewed_only: bool = False
    box: tuple[float, ...] | None = None  # two corners, in the scan's local points


DEFAULT_OPTIONS = InventoryOptions()
