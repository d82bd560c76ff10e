"""Between the local points, in which objects are measured, and the map.

The map's coordinates are the file's own, stood upright. For a geocentric scan they are longitude,
latitude and height. Sites that lie far apart are side by side in the local points, so each shape
crosses over by way of an anchor: a point of the scan near it, whose place is known in both.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from octoseg.errors import ScanError
from octoseg.frames import earth
from octoseg.frames.frame import GEOCENTRIC
from octoseg.inventory.boxes import Shapes
from octoseg.labels.instances import Floats, Ints
from octoseg.scan.scan import AXES, Scan

WGS_84 = "EPSG:4326"
WGS_84_GEOCENTRIC = "EPSG:4978"
SAME_SCALE = 500.0  # metres within which a projection's scale does not change


class Anchors(NamedTuple):
    local: Floats  # (n, 3)
    mapped: Floats  # (n, 3)
    steps: Floats  # (n, 3, 3): from a step in the local points to one on the map

    @classmethod
    def at(cls, scan: Scan, indices: Ints) -> "Anchors":
        places = file_points(scan, indices)
        lengths = [scan.units.horizontal or earth.metres_per_degree(0)[0]] * 2 + [0]
        _, firsts, regions = np.unique(
            np.floor(places * lengths / SAME_SCALE), axis=0, return_index=True, return_inverse=True
        )
        steps = np.array([_steps_at(scan, place) for place in places[firsts]]).reshape(-1, 3, 3)
        local = scan.local_points[indices].astype(float)
        return cls(local=local, mapped=on_map(scan, places), steps=steps[regions.ravel()])

    def levels_on_map(self, levels: Floats) -> Floats:
        return self.mapped[:, 2] + (levels - self.local[:, 2]) * self.steps[:, 2, 2]

    def to_map(self, shapes: Shapes) -> Shapes:
        """One for each anchor."""
        return _moved(shapes, self.local, self.steps[:, :2, :2], self.mapped)

    def to_local(self, shapes: Shapes) -> Shapes:
        return _moved(shapes, self.mapped, np.linalg.inv(self.steps[:, :2, :2]), self.local)


class MapCrs(NamedTuple):
    crs: Any  # a `pyproj.CRS`, or None
    scale: float = 1.0  # from the map's unit to the CRS's, which it may not be

    @classmethod
    def of(cls, scan: Scan) -> "MapCrs":
        if scan.frame.up == GEOCENTRIC:
            return cls(_geographic(_geocentric(scan)))
        crs = earth.parsed(scan.crs) if scan.crs else None
        metres = scan.units.horizontal
        if crs is None or (crs.geodetic_crs is None and not metres):
            return cls(None)
        if not metres:
            return cls(crs if crs.is_geographic else crs.geodetic_crs)
        scale = metres / crs.axis_info[0].unit_conversion_factor
        return cls(crs, scale=1.0 if abs(scale - 1) < 1e-9 else scale)

    @property
    def is_on_earth(self) -> bool:
        """A site's own grid is not."""
        return self.crs is not None and self.crs.geodetic_crs is not None


def file_points(scan: Scan, indices: Ints) -> Floats:
    fields = scan.taken(indices).fields
    return np.column_stack([fields[axis] for axis in AXES]).astype(float)


def on_map(scan: Scan, places: Floats) -> Floats:
    """From (n, 3) of the file's coordinates."""
    if scan.frame.up != GEOCENTRIC:
        return places @ scan.frame.rotation_at(np.zeros(3)).T
    crs = _geocentric(scan)
    scale = scan.units.vertical / crs.axis_info[0].unit_conversion_factor
    return np.column_stack(transformer(crs, _geographic(crs).to_3d())(*(places * scale).T))


def transformer(source: Any, target: Any) -> Any:
    """A function of x and y, east first. Raises `ScanError` where there is no way across."""
    from pyproj import Transformer
    from pyproj.exceptions import ProjError

    try:
        return Transformer.from_crs(source, target, always_xy=True).transform
    except ProjError as error:
        raise ScanError(f"no transformation leads from {source.name} to {target.name}") from error


def _geocentric(scan: Scan) -> Any:
    return earth.parsed(scan.crs if earth.is_geocentric(scan.crs) else WGS_84_GEOCENTRIC)


def _geographic(geocentric: Any) -> Any:
    from pyproj.crs import GeographicCRS

    if geocentric.equals(WGS_84_GEOCENTRIC):
        return earth.parsed(WGS_84)
    return GeographicCRS(name=geocentric.name, datum=geocentric.datum)


def _steps_at(scan: Scan, place: NDArray[np.float64]) -> Floats:
    matrix = scan.frame.matrix_at(place)
    if scan.crs and scan.frame.up == "z" and scan.units.horizontal:
        correction = earth.scale_correction(scan.crs, place[:2] * scan.units.horizontal)
        matrix[:2] = correction @ matrix[:2]
    inverse = np.linalg.inv(matrix)
    if scan.frame.up != GEOCENTRIC:
        return scan.frame.rotation_at(place) @ inverse
    here, *ahead = on_map(scan, np.vstack([place, place + inverse.T]))
    return ((ahead - here + 180) % 360 - 180).T


def _moved(shapes: Shapes, origins: Floats, matrices: Floats, targets: Floats) -> Shapes:
    import shapely

    points, owners = shapely.get_coordinates(shapes, return_index=True)
    offsets = np.einsum("nij,nj->ni", matrices[owners], points - origins[owners, :2])
    return shapely.set_coordinates(shapes.copy(), targets[owners, :2] + offsets)
