"""Where each format's data sets keep a scan's files."""

from pathlib import Path

import numpy as np

from octoseg.collection.boxes import boxes_as_csv
from octoseg.formats import kitti, pointcept, side_files
from octoseg.formats.files import write
from octoseg.labels.labels import Labels
from octoseg.safe_write import make_folder
from octoseg.scan.scan import AXES, Scan

LAYOUTS = ("pointcept", "kitti", "laz", "las", "ply")
TRAIN = "train"
VALIDATION = "val"
# SemanticKITTI's loaders know its sequences by number, and validate on 08.
SEQUENCES = {"": "00", TRAIN: "00", VALIDATION: "08"}


def write_member(
    scan: Scan, labels: Labels, folder: Path, *, name: str, layout: str, split: str
) -> None:
    """`split` is empty where there is none."""
    if layout == "pointcept":
        home = folder / split / name
        make_folder(home)
        pointcept.write_pointcept(scan, labels, home)
        points = side_files.float32_points(scan)
        numbers, ids, _ = pointcept.numbering_of(scan).encode(labels)
        boxes = home / "boxes.csv"
    elif layout == "kitti":
        home = folder / "sequences" / SEQUENCES[split]
        packed, rows, _ = kitti.encoded(scan, labels)
        for part, suffix, values in (
            (kitti.LABELS_FOLDER, ".label", packed),
            (kitti.POINTS_FOLDER, ".bin", rows),
        ):  # and no side files, since that data set's tools take every file for a scan's
            make_folder(home / part)
            values.tofile(home / part / f"{name}{suffix}")
        points = side_files.float32_points(scan)
        numbers = packed & kitti.MAX_NUMBER
        ids = packed >> 16
        boxes = home / "boxes" / f"{name}.csv"
    else:
        make_folder(folder / split)
        write(scan, labels, folder / split / f"{name}.{layout}")
        points = np.column_stack([scan.fields[axis] for axis in AXES])
        numbers = labels.as_stored()["semantic"]
        ids = labels.instance
        boxes = folder / "boxes" / f"{name}.csv"
    make_folder(boxes.parent)
    boxes.write_bytes(boxes_as_csv(scan, labels, points=points, numbers=numbers, ids=ids))
