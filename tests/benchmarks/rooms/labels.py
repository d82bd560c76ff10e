"""The check rooms: real scans, and the labels that this folder keeps for them.

NAME.npz holds `instance` for each point, `classes` for each instance, and `checksum`. The points
are listed cell by cell, in which order the labels compress ten times better than in the scan's.
"""

import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

import octoseg

FOLDER = Path(__file__).parent
NAMES = tuple(sorted(path.stem for path in FOLDER.glob("*.npz")))
BACKGROUND = 0  # floors, walls and ceilings
VOID = -1  # could not be made out
UNKNOWN = "unknown"  # the class of an object whose outline is clear, but not its kind
SPACING = 0.02  # metres between the scored points, about that of ScanNet's


@dataclass(frozen=True, eq=False)
class Room:
    name: str
    scan: octoseg.Scan  # points and colour only, so that no label reaches a model
    instance: np.ndarray  # (points,): from 1, or BACKGROUND or VOID
    classes: tuple[str, ...]  # of instance 1, 2, ...

    @cached_property
    def scored(self):
        """The indices of one point a voxel, so that sizes do not depend on the scan's density."""
        points = self.scan.local_points
        voxels = ((points - points.min(axis=0)) / SPACING).astype(np.int64)
        keys = np.ravel_multi_index(voxels.T, voxels.max(axis=0) + 1)
        return np.unique(keys, return_index=True)[1]

    def transformed(self, matrix):
        """The scan, with its points multiplied by a matrix from the right."""
        return _bare_scan(self.scan.local_points @ matrix, self.scan, kept=slice(None))

    def subset(self, kept):
        scan = _bare_scan(self.scan.local_points, self.scan, kept=kept)
        return replace(self, scan=scan, instance=self.instance[kept])


def load_rooms(scans, names=NAMES, folder=FOLDER):
    """`scans` is the folder that holds `indoor/`."""
    return [load_room(scan_path(scans, name), folder=folder) for name in names]


def scan_path(scans, name):
    return Path(scans) / "indoor" / f"{name}.{'ply' if name == 'laser_room' else 'laz'}"


def load_room(path, folder=FOLDER):
    scan = octoseg.read(path)
    order = _cell_order(scan)
    with np.load(folder / f"{path.stem}.npz") as stored:
        if len(stored["instance"]) != len(scan) or stored["checksum"] != _checksum(order):
            raise ValueError(f"{path}: its points are not those that were labelled")
        instance = np.empty(len(scan), dtype=np.int32)
        instance[order] = stored["instance"]
        classes = tuple(stored["classes"].tolist())
    bare = _bare_scan(scan.local_points, scan, kept=slice(None))
    return Room(name=path.stem, scan=bare, instance=instance, classes=classes)


def save_room(path, instance, classes, folder=FOLDER):
    """Keeps labels for the scan at `path`."""
    order = _cell_order(octoseg.read(path))
    np.savez_compressed(
        folder / f"{path.stem}.npz",
        instance=instance[order].astype(np.int16),
        classes=np.array(classes),
        checksum=_checksum(order),
    )


def _bare_scan(points, scan, kept):
    colours = {
        name: scan.fields[name][kept] for name in ("red", "green", "blue") if scan.find(name)
    }
    return octoseg.Scan.of_points(points[kept], **colours)


def _cell_order(scan):
    # Cells of 10 cm, with their borders between the whole millimetres that the files hold.
    return np.lexsort([np.floor(scan.fields[axis].astype(float) * 10 + 0.005) for axis in "xyz"])


def _checksum(order):
    return zlib.crc32(order.astype("<i4").tobytes())
