"""The ScanNet benchmark's format, in which masks may overlap."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from octoseg.errors import OverwriteError, ScanError
from octoseg.formats.datasets import scannet
from octoseg.labels.instances import Instances
from octoseg.safe_write import make_folder, replacing

MASK_FOLDER = "predicted_masks"


def write_benchmark(
    masks: Instances, classes: Sequence[str], point_count: int, path: Path, overwrite: bool
) -> int:
    """Write `<scene>.txt` and its masks, and count them. Only ScanNet's classes are written."""
    if not set(classes) & set(scannet.NYU40_IDS):
        raise ScanError(f"{path}: the model has none of ScanNet's classes")
    if not overwrite and path.is_file() and not _is_listing(path, point_count):
        raise OverwriteError(path, "it does not list masks of this scan")
    make_folder(path.parent / MASK_FOLDER)
    members = np.split(masks.points[masks.owners.argsort(kind="stable")], masks.sizes.cumsum()[:-1])
    lines: list[str] = []
    for semantic, confidence, points in zip(
        masks.classes, masks.confidences, members, strict=False
    ):
        if classes[semantic] in scannet.NYU40_IDS:
            # The listing separates its columns by spaces.
            name = f"{MASK_FOLDER}/{'_'.join(path.stem.split())}_{len(lines):03}.txt"
            text = np.tile(np.frombuffer(b"0\n", dtype=np.uint8), point_count)
            text[2 * points.astype(np.int64)] = ord("1")
            with replacing(path.parent / name, ScanError) as stream:
                stream.write(text.tobytes())
            lines.append(f"{name} {scannet.NYU40_IDS[classes[semantic]]} {confidence:.6f}\n")
    with replacing(path, ScanError) as stream:
        stream.write("".join(lines).encode())
    return len(lines)


def _is_listing(path: Path, point_count: int) -> bool:
    """The format has no place for a note, but each mask has a line for every point."""
    with path.open(errors="replace") as lines:
        masks = (path.parent / line.partition(" ")[0] for line in lines)
        return all(
            mask.parent.name == MASK_FOLDER
            and mask.is_file()
            and mask.stat().st_size == 2 * point_count
            for mask in masks
        )
