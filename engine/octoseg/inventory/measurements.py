"""What is measured of each object, in the scan's local points."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.inventory import stems
from octoseg.inventory.boxes import Boxes, Objects
from octoseg.inventory.cylinder import HALF_SLAB
from octoseg.inventory.edge import Edge
from octoseg.inventory.footprints import footprints_of
from octoseg.inventory.kinds import Kind
from octoseg.inventory.stem_search import COLUMN
from octoseg.inventory.stems import Stem
from octoseg.inventory.terrain import Terrain
from octoseg.labels.instances import Floats, Ints

STEM_KINDS = (Kind.TREE, Kind.UNKNOWN)
MIN_TREE_HEIGHT = 2.0  # metres


class Measurement(NamedTuple):
    """Metres. What cannot be measured is NaN."""

    x: float  # of the thickest stem, or else the middle of the footprint
    y: float
    ground: float  # the level at that stem's foot, or else at the footprint's centroid
    bottom: float  # the level of the lowest point
    top: float
    box_centre: tuple[float, float]
    box_direction: tuple[float, float]  # of its length
    length: float
    width: float
    footprint: Any  # a shapely polygon or multipolygon
    area: float
    stems: tuple[Stem, ...]  # the thickest first
    is_at_edge: bool | None  # None indoors, where a scan ends at the walls

    @property
    def height(self) -> float:
        """What lies under the terrain, as below an overhang, has none."""
        return self.top - self.ground if self.top > self.ground else math.nan

    @property
    def dbh(self) -> float:
        return self.stems[0].diameter if self.stems else math.nan

    @property
    def heading(self) -> float:
        """Degrees clockwise from the y axis, from 0 to 180."""
        angle = round(math.degrees(math.atan2(*self.box_direction)), 1) % 180
        return angle if self.length > 0 else math.nan

    def with_footprint(self, footprint: Any) -> "Measurement":
        x, y = _middles(np.array([footprint]))[0].tolist()
        return self._replace(x=x, y=y, footprint=footprint, area=footprint.area)


def measure(
    objects: Objects, kinds: Ints, terrain: Terrain, edge: Edge | None, spacing: float
) -> list[Measurement]:
    import shapely

    boxes = Boxes.around(objects.hulls)
    footprints = footprints_of(objects, boxes, is_building=kinds == Kind.BUILDING, spacing=spacing)
    bottoms = np.minimum.reduceat(objects.points[:, 2], objects.starts)
    tops = np.maximum.reduceat(objects.points[:, 2], objects.starts)
    middles = _middles(footprints)
    # The marker may be in either wing around a courtyard, and the height must not depend on which.
    centroids = shapely.get_coordinates(shapely.centroid(footprints))
    grounds = _grounds(objects, np.column_stack([centroids, bottoms]), terrain)
    may_have_stem = np.isin(kinds, STEM_KINDS) & (tops - grounds > MIN_TREE_HEIGHT)
    found = {} if terrain.is_indoors else _stems(objects, may_have_stem, terrain)
    for index, (thickest, *_) in found.items():
        middles[index] = thickest.x, thickest.y
        grounds[index] = thickest.ground
    is_at_edge = [None] * len(objects)
    if edge is not None:
        is_at_edge = np.logical_or.reduceat(edge.holds(objects.points), objects.starts).tolist()
    return list(
        map(
            Measurement,
            middles[:, 0].tolist(),
            middles[:, 1].tolist(),
            grounds.tolist(),
            bottoms.tolist(),
            tops.tolist(),
            map(tuple, boxes.centres.tolist()),
            map(tuple, boxes.directions.tolist()),
            boxes.sizes[:, 0].tolist(),
            boxes.sizes[:, 1].tolist(),
            footprints,
            shapely.area(footprints).tolist(),
            (found.get(index, ()) for index in range(len(objects))),
            is_at_edge,
        )
    )


def _middles(footprints: NDArray[Any]) -> Floats:
    """The centroids, or another place in the footprint where the centroid is not in it."""
    import shapely

    middles = shapely.centroid(footprints)
    is_outside = ~shapely.contains(footprints, middles)
    middles[is_outside] = shapely.point_on_surface(footprints[is_outside])
    return shapely.get_coordinates(middles)


def _grounds(objects: Objects, places: Floats, terrain: Terrain) -> Floats:
    grounds = terrain.under(places)
    # The terrain may not reach the middle of a large building at the scan's edge.
    for index in np.flatnonzero(np.isnan(grounds)).tolist() if terrain.surfaces else ():
        levels = terrain.under(objects.points_of(index))
        if np.isfinite(levels).any():
            grounds[index] = np.nanmedian(levels)
    return grounds


def _stems(
    objects: Objects, may_have_stem: NDArray[np.bool_], terrain: Terrain
) -> dict[int, tuple[Stem, ...]]:
    """By the object's index, for those that have any."""
    trees = objects.subset(may_have_stem)
    is_in_slab = np.abs(terrain.heights(trees.points) - stems.BREAST_HEIGHT) < HALF_SLAB
    slab = trees.points[is_in_slab]
    owners = trees.for_points(np.flatnonzero(may_have_stem))[is_in_slab]
    # Few objects of a scan from the air have enough points above each other to be worth a fit.
    columns = np.column_stack([owners, np.floor(slab[:, :2] / COLUMN)]).astype(np.int64)
    _, firsts, counts = np.unique(
        columns @ [2**40, 2**20, 1], return_index=True, return_counts=True
    )
    found = {}
    for index in np.unique(owners[firsts[counts >= stems.MIN_COLUMN_POINTS]]).tolist():
        begin, end = np.searchsorted(owners, [index, index + 1])
        if seen := stems.stems_in(slab[begin:end], terrain):
            found[index] = tuple(seen)
    return found
