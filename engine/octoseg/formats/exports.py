"""Every way to get labels out."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from octoseg.errors import ScanError
from octoseg.formats import arrays, asprs, inventory
from octoseg.formats.files import check_destination, write
from octoseg.formats.folders import SUFFIXES
from octoseg.labels.indices import grouped
from octoseg.labels.labels import Labels
from octoseg.progress import Tick, no_tick
from octoseg.safe_write import new_folder, replacing
from octoseg.scan.scan import Scan

FILE_SUFFIXES = (*SUFFIXES, ".label", ".csv", ".geojson")
LAYOUTS = ("pointcept", "instances")  # the exports that are folders


def export(
    scan: Scan,
    labels: Labels,
    path: str | os.PathLike[str],
    layout: str | None = None,
    classification: Mapping[str, int] | None = None,
    keep_ground: bool = False,
    tick: Tick = no_tick,
) -> None:
    """A file whose suffix names its format, or with `layout` a new folder. A scene of several
    tiles may also go to a folder, as a file for each.

    `classification` maps class names to ASPRS codes, which are otherwise left as they are;
    `keep_ground` spares the points that already have the code for ground.
    """
    path = Path(path)
    if classification is not None:
        scan = asprs.classified(scan, labels, classification, keep_ground)
    if layout is not None:
        if layout not in LAYOUTS:
            raise ScanError(f"unknown layout {layout!r}; choose from {', '.join(LAYOUTS)}")
        with new_folder(path) as folder:
            arrays.write_pointcept(scan, labels, folder) if layout == "pointcept" else _write_each(
                scan, labels, folder, tick
            )
        return
    suffix = path.suffix.lower()
    if suffix in SUFFIXES or (scan.tiles and suffix not in FILE_SUFFIXES):
        write(scan, labels, path, tick=tick)
        return
    check_destination(path, scan.paths, FILE_SUFFIXES)
    if suffix == ".label":
        arrays.write_kitti(scan, labels, path)
    else:
        content = (inventory.as_csv if suffix == ".csv" else inventory.as_geojson)(
            scan, labels, tick
        )
        with replacing(path, ScanError) as stream:
            stream.write(content)


def _write_each(scan: Scan, labels: Labels, folder: Path, tick: Tick) -> None:
    suffix = (
        scan.path.suffix.lower() if scan.path and scan.path.suffix.lower() in SUFFIXES else ".ply"
    )
    members = grouped(labels.instance, np.arange(len(scan), dtype=np.int32))
    for index, instance in enumerate(labels.instances):
        tick(index / len(members))
        name, own = (
            re.sub(r"[^\w-]+", "_", labels.classes[instance.semantic])[:40],
            members[instance.id],
        )
        write(scan.subset(own), labels.subset(own), folder / f"{name}_{instance.id}{suffix}")
