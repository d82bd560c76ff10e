"""STPLS3D's synthetic instance set: `<n>_points_GTv3.txt`, with x,y,z,r,g,b,class,instance rows."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from octoseg.formats.datasets.common import coloured_points, labelled_scan, read_table
from octoseg.scan.scan import Scan

CLASSES = (
    "ground", "building", "low vegetation", "medium vegetation", "high vegetation", "vehicle",
    "truck", "aircraft", "military vehicle", "bike", "motorcycle", "light pole", "street sign",
    "clutter", "fence",
)  # fmt: skip
FOLDER = "Synthetic_v3_InstanceSegmentation"
TRAINING_TILE = 50.0  # metres
VALIDATION_TILE = 250.0  # metres
MIN_TILE_POINTS = 10_000


def scene_name(scene: Path) -> str:
    return scene.stem


def is_scene(path: Path) -> bool:
    is_named_so = re.fullmatch(r"\d+_.*\.txt", path.name) and (
        "_points" in path.name or path.parent.name == FOLDER
    )
    return bool(is_named_so) and path.is_file()


def scenes(folder: Path) -> list[Path]:
    return sorted(filter(is_scene, [*folder.iterdir(), *folder.glob(f"{FOLDER}/*")]))


def is_held_out(scene: Path) -> bool:
    return int(scene.name.partition("_")[0]) % 5 == 0


def read_scene(scene: Path) -> Scan:
    table = read_table(scene, 8, ",")
    semantic = (table[:, 6] + 1).astype(np.int32)
    semantic[(semantic < 1) | (semantic > len(CLASSES))] = 0
    is_member = (semantic > 1) & (table[:, 7] >= 0)
    instance = np.zeros_like(semantic)
    instance[is_member] = 1 + np.unique(table[is_member, 7], return_inverse=True)[1]
    return labelled_scan("stpls3d", scene, coloured_points(table), CLASSES, semantic, instance)


def tiles(scan: Scan, side: float) -> Iterator[Scan]:
    """The squares, from the scene's lowest corner, that hold enough points."""
    column, row = ((scan.fields[axis] - scan.fields[axis].min()) // side for axis in "xy")
    tile = column * (row.max() + 1) + row
    order = tile.argsort(kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(tile[order])) + 1):
        if len(members) > MIN_TILE_POINTS:
            yield scan.subset(members)
