"""Large files made of copies of a real scan."""

import math

import laspy
import numpy as np
import plyfile

import octoseg


def tiled_las(source, points, path):
    """Copies of a LAS file side by side, with all their fields; or a square cut from it."""
    if path.exists():
        return path
    data = laspy.read(source)
    records, copies = data.points.array, max(round(points / len(data.points)), 1)
    if points < len(records):
        away = np.maximum(*(np.abs(records[axis] - np.median(records[axis])) for axis in "XY"))
        data.points = data.points[np.sort(away.argsort()[:points])]
    columns, records = math.ceil(copies**0.5), data.points.array
    x, y = records["X"].copy(), records["Y"].copy()
    with laspy.open(path, "w", header=data.header) as writer:
        for index in range(copies):
            records["X"] = x + index % columns * (np.ptp(x) + 1)
            records["Y"] = y + index // columns * (np.ptp(y) + 1)
            writer.write_points(data.points)
    return path


def as_ply(source, path):
    """As CloudCompare saves a survey: coordinates in doubles, and colour."""
    if not path.exists():
        scan = octoseg.read(source)
        columns = [*(scan.fields[axis] for axis in "xyz"), *scan.colors.T]
        vertices = np.rec.fromarrays(columns, names="x,y,z,red,green,blue")
        plyfile.PlyData([plyfile.PlyElement.describe(vertices, "vertex")]).write(path)
    return path
