"""What a scan's file holds: its fields, untouched, and what it says about them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from octoseg.frames.evidence import NotedFrame
from octoseg.frames.frame import Units
from octoseg.frames.local import POINTS_AT_ONCE, finite
from octoseg.scan import meshes
from octoseg.scan.colors import channel_fields, display_colors
from octoseg.scan.fields import Fields, coordinate

AXES = ("x", "y", "z")
PLY_PREFIX = "scalar_"  # CloudCompare loads such properties without asking
SAMPLE_SIZE = 50_000
NOISE_CLASSES = (7, 18)  # ASPRS's low and high noise


@dataclass(frozen=True, eq=False)
class StoredScan:
    fields: Fields  # a value a point for each of the file's fields, `AXES` among them
    count: int
    path: Path | None = None
    stated_units: Units | None = None  # what is not stated is inferred
    stated_up: str | None = None
    crs: str | None = None  # WKT
    classes: tuple[str, ...] = ()  # the class list, if Octoseg labelled this file
    own_fields: tuple[str, ...] = ()  # the fields that Octoseg wrote
    remarks: Mapping[str, Any] = field(default_factory=dict)  # what else it noted there
    dataset: str | None = None  # the public data set that this is a scene of
    no_data: Mapping[str, list[float]] = field(default_factory=dict)  # as the file declares it
    stamp: tuple[int, int] | None = None  # the file's size and time of change, when it was read
    faces: NDArray[Any] | None = None  # of a mesh: each one's vertices
    tiles: tuple[Self, ...] = ()  # the files that were opened as this one scene
    original: Any = None  # the format library's object, for writing everything else back
    noted_frame: NotedFrame | None = None  # what Octoseg noted in the file, which the file outranks
    sampled_from: int = 0  # the points of a file too large to hold, if these are a sample of it

    def __post_init__(self) -> None:
        if self.noted_frame and not (self.crs or self.stated_units or self.stated_up):
            object.__setattr__(self, "crs", self.noted_frame.crs)

    def __len__(self) -> int:
        return self.count

    def taken(self, indices: NDArray[Any]) -> Self:
        """A subset that finds a frame of its own, if it is asked for one."""
        original = self.original.subset(indices) if hasattr(self.original, "subset") else None
        fields = (
            {name: values[indices] for name, values in self.fields.items()}
            if original is None
            else original.fields
        )
        bare = replace(self, stamp=None, faces=None, tiles=(), sampled_from=0)
        return replace(bare, fields=fields, count=len(indices), original=original)

    @property
    def name(self) -> str:
        return describe_files(self.paths) if self.paths else "Generated scan"

    @property
    def paths(self) -> list[Path]:
        """The files that it was read from."""
        return [tile.path for tile in self.tiles or (self,) if tile.path]

    @cached_property
    def bounds(self) -> NDArray[np.float64]:
        """The lowest and highest finite coordinates, (2, 3), in the file's own units."""
        axes = [coordinate(self.fields, axis) for axis in AXES]
        ends: list[list[float]] = [[], [], []]
        for begin in range(0, self.count, POINTS_AT_ONCE):
            for found, (stored, scale, offset) in zip(ends, axes, strict=True):
                if len(values := finite(stored[begin : begin + POINTS_AT_ONCE])):
                    pair = values.min(), values.max()
                    found += [float(end) * float(scale) + offset for end in pair]
        return np.array([[end(found, default=0.0) for found in ends] for end in (min, max)])

    @cached_property
    def noise(self) -> NDArray[np.intp]:
        """The points that a LAS file, or a copy of one, withholds or classes as noise."""
        flag = self.find("withheld")
        classes = self.find("classification")
        is_noise = self.fields[flag] != 0 if flag else np.zeros(0, dtype=bool)
        if classes and (flag or self.find("returnnumber")):  # elsewhere, 7 may be a cabinet
            codes = self.fields[classes]
            is_listed = (codes == NOISE_CLASSES[0]) | (codes == NOISE_CLASSES[1])
            is_noise = is_noise | is_listed if flag else is_listed
        return np.flatnonzero(is_noise) if is_noise.ndim == 1 else np.zeros(0, np.intp)

    def find(self, name: str) -> str | None:
        """The field that goes by `name`, allowing for case and for CloudCompare's prefix."""
        if name in self.fields:
            return name
        return next((known for known in self.fields if plain_name(known) == name.lower()), None)

    @cached_property
    def color_fields(self) -> tuple[str, ...]:
        """Those of red, green and blue, if each has its own."""
        return channel_fields(self.find)

    @cached_property
    def colors(self) -> NDArray[np.uint8] | None:
        """(n, 3), or None where the file has no colour or only zeros."""
        return display_colors(self.fields, self.find)

    @cached_property
    def intensity(self) -> NDArray[Any] | None:
        """(n,), or None where the file has none or only one value."""
        name = self.find("intensity")
        values = self.fields[name] if name else None
        is_plain = values is not None and values.ndim == 1 and values.dtype != object
        return values if values is not None and is_plain and (values != values[0]).any() else None

    @cached_property
    def _triangles(self) -> NDArray[np.int32]:
        assert self.faces is not None
        return meshes.triangles_of(self.faces, self.count)

    def _file_sample(self, most: int) -> NDArray[np.float64]:
        """Finite points in the file's own coordinates, in random order."""
        is_sparse_mesh = self.faces is not None and self.count < most
        part = self if is_sparse_mesh else self.taken(random_choice(self.count, most))
        with np.errstate(all="ignore"):
            points = np.column_stack([part.fields[axis].astype(float) for axis in AXES])
            if is_sparse_mesh:
                filling = meshes.fill_faces(points, self._triangles, most=most).points
                points = np.random.default_rng(0).permutation(np.concatenate([points, filling]))
            elif len(part.noise) < len(part):
                points = np.delete(points, part.noise, axis=0)
            return finite_rows(points)


def describe_files(paths: Sequence[Path]) -> str:
    """The first file's name, and how many follow it."""
    return paths[0].name + (f" and {len(paths) - 1} more" if len(paths) > 1 else "")


def plain_name(name: str) -> str:
    return name.removeprefix(PLY_PREFIX).lower()


def random_choice(count: int, most: int = SAMPLE_SIZE) -> NDArray[np.int64]:
    return np.random.default_rng(0).choice(count, min(count, most), replace=False)


def finite_rows(points: NDArray[Any]) -> NDArray[Any]:
    """At least one."""
    points = points[(np.abs(points) < 1e15).all(axis=1)]
    return points if len(points) else np.zeros((1, 3), dtype=points.dtype)
