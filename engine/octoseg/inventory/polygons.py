"""The user's outlines of buildings, such as a cadastre's, brought to the scan's local points."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from octoseg.errors import NoOutlinesError
from octoseg.inventory.boxes import Shapes
from octoseg.inventory.ground import usable_points
from octoseg.inventory.mapping import Anchors, file_points, on_map
from octoseg.inventory.options import InventoryOptions
from octoseg.inventory.polygon_files import read_outlines
from octoseg.labels.indices import Indices
from octoseg.labels.instances import Floats, Ints
from octoseg.scan.scan import Scan

NONE = -1
SAMPLE_SIZE = 50_000
SEARCH_CELL = 4.0  # metres
MAX_NESTED_SHARE = 0.95  # of the outer one's area; a larger one is the same outline again


class Polygons(NamedTuple):
    shapes: Shapes  # in plan, in the scan's local points
    names: list[str | None]

    def holding(self, points: Floats) -> Ints:
        """For each point, the smallest polygon that it lies in, or `NONE`."""
        import shapely

        found = np.full(len(points), NONE, dtype=np.int32)
        # Sorted by strip and then along it, the points near a polygon are a few slices.
        strips = np.floor(points[:, 0] / SEARCH_CELL).astype(float)
        keys = strips * 2**24 + points[:, 1]
        order = keys.argsort()
        keys = keys[order]
        for index in np.argsort(-shapely.area(self.shapes), kind="stable"):
            left, bottom, right, top = self.shapes[index].bounds
            crossed = np.arange(left // SEARCH_CELL, right // SEARCH_CELL + 1) * 2**24
            ranges = keys.searchsorted(crossed[:, None] + (bottom, top))
            near = np.concatenate([order[begin:end] for begin, end in ranges])
            found[near[shapely.intersects_xy(self.shapes[index], points[near, :2])]] = index
        return found

    def levels(self) -> Ints:
        """0 for a polygon with none inside it, and else one more than the highest of those."""
        import shapely

        areas = shapely.area(self.shapes)
        middles = shapely.STRtree(shapely.point_on_surface(self.shapes))
        pairs = middles.query(self.shapes, "contains")
        pairs = pairs[:, areas[pairs[1]] < MAX_NESTED_SHARE * areas[pairs[0]]]
        levels = np.zeros(len(areas), dtype=np.int32)
        for outer, inner in pairs[:, areas[pairs[0]].argsort()].T.tolist():
            levels[outer] = max(levels[outer], levels[inner] + 1)
        return levels


def read_polygons(scan: Scan, options: InventoryOptions) -> Polygons:
    """Those near the scan. Raises `ScanError` if none lies on it."""
    import shapely
    from scipy.spatial import KDTree

    path = Path(str(options.polygons)).absolute()
    usable = np.flatnonzero(usable_points(scan))
    sample = usable[:: len(usable) // SAMPLE_SIZE + 1]
    places = on_map(scan, file_points(scan, sample))[:, :2]
    shapes, names = read_outlines(path, scan, places, options.polygon_id)
    middles = shapely.get_coordinates(shapely.centroid(shapes))
    nearest = KDTree(places, balanced_tree=False).query(middles)[1]
    polygons = Polygons(Anchors.at(scan, sample[nearest]).to_local(shapes), names)
    covered = shapely.STRtree(shapely.points(scan.local_points[sample, :2]))
    if not covered.query(polygons.shapes, "dwithin", distance=2 * SEARCH_CELL).size:
        raise NoOutlinesError(f"{path}: none of its outlines lies on {scan.name}, only beside it")
    return polygons


def polygon_ids(
    scan: Scan, polygons: Polygons, members: Mapping[int, Indices]
) -> dict[int, str | None]:
    """For each instance, the name of the polygon that holds most of its points, if one does."""
    samples = [indices[:: len(indices) // 200 + 1] for indices in members.values()]
    found = polygons.holding(scan.local_points[np.concatenate([np.zeros(0, int), *samples])])
    parts = np.split(found, np.cumsum(list(map(len, samples)), dtype=int))
    levels = polygons.levels()
    names = {}
    for number, part in zip(members, parts, strict=False):
        held = part[part != NONE]
        # The innermost first, as a house's eaves lie in its parcel.
        for level in np.unique(levels[held]):
            counts = Counter(held[levels[held] <= level].tolist())
            ((index, count),) = counts.most_common(1)
            # The eaves of a shed are much of it, but one id must not stand for a whole block.
            if 3 * count > len(part) and count > 0.7 * counts.total():
                names[number] = polygons.names[index]
                break
    return names
