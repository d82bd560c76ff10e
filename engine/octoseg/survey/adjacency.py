"""Which files are tiles of one survey, going by their boxes in plan."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from octoseg.errors import ScanError
from octoseg.formats.folders import SUFFIXES
from octoseg.formats.streaming import read_in_chunks, streamable_count
from octoseg.frames.earth import is_same_crs
from octoseg.frames.frame import GEOCENTRIC, Frame
from octoseg.inventory.scene import lies_over, plan_axes
from octoseg.labels.instances import Floats

MAX_GAP = 0.02  # as a share of a tile's side


class Extent(NamedTuple):
    bounds: Floats  # (2, 3), in the file's coordinates
    crs: str | None


def surveys_among(paths: Sequence[Path], up: str | None = None) -> list[list[Path]]:
    """A scan that lies over another, as of another year or in its own frame, is in none."""
    axes = plan_axes(Frame(up=up if up and up != GEOCENTRIC else "z"), np.zeros(3))
    extents = {
        path: extent
        for path in (paths if len(paths) > 1 else ())
        if (extent := _extent_of(path)) and (np.diff(extent.bounds[:, axes], axis=0) > 0).all()
    }
    if len(extents) < 2:
        return []
    tiles = list(extents)
    boxes = np.array([extent.bounds[:, axes] for extent in extents.values()])
    low, high = boxes.swapaxes(0, 1)
    sides = high - low
    touching: dict[Path, list[Path]] = {}
    for index, (path, extent) in enumerate(extents.items()):
        shared = np.minimum(high, high[index]) - np.maximum(low, low[index])
        widest_gap = MAX_GAP * np.maximum(sides, sides[index]).max(axis=1, keepdims=True)
        near = [
            other
            for other in np.flatnonzero((shared >= -widest_gap).all(axis=1))
            if other != index and _agree(extent.crs, extents[tiles[other]].crs)
        ]
        if not lies_over(boxes, index, has_crs=bool(extent.crs))[near].any():
            touching[path] = [tiles[other] for other in near]
    return _connected({path: set(near) & touching.keys() for path, near in touching.items()})


def _extent_of(path: Path) -> Extent | None:
    """A LAS header has it. A PLY file must be read through."""
    if path.suffix.lower() not in SUFFIXES:
        return None
    with suppress(ScanError, OSError):  # its own task will name the cause
        if path.suffix.lower() == ".ply":
            if not streamable_count(path):
                return None
            scans = (chunk.scan_of(chunk.rows) for chunk in read_in_chunks(path))
            corners, systems = zip(*((scan.bounds, scan.crs) for scan in scans), strict=True)
            return Extent(box_around(np.concatenate(corners)), systems[0])
        from octoseg.formats.las_crs import read_crs  # other formats need not wait for laspy
        from octoseg.formats.las_reader import read_las_header

        header = read_las_header(path)
        bounds = np.array([header.mins, header.maxs])
        if np.isfinite(bounds).all():
            return Extent(bounds, crs=read_crs(header).get("crs"))
    return None


def box_around(corners: Floats) -> Floats:
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def _agree(first: str | None, second: str | None) -> bool:
    return first == second or bool(first and second and is_same_crs(first, second))


def _connected(neighbours: dict[Path, set[Path]]) -> list[list[Path]]:
    surveys = []
    seen = set()
    for first in sorted(neighbours):
        if first in seen or not neighbours[first]:
            continue
        members = [first]
        seen.add(first)
        for member in members:
            found = neighbours[member] - seen
            members += found
            seen |= found
        surveys.append(sorted(members))
    return surveys
