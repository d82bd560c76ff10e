"""E57 into a `Scan`: all its scans, each moved by its pose."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pye57 import ScanHeader, libe57
from pye57.utils import convert_spherical_to_cartesian, get_node

from octoseg.errors import ScanError
from octoseg.formats.limits import check_size, check_whole, library_errors
from octoseg.frames.frame import Units
from octoseg.progress import Tick
from octoseg.scan.colors import CHANNELS
from octoseg.scan.scan import AXES, LoadPreview, Scan

CARTESIAN = ("cartesianX", "cartesianY", "cartesianZ")
SPHERICAL = ("sphericalRange", "sphericalAzimuth", "sphericalElevation")
OUR_NAMES = dict(zip(("colorRed", "colorGreen", "colorBlue"), CHANNELS, strict=True))
POINTS_AT_ONCE = 1_000_000
MOST_POINTS_A_BYTE = 8

type Columns = dict[str, NDArray[Any]]


def read_e57(path: Path, tick: Tick, on_preview: LoadPreview | None = None) -> Scan:
    """Rays that returned nothing are left out. `scan_index` tells several scans apart."""
    with library_errors():
        # Not pye57's values reader, which skips unknown fields and fails on 16-bit colour.
        file = libe57.ImageFile(str(path), "r")
        try:
            scans = ScanHeader.from_data3d(file.root()["data3D"])
            total = sum(scan.point_count for scan in scans)
            parts = list[Columns]()
            check_whole(min(total, path.stat().st_size * MOST_POINTS_A_BYTE), total)
            check_size(total, 2 * 8 * max((len(scan.point_fields) for scan in scans), default=0))
            done = 0
            for index, scan in enumerate(scans):
                for part in _read_scan(file, scan):
                    tick((done := done + len(part["x"])) / total)
                    if len(scans) > 1:
                        part["scan_index"] = np.full(len(part["x"]), index, np.int32)
                    if on_preview and not parts and 0 < 4 * done < total:
                        on_preview(Scan(dict(part), done, stated_units=Units()))
                    parts.append(part)
            crs = _crs(file.root())
        finally:
            file.close()
    kinds = {name: values.dtype for part in parts for name, values in part.items()}
    sizes = [len(part["x"]) for part in parts]
    fields = {
        name: np.concatenate(
            [part.pop(name, np.zeros(size, kind)) for part, size in zip(parts, sizes, strict=True)]
        )
        for name, kind in kinds.items()
    }
    return Scan(fields, sum(sizes), path.absolute(), Units(), "z" if crs else None, crs=crs)


def _read_scan(file: Any, scan: ScanHeader) -> Any:
    """Yields the scan's columns, a part at a time."""
    prototype = libe57.StructureNode(scan.points.prototype())
    buffers = libe57.VectorSourceDestBuffer()
    kinds = {name: _kind(get_node(prototype, name)) for name in scan.point_fields}
    length = min(scan.point_count, POINTS_AT_ONCE)
    # All as doubles: the binding mistakes the widths of some integer types.
    arrays = {name: np.empty(length) for name, kind in kinds.items() if kind}
    if length == 0:
        return
    for name, array in arrays.items():
        buffers.append(libe57.SourceDestBuffer(file, name, array, length, True, True))
    reader = scan.points.reader(buffers)
    held = 0
    try:
        while count := reader.read():
            held += count
            yield _posed(
                {name: values[:count].astype(kinds[name]) for name, values in arrays.items()}, scan
            )
    finally:
        reader.close()
    check_whole(held, scan.point_count)


def _kind(node: Any) -> Any:
    """The NumPy type that holds a field, if it is a number."""
    if isinstance(node, libe57.IntegerNode):
        kind = np.result_type(*map(np.min_scalar_type, (node.minimum(), node.maximum())))
        return kind if kind.itemsize < 8 else np.float64
    if isinstance(node, libe57.FloatNode) and node.precision() == libe57.E57_SINGLE:
        return np.float32
    return np.float64 if isinstance(node, libe57.FloatNode | libe57.ScaledIntegerNode) else None


def _posed(columns: Columns, scan: ScanHeader) -> Columns:
    system, names = (
        ("cartesian", CARTESIAN) if CARTESIAN[0] in columns else ("spherical", SPHERICAL)
    )
    if not set(names) <= set(columns):
        raise ScanError("one of its scans has no coordinates")
    points = np.column_stack([columns.pop(name) for name in names]).astype(float)
    if system == "spherical":
        points = convert_spherical_to_cartesian(points)
    if scan.has_pose():
        points = _rotation(scan).apply(points) + _pose(scan, "translation", "xyz", 0)
    state = columns.pop(f"{system}InvalidState", None)
    kept = slice(None) if state is None else state == 0
    named = dict(zip(AXES, points.T, strict=True)) | columns
    return {OUR_NAMES.get(name, name): values[kept] for name, values in named.items()}


def _rotation(scan: ScanHeader) -> Any:
    from scipy.spatial import transform

    quaternion = [*_pose(scan, "rotation", "xyz", 0), *_pose(scan, "rotation", "w", 1)]
    return transform.Rotation.from_quat(quaternion if any(quaternion) else [0, 0, 0, 1])


def _pose(scan: ScanHeader, part: str, names: str, otherwise: float) -> list[float]:
    """By name, since files list them in any order."""
    paths = (f"pose/{part}/{name}" for name in names)
    return [scan[path].value() if scan.node.isDefined(path) else otherwise for path in paths]


def _crs(root: Any) -> str | None:
    text = root["coordinateMetadata"].value() if root.isDefined("coordinateMetadata") else ""
    if not text.strip():
        return None
    from pyproj import CRS
    from pyproj.exceptions import CRSError

    try:
        return CRS(text).to_wkt()
    except CRSError:
        return None
