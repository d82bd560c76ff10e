"""The points of many objects as one array, and the smallest rectangle around each."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.labels.instances import Floats, Ints

type Shapes = NDArray[Any]  # of shapely's geometries


class Objects:
    """Each object's points follow one another, so that all are measured in a few array steps."""

    def __init__(self, points: Floats, counts: Ints) -> None:
        self.points = points  # (n, 3) local points
        self.counts = counts  # each at least 1
        self.starts = counts.cumsum() - counts

    def __len__(self) -> int:
        return len(self.counts)

    def points_of(self, index: int) -> Floats:
        return self.points[self.starts[index] : self.starts[index] + self.counts[index]]

    def for_points(self, values: NDArray[Any]) -> NDArray[Any]:
        """From a value an object to a value a point."""
        return values.repeat(self.counts, axis=0)

    def subset(self, is_chosen: NDArray[np.bool_]) -> "Objects":
        if is_chosen.all():
            return self
        points = self.points.compress(self.for_points(is_chosen), axis=0)
        return Objects(points, self.counts[is_chosen])

    @cached_property
    def hulls(self) -> Shapes:
        import shapely

        # As lines, which need no Python object for each point, but at least two points.
        plan = self.points[:, :2]
        is_alone = self.counts == 1
        plan = plan.repeat(1 + self.for_points(is_alone), axis=0) if is_alone.any() else plan
        offsets = np.append(0, (self.counts + is_alone).cumsum())
        lines = shapely.from_ragged_array(
            shapely.GeometryType.LINESTRING, plan.astype(float), (offsets,)
        )
        return shapely.convex_hull(lines)


class Boxes(NamedTuple):
    """A rectangle for each object, in plan."""

    centres: Floats  # (n, 2)
    directions: Floats  # (n, 2), of the longer side
    sizes: Floats  # (n, 2): the length and the width

    @classmethod
    def around(cls, hulls: Shapes) -> "Boxes":
        import shapely

        rectangles = shapely.oriented_envelope(hulls)
        corners, owners = shapely.get_coordinates(rectangles, return_index=True)
        counts = np.bincount(owners)
        # The rectangle of points in a line has two corners, and that of one point has one.
        steps = np.minimum(np.arange(3), counts[:, None] - 1)
        corners = corners[(counts.cumsum() - counts)[:, None] + steps]
        sides = np.diff(corners, axis=1)
        sizes = np.linalg.norm(sides, axis=2)
        longer = sides[np.arange(len(sides)), sizes.argmax(axis=1)]
        angles = np.arctan2(longer[:, 1], longer[:, 0]) % np.pi
        return cls(
            centres=(corners[:, 0] + corners[:, 2]) / 2,
            directions=np.column_stack([np.cos(angles), np.sin(angles)]),
            sizes=np.sort(sizes, axis=1)[:, ::-1],
        )

    def subset(self, chosen: NDArray[Any]) -> "Boxes":
        return Boxes(*(column[chosen] for column in self))

    def to_plan(self, offsets: Floats, owners: Ints) -> Floats:
        """From (m, 2) metres along and across the boxes `owners`, out of their centres."""
        cos, sin = self.directions[owners].T
        along, across = offsets.T
        turned = np.column_stack([along * cos - across * sin, along * sin + across * cos])
        return self.centres[owners] + turned

    def polygons(self) -> Shapes:
        import shapely

        signs = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
        # A valid polygon needs some width.
        offsets = signs * np.maximum(self.sizes, 0.01)[:, None] / 2
        owners = np.arange(len(self.sizes)).repeat(4)
        return shapely.polygons(self.to_plan(offsets.reshape(-1, 2), owners).reshape(-1, 4, 2))
