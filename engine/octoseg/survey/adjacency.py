"""Which files are tiles of one survey, going by their LAS headers."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from octoseg.errors import ScanError
from octoseg.frames.earth import is_same_crs

# Each is a share of a tile's side.
MAX_GAP = 0.02
MAX_OVERLAP = 0.02  # without a CRS, where rooms around their own origins may overlap by chance
MAX_BUFFER = 0.3


class Extent(NamedTuple):
    """In plan, in the file's coordinates."""

    low: tuple[float, float]
    high: tuple[float, float]
    crs: str | None


Neighbours = dict[Path, Extent]
Survey = dict[Path, Neighbours]  # by tile


def surveys_among(paths: Sequence[Path]) -> list[Survey]:
    """A scan that lies over another, as of another year or in its own frame, is in none."""
    extents = {path: extent for path in paths if (extent := _extent_of(path))}
    if len(extents) < 2:
        return []
    tiles = list(extents)
    low = np.array([extent.low for extent in extents.values()])
    high = np.array([extent.high for extent in extents.values()])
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
        allowed = (MAX_BUFFER if extent.crs else MAX_OVERLAP) * np.minimum(sides, sides[index])
        if not (shared[near] > allowed[near]).all(axis=1).any():
            touching[path] = [tiles[other] for other in near]
    return _connected(
        {
            path: {other: extents[other] for other in near if other in touching}
            for path, near in touching.items()
        }
    )


def _extent_of(path: Path) -> Extent | None:
    if path.suffix.lower() in (".las", ".laz"):
        from octoseg.formats.las_crs import read_crs  # other formats need not wait for laspy
        from octoseg.formats.las_reader import read_las_header

        with suppress(ScanError, OSError):  # its own task will name the cause
            header = read_las_header(path)
            low = header.mins[:2]
            high = header.maxs[:2]
            if np.isfinite([low, high]).all() and (high > low).all():
                return Extent(tuple(low), tuple(high), crs=read_crs(header).get("crs"))
    return None


def _agree(first: str | None, second: str | None) -> bool:
    return first == second or bool(first and second and is_same_crs(first, second))


def _connected(neighbours: Survey) -> list[Survey]:
    surveys = []
    seen = set()
    for first in sorted(neighbours):
        if first in seen or not neighbours[first]:
            continue
        members = [first]
        seen.add(first)
        for member in members:
            found = neighbours[member].keys() - seen
            members += found
            seen |= found
        surveys.append({path: neighbours[path] for path in sorted(members)})
    return surveys
