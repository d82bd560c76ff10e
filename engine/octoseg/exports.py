"""Every way to get labels out."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from octoseg.errors import ScanError
from octoseg.formats import asprs, files
from octoseg.formats.files import check_destination, write, written_paths
from octoseg.formats.folders import SUFFIXES
from octoseg.formats.identity import scan_identity
from octoseg.formats.kitti import KittiFiles, write_kitti
from octoseg.formats.pointcept import write_pointcept
from octoseg.inventory import files as inventory_files
from octoseg.inventory.ground import terrain_of
from octoseg.inventory.options import DEFAULT_OPTIONS, INVENTORY_SUFFIXES, InventoryOptions
from octoseg.inventory.refinement import check_inputs, refined
from octoseg.labels.indices import grouped
from octoseg.labels.labels import Labels
from octoseg.labels.schema import Schema
from octoseg.progress import Tick, no_tick
from octoseg.safe_write import new_folder
from octoseg.scan.scan import Scan

FILE_SUFFIXES = (*SUFFIXES, ".label", *INVENTORY_SUFFIXES)
LAYOUTS = ("pointcept", "instances")  # the exports that are folders
MAX_NAME_LENGTH = 40


class Written(NamedTuple):
    labels: Labels  # as the options have changed them
    instance_count: int  # in the file


def export(
    scan: Scan,
    labels: Labels,
    path: str | os.PathLike[str],
    *,
    layout: str | None = None,
    schema: Schema | None = None,
    reviewed_only: bool = False,
    inventory: InventoryOptions = DEFAULT_OPTIONS,
    heights: bool = False,
    classification: Mapping[str, int] | None = None,
    remarks: Mapping[str, Any] | None = None,
    overwrite_input: bool = False,
    keep_ground: bool = False,
    reclassify_all: bool = False,
    overwrite: bool = True,
    tick: Tick = no_tick,
) -> Written:
    """A file whose suffix names its format, or with `layout` a new folder. A scene of several
    tiles may also go to a folder, as a file for each.

    `classification` maps class names to ASPRS codes, for the points of class 0 or 1 and those
    that were reviewed; with `reclassify_all`, for every point. `keep_ground` spares the points
    that already have the code for ground. Without `overwrite`, nobody's work is replaced.
    `heights` adds the field `height_above_ground` to a labelled scan.
    """
    path = Path(path)
    if layout not in (None, *LAYOUTS):
        raise ScanError(f"unknown layout {layout!r}; choose from {', '.join(LAYOUTS)}")
    check_options(path, inventory, heights=heights, layout=layout)
    labels = refined(scan, labels, inventory)
    # Before a schema or a scope can take the ground away.
    above = terrain_of(scan, labels).heights(scan.local_points) if heights else None
    if schema is not None:
        labels = schema.apply(labels)
    if layout is None and is_inventory(path):
        options = replace(inventory, reviewed_only=reviewed_only or inventory.reviewed_only)
        count = inventory_files.write_inventory(
            scan, labels, path, options, overwrite=overwrite, tick=tick
        )
        return Written(labels, count)
    if heights:
        labels = replace(labels, height_above_ground=above)
    if reviewed_only:
        labels = labels.only_reviewed()
    if classification is not None:
        scan = asprs.classified(
            scan, labels, classification, keep_ground=keep_ground, reclassify_all=reclassify_all
        )
    if layout == "pointcept":
        with new_folder(path) as folder:
            write_pointcept(scan, labels, folder)
    elif layout == "instances":
        with new_folder(path) as folder:
            _write_each(scan, labels, folder, tick)
    elif is_labelled_scan(scan, path):
        write(
            scan,
            labels,
            path,
            overwrite=overwrite,
            overwrite_input=overwrite_input,
            remarks=remarks,
            tick=tick,
        )
    else:
        check_destination(path, sources=scan.paths, suffixes=FILE_SUFFIXES)
        write_kitti(scan, labels, path, overwrite=overwrite)
    return Written(labels, instance_count=len(labels.instances))


def is_inventory(path: Path) -> bool:
    return path.suffix.lower() in INVENTORY_SUFFIXES and not path.is_dir()


def check_options(
    path: Path, inventory: InventoryOptions, *, heights: bool, layout: str | None = None
) -> None:
    """Refuses those that this output has no use for, rather than pass them over."""
    is_table = layout is None and is_inventory(path)
    if not is_table and (inventory.classes or inventory.box or inventory.reviewed_only):
        raise ScanError(
            f"{path}: --only and --box choose the rows of an inventory; "
            f"name a file that ends in {', '.join(INVENTORY_SUFFIXES)}"
        )
    if heights and (is_table or layout == "pointcept" or path.suffix.lower() == ".label"):
        raise ScanError(f"{path}: --heights adds a field to the points of LAS, LAZ or PLY")


def check_ahead(scan: Scan, path: Path, inventory: InventoryOptions, overwrite: bool) -> None:
    """Refuse now what `export` would refuse after a long run."""
    check_inputs(scan, inventory)
    if is_inventory(path):
        identity = partial(scan_identity, scan)
        inventory_files.check_writable(path, scan.paths, identity, inventory, overwrite=overwrite)
    elif is_labelled_scan(scan, path) and not overwrite:
        files.check_replaceable(scan, path)


def destinations(scan: Scan, path: Path, layout: str | None = None) -> list[Path]:
    """Every file that `export` could replace. A layout's folder must be new or empty."""
    if layout is not None:
        return []
    if is_labelled_scan(scan, path):
        return written_paths(scan, path)
    return list(KittiFiles.beside(path)) if path.suffix.lower() == ".label" else [path]


def is_labelled_scan(scan: Scan, path: Path) -> bool:
    suffix = path.suffix.lower()
    return suffix in SUFFIXES or (bool(scan.tiles) and suffix not in FILE_SUFFIXES)


def _write_each(scan: Scan, labels: Labels, folder: Path, tick: Tick) -> None:
    suffix = scan.path.suffix.lower() if scan.path else ""
    suffix = suffix if suffix in SUFFIXES else ".ply"
    members = grouped(labels.instance, np.arange(len(scan), dtype=np.int32))
    for index, instance in enumerate(labels.instances):
        tick(index / len(members))
        name = re.sub(r"[^\w-]+", "_", labels.classes[instance.semantic])[:MAX_NAME_LENGTH]
        points = members[instance.id]
        write(scan.subset(points), labels.subset(points), folder / f"{name}_{instance.id}{suffix}")
