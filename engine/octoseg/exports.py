"""Every way to get labels out."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from octoseg.errors import ScanError
from octoseg.formats import asprs, inventory
from octoseg.formats.files import check_destination, write, written_paths
from octoseg.formats.folders import SUFFIXES
from octoseg.formats.kitti import KittiFiles, write_kitti
from octoseg.formats.pointcept import write_pointcept
from octoseg.labels.indices import grouped
from octoseg.labels.labels import Labels
from octoseg.labels.schema import Schema
from octoseg.progress import Tick, no_tick
from octoseg.safe_write import new_folder, replacing
from octoseg.scan.scan import Scan

TABLES = {".csv": inventory.as_csv, ".geojson": inventory.as_geojson}
FILE_SUFFIXES = (*SUFFIXES, ".label", *TABLES)
LAYOUTS = ("pointcept", "instances")  # the exports that are folders
MAX_NAME_LENGTH = 40


def export(
    scan: Scan,
    labels: Labels,
    path: str | os.PathLike[str],
    *,
    layout: str | None = None,
    schema: Schema | None = None,
    reviewed_only: bool = False,
    classification: Mapping[str, int] | None = None,
    remarks: Mapping[str, Any] | None = None,
    overwrite_input: bool = False,
    keep_ground: bool = False,
    reclassify_all: bool = False,
    overwrite: bool = True,
    tick: Tick = no_tick,
) -> None:
    """A file whose suffix names its format, or with `layout` a new folder. A scene of several
    tiles may also go to a folder, as a file for each.

    `classification` maps class names to ASPRS codes, for the points of class 0 or 1 and those
    that were reviewed; with `reclassify_all`, for every point. `keep_ground` spares the points
    that already have the code for ground. Without `overwrite`, nobody's work is replaced.
    """
    path = Path(path)
    if layout not in (None, *LAYOUTS):
        raise ScanError(f"unknown layout {layout!r}; choose from {', '.join(LAYOUTS)}")
    if schema is not None:
        labels = schema.apply(labels)
    if reviewed_only:
        labels = labels.only_reviewed()
    if classification is not None:
        scan = asprs.classified(
            scan, labels, classification, keep_ground=keep_ground, reclassify_all=reclassify_all
        )
    suffix = path.suffix.lower()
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
        if suffix == ".label":
            write_kitti(scan, labels, path, overwrite=overwrite)
            return
        content = TABLES[suffix](scan, labels, tick)
        with replacing(path, ScanError, overwrite=overwrite) as stream:
            stream.write(content)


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
