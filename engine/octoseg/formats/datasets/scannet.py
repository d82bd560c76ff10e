"""ScanNet v2: `scans/<id>/`, with a mesh, its labels, its segments and their groups."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from octoseg.errors import ScanError
from octoseg.formats.datasets.common import labelled_scan
from octoseg.scan.scan import Scan

NYU40_IDS = {
    "wall": 1, "floor": 2, "cabinet": 3, "bed": 4, "chair": 5, "sofa": 6, "table": 7, "door": 8,
    "window": 9, "bookshelf": 10, "picture": 11, "counter": 12, "desk": 14, "curtain": 16,
    "refrigerator": 24, "shower curtain": 28, "toilet": 33, "sink": 34, "bathtub": 36,
    "otherfurniture": 39,
}  # fmt: skip
CLASSES = tuple(NYU40_IDS)
SURFACES = 2  # walls and floors have no instances
VALIDATION_LIST = "scannetv2_val.txt"


def _file(scene: Path, ending: str) -> Path:
    return scene / f"{scene_name(scene)}{ending}"


def scene_name(scene: Path) -> str:
    return scene.resolve().name


def is_scene(path: Path) -> bool:
    return _file(path, "_vh_clean_2.ply").is_file()


def scenes(folder: Path) -> list[Path]:
    return sorted(
        filter(is_scene, (folder / "scans" if (folder / "scans").is_dir() else folder).iterdir())
    )


def is_held_out(scene: Path) -> bool:
    listings = (folder / VALIDATION_LIST for folder in scene.absolute().parents[:2])
    return any(
        listing.is_file() and scene.name in listing.read_text().split() for listing in listings
    )


def read_scene(scene: Path) -> Scan:
    from octoseg.formats.ply_reader import read_ply

    mesh = read_ply(_file(scene, "_vh_clean_2.ply"), only_vertices=True)
    labels = _file(scene, "_vh_clean_2.labels.ply")
    if not labels.exists():  # the test scenes
        return replace(mesh, path=scene.absolute(), dataset="scannet")
    try:
        nyu40 = read_ply(labels, only_vertices=True).fields["label"]
        segments = np.array(
            json.loads(_file(scene, "_vh_clean_2.0.010000.segs.json").read_bytes())["segIndices"]
        )
        groups = [
            group["segments"]
            for group in json.loads(_file(scene, ".aggregation.json").read_bytes())["segGroups"]
        ]
    except (ValueError, KeyError, TypeError) as error:
        raise ScanError(f"its labels are damaged ({error!r})") from error
    if not len(mesh) == len(nyu40) == len(segments):
        raise ScanError("its mesh, labels and segments differ in their number of vertices")

    semantic, instance = np.zeros((2, len(mesh)), dtype=np.int32)
    for number, code in enumerate(NYU40_IDS.values(), start=1):
        semantic[nyu40 == code] = number
    # One scene lists its groups twice; the repeats just take over from the first.
    for number, members in enumerate(groups, start=1):
        instance[np.isin(segments, members)] = number
    return labelled_scan(
        "scannet", scene, dict(mesh.fields), CLASSES, semantic, instance * (semantic > SURFACES)
    )
