"""A tile's points on disk, with only what labelling needs, and quick to read by place.

Each chunk of the file is sorted into pages of points that lie together. So a block reads little
more than its own points, in whatever order the file has them.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.format import descr_to_dtype
from numpy.typing import NDArray

from octoseg.inventory.ground import asprs_codes
from octoseg.labels.instances import Floats
from octoseg.scan.colors import CHANNELS
from octoseg.scan.fields import Coordinate, coordinate
from octoseg.scan.scan import AXES, Scan
from octoseg.survey.scratch import Scratch

PAGES_A_SIDE = 16
PAGE = np.dtype([("chunk", "i8"), ("start", "i8"), ("stop", "i8"), ("bounds", "f8", (2, 3))])

type Points = NDArray[Any]  # as `as_points` makes them
type Columns = dict[str, NDArray[Any]]


def as_points(scan: Scan, start: int, with_appearance: bool) -> Points:
    """Of a chunk that begins at that point of its file. Coordinates stay as they are stored."""
    is_noise = np.zeros(len(scan), np.uint8)
    is_noise[scan.noise] = 1
    codes = asprs_codes(scan)
    columns = {axis: coordinate(scan.fields, axis).stored for axis in AXES}
    columns["row"] = np.arange(start, start + len(scan), dtype=np.int32)
    columns["classification"] = np.zeros_like(is_noise) if codes is None else codes.astype(np.uint8)
    columns["withheld"] = is_noise
    if with_appearance:
        colors = np.zeros((len(scan), 3), np.uint8) if scan.colors is None else scan.colors
        columns |= dict(zip(CHANNELS, colors.T, strict=True))
        intensity = np.zeros_like(is_noise) if scan.intensity is None else scan.intensity
        columns["intensity"] = intensity.astype(np.float32)
    points = np.empty(len(scan), [(name, v.dtype.newbyteorder("=")) for name, v in columns.items()])
    for name, values in columns.items():
        points[name] = values
    return points


def in_pages(points: Points, scan: Scan) -> tuple[Points, NDArray[Any]]:
    """The points of that chunk in their new order, and its pages."""
    start = int(points["row"][0])
    probes = points[:: len(points) // 1000 + 1]
    spans = [np.ptp(np.nan_to_num(probes[axis].astype(float))) for axis in AXES]
    page = np.zeros(len(points), np.uint8)
    for index in np.argsort(spans)[1:]:
        ordered = np.sort(probes[AXES[index]])
        edges = ordered[np.arange(1, PAGES_A_SIDE) * len(ordered) // PAGES_A_SIDE]
        page = page * PAGES_A_SIDE + edges.searchsorted(points[AXES[index]]).astype(np.uint8)
    points = points.take(page.argsort(kind="stable"))
    sizes = np.bincount(page)
    sizes = sizes[sizes > 0]
    starts = sizes.cumsum() - sizes
    pages = np.zeros(len(sizes), PAGE)
    pages["chunk"] = start
    pages["start"] = start + starts
    pages["stop"] = start + starts + sizes
    for index, axis in enumerate(AXES):
        stored, scale, offset = coordinate(scan.fields, axis)
        stored = points[axis]
        if stored.dtype.kind == "f":
            stored = np.where(np.isfinite(stored), stored, np.nan)
        ends = np.column_stack([end.reduceat(stored, starts) for end in (np.fmin, np.fmax)])
        pages["bounds"][:, :, index] = np.sort(ends.astype(float) * scale + offset)
    return points, pages


class Spool(NamedTuple):
    scratch: Scratch
    tile: int
    point_type: np.dtype[Any]
    scalings: list[tuple[float, float]]  # each axis's scale and offset
    pages: NDArray[Any]

    @classmethod
    def of(cls, scratch: Scratch, tile: int) -> "Spool":
        facts = scratch.facts(f"tile{tile}")
        point_type = descr_to_dtype(list(map(tuple, facts["point_type"])))
        with scratch.load(f"tile{tile}") as saved:
            return cls(scratch, tile, point_type, facts["scalings"], saved["pages"])

    def read(self, is_wanted: NDArray[np.bool_] | None = None) -> Iterator[tuple[int, Points]]:
        """Those pages, or all, a chunk at a time; with the number of that chunk's first point."""
        pages = self.pages if is_wanted is None else self.pages[is_wanted]
        starts, firsts = np.unique(pages["chunk"], return_index=True)
        for start, chunk in zip(starts.tolist(), np.split(pages, firsts[1:]), strict=False):
            runs = np.split(chunk, np.flatnonzero(chunk["start"][1:] != chunk["stop"][:-1]) + 1)
            parts = [self._rows(run["start"][0], run["stop"][-1]) for run in runs]
            yield start, joined(parts)

    def columns(self, points: Points) -> Columns:
        """The fields of a scan of them."""
        fields = {name: points[name] for name in self.point_type.names or () if name != "row"}
        return fields | {axis: self.values(points, axis) for axis in AXES}

    def values(self, points: Points, axis: str) -> Floats:
        scale, offset = self.scalings[AXES.index(axis)]
        stored = points[axis]
        return stored if stored.dtype.kind == "f" else stored * float(scale) + offset

    def in_file_order(self, axis: str) -> Iterator[Coordinate]:
        for start, points in self.read():
            stored = np.empty(len(points), self.point_type[axis])
            stored[points["row"] - start] = points[axis]
            yield Coordinate(stored, *self.scalings[AXES.index(axis)])

    def _rows(self, start: int, stop: int) -> Points:
        return self.scratch.rows(f"points{self.tile}", self.point_type, start, stop)


def joined(parts: list[NDArray[Any]]) -> NDArray[Any]:
    """Structured arrays of one type. NumPy would copy them field by field."""
    if len(parts) == 1:
        return parts[0]
    return np.concatenate([part.view(np.uint8) for part in parts]).view(parts[0].dtype)
