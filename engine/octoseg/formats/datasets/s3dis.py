"""S3DIS v1.2: `Area_n/<room>/`, with the room's points and a file for each instance."""

from pathlib import Path

import numpy as np

from octoseg.formats.datasets.common import coloured_points, labelled_scan, read_table
from octoseg.scan.scan import Scan

CLASSES = (
    "ceiling", "floor", "wall", "beam", "column", "window", "door", "chair", "table", "bookcase",
    "sofa", "board", "clutter",
)  # fmt: skip
HELD_OUT_AREA = "Area_5"


def scene_name(scene: Path) -> str:
    return "_".join(scene.resolve().parts[-2:])


def is_scene(path: Path) -> bool:
    return (path / "Annotations").is_dir() and (path / f"{path.resolve().name}.txt").is_file()


def scenes(folder: Path) -> list[Path]:
    return sorted(filter(is_scene, [*folder.iterdir(), *folder.glob("Area_*/*")]))


def is_held_out(scene: Path) -> bool:
    return scene.parent.name == HELD_OUT_AREA


def read_scene(scene: Path) -> Scan:
    from scipy.spatial import KDTree

    room = read_table(scene / f"{scene.resolve().name}.txt", 6)
    tree = KDTree(room[:, :3], balanced_tree=False)
    semantic, instance = np.zeros((2, len(room)), dtype=np.int32)
    for number, path in enumerate(sorted((scene / "Annotations").glob("[!.]*.txt")), start=1):
        name = path.stem.partition("_")[0]
        members = tree.query(read_table(path, 6)[:, :3])[1] if len(room) else []
        semantic[members] = 1 + CLASSES.index(name if name in CLASSES else "clutter")
        instance[members] = number
    return labelled_scan("s3dis", scene, coloured_points(room), CLASSES, semantic, instance)
