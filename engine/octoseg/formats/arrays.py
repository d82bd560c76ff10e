"""Labelled points as the bare arrays that Pointcept and SemanticKITTI use.

Both hold float32, so the points are local metres. A small JSON file keeps the class names.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import ScanError
from octoseg.formats.note import read_note, write_note
from octoseg.labels.labels import UNLABELLED, Labels, labelled
from octoseg.safe_write import replacing
from octoseg.scan.colors import CHANNELS
from octoseg.scan.scan import Scan

POINTS_FILE, NOTE_FILE = "coord.npy", "octoseg.json"
MAX_KITTI_ID = 2**16 - 1


def write_pointcept(scan: Scan, labels: Labels, folder: Path) -> None:
    """Classes and instances count from 0 there, and -1 is none."""
    colors = np.zeros((len(scan), 3), np.uint8) if scan.colors is None else scan.colors
    columns: dict[str, Any] = {"coord": scan.local_points, "color": colors, **labels.as_fields()}
    columns["segment"], columns["instance"] = columns.pop("semantic") - 1, columns["instance"] - 1
    for name, values in columns.items():
        np.save(folder / f"{name}.npy", values)
    (folder / NOTE_FILE).write_text(write_note(labels))


def is_pointcept(path: Path) -> bool:
    return path.name == POINTS_FILE or (path / POINTS_FILE).is_file()


def read_pointcept(path: Path) -> Scan:
    folder = path if path.is_dir() else path.parent
    names = ("coord", "color", "segment", "instance", "confidence", "reviewed")
    try:
        found = {
            name: np.load(folder / f"{name}.npy", allow_pickle=False)
            for name in names
            if (folder / f"{name}.npy").exists()
        }
        points = found.pop("coord").reshape(-1, 3)
        fields = (
            dict(zip(CHANNELS, found.pop("color").reshape(len(points), 3).T, strict=True))
            if "color" in found
            else {}
        )
        found = {name: values.reshape(len(points)) for name, values in found.items()}
    except (ValueError, EOFError) as error:
        raise ScanError(f"its arrays are damaged, or differ in length ({error})") from error
    semantic, instance = (
        np.maximum(found.pop(name, np.full(len(points), -1)).astype(np.int32) + 1, 0)
        for name in ("segment", "instance")
    )
    return _as_scan(folder, points, fields, semantic, instance, folder / NOTE_FILE, found)


def write_kitti(scan: Scan, labels: Labels, path: Path) -> None:
    """`.label`, with the points beside it as `.bin`."""
    if (largest := int(labels.instance.max())) > MAX_KITTI_ID:
        raise ScanError(
            f"{path}: this format holds instance ids up to {MAX_KITTI_ID:,}, not {largest:,}"
        )
    points, note = path.with_suffix(".bin"), _kitti_note(path)
    if points.exists() and not note.exists():
        raise ScanError(
            f"{points}: would be replaced, and Octoseg did not write it; choose another name"
        )
    intensity = (
        np.zeros(len(scan))
        if scan.intensity is None
        else scan.intensity / np.nanmax(scan.intensity)
    )
    with (
        replacing(path, ScanError) as first,
        replacing(points, ScanError) as second,
        replacing(note, ScanError) as third,
    ):
        first.write((labels.instance.astype("<u4") << 16 | labels.semantic.astype("<u4")).tobytes())
        second.write(np.column_stack([scan.local_points, intensity]).astype("<f4").tobytes())
        third.write(write_note(labels).encode())


def read_kitti(path: Path) -> Scan:
    """The points are beside the labels, or in `velodyne` as in the data set."""
    beside = path.with_suffix(".bin")
    in_data_set = path.absolute().parents[1] / "velodyne" / beside.name
    packed, table = (
        np.fromfile(path, "<u4"),
        np.fromfile(in_data_set if in_data_set.exists() else beside, "<f4"),
    )
    if len(table) != 4 * len(packed):
        raise ScanError(f"has {len(packed):,} labels for {len(table) // 4:,} points")
    table = table.reshape(-1, 4)
    return _as_scan(
        path,
        table[:, :3],
        {"intensity": table[:, 3]},
        packed & 0xFFFF,
        packed >> 16,
        _kitti_note(path),
        {},
    )


def _kitti_note(path: Path) -> Path:
    return path.with_name(f"{path.name}.json")


def _as_scan(
    path: Path,
    points: NDArray[Any],
    fields: dict[str, Any],
    semantic: NDArray[Any],
    instance: NDArray[Any],
    note: Path,
    more: dict[str, Any],
) -> Scan:
    classes = read_note(note.read_bytes(), ()).get("classes") if note.exists() else None
    if not classes:
        codes, semantic = np.unique(np.append(semantic, 0), return_inverse=True)
        classes, semantic = (UNLABELLED, *(f"class {code}" for code in codes[1:])), semantic[:-1]
    labels = Labels(
        instance,
        semantic,
        more.get("confidence", np.ones(len(points))),
        classes,
        reviewed=more.get("reviewed"),
    )
    return labelled(replace(Scan.of_points(points, **fields), path=path.absolute()), labels)
