"""Large files made of copies of a real scan."""

import io
import math

import laspy
import numpy as np
import plyfile
import pye57
import pypcd4

import octoseg


def tiled_las(source, points, path):
    """Copies of a LAS file side by side, with all their fields; or a square cut from it."""
    if path.exists():
        return path
    data = laspy.read(source)
    records = data.points.array
    copies = max(round(points / len(data.points)), 1)
    if points < len(records):
        away = np.maximum(*(np.abs(records[axis] - np.median(records[axis])) for axis in "XY"))
        data.points = data.points[np.sort(away.argsort()[:points])]
    columns = math.ceil(copies**0.5)
    records = data.points.array
    x = records["X"].copy()
    y = records["Y"].copy()
    with laspy.open(path, "w", header=data.header) as writer:
        for index in range(copies):
            records["X"] = x + index % columns * (np.ptp(x) + 1)
            records["Y"] = y + index // columns * (np.ptp(y) + 1)
            writer.write_points(data.points)
    return path


def in_every_format(source, points, folder):
    """By suffix."""
    laz = tiled_las(source, points, folder / f"{source.stem}_{points}.laz")
    paths = {
        suffix: laz.with_suffix(suffix)
        for suffix in (".laz", ".las", ".ply", ".e57", ".pcd", ".xyz")
    }
    if not paths[".xyz"].exists():
        laspy.read(laz).write(paths[".las"])
        vertices = plyfile.PlyData.read(as_ply(laz, paths[".ply"]))["vertex"].data
        columns = [np.array(vertices[name]) for name in vertices.dtype.names]
        with pye57.E57(str(paths[".e57"]), "w") as file:
            names = [
                "cartesianX",
                "cartesianY",
                "cartesianZ",
                "colorRed",
                "colorGreen",
                "colorBlue",
            ]
            file.write_scan_raw(dict(zip(names, columns, strict=True)))
        kinds = [column.dtype for column in columns]
        cloud = pypcd4.PointCloud.from_points(columns, vertices.dtype.names, kinds)
        cloud.save(paths[".pcd"], pypcd4.Encoding.BINARY)
        # Its first million lines over and over, which are as slow to read and quicker to write.
        np.savetxt(text := io.BytesIO(), vertices[: 10**6], ["%.3f"] * 3 + ["%d"] * 3)
        paths[".xyz"].write_bytes(text.getvalue() * max(round(len(vertices) / 1e6), 1))
    return paths


def as_ply(source, path):
    """As CloudCompare saves a survey: coordinates in doubles, and colour."""
    if not path.exists():
        scan = octoseg.read(source)
        columns = [*(scan.fields[axis] for axis in "xyz"), *scan.colors.T]
        vertices = np.rec.fromarrays(columns, names="x,y,z,red,green,blue")
        plyfile.PlyData([plyfile.PlyElement.describe(vertices, "vertex")]).write(path)
    return path
