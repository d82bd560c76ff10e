"""Makes `projects.zip`. Run it with Octoseg 0.2.0, in this folder.

Each project has its scan, and a `.npz` of the points and labels that 0.2.0 gave.
"""

import shutil
import struct
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import laspy
import numpy as np

import octoseg

HELD = 60
COUNTED = 40
POINTS = np.random.default_rng(0).uniform(0, 9, (HELD, 3)).round(2)


def text(name, rows, header="", separator=" "):
    np.savetxt(name, rows, fmt="%g", delimiter=separator, header=header, comments="")
    return [name]


def counting_too_few(name, header, is_binary):
    if not is_binary:
        return text(name, POINTS, header)
    Path(name).write_bytes(f"{header}\n".encode() + POINTS.astype("<f4").tobytes())
    return [name]


def ply(encoding):
    axes = "".join(f"property float {axis}\n" for axis in "xyz")
    header = f"ply\nformat {encoding} 1.0\nelement vertex {COUNTED}\n{axes}end_header"
    return counting_too_few(f"{encoding}.ply", header, is_binary=encoding != "ascii")


def pcd(encoding):
    header = (
        "VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\n"
        f"WIDTH {COUNTED}\nHEIGHT 1\nPOINTS {COUNTED}\nDATA {encoding}"
    )
    return counting_too_few(f"{encoding}.pcd", header, is_binary=encoding != "ascii")


def las(name, east=0):
    data = laspy.LasData(laspy.LasHeader(version="1.2", point_format=1))
    data.x, data.y, data.z = (POINTS + (east, 0, 0)).T
    data.write(name)
    with Path(name).open("r+b") as stream:
        stream.seek(107)
        stream.write(struct.pack("<I", COUNTED))
    return [name]


def make_projects():
    grid = "ncols 6\nnrows 30\nxllcorner 100\nyllcorner 200\ncellsize 1\nNODATA_value -9999"
    steps = np.arange(HELD)
    scans = {
        "grid": text("grid.asc", np.tile(POINTS, 2)[:30], header=grid),
        "matrix": text("matrix.txt", POINTS.reshape(12, 15)),
        "pandas": text("pandas.csv", POINTS, header="0,1,2", separator=","),
        "pandas-whole": text("whole.csv", POINTS.round(), header="0,1,2", separator=","),
        "time": text("time.txt", np.column_stack([steps / 8, POINTS])),
        "id": text("id.txt", np.column_stack([steps, (POINTS * 100).round()])),
        "time-pts": text("time.pts", np.column_stack([steps / 8, POINTS]), header=str(HELD)),
        "ply-text": ply("ascii"),
        "ply-binary": ply("binary_little_endian"),
        "pcd-text": pcd("ascii"),
        "pcd-binary": pcd("binary"),
        "laz": las("old.laz"),
        "tiles": las("west.las") + las("east.las", east=9),
    }
    for name, paths in scans.items():
        scan = octoseg.read(paths)
        with octoseg.Project.create(f"{name}.octoseg", scan) as project:
            project.add_instance([1, 2, len(scan) - 1], "shed")
            project.paint([4, 5], "ground")
            np.savez(name, **scan.fields, **project.labels.as_fields())


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        with chdir(folder):
            make_projects()
        shutil.make_archive("projects", "zip", root_dir=folder)
