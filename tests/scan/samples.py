"""One small coloured scan in each format that Octoseg reads."""

import numpy as np
import plyfile
import pye57
import pypcd4

import octoseg
from octoseg.labels.labels import blank_labels

COUNT = 120
POINTS = (np.random.default_rng(0).random((COUNT, 3)) * 9).round(3)
COLORS = np.random.default_rng(1).integers(0, 256, (COUNT, 3)).astype(np.uint8)


def points_of(scan):
    return np.column_stack([scan.fields[axis] for axis in "xyz"])


def save_ply(path, points, faces=None, text=False, **fields):
    columns = dict(zip("xyz", np.transpose(points), strict=True)) | fields
    vertices = np.rec.fromarrays(list(columns.values()), names=list(columns))
    elements = [plyfile.PlyElement.describe(vertices, "vertex")]
    if faces is not None:
        rows = np.array([(face,) for face in faces], dtype=[("vertex_indices", object)])
        elements.append(plyfile.PlyElement.describe(rows, "face"))
    plyfile.PlyData(elements, text=text).write(path)
    return path


def save_all(folder):
    channels = dict(zip(("red", "green", "blue"), COLORS.T, strict=True))
    scan = octoseg.Scan.of_points(POINTS, **channels)
    triangles = [[0, 1, 2], [3, 4, 5]]
    for name in ("a.las", "a.laz"):
        octoseg.write(scan, blank_labels(COUNT), folder / name)
    save_ply(folder / "binary.ply", POINTS, triangles, **channels)
    save_ply(folder / "mixed.ply", POINTS, [*triangles, [1, 2, 3, 4]], **channels)
    save_ply(folder / "text.ply", POINTS, triangles, text=True, **channels)
    with pye57.E57(str(folder / "a.e57"), "w") as file:
        names = ["cartesianX", "cartesianY", "cartesianZ", "colorRed", "colorGreen", "colorBlue"]
        file.write_scan_raw(dict(zip(names, [*POINTS.T, *COLORS.T], strict=True)))
    table = np.column_stack([POINTS, pypcd4.PointCloud.encode_rgb(COLORS)]).astype(np.float32)
    for encoding in ("binary", "binary_compressed"):
        cloud = pypcd4.PointCloud.from_xyzrgb_points(table)
        cloud.save(folder / f"{encoding}.pcd", pypcd4.Encoding(encoding))
    table = np.column_stack([POINTS, COLORS])
    kinds = ["%.3f"] * 3 + ["%d"] * 3
    np.savetxt(folder / "a.xyz", table, kinds)
    np.savetxt(folder / "a.csv", table, kinds, ",", header="X,Y,Z,R,G,B", comments="//")
    np.savetxt(folder / "a.pts", table, kinds, header=str(COUNT), comments="")
    return sorted(folder.iterdir())
