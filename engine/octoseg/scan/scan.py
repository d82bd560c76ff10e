"""A scan in memory: the file's own values, untouched, and what is derived from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from octoseg.scan.frame import Units, local_points

AXES = ("x", "y", "z")
CHANNELS = ("red", "green", "blue")
PLY_PREFIX = "scalar_"  # CloudCompare loads such properties without asking
SAMPLE_SIZE = 50_000
Fields = Mapping[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Scan:
    fields: Fields  # a value a point for each of the file's fields, `AXES` among them
    count: int
    path: Path | None = None
    units: Units = Units()  # noqa: RUF009
    crs: str | None = None  # WKT
    classes: tuple[str, ...] = ()  # the class list, if Octoseg labelled this file
    own_fields: tuple[str, ...] = ()  # the fields that Octoseg wrote
    dataset: str | None = None  # the public data set that this is a scene of
    no_data: Mapping[str, list[float]] = field(default_factory=dict)  # as the file declares it
    stamp: tuple[int, int] | None = None  # the file's size and time of change, when it was read
    original: Any = None  # the format library's object, for writing everything else back

    @classmethod
    def of_points(cls, points: ArrayLike, **fields: NDArray[Any]) -> "Scan":
        """A scan of (n, 3) points in metres, z up, that come from no file."""
        array = np.asarray(points)
        if array.ndim != 2 or array.shape[1] != 3:
            raise ValueError(f"points must be (n, 3), not {array.shape}")
        return cls({**dict(zip(AXES, array.T, strict=True)), **fields}, len(array))

    def __len__(self) -> int:
        return self.count

    def subset(self, indices: NDArray[Any]) -> "Scan":
        """Some of the points, with all their fields. A mesh loses its faces."""
        if hasattr(self.original, "subset"):
            return replace(self.original.subset(self, indices), stamp=None)
        fields = {name: values[indices] for name, values in self.fields.items()}
        return replace(self, fields=fields, count=len(indices), stamp=None, original=None)

    @property
    def name(self) -> str:
        return self.path.name if self.path else "Generated scan"

    @cached_property
    def bounds(self) -> NDArray[np.float64]:
        """The lowest and highest finite coordinates, (2, 3), in the file's own units."""
        corners = np.zeros((2, 3))
        for index, axis in enumerate(AXES):
            values = self.fields[axis]
            values = values[np.isfinite(values)]
            if len(values):
                corners[:, index] = values.min(), values.max()
        return corners

    @cached_property
    def local_points(self) -> NDArray[np.float32]:
        """(n, 3) metres around the middle of the scan."""
        return local_points((self.fields[axis] for axis in AXES), self.count, self.units)

    @cached_property
    def sample(self) -> NDArray[np.float32]:
        """Some of the finite local points, at random but always the same."""
        chosen = np.random.default_rng(0).choice(
            self.count, min(self.count, SAMPLE_SIZE), replace=False
        )
        points = self.local_points[chosen]
        points = points[np.isfinite(points).all(axis=1)]
        return points if len(points) else np.zeros((1, 3), dtype=np.float32)

    @cached_property
    def core_box(self) -> NDArray[np.float64]:
        """The corners, (2, 3), of the local points without their strays."""
        return np.quantile(self.sample, [0.002, 0.998], axis=0, method="nearest").astype(float)

    @cached_property
    def spacing(self) -> float:
        """Typical metres between neighbouring points."""
        from scipy.spatial import KDTree

        # On a surface, a point's fourth neighbour is about one mean spacing away.
        fourth = KDTree(self.sample).query(self.sample[:2000], k=[min(5, len(self.sample))])[0]
        return float(np.median(fourth)) * (len(self.sample) / max(self.count, 1)) ** 0.5

    def find(self, name: str) -> str | None:
        """The field that goes by `name`, allowing for case and for CloudCompare's prefix."""
        if name in self.fields:
            return name
        return next((own for own in self.fields if plain_name(own) == name.lower()), None)

    @cached_property
    def color_fields(self) -> tuple[str, ...]:
        for names in (CHANNELS, [f"diffuse_{name}" for name in CHANNELS], "rgb"):
            found = tuple(own for name in names if (own := self.find(name)))
            if len(found) == 3:
                return found
        return ()

    @cached_property
    def colors(self) -> NDArray[np.uint8] | None:
        """(n, 3), or None where the file has no colour or only zeros."""
        channels = [np.nan_to_num(self.fields[name]) for name in self.color_fields]
        brightest = max((float(channel.max()) for channel in channels), default=0)
        if brightest <= 0:
            return None
        is_fraction = channels[0].dtype.kind == "f" and brightest <= 1
        scale = 255 if is_fraction else 1 if brightest <= 255 else 1 / 256
        return np.stack(
            [(c * np.float32(scale)).clip(0, 255).astype(np.uint8) for c in channels], axis=1
        )

    @cached_property
    def intensity(self) -> NDArray[Any] | None:
        """(n,), or None where the file has none or only one value."""
        name = self.find("intensity")
        values = self.fields[name] if name else None
        return (
            values
            if values is not None and values.ndim == 1 and (values != values[0]).any()
            else None
        )


def plain_name(name: str) -> str:
    return name.removeprefix(PLY_PREFIX).lower()
