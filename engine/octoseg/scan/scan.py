"""A scan in memory: the file's own values, untouched, and what is derived from them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from octoseg.errors import ScanError
from octoseg.frames.evidence import Evidence, NotedFrame
from octoseg.frames.facets import nearest
from octoseg.frames.frame import Finding, Frame, Units, check_up
from octoseg.frames.local import LocalPoints, finite, local_points
from octoseg.frames.precision import rounding_step
from octoseg.scan import meshes
from octoseg.scan.colors import channel_fields, display_colors
from octoseg.scan.fields import Fields, coordinate

AXES = ("x", "y", "z")
PLY_PREFIX = "scalar_"  # CloudCompare loads such properties without asking
SAMPLE_SIZE = 50_000
NOISE_CLASSES = (7, 18)  # ASPRS's low and high noise
ROOM_DETAIL = 0.02  # metres


@dataclass(frozen=True, eq=False)
class Scan:
    fields: Fields  # a value a point for each of the file's fields, `AXES` among them
    count: int
    path: Path | None = None
    stated_units: Units | None = None  # what is not stated is inferred
    stated_up: str | None = None
    settled_frame: Frame | None = None  # overrides all else
    crs: str | None = None  # WKT
    classes: tuple[str, ...] = ()  # the class list, if Octoseg labelled this file
    own_fields: tuple[str, ...] = ()  # the fields that Octoseg wrote
    remarks: Mapping[str, Any] = field(default_factory=dict)  # what else it noted there
    dataset: str | None = None  # the public data set that this is a scene of
    no_data: Mapping[str, list[float]] = field(default_factory=dict)  # as the file declares it
    stamp: tuple[int, int] | None = None  # the file's size and time of change, when it was read
    faces: NDArray[Any] | None = None  # of a mesh: each one's vertices
    tiles: tuple["Scan", ...] = ()  # the files that were opened as this one scene
    original: Any = None  # the format library's object, for writing everything else back
    noted_frame: NotedFrame | None = None  # what Octoseg noted in the file, which the file outranks
    chosen_units: Units | None = None  # as given to `reframed`
    chosen_up: str | None = None

    def __post_init__(self) -> None:
        if self.noted_frame and not (self.crs or self.stated_units or self.stated_up):
            object.__setattr__(self, "crs", self.noted_frame.crs)

    @classmethod
    def of_points(cls, points: ArrayLike, **fields: NDArray[Any]) -> "Scan":
        """A scan of (n, 3) points in metres, z up, that come from no file."""
        array = np.asarray(points)
        if array.ndim != 2 or array.shape[1] != 3:
            raise ValueError(f"points must be (n, 3), not {array.shape}")
        columns = dict(zip(AXES, array.T, strict=True))
        return cls(columns | fields, len(array), settled_frame=Frame())

    def __len__(self) -> int:
        return self.count

    def subset(self, indices: NDArray[Any]) -> "Scan":
        """Some of the points, with all their fields. A mesh loses its faces."""
        return self.taken(indices).in_frame(self.frame)

    def taken(self, indices: NDArray[Any]) -> "Scan":
        """A subset that finds a frame of its own, if it is asked for one."""
        original = self.original.subset(indices) if hasattr(self.original, "subset") else None
        fields = (
            {name: values[indices] for name, values in self.fields.items()}
            if original is None
            else original.fields
        )
        bare = replace(self, stamp=None, faces=None, tiles=())
        return replace(bare, fields=fields, count=len(indices), original=original)

    def in_frame(self, frame: Frame) -> "Scan":
        return replace(self, settled_frame=frame)

    def in_stored_frame(self, stored: Sequence[Any]) -> "Scan":
        """From `Frame.to_json`. What the file states is read from the file again."""
        frame = Frame.from_json(stored)
        is_the_files = frame.basis == "stated" and (self.crs or self.stated_units)
        return self if is_the_files and self.frame.basis == "stated" else self.in_frame(frame)

    def reframed(self, unit: str | None = None, up: str | None = None) -> "Scan":
        """The same scan, understood in this unit or with this way up."""
        if unit is None and up is None:
            return self
        if up is not None:
            check_up(up)
        units = Units.named(unit) if unit else self.chosen_units
        return replace(self, settled_frame=None, chosen_units=units, chosen_up=up or self.chosen_up)

    @property
    def frame_doubt(self) -> str:
        """Why the frame is unclear and which option settles it; empty if it is clear."""
        if self.frame.basis != "unclear":
            return ""
        return self._finding.doubt or "it was never confirmed; give --unit and --up"

    def require_clear_frame(self) -> None:
        """Raises `ScanError` where labels would rest on a guess at the unit or the way up."""
        if self.frame_doubt:
            self.require_precision(ROOM_DETAIL)  # stripes have no shape to go by
            raise ScanError(f"{self.name}: its frame is unclear: {self.frame_doubt}")

    def require_precision(self, detail: float) -> None:
        """Raises `ScanError` if rounding to float32 has wiped out detail of so many metres."""
        if self.rounding_step > 0.8 * detail:
            raise ScanError(
                f"{self.name}: has lost its precision: its world coordinates were stored as "
                f"32-bit floats, which rounds them to {self.rounding_step:.2g} m; export it again "
                "from the original as LAS, LAZ or 64-bit doubles, or shifted to a local origin"
            )

    @cached_property
    def rounding_step(self) -> float:
        """Metres between the stripes that float32 has left the points in, or 0."""
        first = self.taken(np.arange(min(self.count, 1))).fields
        is_float32 = all(first[axis].dtype.str[1:] == "f4" for axis in AXES)
        return rounding_step(self._file_sample(1000), self.frame, self.count, is_float32)

    @property
    def name(self) -> str:
        return describe_files(self.paths) if self.paths else "Generated scan"

    @property
    def paths(self) -> list[Path]:
        """The files that it was read from."""
        return [tile.path for tile in self.tiles or (self,) if tile.path]

    @cached_property
    def frame(self) -> Frame:
        return self.settled_frame or self._finding.frame

    @property
    def units(self) -> Units:
        return self.frame.units

    @cached_property
    def bounds(self) -> NDArray[np.float64]:
        """The lowest and highest finite coordinates, (2, 3), in the file's own units."""
        corners = np.zeros((2, 3))
        for index, axis in enumerate(AXES):
            stored, scale, offset = coordinate(self.fields, axis)
            if len(values := finite(stored)):
                ends = (float(end) * float(scale) + offset for end in (values.min(), values.max()))
                corners[:, index] = sorted(ends)
        return corners

    @property
    def local_points(self) -> NDArray[np.float32]:
        """(n, 3) metres around the middle of the scan, z up. Far sites are set side by side."""
        return self._local.points

    @property
    def site_count(self) -> int:
        return self._local.site_count

    @property
    def strays(self) -> NDArray[np.intp]:
        """The points that lie far from all others, such as clouds and birds."""
        return self._local.strays

    @cached_property
    def ignored(self) -> NDArray[np.intp]:
        """Noise and strays, which get no label."""
        return np.concatenate([self.noise, self.strays])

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

    @cached_property
    def filling(self) -> meshes.Filling:
        """Local points on a mesh's larger faces. The engine and the view add them to the rest."""
        if self.faces is None:
            return meshes.Filling(np.empty((0, 3), np.float32), np.empty(0, np.int32))
        width = np.ptp(
            _core_box(_finite_rows(self.local_points[_random_choice(self.count)])), axis=0
        ).max()
        step = min(width / meshes.STEPS_ACROSS, meshes.LARGEST_STEP)
        return meshes.fill_faces(self.local_points, self._triangles, step=step)

    @cached_property
    def sample(self) -> NDArray[np.float32]:
        """Some of the local points that are finite and no noise, at random but always the same."""
        filling = self.filling.points
        chosen = _random_choice(self.count + len(filling))
        if 0 < len(self.ignored) < self.count:
            chosen = chosen[~np.isin(chosen, self.ignored)]
        is_vertex = chosen < self.count
        points = np.empty((len(chosen), 3), np.float32)
        points[is_vertex] = self.local_points[chosen[is_vertex]]
        points[~is_vertex] = filling[chosen[~is_vertex] - self.count]
        return _finite_rows(points)

    @cached_property
    def core_box(self) -> NDArray[np.float64]:
        """The corners, (2, 3), of the local points without their strays."""
        return _core_box(self.sample)

    @property
    def filled_count(self) -> int:
        return self.count + len(self.filling.points)

    @cached_property
    def spacing(self) -> float:
        """Typical metres between neighbouring points."""
        # On a surface, a point's fourth neighbour is about one mean spacing away.
        fourth = nearest(self.sample[:2000], self.sample, 5)[0][:, -1]
        return float(np.median(fourth)) * (len(self.sample) / max(self.filled_count, 1)) ** 0.5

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
    def _local(self) -> LocalPoints:
        axes = [coordinate(self.fields, axis) for axis in AXES]
        return local_points(axes, self.frame, self.crs, self.noise, is_mesh=self.faces is not None)

    @cached_property
    def _triangles(self) -> NDArray[np.int32]:
        assert self.faces is not None
        return meshes.triangles_of(self.faces, self.count)

    @cached_property
    def _finding(self) -> Finding:
        evidence = Evidence(
            units=self.stated_units,
            up=self.stated_up,
            crs=self.crs,
            noted=self.noted_frame,
            sample=self._file_sample,
            count=self.count,
        )
        return evidence.weigh(self.chosen_units, self.chosen_up)

    def _file_sample(self, most: int) -> NDArray[np.float64]:
        """Finite points in the file's own coordinates, in random order."""
        is_sparse_mesh = self.faces is not None and self.count < most
        part = self if is_sparse_mesh else self.taken(_random_choice(self.count, most))
        with np.errstate(all="ignore"):
            points = np.column_stack([part.fields[axis].astype(float) for axis in AXES])
            if is_sparse_mesh:
                filling = meshes.fill_faces(points, self._triangles, most=most).points
                points = np.random.default_rng(0).permutation(np.concatenate([points, filling]))
            elif len(part.noise) < len(part):
                points = np.delete(points, part.noise, axis=0)
            return _finite_rows(points)


LoadPreview = Callable[[Scan], None]


def describe_files(paths: Sequence[Path]) -> str:
    """The first file's name, and how many follow it."""
    return paths[0].name + (f" and {len(paths) - 1} more" if len(paths) > 1 else "")


def plain_name(name: str) -> str:
    return name.removeprefix(PLY_PREFIX).lower()


def _random_choice(count: int, most: int = SAMPLE_SIZE) -> NDArray[np.int64]:
    return np.random.default_rng(0).choice(count, min(count, most), replace=False)


def _finite_rows(points: NDArray[Any]) -> NDArray[Any]:
    """At least one."""
    points = points[(np.abs(points) < 1e15).all(axis=1)]
    return points if len(points) else np.zeros((1, 3), dtype=points.dtype)


def _core_box(points: NDArray[Any]) -> NDArray[np.float64]:
    return np.quantile(points, [0.002, 0.998], axis=0, method="nearest").astype(float)
